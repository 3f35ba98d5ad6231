"""Finding the header and the body among the rows of a table, as people and spreadsheets save it."""

import re
from dataclasses import dataclass, field

from dissim.base.errors import InputError
from dissim.base.files import FORMULA
from dissim.datasets.options import Options
from dissim.datasets.sources import form_of, printable

# Rows are kept as one string each, with this between cells: a string a cell would take ten times
# the memory, and NumPy parses such rows directly. Python counts it as white space.
SEPARATOR = "\x1f"
NUMBER = re.compile(r"[-+−]?([.,]?\d[\d.,'’\s]*([eE][-+−]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
ROLES = {
    "name": ("object", "name", "names", "id", "sample", "unnamed: 0"),
    "object": ("file", "filename", "path", "image", "string", "text", "sequence", "word"),
    "label": ("label", "labels", "class", "classes", "category", "target", "species"),
    "group": ("group", "groups", "writer", "patient", "subject"),
}
LOOK_AHEAD = 30


@dataclass
class Table:
    """Rows of text, each as wide as `header`, which is all empty if the table has none.

    `lines` numbers the rows as the file does, and `remarks` the lines that were passed over.
    """

    where: str
    name: str
    header: list[str]
    rows: list[str]
    lines: list[int]
    remarks: list[int]
    delimiter: str | None
    _texts: dict[int, list[str]] = field(default_factory=dict)

    def texts(self, column: int) -> list[str]:
        """The cells of one column."""
        if column not in self._texts:
            after = len(self.header) - column
            # Splitting from the nearer end spares the cells of a wide matrix.
            if column < after:
                cells = [row.split(SEPARATOR, column + 1)[column] for row in self.rows]
            else:
                cells = [row.rsplit(SEPARATOR, after)[-after] for row in self.rows]
            whole = "".join(cells)
            plain = whole.isascii() and "'" not in whole
            self._texts[column] = list(map(str.strip if plain else _cell_text, cells))
        return self._texts[column]

    def sample(self) -> list[list[str]]:
        """The cells of the first rows."""
        return [_cells(row) for row in self.rows[:LOOK_AHEAD]]

    def column(self, column: int) -> str:
        """A column as messages name it."""
        return f"column {self.header[column]!r}" if self.header[column] else f"column {column + 1}"

    def cell(self, row: int, column: int) -> str:
        """A cell as messages name it."""
        return f"{self.where}, line {self.lines[row]}, {self.column(column)}"


def header_key(title: str) -> str:
    """A column's title as it is compared with `ROLES`: "Patient ID" is "patient"."""
    return re.sub("[_ ](id|name|no|nr|number)$", "", title.lower())


def lay_out(
    where: str, name: str, rows: dict[int, str], delimiter: str | None, options: Options
) -> Table:
    """Make a table of the non-blank rows, given by their line numbers."""
    if not rows:
        raise InputError(f"{where} is empty")
    titles = {word for words in ROLES.values() for word in words}
    titles |= {header_key(getattr(options, f"{role}_column") or "label") for role in ROLES}
    lines = list(rows)
    top = [_cells(rows[line]) for line in lines[:LOOK_AHEAD]]
    # Titles are narrower than the table, and in a short file they may outnumber its rows.
    usual = sorted(map(_filled, top))[3 * len(top) // 4]
    titled = _titled_row(top, titles, usual)
    start = next(i for i, cells in enumerate(top) if not _is_remark(cells, usual))
    start, end = start if titled is None else titled, len(lines)
    while end > start + 1 and _is_remark(_cells(rows[lines[end - 1]]), usual):
        end -= 1
    # Remarks under the table stand apart from it. Other short rows are faults, reported later.
    if end < len(lines) and lines[end] == lines[end - 1] + 1 and rows[lines[end]][0] != "#":
        end = len(lines)
    remarks, lines, (first, *below) = lines[:start] + lines[end:], lines[start:end], top[start:end]
    header = [""] * len(first)
    # R gives the column of row names no cell in the header.
    short = len(below) > 1 and all(len(cells) == len(first) + 1 and cells[-1] for cells in below)
    if titled is not None or short or (below and _is_header(first, below[0], len(lines))):
        header = [_cell_text(cell) for cell in [first[0].removeprefix("# "), *first[1:]]]
        named = header_key(header[0]) in (*ROLES["name"], *ROLES["object"])
        if short and (delimiter == " " or not named):
            header.insert(0, "")
        lines = [line for line in lines[1:] if rows[line] != rows[lines[0]]]
    if not lines:
        raise InputError(f"{where} has a header but no rows")
    body = [rows[line] for line in lines]
    return _squared(Table(where, name, header, body, lines, remarks, delimiter))


def _cells(row: str) -> list[str]:
    return list(map(str.strip, row.split(SEPARATOR)))


def _cell_text(cell: str) -> str:
    """A cell without its padding, or the apostrophe that keeps it from being run as a formula."""
    cell = printable(cell.strip())
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _is_value(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell)) or form_of(cell) == "image"


def _is_remark(cells: list[str], usual: int) -> bool:
    text = next(filter(None, cells))
    narrow = 2 * _filled(cells) <= usual or (_filled(cells) < usual and text[0] == "#")
    return narrow and not _is_value(text)


def _titled_row(top: list[list[str]], titles: set[str], usual: int) -> int | None:
    """The first row to name a role, if no data comes before it."""
    for index, cells in enumerate(top):
        others = [row for row in top[index + 1 :] if row != cells]
        # A word that recurs in its column, such as the label "patient", is no title.
        if _filled(cells) >= usual - 1 and any(
            header_key(cell) in titles and all(row[j : j + 1] != [cell] for row in others)
            for j, cell in enumerate(cells)
        ):
            return index
        if _filled(cells) >= usual and (usual > 2 or any(map(_is_value, cells))):
            break
    return None


def _is_header(first: list[str], second: list[str], height: int) -> bool:
    pairs = list(zip(first, second, strict=False))
    for upper, lower in pairs:
        if form_of(lower) == "image":
            return form_of(upper) != "image"
    if not first[0] and second[0]:
        return True
    above_numbers = [upper for upper, lower in pairs if upper and NUMBER.fullmatch(lower)]
    if 2 * sum(not NUMBER.fullmatch(upper) for upper in above_numbers) > len(above_numbers):
        return True
    # Columns may be numbered, as pandas does, above rows that are plainly something else.
    width = len(first)
    counting = any(first == [str(start + j) for j in range(width)] for start in (0, 1))
    unlike = not all(map(str.isdigit, second)) or (height == width + 1 and second[0] == "0")
    return (
        counting and width > 2 and unlike and not (height == width and first[0] == "0" == second[1])
    )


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
    empty = {j for j in range(width) if not table.header[j] and not first[j]}
    for row in table.rows:
        if not empty:
            return table
        cells = row.split(SEPARATOR)
        empty = {j for j in empty if not cells[j].strip()}
    kept = [j for j in range(width) if j not in empty]
    table.header = [table.header[j] for j in kept]
    split = (row.split(SEPARATOR) for row in table.rows)
    table.rows = [SEPARATOR.join([cells[j] for j in kept]) for cells in split]
    return table
