"""Each object's nearest neighbours, found tile by tile in O(nk) memory."""

import threading

import numpy as np

from dissim.base.compiled import kernel
from dissim.base.threads import blocks, thread_map
from dissim.prototypes.distances import TILE, Distances


def nearest_neighbours(distances: Distances, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The (n, count) indices of each object's nearest others, and the distances to them.

    Rows rise by distance, then by index, so the order in which tiles arrive does not matter.
    """
    size = len(distances)
    indices = np.full((size, count), size, np.int32)
    values = np.full((size, count), np.inf)
    # Tiles on the diagonal are computed whole, so small sets get small tiles.
    parts = blocks(size, min(TILE, max(128, size // 8)) if distances.symmetric else TILE)
    locks = [threading.Lock() for _ in parts]

    def merge(tile: np.ndarray, row: int, column: int, transposed: bool) -> None:
        rows = parts[row]
        with locks[row]:
            _merge(tile, transposed, rows.start, parts[column].start, indices[rows], values[rows])

    def compute(place: tuple[int, int]) -> None:
        row, column = place
        tile = distances.tile(parts[row], parts[column])
        merge(tile, row, column, False)
        if distances.symmetric and row != column:
            merge(tile, column, row, True)

    # From the diagonal outwards: in sorted data the lists are then soon full of near objects.
    places = [(row, row + gap) for gap in range(len(parts)) for row in range(len(parts) - gap)]
    if not distances.symmetric:
        places += [(column, row) for row, column in places if row != column]
    thread_map(compute, places, distances.n_jobs)
    return indices, values


@kernel
def _merge(
    tile: np.ndarray,
    transposed: bool,
    first_object: int,
    first_neighbour: int,
    indices: np.ndarray,
    values: np.ndarray,
) -> None:
    last = values.shape[1] - 1
    limits = np.empty(len(values))
    for row in range(len(values)):
        limits[row] = values[row, last]
    for i in range(tile.shape[0]):
        for j in range(tile.shape[1]):
            row, column = (j, i) if transposed else (i, j)
            value = tile[i, j]
            if value > limits[row]:
                continue
            neighbour = first_neighbour + column
            if neighbour == first_object + row:
                continue
            if value == limits[row] and neighbour > indices[row, last]:
                continue
            place = last
            while place > 0 and (
                value < values[row, place - 1]
                or (value == values[row, place - 1] and neighbour < indices[row, place - 1])
            ):
                values[row, place] = values[row, place - 1]
                indices[row, place] = indices[row, place - 1]
                place -= 1
            values[row, place], indices[row, place] = value, neighbour
            limits[row] = values[row, last]
