"""The searches of M, M1 and M2: the nearest neighbour of some objects within one block.

Of equally near neighbours the one with the lowest index wins, whatever the order of the visits.
"""

from collections.abc import Collection
from typing import Any

import numpy as np

from dissim.base.compiled import kernel
from dissim.base.threads import blocks, thread_map
from dissim.prototypes.bounds import Bases, class_bounds, estimate, estimator_spans
from dissim.prototypes.distances import ROUNDING, CountedDistances

BOUND_RULES = ("prototype", "class", "definitive")
PAIRS_A_TASK = 200_000


class BlockSearch:
    """M: measure the distance to every object of the next block."""

    name = "M"

    def __init__(self, distances: CountedDistances) -> None:
        self.distances = distances
        self.neighbours = np.full(len(distances), -1)
        self._kernel = _scan
        self._arguments: tuple[Any, ...] = ()

    def classify(self, parts: list[np.ndarray]) -> np.ndarray:
        """For each object in `parts`, by its index, its neighbour in the next part."""
        for objects, candidates in zip(parts, parts[1:] + parts[:1], strict=True):
            self.search(objects, candidates)
        return self.neighbours

    def search(self, objects: np.ndarray, candidates: np.ndarray) -> None:
        """Set the `neighbours` of `objects`."""

        def run(rows: slice) -> None:
            arguments = (candidates, self.neighbours, *self._arguments)
            self.distances.run(self._kernel, objects[rows], *arguments)

        tasks = blocks(len(objects), max(1, PAIRS_A_TASK // len(candidates)))
        if len(tasks) > 1 and self.distances.compiled:
            thread_map(run, tasks, self.distances.n_jobs)
        else:
            for rows in tasks:
                run(rows)


class PrunedSearch(BlockSearch):
    """M1, which visits a block in its own order, and M2, which visits it in order of rising g."""

    def __init__(
        self,
        distances: CountedDistances,
        labels: np.ndarray,
        bases: Bases,
        name: str,
        estimator: str = "g1",
        rules: Collection[str] = BOUND_RULES,
    ) -> None:
        super().__init__(distances)
        self.name, self._kernel = name, _prune
        base_columns = np.full(len(labels), -1)
        base_columns[bases.indices] = np.arange(len(bases.indices))
        self._arguments = (
            labels,
            base_columns,
            bases.table,
            estimator_spans(bases, labels, estimator),
            np.maximum(*class_bounds(bases, labels)) if "class" in rules else np.empty((0, 0)),
            name == "M2",
            *(rule in rules for rule in BOUND_RULES),
        )


@kernel
def precedes(distance: float, index: int, other_distance: float, other_index: int) -> bool:
    """The one rule for ties."""
    return distance < other_distance or (distance == other_distance and index < other_index)


@kernel
def _scan(
    pair: Any, prepared: Any, objects: np.ndarray, candidates: np.ndarray, neighbours: np.ndarray
) -> int:
    for x in objects:
        best, nearest = np.inf, len(neighbours)
        for y in candidates:
            distance = pair(prepared, x, y)
            if precedes(distance, y, best, nearest):
                best, nearest = distance, y
        neighbours[x] = nearest
    return len(objects) * len(candidates)


@kernel
def _prune(
    pair: Any,
    prepared: Any,
    objects: np.ndarray,
    candidates: np.ndarray,
    neighbours: np.ndarray,
    labels: np.ndarray,
    base_columns: np.ndarray,
    table: np.ndarray,
    spans: np.ndarray,
    class_bound: np.ndarray,
    ordered: bool,
    prototype_rule: bool,
    class_rule: bool,
    definitive_rule: bool,
) -> int:
    calls, nobody = 0, len(labels)
    # The candidates yet to be visited are waiting[first:end]; in M2, a heap on their estimates.
    waiting, estimates = np.empty(len(candidates), np.int64), np.empty(len(candidates))
    for x in objects:
        best, nearest, first, end = np.inf, nobody, 0, 0
        own = base_columns[x]
        for y in candidates:
            if own < 0 and base_columns[y] < 0:
                waiting[end], end = y, end + 1
                continue
            distance = table[y, own] if own >= 0 else table[x, base_columns[y]]
            if precedes(distance, y, best, nearest):
                best, nearest = distance, y
        if own >= 0:
            # The table holds d(y, x), which may round otherwise than d(x, y): measure near ties.
            for y in candidates:
                if table[y, own] <= best * (1 + ROUNDING):
                    waiting[end], end = y, end + 1
            if end == 1:
                end = 0
            else:
                best, nearest = np.inf, nobody
        if ordered:
            for place in range(end):
                estimates[place] = estimate(table, spans, x, waiting[place])

        improved, friends = True, 0
        while True:
            if improved:
                kept = friends = 0
                for place in range(first, end):
                    y = waiting[place]
                    bound = estimates[place] if ordered and prototype_rule else 0.0
                    if class_rule and base_columns[y] < 0:
                        bound = max(bound, class_bound[x, labels[y]])
                    if not (prototype_rule or class_rule) or precedes(bound, y, best, nearest):
                        waiting[kept], estimates[kept] = y, estimates[place]
                        kept += 1
                        friends += labels[y] == labels[x]
                first, end, improved = 0, kept, False
                for place in range(end // 2 if ordered else 0, 0, -1):
                    _sift(estimates, waiting, place - 1, end)
            if first == end:
                break
            y = waiting[first]
            if definitive_rule:
                leader = y if nearest == nobody else nearest
                if friends == (end - first if labels[leader] == labels[x] else 0):
                    nearest = leader
                    break
            friends -= labels[y] == labels[x]
            if ordered:
                end -= 1
                waiting[0], estimates[0] = waiting[end], estimates[end]
                _sift(estimates, waiting, first, end)
            else:
                first += 1
                if prototype_rule and not precedes(estimate(table, spans, x, y), y, best, nearest):
                    continue
            distance = pair(prepared, x, y)
            calls += 1
            if precedes(distance, y, best, nearest):
                best, nearest, improved = distance, y, True
        neighbours[x] = nearest
    return calls


@kernel(forceinline=True, _nrt=False)
def _sift(keys: np.ndarray, items: np.ndarray, place: int, size: int) -> None:
    """Let the entry at `place` sink into a heap that has the least key on top."""
    key, item = keys[place], items[place]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and keys[child + 1] < keys[child]:
            child += 1
        if keys[child] >= key:
            break
        keys[place], items[place] = keys[child], items[child]
        place = child
    keys[place], items[place] = key, item
