"""Ranked Multiedit: find each object's likeliest neighbours once, and walk that list each pass.

A list is in order of a lower bound on the distance, and nothing outside it has a lower one. The
bound is either the distance itself, from tiles, or for a metric something cheaper: the estimator
g1, or the distance in a projection. Then a distance is computed when first needed, and remembered.
"""

from typing import Any

import numpy as np

from dissim.base.compiled import kernel
from dissim.base.threads import thread_count
from dissim.prototypes.bounds import choose_bases, project
from dissim.prototypes.distances import MATRIX, ROUNDING, CountedDistances
from dissim.prototypes.neighbours import bounded_neighbours
from dissim.prototypes.searches import BlockSearch, PrunedSearch, precedes

LIST_LENGTH = 64
GUARDS = 12
PROBES = 8
FEW_BASES, BASES = 5, 16
PROJECTED = 32


class RankedSearch:
    """Walks `lists` with (n, k) `lower` and `upper` bounds; `fallback` searches when one ends."""

    def __init__(
        self,
        name: str,
        labels: np.ndarray,
        lists: np.ndarray,
        lower: np.ndarray,
        fallback: BlockSearch,
        upper: np.ndarray | None = None,
    ) -> None:
        upper = np.full_like(lower, np.inf) if upper is None else upper
        self.name, self._fallback = name, fallback
        # Among many duplicates, a list of bounds is all zeros and settles nothing.
        self.blind_share = np.mean(lower[:, -1] <= 0)
        guards = np.repeat(np.arange(len(lists), dtype=np.uint32)[:, None], GUARDS, axis=1)
        self._arguments = (labels, lists, lower, upper, lower == upper, guards)

    def classify(self, parts: list[np.ndarray]) -> np.ndarray:
        """For each object in `parts`, by its index, its neighbour in the next part, or itself."""
        fallback = self._fallback
        neighbours = fallback.neighbours
        block_of = np.full(len(neighbours), -1, np.int32)
        for block, objects in enumerate(parts):
            block_of[objects] = block
        # In order of index, the lists are read straight through.
        objects = np.flatnonzero(block_of >= 0)
        fallback.distances.run(_walk, objects, block_of, len(parts), neighbours, *self._arguments)
        left = objects[neighbours[objects] < 0]
        for block in set(block_of[left].tolist()):
            fallback.search(left[block_of[left] == block], parts[(block + 1) % len(parts)])
        return neighbours


def rank_by_distance(distances: CountedDistances, labels: np.ndarray, blocks: int) -> RankedSearch:
    """Lists of the nearest neighbours, for any dissimilarity."""
    # A list that ends too soon costs far more where each single distance goes through Python.
    length = min(len(distances) - 1, _list_length(distances, blocks) * (2 - distances.compiled))
    lists, lower, upper = bounded_neighbours(distances, length)
    return RankedSearch("ranked", labels, lists, lower, BlockSearch(distances), upper)


def cheapest_search(distances: CountedDistances, labels: np.ndarray, blocks: int) -> RankedSearch:
    """Rank by a bound where it is tight on a few probes, and otherwise by distance."""
    search, measure = None, distances.measure
    # A Python function is slow enough to make the probes worthwhile on fewer objects.
    if distances.metric and len(distances) > (8 if distances.compiled else 2) * LIST_LENGTH:
        if distances.vectors is not None and distances.vectors.shape[1] >= 4 * PROJECTED:
            search = _rank_by_projection(distances, labels, blocks)
        # Images and strings are measured far faster in tiles than singly; a matrix is only read.
        elif measure.takes in ("vectors", "anything") and measure is not MATRIX:
            search = _rank_by_estimator(distances, labels, blocks)
    if search is None or search.blind_share > 0.01:
        return rank_by_distance(distances, labels, blocks)
    return search


def _rank_by_estimator(
    distances: CountedDistances, labels: np.ndarray, blocks: int
) -> RankedSearch | None:
    """Lists by g1, which is the Chebyshev distance between rows of the base prototypes' table."""
    length = _list_length(distances, blocks)
    for count, most_rivals in (FEW_BASES, length / 6), (BASES, length):
        bases = choose_bases(distances, labels, count)
        rivals = _rivals(distances, bases.table, np.inf, 2 * blocks)
        if rivals <= most_rivals:
            break
    else:
        return None
    from scipy.spatial import KDTree

    # One more is asked for, as an object finds itself. It is never in the next block.
    length = min(length, int(6 * rivals))
    tree, workers = KDTree(bases.table, balanced_tree=False), thread_count(distances.n_jobs)
    found = tree.query(bases.table[tree.indices], length + 1, p=np.inf, workers=workers)
    places = np.argsort(tree.indices)
    gaps, lists = (each[places] for each in found)
    lower = _lowered(gaps, bases.table, np.inf)
    fallback = PrunedSearch(distances, labels, bases, "M2", rules=("prototype", "definitive"))
    return RankedSearch("ranked+M2", labels, lists.astype(np.int32), lower, fallback)


