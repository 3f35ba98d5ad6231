"""Finding the header and the rows in a table as people and spreadsheets save it."""

import codecs
import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from dissim.base.errors import InputError
from dissim.base.files import FORMULA
from dissim.datasets import limits
from dissim.datasets.options import Options
from dissim.datasets.sources import Entry, form_of, printable, reading

# Rows are kept as one string each, with this between cells: a string a cell would take ten times
# the memory, and NumPy parses such rows directly. Python counts it as white space.
SEPARATOR = "\x1f"
NUMBER = re.compile(r"[-+−]?([.,]?\d[\d.,'’\s]*([eE][-+−]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
ROLES = {
    "label": ("label", "labels", "class", "classes", "category", "target", "species"),
    "group": ("group", "groups", "writer", "patient", "subject"),
    "name": ("object", "name", "names", "id", "sample", "unnamed: 0"),
    "object": ("file", "filename", "path", "image", "string", "text", "sequence", "word"),
}
LOOK_AHEAD = 30


@dataclass
class Table:
    """Rows of text, each as wide as `header`, which is all empty if the table has none."""

    where: str
    name: str
    header: list[str]
    rows: list[str]
    lines: list[int]
    delimiter: str | None

    def texts(self, column: int) -> list[str]:
        """The cells of one column."""
        return [cell_text(row.split(SEPARATOR, column + 1)[column]) for row in self.rows]

    def sample(self) -> list[list[str]]:
        """The cells of the first rows."""
        return [_cells(row) for row in self.rows[:LOOK_AHEAD]]

    def column(self, column: int) -> str:
        """A column as messages name it."""
        return f"column {self.header[column]!r}" if self.header[column] else f"column {column + 1}"

    def cell(self, row: int, column: int) -> str:
        """A cell as messages name it."""
        return f"{self.where}, line {self.lines[row]}, {self.column(column)}"


def cell_text(cell: str) -> str:
    """A cell without its padding, or the apostrophe that keeps it from being run as a formula."""
    cell = printable(cell.strip())
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell


def header_key(title: str) -> str:
    """A column's title as it is compared with `ROLES`."""
    return title.lower().replace("file name", "filename").replace("file_name", "filename")


def is_workbook(entry: Entry) -> bool:
    """Whether the file has sheets."""
    return entry.name.lower().endswith((".xlsx", ".xlsm", ".xls", ".ods"))


def read_tables(entry: Entry, options: Options) -> list[Table]:
    """Read a text table, or each visible sheet of a workbook that has anything in it."""
    with reading(entry, "a table"):
        limits.check_bytes(entry, entry.size, limits.TABLE_BYTES)
        if not is_workbook(entry):
            delimiter, rows = _text_rows(entry, options.encoding)
            return [_lay_out(str(entry), entry.stem, rows, delimiter, options)]
        tables = [
            _lay_out(f"{entry}, sheet {name!r}", name, rows, None, options)
            for name, rows in _sheets(entry, options)
        ]
    if not tables:
        named = f" named {' or '.join(options.variables)}" if options.variables else ""
        raise InputError(f"{entry} has no sheet{named} with a table in it")
    return tables


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.split(SEPARATOR)]


def _text_rows(entry: Entry, encoding: str) -> tuple[str, dict[int, str]]:
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    try:
        with io.TextIOWrapper(entry.open(), codec) as file:
            lines = file.readlines()
        if any("\0" in line for line in lines[:2]):
            raise UnicodeError
    except UnicodeError:
        raise InputError(
            f"{entry} is not {encoding} text: save it as CSV UTF-8, or set encoding "
            "(Windows programs write cp1252 or utf-16)"
        ) from None
    if lines and re.fullmatch(r'"?sep=."?\s*', lines[0]):
        delimiter, lines[0] = lines[0].partition("=")[2][0], ""
    else:
        delimiter = _delimiter(list(islice(filter(str.strip, lines), LOOK_AHEAD)))
    rows = {}
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        lines[number - 1] = ""
        if '"' in line:
            # A quoted cell may run on over the next lines.
            rest = chain([line.strip() if delimiter == " " else line], (x for _, x in numbered))
            row = SEPARATOR.join(next(csv.reader(rest, delimiter=delimiter, skipinitialspace=True)))
            if row.endswith("\n"):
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
    bare = re.sub(r'"[^"]*"', "q", "".join(lines)).splitlines()
    agreeing = {}
    for delimiter in "\t;,|":
        counts = Counter(filter(None, (line.count(delimiter) for line in bare)))
        agreeing[delimiter] = max(counts.values(), default=0) + counts.total()
    best = max(agreeing, key=agreeing.__getitem__)
    words = bare[-1].split() if bare else []
    if not agreeing[best] and sum(bool(NUMBER.fullmatch(word)) for word in words) > 1:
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
            cells = workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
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


