"""The numbers in a table, with a decimal point or a decimal comma."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from dissim.base.errors import InputError
from dissim.datasets.layout import SEPARATOR, Table

# 1,234 is either a little over one, or over a thousand.
EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
OTHER = {".": ",", ",": "."}


def read_numbers(table: Table, columns: list[int], decimal: str | None) -> np.ndarray:
    """Return the given columns as an (n, len(columns)) array of finite numbers."""
    rows, used = table.rows, columns
    # The numbers of a workbook, which has no delimiter, always come with a point.
    point = not table.delimiter or (decimal == "." if decimal else table.delimiter != ";")
    values = _parse(rows, used) if point else None
    if values is None:
        split = (row.split(SEPARATOR) for row in rows)
        rows = [SEPARATOR.join([cells[column] for column in columns]) for cells in split]
        mark = decimal or _decimal_mark(table, rows, columns)
        rows, used = [_plain(row, mark) for row in rows], list(range(len(columns)))
        values = _parse(rows, used)
    if values is not None and np.isfinite(values).all():
        return values
    row = next(row for row, text in enumerate(rows) if not _is_finite(text, used))
    cells = rows[row].split(SEPARATOR)
    column = next(c for c, j in zip(columns, used, strict=True) if not _is_finite(cells[j], [0]))
    text = table.rows[row].split(SEPARATOR)[column].strip()
    cause = f"holds {text!r}, which is not a finite number" if text else "is empty"
    cause += "" if text or table.delimiter else " or holds an error"
    raise InputError(f"{table.cell(row, column)} {cause}")


def _parse(rows: list[str], columns: list[int]) -> np.ndarray | None:
    # NumPy would pass over an empty row.
    if all(row.strip() for row in rows):
        with suppress(ValueError):
            return np.loadtxt(rows, delimiter=SEPARATOR, usecols=columns, comments=None, ndmin=2)
    return None


def _is_finite(row: str, columns: list[int]) -> bool:
    values = _parse([row], columns)
    return values is not None and bool(np.isfinite(values).all())


def _plain(row: str, mark: str) -> str:
    """Rewrite a row's numbers as Python spells them."""
    grouping = f"{OTHER[mark]} '’\u00a0\u202f"
    if any(sign in row for sign in grouping):
        whole = rf"(?<![\d.,])[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+(?![\d{OTHER[mark]}])"
        row = re.sub(whole, lambda match: re.sub(r"\D", "", match[0]), row)
    if mark == ",":
        # A point that is left is no separator of thousands, and must not pass for the mark.
        row = row.replace(".", "?").replace(",", ".")
    return row.replace("−", "-")


def _decimal_mark(table: Table, rows: list[str], columns: list[int]) -> str:
    """The mark of the first number that can be read in only one way."""
    unclear = None
    for row, column, text in _marked(rows):
        last = text[max(text.rfind("."), text.rfind(","))]
        if not EITHER.fullmatch(text):
            if any(map(str.isdigit, text)):
                return last if text.count(last) == 1 else OTHER[last]
        elif last != ("," if table.delimiter == ";" else "."):
            unclear = unclear or (row, columns[column], text)
    if unclear:
        row, column, text = unclear
        raise InputError(
            f"{table.cell(row, column)} holds {text}, which may have a decimal mark or a "
            "separator of thousands: set decimal to '.' or ','"
        )
    return "," if table.delimiter == ";" else "."


def _marked(rows: list[str]) -> Iterator[tuple[int, int, str]]:
    for row, text in enumerate(rows):
        if "." in text or "," in text:
            for column, cell in enumerate(text.split(SEPARATOR)):
                if "." in cell or "," in cell:
                    yield row, column, cell.strip()
