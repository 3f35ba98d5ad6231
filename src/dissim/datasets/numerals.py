"""The numbers in a table, with a decimal point or a decimal comma."""

import re
from collections.abc import Iterator

import numpy as np

from dissim.base.errors import InputError
from dissim.datasets.layout import SEPARATOR, Table
from dissim.datasets.options import option

# 1,234 is either a little over one, or over a thousand.
EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
OTHER = {".": ",", ",": "."}


def read_numbers(table: Table, columns: list[int], decimal: str | None) -> np.ndarray:
    """Return the given columns as an (n, len(columns)) array of finite numbers."""
    rows = table.rows
    # The numbers of a workbook, which has no delimiter, always come with a point.
    point = not table.delimiter or (decimal == "." if decimal else table.delimiter != ";")
    values = _parse(rows, columns) if point else None
    if values is None:
        mark = decimal or _decimal_mark(table, columns)
        rows = [_plain(row, mark) for row in rows]
        values = _parse(rows, columns)
    if values is not None:
        return values
    row = next(row for row, text in enumerate(rows) if _parse([text], columns) is None)
    cells = rows[row].split(SEPARATOR)
    column = next(j for j in columns if _parse([cells[j] + SEPARATOR], [0]) is None)
    text = table.rows[row].split(SEPARATOR)[column].strip()
    cause = f"holds {text!r}, which is not a finite number" if text else "is empty"
    cause += "" if text or table.delimiter else " or holds an error"
    raise InputError(f"{table.cell(row, column)} {cause}")


def _parse(rows: list[str], columns: list[int]) -> np.ndarray | None:
    try:
        values = np.loadtxt(rows, delimiter=SEPARATOR, usecols=columns, comments=None, ndmin=2)
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None


def _plain(row: str, mark: str) -> str:
    """Rewrite a row's numbers as Python spells them."""
    grouping = f"{OTHER[mark]} '’\u00a0\u202f"
    if any(sign in row for sign in grouping):
        whole = rf"(?<![\d.,])[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+(?![\d{OTHER[mark]}])"
        row = re.sub(whole, lambda match: re.sub(r"\D", "", match[0]), row)
    if "rue" in (lower := row.lower()) or "fal" in lower:
        row = lower.replace("true", "1").replace("false", "0")
    if mark == ",":
        # A point that is left is no separator of thousands, and must not pass for the mark.
        row = row.replace(".", "?").replace(",", ".")
    # NumPy would end the row at a line break within a quoted cell.
    return row.replace("−", "-").replace("\n", " ")


def _decimal_mark(table: Table, columns: list[int]) -> str:
    """The mark of the first number that can be read in only one way."""
    unclear = None
    for row, column, text in _marked(table.rows, columns):
        last = text[max(text.rfind("."), text.rfind(","))]
        if not EITHER.fullmatch(text):
            if any(map(str.isdigit, text)):
                return last if text.count(last) == 1 else OTHER[last]
        elif last != ("," if table.delimiter == ";" else "."):
            unclear = unclear or (row, column, text)
    if unclear:
        row, column, text = unclear
        raise InputError(
            f"{table.cell(row, column)} holds {text}, which may have a decimal mark or a "
            f"separator of thousands: set {option('decimal')} to '.' or ','"
        )
    return "," if table.delimiter == ";" else "."


def _marked(rows: list[str], columns: list[int]) -> Iterator[tuple[int, int, str]]:
    for row, text in enumerate(rows):
        if "." in text or "," in text:
            cells = text.split(SEPARATOR)
            for column in columns:
                if "." in cells[column] or "," in cells[column]:
                    yield row, column, cells[column].strip()
