"""Recognising, naming and aligning matrices of dissimilarities."""

import re

import numpy as np

from dissim.base.errors import InputError
from dissim.datasets.columns import is_counting
from dissim.datasets.dataset import numbered
from dissim.io.joining import add_labels
from dissim.io.matrix_values import check_values, fill_triangle, named_cells
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource, check_unique, positions

DISTANCES = re.compile(r"(?<![a-z])(dists?|distances?|dissim[a-z]*|d(ist)?mat(rix)?)(?![a-z])")
TO_PROTOTYPE = re.compile(r"(proto(type)?|(d|dist|distance)[-_. ]to)(?![a-z])")


def looks_like_matrix(part: ParsedSource) -> bool:
    """Whether a block of numbers holds dissimilarities or similarities rather than features."""
    values = part.objects
    if not values.size:
        return False
    rows, columns = named_cells(part)
    zero = values == 0
    if 2 * len(columns) > min(values.shape):
        numeric = all(name.isdigit() for name in part.columns or ())
        if not numeric or zero[rows, columns].mean() > 0.5 > zero.mean():
            return True
    if values.shape[0] != values.shape[1] or len(values) < 2:
        return _prototype_rows(values) is not None
    diagonal = values.diagonal()
    if len(values) > 2 and np.isnan(values[np.triu_indices(min(len(values), 50), 1)]).all():
        return True
    if np.mean(diagonal == 0) > 0.5 > zero.mean() - 1 / len(values):
        return True
    extreme = max(np.mean(diagonal == bound) for bound in (values.min(axis=1), values.max(axis=1)))
    return bool(extreme > 0.9 or np.allclose(values, values.T, equal_nan=True))


def word_for_distances(part: ParsedSource) -> str | None:
    """The name of the file, variable or first column, if it says that these are dissimilarities."""
    if not (part.objects.size and part.objects.min() >= 0):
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
    distinct = len(np.unique(rows)) == len(rows)
    return rows if varied and distinct and np.allclose(among, among.T) else None


def join_matrices(
    parts: list[ParsedSource], options: Options
) -> tuple[ParsedSource, tuple[str, ...]]:
    """Check the matrices, and stack them in the order of rows and columns of the first named."""
    parts = [layer for part in parts for layer in _layers(part)]
    for part in parts:
        # Tables of results join the names of matrices with a plus sign.
        part.name = part.name.replace("+", "_")
        check_unique(part.names if options.labelled or parts[1:] else None, part.where, "rows")
        check_unique(part.columns, part.where, "columns")
        _name_square(part, options)
        fill_triangle(part, options)
        check_values(part, options)
    first = next((part for part in parts if part.names), parts[0])
    layers = [_aligned(part, first) for part in parts]
    for part in parts:
        if part is not first and (part.labels or part.groups):
            add_labels(first, part, options)
    first.notes = [note for part in parts for note in part.notes]
    if options.similarities:
        first.reading["similarities"] = {part.name: part.reading["similarities"] for part in parts}
    first.objects = np.stack(layers, axis=2) if layers[1:] else layers[0]
    named: dict[str, ParsedSource] = {}
    for part in parts:
        if (other := named.setdefault(part.name, part)) is not part:
            raise InputError(
                f"{other.where} and {part.where} are both called {part.name!r}: rename one"
            )
    return first, tuple(named)


def _layers(part: ParsedSource) -> list[ParsedSource]:
    """Each matrix of a 2-D or 3-D array, in floats, as a part of its own."""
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


def _name_square(part: ParsedSource, options: Options) -> None:
    """Put the columns of a square matrix in the order of its rows, and give both one name."""
    values = part.objects
    if values.shape[0] != values.shape[1]:
        return
    shared = len(named_cells(part)[1])
    if part.names and part.columns and is_counting(part.columns) and not values.diagonal().any():
        # The zeros show that the columns are in the order of the rows, whatever their numbers.
        shared = 0 if options.labelled else shared
    if part.names and part.columns and options.labelled and shared:
        if part.names != part.columns:
            sides = f"the rows of {part.where}", "its columns"
            order = positions(part.names, part.columns, *sides, "object")
            part.objects, part.columns = values[:, order], part.names
    elif options.labelled:
        # Columns under other names than the rows are other prototypes, unless the diagonal is 0.
        if part.names and part.columns and values.diagonal().any() and not looks_like_matrix(part):
            return
        part.names = part.columns = part.names or part.columns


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
        # Names from a file of labels replace the numbers that R or pandas gave.
        counted = (
            is_counting(part.columns or []) and not np.atleast_3d(part.objects).diagonal().any()
        )
        part.columns = part.names if counted or not part.columns else part.columns
    elif options.labelled and not named_cells(part)[0]:
        _name_oblong(part)
    elif len(options.header) == width:
        _name_as_in_training(part, options)
    part.names = part.row_names
    part.columns = part.columns or numbered(width)


def _name_as_in_training(part: ParsedSource, options: Options) -> None:
    """Give new columns that have no names of their own those of the training matrix."""
    header, given = list(options.header), part.columns or []
    if is_counting(given) and given != header and set(given) == set(header) and not options.match:
        raise InputError(
            f"The columns of {part.where} are numbered as R and pandas do it, and the model's "
            "prototypes have the same numbers in another order. If the numbers are names, set "
            f"{option('match', 'names')}; if the columns are in the order of training, set "
            f"{option('match', 'order')}"
        )
    if not given or options.match == "order" or (is_counting(given) and not options.match):
        part.columns = header


def _name_oblong(part: ParsedSource) -> None:
    """Name the rows of a matrix that is not square, and whose columns name none of them."""
    values = np.atleast_3d(part.objects)[..., 0]
    names, rows = part.row_names, _prototype_rows(values)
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
