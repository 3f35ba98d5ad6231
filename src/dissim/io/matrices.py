"""Recognising, checking and aligning matrices of dissimilarities."""

import re

import numpy as np

from dissim.base.errors import InputError
from dissim.datasets.dataset import numbered
from dissim.io.options import Options
from dissim.io.parsed import ParsedSource, add_labels, check_unique, positions

# Values within this share of the largest are taken for rounding errors around zero.
ROUNDING = 1e-6
DISTANCES = re.compile(r"(?<![a-z])(dists?|distances?|dissim[a-z]*|d(ist)?mat(rix)?)(?![a-z])")
TO_PROTOTYPE = re.compile(r"(proto(type)?|(d|dist|distance)[-_. ]to)(?![a-z])")


def looks_like_matrix(part: ParsedSource) -> bool:
    """Whether a block of numbers holds dissimilarities or similarities rather than features."""
    values = part.objects
    rows, columns = _named_cells(part)
    zero = values == 0
    if 2 * len(columns) > min(values.shape):
        numeric = all(name.isdigit() for name in part.columns or ())
        if not numeric or zero[rows, columns].mean() > 0.5 > zero.mean():
            return True
    if values.shape[0] != values.shape[1] or len(values) < 2:
        return _prototype_rows(values) is not None
    diagonal = values.diagonal()
    if np.mean(diagonal == 0) > 0.5 > zero.mean() - 1 / len(values):
        return True
    extreme = max(np.mean(diagonal == bound) for bound in (values.min(axis=1), values.max(axis=1)))
    return bool(extreme > 0.9 or np.allclose(values, values.T, equal_nan=True))


def word_for_distances(part: ParsedSource) -> str | None:
    """The name of the file, variable or first column, if it says that these are dissimilarities."""
    if not part.objects.min() >= 0:
        return None
    if part.columns and all(TO_PROTOTYPE.match(name.lower()) for name in part.columns):
        return part.columns[0]
    # Columns that each have a title of their own, such as "eye to eye", are measurements.
    if len({re.sub(r"\d+", "", name) for name in part.columns or ()}) > 1:
        return None
    for name in part.title, part.name:
        if name == "D" or DISTANCES.search(name.lower()):
            return name
    return None


def _prototype_rows(values: np.ndarray) -> np.ndarray | None:
    """The row of each column's object, if the zeros and the symmetry between them give it away."""
    if not 2 < values.shape[1] < len(values):
        return None
    rows = values.argmin(axis=0)
    if values[rows, np.arange(len(rows))].any():
        return None
    among = values[rows]
    # Yes-or-no features can be symmetric by chance, but not with so many different values.
    varied = len(np.unique(among)) > len(rows)
    return (
        rows
        if varied and len(np.unique(rows)) == len(rows) and np.allclose(among, among.T)
        else None
    )


def check_finite(part: ParsedSource) -> None:
    """Name the first cell that is NaN or infinite."""
    if not (finite := np.isfinite(part.objects)).all():
        row, column = np.unravel_index(finite.argmin(), finite.shape)
        value = str(part.objects[row, column]).replace("nan", "NaN")
        raise InputError(f"{_cell(part, row, column)} is {value}, which is not a finite number")


def join_matrices(
    parts: list[ParsedSource], options: Options
) -> tuple[ParsedSource, tuple[str, ...]]:
    """Check the matrices, and stack them in the order of rows and columns of the first named."""
    parts = [layer for part in parts for layer in _layers(part)]
    for part in parts:
        check_unique(part.names if options.labelled or parts[1:] else None, part.where, "rows")
        check_unique(part.columns, part.where, "columns")
        _name_square(part, options)
        check_finite(part)
        _check_values(part, options)
    first = next((part for part in parts if part.names), parts[0])
    layers = [_aligned(part, first) for part in parts]
    for part in parts:
        if part is not first and (part.labels or part.groups):
            add_labels(first, part)
    first.notes = [note for part in parts for note in part.notes]
    first.objects = np.stack(layers, axis=2) if layers[1:] else layers[0]
    # Tables of results join the names of matrices with a plus sign.
    named: dict[str, ParsedSource] = {}
    for part in parts:
        if (other := named.setdefault(name := part.name.replace("+", "_"), part)) is not part:
            raise InputError(f"{other.where} and {part.where} are both called {name!r}: rename one")
    return first, tuple(named)


def _layers(part: ParsedSource) -> list[ParsedSource]:
    values = part.objects
    values = values if values.dtype == np.float32 else values.astype(np.float64, copy=False)
    if values.ndim == 2:
        part.objects = values
        return [part]
    facts = (part.labels, part.groups, part.names, part.columns)
    return [
        ParsedSource(f"{part.where}, layer {k}", f"{part.name}_{k}", "matrices", layer, *facts)
        for k, layer in enumerate(np.moveaxis(values, 2, 0), 1)
    ]


def _cell(part: ParsedSource, row: int | np.integer, column: int | np.integer) -> str:
    row_name = repr(part.names[row]) if part.names else row + 1
    column_name = repr(part.columns[column]) if part.columns else column + 1
    return f"{part.where}, row {row_name}, column {column_name}"


