"""Reading the rows of text tables and workbooks."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from dissim.base.errors import InputError
from dissim.datasets import limits
from dissim.datasets.layout import LOOK_AHEAD, NUMBER, SEPARATOR, Table, lay_out
from dissim.datasets.options import Options, option
from dissim.datasets.sources import Entry, reading


def is_workbook(entry: Entry) -> bool:
    """Whether the file has sheets."""
    return entry.name.lower().endswith((".xlsx", ".xlsm", ".xls", ".ods"))


def read_tables(entry: Entry, options: Options) -> list[Table]:
    """Read a text table, or each visible sheet of a workbook that has anything in it."""
    with reading(entry, "a table"):
        limits.check_bytes(entry, entry.size, limits.TABLE_BYTES)
        if not is_workbook(entry):
            delimiter, rows = _text_rows(entry, options.encoding)
            return [lay_out(str(entry), entry.stem, rows, delimiter, options)]
        tables = [
            lay_out(f"{entry}, sheet {name!r}", name, rows, None, options)
            for name, rows in _sheets(entry, options)
        ]
    if not tables:
        named = f" named {' or '.join(options.variables)}" if options.variables else ""
        raise InputError(f"{entry} has no sheet{named} with a table in it")
    return tables


def _text_rows(entry: Entry, encoding: str) -> tuple[str, dict[int, str]]:
    try:
        with io.TextIOWrapper(entry.open(), encoding) as file:
            lines = file.readlines() or [""]
    except UnicodeError:
        raise InputError(
            f"{entry} is not {encoding} text: save it as CSV UTF-8, or set {option('encoding')} "
            "to what Windows programs write, cp1252 or utf-16"
        ) from None
    lines[0] = lines[0].removeprefix("\ufeff")
    if re.fullmatch(r'"?sep=."?\s*', lines[0]):
        delimiter, lines[0] = lines[0].partition("=")[2][0], ""
    else:
        delimiter = _delimiter(list(islice(filter(str.strip, lines), LOOK_AHEAD)))
    rows = {}
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        lines[number - 1] = ""
        if '"' in line:
            # A quoted cell may run on over the next lines.
            rest = chain(
                [line.strip() if delimiter == " " else line],
                (x for _, x in numbered),
                ["\n" + SEPARATOR],
            )
            row = SEPARATOR.join(next(csv.reader(rest, delimiter=delimiter, skipinitialspace=True)))
            if row.endswith(f"\n{SEPARATOR}"):
                raise InputError(f"{entry}, line {number}: a quotation mark is never closed")
        elif delimiter == " ":
            row = SEPARATOR.join(line.split())
        else:
            row = line.rstrip("\n\x1a").replace(delimiter, SEPARATOR)
        if row and not row.isspace():
            rows[number] = row
    return delimiter, rows


def _delimiter(lines: list[str]) -> str:
    """The delimiter that cuts the most lines into equally many cells."""
    bare = re.sub(r'("[^"]*")+', "q", "".join(lines)).splitlines()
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


def _sheets(entry: Entry, options: Options) -> Iterator[tuple[str, dict[int, str]]]:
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
            cells = grid.to_python(skip_empty_area=False)
            texts = (SEPARATOR.join(map(_sheet_text, row)) for row in cells)
            if rows := {number: row for number, row in enumerate(texts, 1) if row.strip()}:
                yield sheet.name, rows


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


def _sheet_text(value: Any) -> str:
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
