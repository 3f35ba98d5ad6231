"""Workbooks, ARFF and Parquet: each is parsed by its library, and goes on as CSV text."""

import csv
import html
import io
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import pandas as pd

from dissim.base.errors import InputError
from dissim.datasets import limits
from dissim.io.delimited import TextTable
from dissim.io.entry import Entry
from dissim.io.options import Options
from dissim.io.titles import title_key


def workbook_texts(entry: Entry, options: Options) -> list[TextTable]:
    """Each visible sheet that has anything in it."""
    texts = [
        TextTable(f"{entry}, sheet {name!r}", name, partial(io.StringIO, text))
        for name, text in _sheets(entry, options)
    ]
    if not texts:
        named = f" named {' or '.join(options.variables)}" if options.variables else ""
        raise InputError(f"{entry} has no sheet{named} with a table in it")
    return texts


def arff_text(source: TextTable, options: Options) -> TextTable:
    """Weka's format. As in Weka, the last attribute is the label if it is nominal."""
    from scipy.io.arff import loadarff

    with source.open() as file:
        # SciPy keeps nominal values as ASCII, so all other letters pass through it escaped.
        text = file.read().removeprefix("\ufeff").encode("ascii", "xmlcharrefreplace").decode()
    if re.search(r"(?im)^\s*\{|^\s*@attribute\s.*\s(string|relational)\s*$", text):
        raise InputError(
            f"{source.where} is sparse ARFF, or has string or relational attributes: save it as CSV"
        )
    records, attributes = loadarff(io.StringIO(text))
    frame = pd.DataFrame(records).rename(columns=html.unescape)
    nominal = [
        title for title, kind in zip(frame, attributes.types(), strict=True) if kind == "nominal"
    ]
    for title in nominal:
        frame[title] = frame[title].str.decode("ascii").map(html.unescape)
    declared = dict.fromkeys(nominal, "category")
    is_titled = any(title_key(title) in ("class", "label") for title in frame)
    if frame.columns[-1] in nominal and not is_titled:
        declared[frame.columns[-1]] = "label"
    return _frame_text(source.where, source.name, frame, declared, options)


def parquet_text(entry: Entry, options: Options) -> TextTable:
    """A Parquet file, with the index that pandas stored in it as the names."""
    if not find_spec("pyarrow"):
        raise InputError(f"{entry} needs pyarrow: install it, or dissim with its extra parquet")
    from pyarrow.parquet import ParquetFile

    with entry.open() as file:
        content = ParquetFile(file)
        cells = content.metadata.num_rows * content.metadata.num_columns
        limits.check_bytes(entry, 8 * cells, limits.TABLE_BYTES)
        frame = content.read().to_pandas()
    if not isinstance(frame.index, pd.RangeIndex) or frame.index.name:
        frame = frame.reset_index(names=[name or "" for name in frame.index.names])
    coded = [str(title) for title, dtype in frame.dtypes.items() if dtype.name == "category"]
    return _frame_text(str(entry), entry.stem, frame, dict.fromkeys(coded, "category"), options)


def _frame_text(
    where: str, name: str, frame: pd.DataFrame, declared: dict[str, str], options: Options
) -> TextTable:
    text = frame.to_csv(index=False, decimal=options.decimal or ".", lineterminator="\n")
    return TextTable(where, name, partial(io.StringIO, text), declared=declared)


def _sheets(entry: Entry, options: Options) -> Iterator[tuple[str, str]]:
    """The name of each sheet that is wanted and not empty, and its cells as CSV."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    content = io.BytesIO(entry.read())
    if zipfile.is_zipfile(content):
        _check_workbook(entry, zipfile.ZipFile(content))
    content.seek(0)
    workbook = CalamineWorkbook.from_filelike(content)
    for sheet in workbook.sheets_metadata:
        if options.variables and sheet.name.lower() != "labels":
            wanted = sheet.name in options.variables
        else:
            wanted = sheet.visible == SheetVisibleEnum.Visible
        if wanted:
            grid = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            rows = grid.to_python(skip_empty_area=False)
            text = io.StringIO()
            writer = csv.writer(text, lineterminator="\n")
            writer.writerows([_sheet_text(cell, options.decimal) for cell in row] for row in rows)
            if text.getvalue().strip(', "\n'):
                yield sheet.name, text.getvalue()


def _check_workbook(entry: Entry, archive: zipfile.ZipFile) -> None:
    size = sum(info.file_size for info in archive.infolist())
    limits.check_bytes(entry, size, limits.TABLE_BYTES)
    for member in archive.namelist():
        with archive.open(member) as file:
            corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4096))
        if corner:
            width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
            if width * int(corner[2]) > limits.SHEET_CELLS:
                raise InputError(
                    f"{entry} has a sheet that reaches cell {(corner[1] + corner[2]).decode()}, "
                    f"over the limit of {limits.SHEET_CELLS:,} cells: delete the unused rows and "
                    "columns, or save it as CSV"
                )


def _sheet_text(value: object, decimal: str | None) -> str:
    if not isinstance(value, float):
        return str(value)
    return repr(value).removesuffix(".0").replace(".", decimal or ".")
