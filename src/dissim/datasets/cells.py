"""The cells of a mixed table: a number is a float, a category is text, and a gap is NaN."""

import math
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np

from dissim.base.errors import InputError, ObjectError

# The texts that stand for a gap, unless the option `missing` lists others.
MISSING = ("?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "NULL", "null")


def as_cells(rows: Any) -> np.ndarray:
    """A DataFrame, an array or a list of rows as an (n, d) array of cells.

    A DataFrame's categorical columns are categories even where their values are numbers.
    """
    if hasattr(rows, "dtypes"):
        coded = [title for title, dtype in rows.dtypes.items() if dtype.name == "category"]
        rows = rows.astype(dict.fromkeys(coded, "string")).to_numpy(object, na_value=math.nan)
    cells = rows if isinstance(rows, np.ndarray) else np.array(rows, object)
    if cells.ndim != 2 or not cells.size:
        raise InputError(f"A table has shape (objects, columns), not {cells.shape}")
    if cells.dtype.kind in "biuf":
        return cells.astype(np.float64, copy=False)
    return np.frompyfunc(_cell, 1, 1)(cells)


def _cell(value: Any) -> float | str:
    if type(value) is float or isinstance(value, Real | np.bool_):
        return float(value)
    text = "" if value is None else str(value).strip()
    return text if text and text not in MISSING else math.nan


def holds_text(cells: np.ndarray) -> bool:
    """Whether any of some cells is a category."""
    return cells.dtype == object and str in set(map(type, cells.flat))


def as_numbers(cells: np.ndarray) -> np.ndarray:
    """Cells as floats, for a model that was trained on numbers there."""
    if holds_text(cells):
        for index, row in enumerate(cells.reshape(len(cells), -1)):
            try:
                row.astype(np.float64)
            except ValueError as error:
                text = str(error).partition(": ")[2]
                raise ObjectError(index, f"has {text} where a number belongs") from None
    return cells.astype(np.float64, copy=False)


def category(cell: float | str) -> str:
    """The name under which a cell is compared, so that Red is red and 1 is 1.0. A gap has none."""
    try:
        number = float(cell)
    except ValueError:
        return str(cell).casefold()
    return "" if math.isnan(number) else repr(number)


def row_keys(cells: np.ndarray) -> Iterator[object]:
    """For each row, a value that is equal for equal rows."""
    return map(repr, cells.tolist())


def row_words(row: np.ndarray) -> str:
    """A row as the report shows it."""
    return ", ".join(cell if isinstance(cell, str) else f"{cell:.6g}" for cell in row[:12].tolist())