def _rank_by_projection(
    distances: CountedDistances, labels: np.ndarray, blocks: int
) -> RankedSearch | None:
    """Lists by the distance between short projections of long Euclidean vectors."""
    points, length = project(distances.vectors, PROJECTED), _list_length(distances, blocks)
    if _rivals(distances, points, 2, 2 * blocks) > length:
        return None
    lists, gaps, _ = bounded_neighbours(
        CountedDistances(points, "euclidean", distances.n_jobs), length
    )
    lower = _lowered(gaps, points, 2)
    return RankedSearch("ranked+projection", labels, lists, lower, BlockSearch(distances))


def _list_length(distances: CountedDistances, blocks: int) -> int:
    # One entry in `blocks` lies in the next block, so more blocks need longer lists.
    return min(len(distances) - 1, LIST_LENGTH * min(max(blocks, 3), 24) // 3)


def _lowered(gaps: np.ndarray, points: np.ndarray, norm: float) -> np.ndarray:
    """Distances between `points`, a row for each, less what rounding may have added to them."""
    sizes = np.linalg.norm(points, norm, axis=1, keepdims=True)
    return gaps * (1 - ROUNDING) - (2 * ROUNDING * sizes + np.finfo(float).tiny)


def _rivals(distances: CountedDistances, points: np.ndarray, norm: float, rank: int) -> float:
    """The typical number of objects whose bound is within the distance of the `rank`th nearest."""
    counts, columns = [], points.T.copy()
    for probe in np.linspace(1, len(distances) - 1, PROBES, dtype=int):
        gaps = np.linalg.norm(columns - columns[:, [probe]], norm, axis=0)
        bounds = _lowered(gaps, points[[probe]], norm).ravel()
        likeliest = np.argpartition(bounds, 2 * LIST_LENGTH)[: 2 * LIST_LENGTH]
        reach = np.sort(distances.to(probe, likeliest))[min(rank, LIST_LENGTH)]
        counts.append(np.count_nonzero(bounds <= reach))
    return float(np.median(counts))


@kernel
def _walk(
    pair: Any,
    prepared: Any,
    objects: np.ndarray,
    block_of: np.ndarray,
    blocks: int,
    neighbours: np.ndarray,
    labels: np.ndarray,
    lists: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    exact: np.ndarray,
    guards: np.ndarray,
) -> int:
    """Set the neighbours of `objects`, or -1 where a list ends too soon.

    An object's `guards` are of its class, and surely nearer than all of other classes that are
    left. With one of them in the next block it needs no walk, and stands for its own neighbour.
    """
    calls = 0
    for x in objects:
        wanted = block_of[x] + 1 if block_of[x] + 1 < blocks else 0
        guarded = False
        for slot in range(GUARDS):
            guarded |= block_of[guards[x, slot]] == wanted
        if guarded:
            neighbours[x] = x
            continue
        # If every candidate for the nearest has the class of x, no distance is needed.
        careful, unsure = False, False
        best, nearest, leader, place = np.inf, -1, -1, 0
        while place < lists.shape[1]:
            y = int(lists[x, place])
            if leader >= 0 and not precedes(lower[x, place], y, best, nearest):
                break
            if block_of[y] == wanted:
                friendly = leader >= 0 and labels[y] == labels[x] == labels[nearest]
                if friendly and not careful:
                    unsure = True
                elif unsure:
                    careful, unsure, place = True, False, leader
                else:
                    # The leader is measured only once it has a rival, or if it has no upper bound.
                    due = leader if leader >= 0 and not exact[x, leader] else place
                    if not exact[x, due] and (leader >= 0 or upper[x, due] == np.inf):
                        upper[x, due] = pair(prepared, x, np.int64(lists[x, due]))
                        exact[x, due] = True
                        calls += 1
                        best = upper[x, leader] if leader >= 0 else best
                        continue
                    if leader < 0 or precedes(upper[x, place], y, best, nearest):
                        best, nearest, leader = upper[x, place], y, place
            place += 1
            if place == lists.shape[1] and unsure:
                careful, unsure, place = True, False, leader + 1
        neighbours[x] = nearest if place < lists.shape[1] else -1
        slot = 0
        for place in range(lists.shape[1] - 1):
            y = lists[x, place]
            if block_of[y] >= 0 and y != x:
                ahead = upper[x, place] < lower[x, place + 1]
                if labels[y] != labels[x] or not ahead or slot == GUARDS:
                    break
                guards[x, slot] = y
                slot += 1
    return calls
