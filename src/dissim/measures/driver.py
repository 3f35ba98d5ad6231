"""The one tiled, threaded way from objects to a matrix of dissimilarities."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from dissim.base.checks import check_options
from dissim.base.errors import InputError, ObjectError, renumbering
from dissim.base.threads import blocks, thread_count, thread_map
from dissim.datasets.dataset import Objects
from dissim.measures.measure import Join, Measure, MeasureLike, Tile
from dissim.measures.registry import get_measure

# Rows are prepared this many at a time, and dropped once they are measured.
ROW_BLOCK = 1024

Prepare = Callable[[Any, int | None], Any]


def pairwise(
    A: Objects,
    B: Objects | None = None,
    measure: MeasureLike = "modified_hausdorff",
    n_jobs: int | None = -1,
    **options: Any,
) -> np.ndarray:
    """The dissimilarities from each object in `A` to each in `B`. No preprocessing is implied.

    Parameters
    ----------
    A, B : sequences of n and r objects
        Images (a stack or a list; bool, 0 to 1, or 0 to 255, with background 0), vectors, strings,
        series of (length,) or (channels, length), or (k, 2) float point sets. `B` defaults to `A`.
        `A` may be lazy, if it supports slicing.
    measure : str, callable or Measure
        A name in `registry.MEASURES`, "module:function", or a function of two objects.
    n_jobs : int
        Threads; -1 for all cores. The result does not depend on it.
    **options
        The measure's own, such as `sigma` for "blurred".

    Returns
    -------
    (n, r) float64 array

    Examples
    --------
    >>> pairwise([[0, 0], [3, 4]], measure="euclidean")
    array([[0., 5.],
           [5., 0.]])
    """
    found = get_measure(measure)
    return distances(found, preparer(found, options), A, B, n_jobs)


def preparer(
    measure: Measure, options: Mapping[str, Any], describe: Prepare | None = None
) -> Prepare:
    """The function (objects, n_jobs) that prepares objects for `measure`, after `describe`."""
    if options:
        check_options(measure.prepare, options, "the measure")

    def prepare(objects: Objects, n_jobs: int | None) -> Any:
        objects = as_sequence(objects)
        return measure.prepare(
            describe(objects, n_jobs) if describe else objects, n_jobs, **options
        )

    return prepare


def distances(measure: Measure, prepare: Prepare, A: Any, B: Any, n_jobs: int | None) -> np.ndarray:
    """The matrix from `A` to `B`, or within `A`."""
    square = B is None or B is A
    A, B = as_sequence(A), as_sequence(A if square else B)
    if len(A) == 0 or len(B) == 0:
        return np.empty((len(A), len(B)))
    if square:
        prepared, out = prepare(A, n_jobs), np.empty((len(A), len(A)))
        if measure.sides:
            measure = _from_sides(measure, *measure.sides, prepared, out, n_jobs)
        _fill(measure, prepared, prepared, out, n_jobs, mirror=measure.symmetric)
        return out
    try:
        prototypes = prepare(B, n_jobs)
    except ObjectError as error:
        raise ObjectError(error.index, f"(of the prototypes) {error.cause}") from None
    return against(measure, prepare, A, prototypes, len(B), n_jobs)


def against(
    measure: Measure,
    prepare: Prepare,
    objects: Any,
    prototypes: Any,
    count: int,
    n_jobs: int | None,
) -> np.ndarray:
    """The matrix from objects to `count` prepared prototypes, a block of rows at a time."""
    objects = as_sequence(objects)
    out = np.empty((len(objects), count))
    parts = blocks(len(objects), ROW_BLOCK)
    # With many blocks each thread takes its own, and none waits for another between stages.
    outer, inner = (n_jobs, 1) if len(parts) >= 4 * thread_count(n_jobs) else (1, n_jobs)

    def run(rows: slice) -> None:
        part = objects[rows] if isinstance(objects, np.ndarray | list) else _Window(objects, rows)
        with renumbering(rows):
            prepared = prepare(part, inner)
        _fill(measure, prepared, prototypes, out[rows], inner, mirror=False)

    thread_map(run, parts, outer, progress="Measuring")
    return out


def as_sequence(objects: Any) -> Any:
    """Objects in a form that is indexed by position."""
    if hasattr(objects, "to_numpy"):
        return objects.to_numpy()
    if hasattr(objects, "toarray"):
        raise InputError("sparse matrices are not supported: convert with .toarray()")
    indexed = hasattr(objects, "__getitem__") and hasattr(objects, "__len__")
    if (
        not indexed
        or isinstance(objects, str | bytes | Mapping)
        or getattr(objects, "ndim", 1) == 0
    ):
        raise InputError(f"give a list or an array of objects, not a {type(objects).__name__}")
    return objects


def _from_sides(
    measure: Measure,
    one_sided: Tile,
    join: Join,
    prepared: Any,
    out: np.ndarray,
    n_jobs: int | None,
) -> Measure:
    """Fill `out` with one side, and return the measure that reads both sides from it."""

    def run(strip: tuple[slice, slice]) -> None:
        out[strip] = one_sided(prepared, strip[0], prepared, strip[1])

    def joined(_: Any, rows: slice, __: Any, columns: slice) -> np.ndarray:
        return join(out[rows, columns], out[columns, rows].T)

    # The strips are tall, so that the work done once for each column serves many rows.
    width = min(512, 16 * -(-len(out) // (16 * thread_count(n_jobs))))
    thread_map(run, product(blocks(len(out), 4 * ROW_BLOCK), blocks(len(out), width)), n_jobs)
    return replace(measure, tile=joined, tile_size=256)


def _fill(
    measure: Measure, first: Any, second: Any, out: np.ndarray, n_jobs: int | None, mirror: bool
) -> None:
    """Fill `out` tile by tile. With `mirror`, it is symmetric and one half is enough."""
    height, width = out.shape
    size, threads = measure.tile_size, thread_count(n_jobs)
    # A mirrored matrix skips half of its tiles, so it needs more to keep all threads busy.
    fewest = 4 * threads - 3 if mirror else threads
    while size > 16 and -(-height // size) * -(-width // size) < fewest:
        size //= 2
    # A few rows take wider tiles, to spread the cost of a call.
    wide = size if mirror else size * max(1, min(size // height, width // (size * threads), 4))
    tiles = list(product(blocks(height, size), blocks(width, wide)))
    both_halves = False
    if len(tiles) < threads and measure.costly:
        # A few objects may each take long, so the threads share the rows, and measure both halves.
        tiles = list(product(blocks(height, -(-height // threads)), blocks(width, wide)))
        both_halves, mirror = mirror, False
    if mirror:
        # The tiles on the diagonal can be the quickest, so they come last and even out the load.
        tiles = [t for t in tiles if t[0].start < t[1].start] + [t for t in tiles if t[0] == t[1]]

    def run(tile: tuple[slice, slice]) -> None:
        rows, columns = tile
        values = measure.tile(first, rows, second, columns)
        if mirror and rows == columns:
            np.minimum(values, values.T, out=out[rows, columns])
            return
        out[rows, columns] = values
        if mirror:
            out[columns, rows] = values.T

    thread_map(run, tiles, n_jobs if out.size > 16 else 1)
    if both_halves:
        np.minimum(out, out.T, out=out)


class _Window:
    """A run of a lazy sequence, which reads only the objects that are asked of it."""

    def __init__(self, objects: Any, rows: slice) -> None:
        self._objects, self._positions = objects, range(rows.start, rows.stop)

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, key: Any) -> Any:
        at = self._positions[key]
        return self._objects[slice(at.start, at.stop) if isinstance(at, range) else at]

    def __iter__(self) -> Iterator[Any]:
        return iter(self[:])
