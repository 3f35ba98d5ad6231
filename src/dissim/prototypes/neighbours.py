"""Each object's nearest neighbours, found tile by tile in O(nk) memory."""

import threading

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from dissim.base.compiled import kernel
from dissim.base.threads import blocks, thread_count, thread_map
from dissim.prototypes.distances import Distances
from dissim.prototypes.searches import precedes


def nearest_neighbours(distances: Distances, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The (n, count) indices of each object's nearest others, and the distances to them.

    Rows rise by distance, then by index, so the order in which tiles arrive does not matter.
    """
    size = len(distances)
    indices = np.full((size, count), size, np.int32)
    values = np.full((size, count), np.inf)
    side, symmetric = distances.measure.tile_size, distances.symmetric
    parts = blocks(size, side if size > 4 * side else side // 2)
    locks = [threading.Lock() for _ in parts]

    def merge(tile: np.ndarray, rows: slice, columns: slice, transposed: bool) -> None:
        with locks[rows.start // parts[0].stop]:
            _merge(tile, transposed, rows.start, columns.start, indices[rows], values[rows])

    def compute(rows: slice, columns: slice) -> None:
        if symmetric and rows == columns and rows.stop - rows.start > max(48, side // 8):
            # A tile on the diagonal holds each distance twice, so it is cut up.
            middle = (rows.start + rows.stop) // 2
            first, second = slice(rows.start, middle), slice(middle, rows.stop)
            for halves in (first, first), (second, second), (first, second):
                compute(*halves)
            return
        tile = distances.tile(rows, columns)
        merge(tile, rows, columns, False)
        if symmetric and rows != columns:
            merge(tile, columns, rows, True)

    # From the diagonal outwards: in sorted data the lists are then soon full of near objects.
    places = [pair for gap in range(len(parts)) for pair in zip(parts, parts[gap:], strict=False)]
    if not symmetric:
        places += [(columns, rows) for rows, columns in places if rows != columns]
    thread_map(lambda place: compute(*place), places, distances.n_jobs)
    return indices, values


def nearest_indices(distances: Distances, count: int) -> np.ndarray:
    """The indices of `nearest_neighbours`, through a k-d tree where that is quicker.

    A tree does not tell how many distances it computed: only those that it yields are counted.
    """
    vectors = distances.vectors
    if vectors is None or len(vectors) < max(count + 2, 500 * 2 ** vectors.shape[1]):
        return nearest_neighbours(distances, count)[0]
    from scipy.spatial import KDTree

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
    return nearest_neighbours(distances, count)[0]


@kernel
def _merge(
    tile: np.ndarray,
    transposed: bool,
    first_object: int,
    first_neighbour: int,
    indices: np.ndarray,
    values: np.ndarray,
) -> None:
    """Insert into the sorted lists the entries of `tile` that belong there."""
    # Unsigned indices spare numba its test for negative ones, so that the loops vectorise.
    height, width, length = (
        np.uint64(tile.shape[0]),
        np.uint64(tile.shape[1]),
        np.uint64(values.shape[1]),
    )
    one = np.uint64(1)
    limits = np.empty(len(values))
    for row in range(len(values)):
        limits[row] = values[row, length - one]
    for i in range(height):
        for start in range(np.uint64(0), width, np.uint64(64)):
            # One bit for each entry that is within the last of its list: most words have none.
            hits = np.uint64(0)
            for bit in range(min(np.uint64(64), width - start)):
                limit = limits[start + bit] if transposed else limits[i]
                hits |= np.uint64(tile[i, start + bit] <= limit) << bit
            while hits:
                j = start + trailing_zeros(hits)  # type: ignore[call-arg]
                hits &= hits - one
                row, column = (j, i) if transposed else (i, j)
                value, neighbour = tile[i, j], first_neighbour + np.int64(column)
                place = length - one
                last = values[row, place], indices[row, place]
                if neighbour == first_object + np.int64(row) or not precedes(
                    value, neighbour, *last
                ):
                    continue
                while place and values[row, place - one] >= value:
                    if values[row, place - one] == value and indices[row, place - one] < neighbour:
                        break
                    values[row, place] = values[row, place - one]
                    indices[row, place] = indices[row, place - one]
                    place -= one
                values[row, place], indices[row, place] = value, neighbour
                limits[row] = values[row, length - one]
