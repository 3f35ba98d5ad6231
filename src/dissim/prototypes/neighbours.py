"""Each object's nearest neighbours, found tile by tile in O(nk) memory."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from dissim.base.compiled import kernel
from dissim.base.simd import (
    LANES,
    aligned,
    broadcast,
    choose,
    greater_mask,
    load,
    lowest_bit,
    shifted,
    store,
)
from dissim.base.threads import blocks, thread_count, thread_map
from dissim.measures.products import squared_distances, squared_lengths
from dissim.measures.vector_kernels import FEW_FEATURES
from dissim.prototypes.distances import CountedDistances

# From this many Euclidean vectors on, float32 products repay the copies that they need.
FEWEST_SCREENED = 3000
# So many more neighbours are listed than are asked for, to show the ties at the end.
SPARE = 13


def k_nearest(distances: CountedDistances, count: int) -> np.ndarray:
    """The (n, count) indices of each object's nearest others, by distance and then by index.

    Many vectors go through a k-d tree if they are short, and through float32 if they are long.
    A tree does not tell how many distances it computed: only those that it yields are counted.
    """
    vectors = distances.vectors
    if vectors is not None and vectors.shape[1] > FEW_FEATURES:
        return _by_products(distances, count)
    if vectors is not None and len(vectors) >= max(count + 2, 500 * 2 ** vectors.shape[1]):
        return _by_tree(distances, count)
    return _by_tiles(distances, count)[0]


def bounded_neighbours(
    distances: CountedDistances, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The (n, count) indices of near others, with rising lower and upper bounds on the distances.

    No object outside a list is nearer than its last lower bound.
    """
    if screened := _screened(distances, count):
        return screened
    lists, values = _by_tiles(distances, count)
    error = distances.tile_error * abs(values)
    return lists, values - error, values + error


