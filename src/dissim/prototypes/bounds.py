"""Base prototypes, and the lower bounds that they give by the triangle inequality.

Every bound is lowered by the rounding error of the distances in it, so that it stays a bound.
"""

from typing import NamedTuple

import numpy as np

from dissim.base.compiled import kernel
from dissim.base.threads import blocks, serial_blas
from dissim.prototypes.distances import ROUNDING, CountedDistances

BASE_METHODS = ("BP", "BP-1", "BP-n")
SPREADS = ("minimum", "sum")
ESTIMATORS = ("g1", "g2", "g3")


class Bases(NamedTuple):
    """The base prototypes U, sorted by class, and the (n, |U|) distances to them."""

    indices: np.ndarray
    table: np.ndarray


def choose_bases(
    distances: CountedDistances,
    labels: np.ndarray,
    count: int,
    method: str = "BP",
    spread: str = "minimum",
) -> Bases:
    """Choose about `count` base prototypes greedily, starting from the first object.

    The next has the largest `spread`, the minimum or the sum of its distances to those chosen.
    BP-1 passes over a class that has one until all have one, and takes more than `count` if there
    are more classes. BP-n takes `count // classes` of each, at least one, and all of a smaller one.
    """
    sizes = np.bincount(labels)
    quotas = sizes
    if method == "BP-n":
        quotas = np.minimum(sizes, max(1, count // len(sizes)))
        count = quotas.sum()
    elif method == "BP-1":
        count = max(count, len(sizes))
    everything = np.arange(len(labels))
    chosen, table = [], np.empty((min(count, len(labels)), len(labels)))
    taken = np.zeros_like(sizes)
    free = np.ones(len(labels), bool)
    remoteness = np.full(len(labels), np.inf if spread == "minimum" else 0.0)
    for column in table:
        room = taken == 0 if method == "BP-1" and not taken.all() else taken < quotas
        base = int(np.where(free & room[labels], remoteness, -np.inf).argmax())
        column[:] = distances.to(base, everything)
        (np.minimum if spread == "minimum" else np.add)(remoteness, column, out=remoteness)
        chosen.append(base)
        free[base] = False
        taken[labels[base]] += 1
    order = np.argsort(labels[chosen], kind="stable")
    return Bases(np.array(chosen)[order], np.ascontiguousarray(table[order].T))


def estimator_spans(bases: Bases, labels: np.ndarray, estimator: str) -> np.ndarray:
    """For each object, the first and the end column of the base prototypes that it brings.

    They are all for g1, those of its class for g2, and the nearest for g3.
    """
    if estimator == "g1":
        first = np.zeros_like(labels)
        end = first + len(bases.indices)
    elif estimator == "g2":
        first = np.searchsorted(labels[bases.indices], labels)
        end = np.searchsorted(labels[bases.indices], labels, side="right")
    else:
        first = bases.table.argmin(axis=1)
        end = first + 1
    return np.column_stack([first, end]).astype(np.uint64)


# Counting references to the arrays, which `_nrt` turns off, takes as long as the estimate.
@kernel(fastmath={"nnan", "nsz", "reassoc"}, forceinline=True, _nrt=False)
def estimate(table: np.ndarray, spans: np.ndarray, x: int, y: int) -> float:
    """g(x, y) = max |d(x, u) - d(y, u)|, over the base prototypes u that x or y brings."""
    bound = 0.0
    for each in (x, y):
        for u in range(spans[each, 0], spans[each, 1]):
            gap = abs(table[x, u] - table[y, u]) - ROUNDING * (table[x, u] + table[y, u])
            bound = gap if gap > bound else bound
        if spans[x, 0] == spans[y, 0] and spans[x, 1] == spans[y, 1]:
            break
    return bound


def class_bounds(bases: Bases, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """g_R and g_r, each (n, classes); g_c is the larger of the two.

    With R and r the largest and smallest distance from a base prototype u to the rest of its class,
    g_R = max d(x, u) - R bounds the distance from x to all the class, and g_r = max r - d(x, u) the
    distance to its members other than base prototypes.
    """
    outside, inside = np.zeros((2, len(labels), labels.max() + 1))
    for base, column in zip(bases.indices, bases.table.T, strict=True):
        label = labels[base]
        members = labels == label
        members[base] = False
        if members.any():
            low, high = column * (1 - ROUNDING), column * (1 + ROUNDING)
            outside[:, label] = np.maximum(outside[:, label], low - high[members].max())
            inside[:, label] = np.maximum(inside[:, label], low[members].min() - high)
    return outside, inside


def project(vectors: np.ndarray, dimensions: int) -> np.ndarray:
    """Short vectors whose Euclidean distances are lower bounds on those between `vectors`.

    They hold the coordinates on the main axes of a sample, and the length of what those leave out.
    """
    sample = vectors[:: max(1, len(vectors) // (4 * dimensions))]
    centre = sample.mean(axis=0)
    sample, parts = sample - centre, []
    with serial_blas():
        mixtures = np.linalg.eigh(sample @ sample.T).eigenvectors[:, 1 - dimensions :]
        axes = np.linalg.qr(sample.T @ mixtures).Q
        for rows in blocks(len(vectors), 256):
            centred = vectors[rows] - centre
            along = centred @ axes
            rest = np.vecdot(centred, centred) - np.vecdot(along, along)
            parts.append(np.column_stack([along, np.sqrt(np.maximum(rest, 0))]))
    return np.vstack(parts)
