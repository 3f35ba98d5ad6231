"""Opening text tables and workbooks, and finding how their cells are separated."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice

from dissim.base.errors import InputError, reading
from dissim.datasets import limits
from dissim.io.cells import TextTable
from dissim.io.layout import LOOK_AHEAD, lay_out
from dissim.io.numerals import NUMBER
from dissim.io.options import Options, option
from dissim.io.sources import Entry
from dissim.io.table import Table


def is_workbook(entry: Entry) -> bool:
    """Whether the file has sheets."""
    return entry.name.lower().endswith((".xlsx", ".xlsm", ".xls", ".ods"))


def read_tables(entry: Entry, options: Options) -> list[Table]:
    """Read a text table, or each visible sheet of a workbook that has anything in it."""
    with reading(entry, "a table"):
        limits.check_bytes(entry, entry.size, limits.TABLE_BYTES)
        if not is_workbook(entry):
            return [_text_table(entry, options)]
        tables = [
            lay_out(
                TextTable(f"{entry}, sheet {name!r}", partial(io.StringIO, text)), name, options
            )
            for name, text in _sheets(entry, options)
        ]
    if not tables:
        named = f" named {' or '.join(options.variables)}" if options.variables else ""
        raise InputError(f"{entry} has no sheet{named} with a table in it")
    return tables


def _text_table(entry: Entry, options: Options) -> Table:
    def open_text() -> io.TextIOWrapper:
        return io.TextIOWrapper(entry.open(), options.encoding)

    try:
        with open_text() as file:
            lines = list(islice(filter(str.strip, file), LOOK_AHEAD))
        # Excel's hint is a line of its own, such as sep=;
        hint = re.fullmatch(r'\ufeff?"?sep=(.)"?\s*', lines[0]) if lines else None
        delimiter = hint[1] if hint else _delimiter(lines)
        text = TextTable(str(entry), open_text, delimiter, skipped=int(bool(hint)))
        return lay_out(text, entry.stem, options)
    except UnicodeError:
        raise InputError(
            f"{entry} is not {options.encoding} text: save it as CSV UTF-8, or set "
            f"{option('encoding')} to what Windows programs write, cp1252 or utf-16"
        ) from None


def _delimiter(lines: list[str]) -> str:
    """The delimiter that cuts the most lines into equally many cells."""
    bare = re.sub(r'("[^"]*")+', "q", "".join(lines).removeprefix("\ufeff")).splitlines()
    agreeing = {}
    for delimiter in "\t;,|":
        counts = Counter(filter(None, (line.count(delimiter) for line in bare)))
        agreeing[delimiter] = max(counts.values(), default=0) + counts.total()
    best = max(agreeing, key=agreeing.__getitem__)
    last = bare[-1] if bare else ""
    # R puts spaces between quoted text and numbers, which may have decimal commas.
    if re.fullmatch(r"q( (q|[-+]?\d+([.,]\d+)?(e[-+]\d+)?))+", last):
        return " "
    if not agreeing[best] and sum(bool(NUMBER.fullmatch(word)) for word in last.split()) > 1:
        return " "
    return best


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
