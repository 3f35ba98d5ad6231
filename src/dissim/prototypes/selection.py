"""Selecting a representation set. Each function returns indices in order of selection."""

from math import isqrt

import numpy as np

from dissim.base.compiled import kernel
from dissim.base.threads import serial_blas
from dissim.prototypes.distances import CountedDistances


def farthest_first(
    distances: CountedDistances, count: int, generator: np.random.Generator
) -> np.ndarray:
    """Start anywhere, then always take the object farthest from its nearest prototype."""
    chosen = [int(generator.integers(len(distances)))]
    remoteness = np.full(len(distances), np.inf)
    with serial_blas():
        while len(chosen) < count:
            np.minimum(remoteness, distances.column(chosen[-1]), out=remoteness)
            remoteness[chosen[-1]] = -np.inf
            chosen.append(int(remoteness.argmax()))
    return np.array(chosen)


def k_centres(
    distances: CountedDistances, count: int, generator: np.random.Generator
) -> np.ndarray:
    """Lower the largest distance to a nearest prototype, starting from `farthest_first`.

    Objects join their nearest centre, and each centre moves to the member from which the farthest
    member is least far, until none moves.
    """
    centres, matrix = farthest_first(distances, count, generator), distances.matrix()
    radii = np.empty(len(matrix))
    # Equal radii, or a diagonal that is not zero, could make the centres go round for ever.
    for _ in range(100):
        # Rows are quicker to gather than columns.
        cluster = (matrix[centres] if distances.symmetric else matrix[:, centres].T).argmin(axis=0)
        cluster[centres] = np.arange(count)
        for members in np.split(np.argsort(cluster), np.cumsum(np.bincount(cluster))[:-1]):
            radii[members] = matrix[members[:, None], members].max(axis=0)
        order = np.lexsort((radii, cluster))
        central = order[np.searchsorted(cluster[order], np.arange(count))]
        moves = radii[central] < radii[centres]
        if not moves.any():
            break
        centres[moves] = central[moves]
    return centres


def k_medoids(
    distances: CountedDistances, count: int, generator: np.random.Generator
) -> np.ndarray:
    """Lower the sum of distances to the nearest prototype, by FasterPAM from a random start."""
    import kmedoids

    matrix = distances.matrix()
    if not distances.symmetric:
        matrix = (matrix + matrix.T) / 2
    np.fill_diagonal(matrix, min(0, matrix.min()))
    start = generator.choice(len(matrix), count, replace=False)
    return kmedoids.fasterpam(matrix, start, n_cpu=1).medoids.astype(np.int64)


def mode_seeking(distances: CountedDistances, count: int, _: np.random.Generator) -> np.ndarray:
    """Take the objects that are the densest of the most neighbours.

    Density is nearness of the √n-th neighbour. An object is a mode at neighbourhood size s if none
    of its s nearest is denser, and objects are taken by the largest s at which they are modes.
    """
    matrix = distances.matrix()
    np.fill_diagonal(matrix, np.inf)
    rank = isqrt(len(matrix)) - 1
    sparseness = np.partition(matrix, rank, axis=1)[:, rank]
    place = np.argsort(np.argsort(sparseness, kind="stable"))
    to_denser = np.where(place < place[:, None], matrix, np.inf).min(axis=1, keepdims=True)
    reign = np.count_nonzero(matrix < to_denser, axis=1)
    return np.lexsort((place, -reign))[:count]


def forward(distances: CountedDistances, labels: np.ndarray, per_class: int) -> np.ndarray:
    """Let the classes in turn add the prototype that leaves the fewest nearest-neighbour errors.

    No object is its own neighbour. Of equally good prototypes, the one that lowers the sum of
    distances to the nearest prototype most is taken.
    """
    matrix = distances.matrix()
    best = np.full(len(labels), matrix.max() + (np.ptp(matrix) or 1))
    np.fill_diagonal(matrix, np.inf)
    right = np.zeros(len(labels), bool)
    corrected, shortened = np.zeros(len(labels), np.int64), np.zeros(len(labels))

    state = matrix, labels, best, right, corrected, shortened
    _account(np.arange(len(labels)), 1, *state)
    chosen, free = [], np.ones(len(labels), bool)
    for _ in range(min(per_class, np.bincount(labels).max())):
        for label in range(labels.max() + 1):
            candidates = np.flatnonzero(free & (labels == label))
            if len(candidates):
                candidates = candidates[corrected[candidates] == corrected[candidates].max()]
                prototype = candidates[shortened[candidates].argmax()]
                won = np.flatnonzero(matrix[:, prototype] < best)
                _account(won, -1, *state)
                best[won], right[won] = matrix[won, prototype], labels[won] == labels[prototype]
                _account(won, 1, *state)
                chosen.append(prototype)
                free[prototype] = False
    return np.array(chosen)


@kernel
def _account(
    objects: np.ndarray,
    sign: int,
    matrix: np.ndarray,
    labels: np.ndarray,
    best: np.ndarray,
    right: np.ndarray,
    corrected: np.ndarray,
    shortened: np.ndarray,
) -> None:
    """Add to each candidate's totals what it would do for `objects`, or withdraw it."""
    for x in objects:
        nearest, label, was_right = best[x], labels[x], int(right[x])
        for candidate in range(len(labels)):
            saved = max(nearest - matrix[x, candidate], 0.0)
            corrected[candidate] += sign * (saved > 0) * ((labels[candidate] == label) - was_right)
            shortened[candidate] += sign * saved
