"""Checking the values of a matrix, and turning triangles and similarities into dissimilarities."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from dissim.base.errors import InputError
from dissim.datasets.similarities import CERTAIN, clustering, holds_similarities
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource

# Values within this share of the largest are taken for rounding errors around zero.
ROUNDING = 1e-6


def cell_name(part: ParsedSource, row: int | np.integer, column: int | np.integer) -> str:
    """A cell of a block of numbers as messages name it."""
    row_name = repr(part.names[row]) if part.names else row + 1
    column_name = repr(part.columns[column]) if part.columns else column + 1
    return f"{part.where}, row {row_name}, column {column_name}"


def named_cells(part: ParsedSource) -> tuple[list[int], list[int]]:
    """The rows and columns of the cells whose object and prototype have the same name."""
    rows = {name: row for row, name in enumerate(part.names or ())}
    columns = [column for column, name in enumerate(part.columns or ()) if name in rows]
    found = [rows[(part.columns or [])[column]] for column in columns]
    values = part.objects
    # Rows and columns that are merely both numbered, as pandas does, are not the same objects.
    numbers = all(name.isdigit() for name in part.columns or ())
    oblong = values.shape[0] != values.shape[1]
    if found and numbers and oblong and np.mean(values[found, columns] != 0) >= 0.5:
        return [], []
    return found, columns


def check_finite(part: ParsedSource, *, gaps: bool = False) -> None:
    """Name the first cell that is infinite or, unless there may be `gaps`, empty."""
    if (bad := np.isinf(part.objects) if gaps else ~np.isfinite(part.objects)).any():
        row, column = np.unravel_index(bad.argmax(), bad.shape)
        value = str(part.objects[row, column]).replace("nan", "NaN or empty")
        raise InputError(f"{cell_name(part, row, column)} is {value}, which is not a finite number")


def _is_square(part: ParsedSource) -> bool:
    return part.objects.shape[0] == part.objects.shape[1] and part.names == part.columns


def fill_triangle(part: ParsedSource, options: Options) -> None:
    """Mirror a square of which one triangle is empty or zero, and zero an empty diagonal."""
    values = part.objects
    if not _is_square(part) or len(values) < 3 or not (options.labelled or part.names):
        return
    for turned in values, values.T:
        if not np.nan_to_num(turned[0, 1:]).any() and not np.nan_to_num(np.triu(turned, 1)).any():
            values = np.tril(turned) + np.tril(turned, -1).T
            part.notes.append(f"{part.name} is one triangle of a matrix, and was mirrored.")
            break
    if np.isnan(values.diagonal()).all():
        values = np.where(np.eye(len(values), dtype=bool), 0, values)
    part.objects = values


def check_values(part: ParsedSource, options: Options) -> None:
    """Refuse what cannot be dissimilarities, after converting or symmetrising as asked."""
    if options.skip_faults:
        # The model names the objects that lack a distance which it needs.
        lacking = ~np.isfinite(part.objects)
        part.objects = np.where(lacking, 0, part.objects)
        check_values(part, replace(options, skip_faults=False))
        part.objects[lacking] = np.nan
        return
    check_finite(part)
    square = _is_square(part)
    # New objects may share the name of a prototype by chance, as when both are numbered.
    rows, columns = named_cells(part) if options.labelled else ([], [])
    if square and options.labelled:
        rows = columns = list(range(len(part.objects)))
    among = part.objects if square and rows else part.objects[np.ix_(rows, columns)]
    if options.similarities:
        _convert(part, among, options)
        part.objects[rows, columns] = 0
    elif rows and options.similarities is None and holds_similarities(among):
        raise InputError(
            f"In {part.where}, objects that are alike have the larger values, so these are "
            f"similarities. To convert them, set {option('similarities')}; if they are "
            "dissimilarities after all, set it to false (--no-similarities)"
        )
    values = part.objects
    tolerance = max(ROUNDING * values.max(), 0)
    if rows and values.shape[1] > 1:
        own = values[rows, columns]
        others = (values.sum(axis=1)[rows] - own) / (values.shape[1] - 1)
        if (large := (own >= others) & (own > tolerance)).any():
            first = large.argmax()
            raise InputError(
                f"{cell_name(part, rows[first], columns[first])} is {own[first]:g}, where an "
                "object's dissimilarity to itself should be 0"
            )
        if (own > tolerance).any():
            part.notes.append(f"In {part.name}, not every object is at zero from itself.")
    if (lowest := values.min()) < -tolerance:
        row, column = np.unravel_index((values < -tolerance).argmax(), values.shape)
        raise InputError(
            f"{cell_name(part, row, column)} is {values[row, column]:g}, but dissimilarities "
            f"cannot be negative. If these are similarities, set {option('similarities')}"
        )
    if lowest < 0:
        part.objects = np.maximum(values, 0)
    if options.labelled:
        _check_symmetry(part, square, tolerance, options)


def _convert(part: ParsedSource, among: np.ndarray, options: Options) -> None:
    """Subtract similarities from the largest in training, which new objects then use too."""
    values, tops = part.objects, options.similarities
    if isinstance(tops, Mapping):
        only = next(iter(tops.values())) if len(tops) == 1 else values.max()
        top = tops.get(part.name, only)
    elif not options.labelled:
        top = max(1, values.max())
    elif len(among) > 1:
        if clustering(among) < -CERTAIN and not among.diagonal().any():
            raise InputError(
                f"In {part.where}, objects that are alike have the smaller values, so these are "
                f"dissimilarities already: leave out {option('similarities')}"
            )
        top = max(among[~np.eye(len(among), dtype=bool)].max(), among.diagonal().min())
    else:
        top = values.max()
    part.objects, part.reading["similarities"] = np.maximum(top - values, 0), float(top)
    part.notes.append(f"The similarities s in {part.name} became the dissimilarities {top:g} - s.")


def _check_symmetry(part: ParsedSource, square: bool, tolerance: float, options: Options) -> None:
    values = part.objects
    if options.symmetrise and not square:
        raise InputError(f"{part.where} cannot be symmetrised: its columns are not its objects")
    if square and not np.array_equal(values, values.T):
        if options.symmetrise:
            part.objects = (values + values.T) / 2
            part.notes.append(f"{part.name} was averaged with its transpose, as requested.")
        elif abs(values - values.T).max() > tolerance:
            part.notes.append(
                f"{part.name} is asymmetric, and used as given: rows are objects to classify."
            )