def _lay_out(
    where: str, name: str, rows: dict[int, str], delimiter: str | None, options: Options
) -> Table:
    """Drop titles, remarks and empty columns, and take off the header."""
    if not rows:
        raise InputError(f"{where} is empty")
    titles = {word for words in ROLES.values() for word in words}
    titles |= {header_key(getattr(options, f"{role}_column") or "label") for role in ROLES}
    lines = list(rows)
    top = [_cells(rows[line]) for line in lines[:LOOK_AHEAD]]
    filled = [sum(map(bool, cells)) for cells in top]
    # Titles are narrower than the table, and in a short file they may outnumber its rows.
    usual = sorted(filled)[3 * len(filled) // 4]

    def is_remark(cells: list[str]) -> bool:
        texts = list(filter(None, cells))
        narrow = 2 * len(texts) <= usual or (len(texts) < usual and texts[0][0] == "#")
        return narrow and not NUMBER.fullmatch(texts[0]) and form_of(texts[0]) != "image"

    def has_titles(cells: list[str]) -> bool:
        return not titles.isdisjoint(map(header_key, cells))

    start = next(
        (i for i, cells in enumerate(top) if has_titles(cells) and filled[i] >= usual - 1), None
    )
    if start is None or any(count >= usual > 2 for count in filled[:start][1:]):
        start = next(i for i, cells in enumerate(top) if not is_remark(cells))
    first, lines = top[start], lines[start:]
    # Remarks under the table stand apart from it.
    end = len(lines)
    while end > 1 and is_remark(_cells(rows[lines[end - 1]])):
        end -= 1
    if end < len(lines) and (lines[end] > lines[end - 1] + 1 or rows[lines[end]][0] == "#"):
        lines = lines[:end]
    second = _cells(rows[lines[1]]) if lines[1:] else []
    header = []
    if has_titles(first) or _is_header(first, second, len(lines)):
        header = [cell_text(cell) for cell in [first[0].removeprefix("# "), *first[1:]]]
        if second and second[-1] and all(header) and len(second) == len(header) + 1:
            # R gives the column of row names no cell in the header.
            ragged = any(len(cells) != len(second) for cells in top[start + 1 : start + len(lines)])
            header = header if ragged or has_titles(header[:1]) else ["", *header]
        lines = [line for line in lines[1:] if rows[line] != rows[lines[0]]]
    if not lines:
        raise InputError(f"{where} has a header but no rows")
    body = [rows[line] for line in lines]
    return _squared(Table(where, name, header or [""] * len(first), body, lines, delimiter))


def _is_header(first: list[str], second: list[str], height: int) -> bool:
    for upper, lower in zip(first, second, strict=False):
        if form_of(lower) == "image":
            return form_of(upper) != "image"
    if second and not first[0] and second[0]:
        return True
    pairs = [
        upper
        for upper, lower in zip(first, second, strict=False)
        if upper and NUMBER.fullmatch(lower)
    ]
    if 2 * sum(not NUMBER.fullmatch(upper) for upper in pairs) > len(pairs):
        return True
    # pandas numbers the columns of an array from 0.
    counting = first == [str(number) for number in range(len(first))]
    return counting and len(first) > 2 and height != len(first) and height > 1


def _squared(table: Table) -> Table:
    """Give all rows the header's width, and drop columns with nothing in them."""
    width = len(table.header)
    for index, row in enumerate(table.rows):
        missing = width - 1 - row.count(SEPARATOR)
        if missing > 0:
            table.rows[index] = row + SEPARATOR * missing
        elif missing < 0:
            *cells, extra = row.split(SEPARATOR, width)
            if extra.strip():
                raise InputError(
                    f"{table.where}, line {table.lines[index]} has {width - missing} cells where "
                    f"the first row has {width}: put quotes around cells that hold the delimiter"
                )
            table.rows[index] = SEPARATOR.join(cells)
    first = _cells(table.rows[0])
    kept = [j for j in range(width) if table.header[j] or first[j] or any(table.texts(j))]
    if len(kept) < width:
        table.header = [table.header[j] for j in kept]
        split = (row.split(SEPARATOR) for row in table.rows)
        table.rows = [SEPARATOR.join([cells[j] for j in kept]) for cells in split]
    return table