def _by_tiles(distances: CountedDistances, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The (n, count) indices of each object's nearest others, and the distances to them.

    Rows rise by distance, then by index, so the order in which tiles arrive does not matter.
    """
    side = distances.measure.tile_size
    return _least(distances, count, distances.tile, np.float64, side, max(48, side // 8))


def _by_tree(distances: CountedDistances, count: int) -> np.ndarray:
    from scipy.spatial import KDTree

    vectors = distances.vectors
    tree, workers = KDTree(vectors, balanced_tree=False), thread_count(distances.n_jobs)
    found = np.empty((len(vectors), count), np.int64)
    # In the tree's own order, one query finds in the cache what the last one read.
    objects, asked = tree.indices, count + 2
    while len(objects) * asked <= 64 * count * len(vectors):
        values, indices = tree.query(vectors[objects], asked, workers=workers)
        # The tree breaks ties as it likes, so it is asked until it has shown them all.
        tied = values[:, count] == values[:, -1]
        values[indices == objects[:, None]] = np.inf
        order = np.lexsort((indices, values))[:, :count]
        found[objects] = np.take_along_axis(indices, order, axis=1)
        if not tied.any():
            distances.calls += found.size
            return found
        objects, asked = objects[tied], 2 * asked
    return _by_tiles(distances, count)[0]


def _screened(
    distances: CountedDistances, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """`bounded_neighbours` by float32 products, or None where those are of no use."""
    vectors = distances.vectors
    if vectors is None or len(vectors) < FEWEST_SCREENED:
        return None
    centre, unit = vectors.mean(axis=0), np.sqrt(squared_lengths(vectors).max())
    left, right = np.ones((2, len(vectors), vectors.shape[1] + 2), np.float32)

    def convert(rows: slice) -> None:
        # With the rows (a, −|a|²/2, −1/2) and (b, 1, |b|²), the product adds the lengths itself.
        centred = (vectors[rows] - centre) / (unit or 1)
        left[rows, :-2] = right[rows, :-2] = centred
        right[rows, -1] = squared_lengths(centred)
        left[rows, -2], left[rows, -1] = -0.5 * right[rows, -1], -0.5

    def tile(rows: slice, columns: slice) -> np.ndarray:
        return distances.counted(squared_distances(left[rows], right[columns]))

    thread_map(convert, blocks(len(vectors), 1 + 2**17 // vectors.shape[1]), distances.n_jobs)
    lists, squares = _least(distances, count, tile, np.float32, 416, 416)
    # A product errs by under (d + 8) ε (|a|² + |b|²), and |b|² ≤ 2 |a|² + 2 |a − b|².
    share = 4 * (vectors.shape[1] + 8) * np.finfo(np.float32).eps
    lower, upper = np.empty((2, *squares.shape))

    def bound(rows: slice) -> None:
        error = share * (right[rows, -1:] + 1e-25 + abs(squares[rows]))
        lower[rows] = np.sqrt(np.maximum(squares[rows] - error, 0)) * unit
        upper[rows] = np.sqrt(squares[rows] + error) * unit

    thread_map(bound, blocks(len(vectors), 1024), distances.n_jobs)
    # float32 cannot order duplicates, or the members of tight clusters that lie far apart.
    loose = lower[:, -1] <= 0.99 * upper[:, -1]
    return None if loose.mean() > 0.01 else (lists, lower, upper)


def _least(
    distances: CountedDistances,
    count: int,
    tile: Callable[..., Any],
    dtype: Any,
    side: int,
    uncut: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The places and values of the `count` least entries off the diagonal, in each row."""
    size, symmetric = len(distances), distances.symmetric
    shape = size, -(-count // LANES) * LANES
    indices, values = aligned(shape, np.uint32), aligned(shape, dtype)
    indices[:], values[:] = size, np.inf
    parts = blocks(size, side if size > 4 * side else side // 2)
    locks = [threading.Lock() for _ in parts]

    def merge(entries: np.ndarray, rows: slice, columns: slice, transposed: bool) -> None:
        with locks[rows.start // parts[0].stop]:
            lists = count, indices[rows], values[rows]
            _merge(entries, transposed, rows.start, columns.start, *lists)

    def compute(rows: slice, columns: slice) -> None:
        if symmetric and rows == columns and rows.stop - rows.start > uncut:
            # A tile on the diagonal holds each distance twice, so it is cut up.
            middle = (rows.start + rows.stop) // 2
            first, second = slice(rows.start, middle), slice(middle, rows.stop)
            for halves in (first, first), (second, second), (first, second):
                compute(*halves)
            return
        entries = tile(rows, columns)
        merge(entries, rows, columns, False)
        if symmetric and rows != columns:
            merge(entries, columns, rows, True)

    # From the diagonal outwards: in sorted data the lists are then soon full of near objects.
    places = [pair for gap in range(len(parts)) for pair in zip(parts, parts[gap:], strict=False)]
    if not symmetric:
        places += [(columns, rows) for rows, columns in places if rows != columns]
    thread_map(lambda place: compute(*place), places, distances.n_jobs)
    return np.ascontiguousarray(indices[:, :count]).view(np.int32), values[:, :count]


def _by_products(distances: CountedDistances, count: int) -> np.ndarray:
    """Screened lists, measured again where the bounds leave their order in doubt."""
    if count + SPARE < len(distances) and (screened := _screened(distances, count + SPARE)):
        lists, lower, upper = screened
        cut_short = upper[:, count - 1] >= lower[:, -1]
        if cut_short.mean() <= 0.01:
            doubtful = (upper[:, :count] >= lower[:, 1 : count + 1]).any(axis=1)
            for x in np.flatnonzero(doubtful).tolist():
                rivals = np.delete(np.arange(len(lists)), x) if cut_short[x] else np.sort(lists[x])
                order = np.argsort(distances.to(x, rivals.astype(np.int64)), kind="stable")
                lists[x, :count] = rivals[order[:count]]
            return lists[:, :count].copy()
    return _by_tiles(distances, count)[0]


@kernel
def _merge(
    tile: np.ndarray,
    transposed: bool,
    first_object: int,
    first_neighbour: int,
    count: int,
    indices: np.ndarray,
    values: np.ndarray,
) -> None:
    """Insert into the sorted lists the entries of `tile` that belong among their first `count`."""
    # Unsigned indices spare numba its test for negative ones, so that the loops vectorise.
    height, width = np.uint64(tile.shape[0]), np.uint64(tile.shape[1])
    limits, last = np.empty(len(values), values.dtype), np.uint64(count - 1)
    for each in range(len(values)):
        limits[each] = values[each, last]
    for i in range(height):
        for start in range(np.uint64(0), width, np.uint64(64)):
            # One bit for each entry that is within the last of its list: most words have none.
            hits = np.int64(0)
            for bit in range(min(np.uint64(64), width - start)):
                limit = limits[start + bit] if transposed else limits[i]
                hits |= np.int64(tile[i, start + bit] <= limit) << np.int64(bit)
            while hits:
                j = start + np.uint64(lowest_bit(hits))
                hits &= hits - 1
                row, column = (j, i) if transposed else (i, j)
                neighbour = first_neighbour + np.int64(column)
                if neighbour != first_object + np.int64(row):
                    _insert(tile[i, j], np.uint32(neighbour), np.int64(row), indices, values)
                    limits[row] = values[row, last]


@kernel(forceinline=True, _nrt=False)
def _insert(value: float, index: int, row: int, indices: np.ndarray, values: np.ndarray) -> None:
    """Put an entry into a sorted list, with no branch to mispredict. Ties go as in `precedes`."""
    length, new, new_index = values.shape[1], broadcast(value), broadcast(index)
    before, index_before = new, new_index
    for at in range(row * length, (row + 1) * length, LANES):
        old, old_index = load(values, at), load(indices, at)
        later = greater_mask(old, new) | (
            greater_mask(old_index, new_index) & ~greater_mask(new, old)
        )
        moving, moving_index = choose(later, old, new), choose(later, old_index, new_index)
        store(values, at, choose(later, shifted(before, moving), old))
        store(indices, at, choose(later, shifted(index_before, moving_index), old_index))
        before, index_before = moving, moving_index