def _named_cells(part: ParsedSource) -> tuple[list[int], list[int]]:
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


def _name_square(part: ParsedSource, options: Options) -> None:
    """Put the columns of a square matrix in the order of its rows, and give both one name."""
    values = part.objects
    if values.shape[0] != values.shape[1]:
        return
    shared = len(_named_cells(part)[1])
    if part.names and part.columns and (shared == len(values) or (options.labelled and shared)):
        if part.names != part.columns:
            sides = f"the rows of {part.where}", "its columns"
            order = positions(part.names, part.columns, *sides, "object")
            part.objects, part.columns = values[:, order], part.names
    elif options.labelled:
        # Columns under other names than the rows are other prototypes, unless the diagonal is 0.
        if part.names and part.columns and values.diagonal().any() and not looks_like_matrix(part):
            return
        part.names = part.columns = part.names or part.columns


def _check_values(part: ParsedSource, options: Options) -> None:
    values = part.objects
    square = values.shape[0] == values.shape[1] and part.names == part.columns
    tolerance = ROUNDING * values.max()
    rows, columns = _named_cells(part)
    if square and options.labelled:
        rows = columns = list(range(len(values)))
    # New objects may share the name of a prototype by chance, as when both are numbered.
    if rows and options.labelled and values.shape[1] > 1:
        own = values[rows, columns]
        others = (values.sum(axis=1)[rows] - own) / (values.shape[1] - 1)
        if (large := (own >= others) & (own > tolerance)).any():
            first = large.argmax()
            cell = f"{_cell(part, rows[first], columns[first])} is {own[first]:g}"
            if large.mean() > 0.9:
                raise InputError(
                    f"{cell}: objects score higher with themselves than with others, so these "
                    "look like similarities. Convert them to dissimilarities, such as 1 - s"
                )
            raise InputError(f"{cell}, where an object's dissimilarity to itself should be 0")
        if (own > tolerance).any():
            part.notes.append(f"In {part.name}, not every object is at zero from itself.")
    if (lowest := values.min()) < -max(tolerance, 0):
        row, column = np.unravel_index((values < -max(tolerance, 0)).argmax(), values.shape)
        raise InputError(
            f"{_cell(part, row, column)} is {values[row, column]:g}, but dissimilarities cannot "
            "be negative"
        )
    if lowest < 0:
        part.objects = values = np.maximum(values, 0)
    if not options.labelled:
        return
    if options.symmetrise and not square:
        raise InputError(f"{part.where} cannot be symmetrised: its columns are not its objects")
    if square and not np.array_equal(values, values.T):
        if options.symmetrise:
            part.objects = (values + values.T) / 2
            part.notes.append(f"{part.name} was averaged with its transpose, as requested.")
        elif len(values) > 2 and not (np.triu(values, 1).any() and np.tril(values, -1).any()):
            raise InputError(f"{part.where} has zeros in one whole triangle: fill in both")
        elif abs(values - values.T).max() > tolerance:
            part.notes.append(
                f"{part.name} is asymmetric, and used as given: rows are objects to classify."
            )


def _aligned(part: ParsedSource, first: ParsedSource) -> np.ndarray:
    values = part.objects
    for axis, what, own, wanted in (
        (0, "object", part.names, first.names),
        (1, "prototype", part.columns, first.columns),
    ):
        if own and wanted and own != wanted:
            values = values.take(positions(wanted, own, first.where, part.where, what), axis)
    if values.shape != first.objects.shape:
        raise InputError(
            f"{part.where} has the shape {values.shape}, but {first.where} {first.objects.shape}"
        )
    return values


def default_names(part: ParsedSource, options: Options) -> None:
    """Name what has no name, so that a row and a column share one only if they are one object."""
    height, width = part.objects.shape[:2]
    if options.labelled and height == width:
        part.columns = part.columns or part.names
    elif options.labelled and not _named_cells(part)[0]:
        _name_oblong(part)
    part.names = part.names or numbered(height)
    part.columns = part.columns or numbered(width)


def _name_oblong(part: ParsedSource) -> None:
    values = np.atleast_3d(part.objects)[..., 0]
    names, rows = part.names or numbered(len(values)), _prototype_rows(values)
    clash = not set(names).isdisjoint(part.columns or numbered(values.shape[1]))
    # A prototype with a bare number for a name would be mistaken for that column of new data.
    if clash or (rows is not None and not part.columns and any(map(str.isdigit, names))):
        part.names = names = [f"object {name}" for name in names]
    if rows is not None:
        # New data will come with the columns' names, so it is the objects that take them.
        part.columns = part.columns or [names[row] for row in rows]
        shared = dict(zip(rows.tolist(), part.columns, strict=True))
        part.names = [shared.get(row, name) for row, name in enumerate(names)]
        part.notes.append(
            "Each prototype was taken for the object that is at zero from it, and the two share "
            f"a name: row {rows[0] + 1} is {part.columns[0]!r}."
        )
