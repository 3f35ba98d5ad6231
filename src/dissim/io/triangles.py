"""Matrices that are not written as a rectangle: PHYLIP's, bare triangles, and lists of pairs."""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np
import pandas as pd

from dissim.base.errors import InputError
from dissim.datasets import limits
from dissim.io.delimited import TextTable
from dissim.io.numerals import is_number
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource
from dissim.io.table import Table, cell_text


def ragged_matrix(source: TextTable) -> ParsedSource | None:
    """The matrix in a PHYLIP file, or in rows that each grow or shrink by one; else None."""
    top = [cells for cells, _ in islice(_rows(source), 4)]
    counted = len(top) > 2 and len(top[0]) == 1 and top[0][0].isdigit()
    steps = {len(lower) - len(upper) for upper, lower in pairwise(top[counted:])}
    numeric = len(top) > 2 and len(top[2]) > 1 and all(is_number(row[-1]) for row in top[2:])
    is_phylip = counted and numeric and int(top[0][0]) > 1 and all(map(is_number, top[1][2:]))
    if not is_phylip and not (numeric and len(top) > 3 and steps in ({1}, {-1})):
        return None
    named = is_phylip or not is_number(top[0][0])
    names: list[str] = []
    rows: list[np.ndarray] = []
    for cells, indented in islice(_rows(source), int(is_phylip), None):
        # PHYLIP wraps a long row onto indented lines, and lets a name have spaces in it.
        wrapped = is_phylip and indented and bool(rows) and "." in cells[0] and is_number(cells[0])
        start = int(named and not wrapped)
        while is_phylip and start < len(cells) and not is_number(cells[start]):
            start += 1
        try:
            values = np.array([cell.replace(",", ".") for cell in cells[start:]], float)
        except ValueError as error:
            if not is_phylip:
                return None
            raise InputError(f"{source.where} is no sound PHYLIP matrix: {error}") from None
        if wrapped:
            rows[-1] = np.append(rows[-1], values)
        else:
            names.append(" ".join(cells[:start]))
            rows.append(values)
    matrix = _square(rows, named)
    if is_phylip and (matrix is None or len(matrix) != int(top[0][0])):
        raise InputError(
            f"{source.where} starts as a PHYLIP matrix of {top[0][0]} objects, but its {len(rows)} "
            "rows do not form a square or a triangle of that size"
        )
    if matrix is None:
        return None
    listed = names if named else None
    return ParsedSource(source.where, source.name, "matrices", matrix, None, None, listed, listed)


def _rows(source: TextTable) -> Iterator[tuple[list[str], bool]]:
    """The filled cells of each line that has any, and whether that line is indented."""
    with source.open() as file:
        # In rows of unequal length, a decimal comma is as regular as the delimiter.
        top = "".join(islice(file, 4))
        delimiter = next((each for each in "\t;" if each in top), source.delimiter)
        file.seek(0)
        for line in islice(file, source.skipped, None):
            cells = line.split(delimiter if delimiter != " " and delimiter in line else None)
            if filled := [text for cell in cells if (text := cell.strip('\ufeff" \r\n'))]:
                yield [cell_text(filled[0]), *filled[1:]], line[0].isspace()


def _square(rows: list[np.ndarray], named: bool) -> np.ndarray | None:
    """The matrix whose rows these are in full, or as either triangle, with NaN for the rest."""
    lengths = np.array([len(row) for row in rows])
    if (lengths == len(rows)).all():
        return np.array(rows)
    is_upper = lengths[0] > lengths[-1]
    lower = [row[::-1] for row in rows[::-1]] if is_upper else rows
    # Without names, the empty row of a triangle that lacks its diagonal leaves no trace.
    if not named and len({row[-1] for row in lower}) > 1:
        lower = [np.empty(0), *lower]
    if len(lower[0]) > 1 or any(len(row) != len(lower[0]) + k for k, row in enumerate(lower)):
        return None
    matrix = np.full((len(lower), len(lower)), np.nan)
    for own, row in zip(matrix, lower, strict=True):
        own[: len(row)] = row
    return matrix[::-1, ::-1] if is_upper else matrix


def pair_list(table: Table, free: list[int], options: Options) -> ParsedSource | None:
    """The matrix in a table in which two of the `free` columns name pairs of objects; else None."""
    if not 3 <= len(free) <= 12:
        return None
    free = sorted(free, key=lambda column: table.is_numeric(column, options))
    worded = not table.is_numeric(free[1], options)
    # Pairs of numbers might be the grid of an experiment, unless its labels are elsewhere.
    if not worded and not (len(free) == 3 and (options.labels or options.kind == "matrices")):
        return None
    first, second = (np.array(table.texts(column), object) for column in free[:2])
    codes, names = pd.factorize(np.column_stack([first, second]).ravel())
    rows, columns = codes.reshape(-1, 2).T
    count = len(names)
    apart = np.unique(
        (np.maximum(rows, columns) * count + np.minimum(rows, columns))[rows != columns]
    )
    is_square = count > 2 and len(apart) == count * (count - 1) // 2
    if not is_square and not (
        worded and options.kind == "matrices" and len(set(second)) < len(table)
    ):
        return None
    valued = [column for column in free[2:] if table.is_numeric(column, options)]
    if len(valued) != 1:
        if not valued:
            return None
        raise InputError(
            f"{table.where} lists pairs, with numbers in {' and '.join(map(table.column, valued))}"
            f": leave one, and name the others in {option('ignore_columns')}"
        )
    row_names = column_names = names
    if not is_square and set(first).isdisjoint(second):
        (rows, row_names), (columns, column_names) = pd.factorize(first), pd.factorize(second)
    limits.check_bytes(table.where, 8 * len(row_names) * len(column_names))
    matrix = np.full((len(row_names), len(column_names)), np.nan)
    values = table.numbers(valued, options)[:, 0]
    matrix[rows, columns] = values
    if (differs := ~np.isclose(matrix[rows, columns], values, equal_nan=True)).any():
        raise InputError(
            f"{table.cell(differs.argmax(), valued[0])}: that pair has another value too"
        )
    if row_names is column_names:
        matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    if (lacking := np.isnan(matrix) & (row_names[:, None] != column_names)).any():
        row, column = np.unravel_index(lacking.argmax(), lacking.shape)
        raise InputError(
            f"{table.where} lists pairs, but not {row_names[row]!r} with {column_names[column]!r}"
        )
    return ParsedSource(
        table.where, table.name, "matrices", matrix, names=[*row_names], columns=[*column_names]
    )
