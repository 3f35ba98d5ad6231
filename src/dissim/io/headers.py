"""Finding the header and the body among the rows of a table, as people and spreadsheets save it."""

from collections.abc import Callable

import pandas as pd

from dissim.base.errors import InputError
from dissim.datasets.cells import MISSING
from dissim.io.delimited import TextTable
from dissim.io.numerals import evident_mark, is_number, usual_mark
from dissim.io.options import Options
from dissim.io.readers import is_image
from dissim.io.table import Table, cell_text
from dissim.io.titles import ROLES, TITLES, title_key

LOOK_AHEAD = 30
TOTALS = {"total", "totals", "sum", "mean", "average"}
ORANGE_TYPES = {"", "c", "d", "s", "t", "continuous", "discrete", "string", "time", "numeric"}
ORANGE_FLAGS = {"c": "label", "class": "label", "m": "meta", "meta": "meta", "i": "meta"}
ORANGE_FLAGS |= {"ignore": "meta", "w": "meta", "weight": "meta"}


def lay_out(source: TextTable, options: Options) -> Table:
    """Find the header in the first rows, and have pandas read the body below it."""
    top = source.top(LOOK_AHEAD)
    if not top:
        raise InputError(f"{source.where} is empty")
    lines, rows = list(top), list(top.values())
    # The table's width is the upper quartile: remarks are narrower, and may outnumber its rows.
    usual = sorted(map(_filled, rows))[3 * len(rows) // 4]
    start, header = _find_header(rows, usual, source, options)
    first_line = lines[start] + (header is not None)
    declared = source.declared or {}
    if header and _has_orange_types(rows[start + 1 :]):
        flags = top.get(lines[start] + 2, [])
        declared, first_line = _orange_roles(header, rows[start + 1], flags), first_line + 2
    elif header and rows[start + 1 :] and rows[start + 1][0].lower() == "#q2:types":
        first_line = lines[start + 1] + 1
    sample = {line: cells for line, cells in top.items() if line >= first_line}

    mark = options.decimal or evident_mark(cell for cells in sample.values() for cell in cells)
    mark = mark or usual_mark(source.delimiter)
    texts = _text_columns(header or [], list(sample.values()), source.width)
    cells = source.read(first_line, texts, options.gaps, decimal=mark).dropna(how="all")
    remarks_below = _remarks_below(cells, usual)
    repeats = _repeats_of(rows[start], cells) if header else []
    cells = cells.drop(index=[*remarks_below, *repeats])
    if cells.empty:
        raise InputError(f"{source.where} has a header but no rows")

    # Series may differ in length.
    header = header or [""] * (source.width if options.kind == "series" else len(rows[start]))
    kept = _used_columns(header, cells, source.where)
    if options.header and not any(header):
        header, kept = _as_in_training(header, kept, options)
    padded = (row + [""] * len(header) for line, row in sample.items() if line in cells.index)
    return Table(
        source,
        source.name,
        [header[column] for column in kept],
        cells[kept],
        mark,
        sample=[[row[column] for column in kept] for row in padded],
        remarks=lines[:start] + remarks_below,
        declared=declared,
        as_text=texts,
    )


def _find_header(
    rows: list[list[str]], usual: int, source: TextTable, options: Options
) -> tuple[int, list[str] | None]:
    """Which of the first rows starts the table, and its titles if it is a header."""
    named = (*(getattr(options, f"{role}_column") for role in ROLES), *options.header)
    titles = TITLES | {title_key(title) for title in named if title and not is_number(title)}
    is_declared = source.declared is not None or _has_orange_types(rows[1:])
    titled = 0 if is_declared else _titled_row(rows, titles, usual)
    untitled = next(index for index, cells in enumerate(rows) if not _is_remark(cells, usual))
    start = untitled if titled is None else titled
    first, *below = rows[start:]
    while below and _is_remark(below[-1], usual):
        below.pop()
    # R gives the column of row names no cell in the header.
    short = len(below) > 1 and all(len(cells) == len(first) + 1 and cells[-1] for cells in below)

    def height() -> int:
        return len(source.top(start + len(first) + 2)) - start

    if titled is None and not short and not (below and _is_header(first, below, height)):
        return start, None
    header = [cell_text(cell) for cell in [first[0].removeprefix("# "), *first[1:]]]
    has_names = title_key(header[0]) in (*ROLES["name"], *ROLES["object"])
    if short and (source.delimiter == " " or not has_names):
        header.insert(0, "")
    return start, header


def _has_orange_types(below: list[list[str]]) -> bool:
    """Whether a header has Orange's rows of types and flags under it. A type may list values."""
    if len(below) < 2 or not all(cell in ORANGE_TYPES or " " in cell for cell in below[0]):
        return False
    types, flags = below[0], " ".join(below[1]).split()
    has_flags = _filled(below[1]) < len(types) and ORANGE_FLAGS.keys() & flags
    # An empty row of flags is passed over, and then the data comes next.
    above_numbers = (kind for kind, cell in zip(types, below[1], strict=False) if _is_value(cell))
    return bool(has_flags) or not {"c", "continuous", "numeric"}.isdisjoint(above_numbers)


def _orange_roles(header: list[str], types: list[str], flags: list[str]) -> dict[str, str]:
    discrete = zip(header, types, strict=False)
    roles = {title: "category" for title, kind in discrete if kind[:1] == "d" or " " in kind}
    for title, cell in zip(header, flags, strict=False):
        for flag in ORANGE_FLAGS.keys() & cell.split():
            roles[title] = ORANGE_FLAGS[flag]
    return roles


def _as_in_training(
    header: list[str], kept: list[int], options: Options
) -> tuple[list[str], list[int]]:
    """Titles for a table that has none: the training table's, all or without those it may lack."""
    label = options.label_column
    others = {label, options.name_column, options.group_column, *options.ignore_columns}
    for lacking in (set(), {label}, others):
        titles = [title for title in options.header if title not in lacking]
        for columns in (list(range(len(header))), kept):
            if len(titles) == len(columns) and options.kind not in ("matrices", "series"):
                placed = dict(zip(columns, titles, strict=True))
                return [placed.get(column, "") for column in range(len(header))], columns
    return header, kept


def _text_columns(header: list[str], sample: list[list[str]], width: int) -> set[int]:
    """The columns that are likely to be wanted as text, which saves reading them twice."""
    titled = {column for column, title in enumerate(header) if title_key(title) in TITLES}
    first = sample[0] if sample else []
    wordy = {column for column, cell in enumerate(first) if cell and not is_number(cell)}
    return {0, width - 1, *titled, *wordy}


def _row_texts(cells: pd.DataFrame, line: int) -> list[str]:
    return ["" if pd.isna(cell) else str(cell).strip() for cell in cells.loc[line]]


def _remarks_below(cells: pd.DataFrame, usual: int) -> list[int]:
    """The lines of totals, and of remarks that stand apart, under the table."""
    lines, end = cells.index, len(cells)
    first = next(filter(None, _row_texts(cells, lines[-1])), "") if end > 2 else ""
    is_total = first.lower().rstrip(":") in TOTALS and (cells.iloc[:-1, :2] != first).all(axis=None)
    if is_total:
        return [lines[-1], *_remarks_below(cells.iloc[:-1], usual)]
    while end > 0 and _is_remark(_row_texts(cells, lines[end - 1]), usual):
        end -= 1
    if end in (0, len(lines)):
        return []
    apart = lines[end] > lines[end - 1] + 1 or _row_texts(cells, lines[end])[0].startswith("#")
    return lines[end:].tolist() if apart else []


def _repeats_of(header: list[str], cells: pd.DataFrame) -> list[int]:
    """The lines that repeat the header, as where several files were joined."""
    filled = next(column for column, title in enumerate(header) if title)
    candidates = cells.index[cells[filled].astype(str).str.strip() == header[filled]]
    return [line for line in candidates if _row_texts(cells, line)[: len(header)] == header]


def _used_columns(header: list[str], cells: pd.DataFrame, where: str) -> list[int]:
    """The columns that have a title or a cell. A cell past the header's width is a fault."""
    filled = cells.notna().to_numpy()
    too_long = filled[:, len(header) :].any(axis=1)
    if too_long.any():
        row = too_long.argmax()
        raise InputError(
            f"{where}, line {cells.index[row]} has {filled[row].nonzero()[0][-1] + 1} cells where "
            f"the first row has {len(header)}: put quotes around cells that hold the delimiter"
        )
    used = filled.any(axis=0)
    return [column for column, title in enumerate(header) if title or used[column]]


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_image(cell)


def _is_fraction(cell: str) -> bool:
    return is_number(cell) and not cell.isdigit()


def _is_remark(cells: list[str], usual: int) -> bool:
    """Whether a row is a note beside a table whose rows have `usual` filled cells."""
    text = next(filter(None, cells), "#")
    narrow = 2 * _filled(cells) <= usual or (_filled(cells) < usual and text[0] == "#")
    return narrow and not _is_value(text)


def _titled_row(top: list[list[str]], titles: set[str], usual: int) -> int | None:
    """The first row to name a role, if no data comes before it."""
    for index, cells in enumerate(top):
        others = [row for row in top[index + 1 :] if row != cells]
        # A word that recurs in its column, such as the label "patient", is no title.
        if _filled(cells) >= usual - 1 and any(
            title_key(cell) in titles and all(row[j : j + 1] != [cell] for row in others)
            for j, cell in enumerate(cells)
        ):
            return index
        if _filled(cells) >= usual and (usual > 2 or any(map(_is_value, cells))):
            break
    return None


def _is_header(first: list[str], below: list[list[str]], height: Callable[[], int]) -> bool:
    """Whether a row with no known title is a header. `height` counts the rows, if need be."""
    second = below[0]
    pairs = list(zip(first, second, strict=False))
    for upper, lower in pairs:
        if is_image(lower):
            return not is_image(upper)
    names = [cells[0] for cells in below]
    # A blank corner stands above names. Above measurements, it is a gap.
    if not first[0] and all(names) and not all(map(_is_fraction, names[:3])):
        return True
    above_numbers = [
        upper for upper, lower in pairs if upper not in ("", *MISSING) and is_number(lower)
    ]
    if not above_numbers:
        # Categories recur in their columns, and titles do not.
        repeating = [
            (title, set(cells))
            for title, *cells in zip(first, *below, strict=False)
            if 3 * len(set(cells)) <= len(cells)
        ]
        return len(repeating) > 1 and not any(title in cells for title, cells in repeating)
    if 2 * sum(not is_number(upper) for upper in above_numbers) > len(above_numbers):
        return True
    # Columns may be numbered, as pandas does, above rows that are plainly something else.
    width = len(first)
    counting = any(first == [str(start + j) for j in range(width)] for start in (0, 1))
    if not counting or width <= 2:
        return False
    # A square matrix of whole numbers may well start with the row 0, 1, 2.
    if height() == width and first[0] == "0" == second[1]:
        return False
    is_square = height() == width + 1 and second[0] == "0"
    return is_square or not all(map(str.isdigit, second)) or (width > 9 and height() != width)
