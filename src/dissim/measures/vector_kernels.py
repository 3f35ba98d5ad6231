"""The compiled half of `vectors`."""

from typing import Any

import numpy as np

from dissim.base.compiled import kernel
from dissim.base.simd import LANES, absolute, broadcast, load, root, store

# Up to this many features, differences are quicker than a matrix product and its clean-up.
FEW_FEATURES = 64


def sum_differences(a: np.ndarray, b: np.ndarray, square: bool, take_root: bool) -> np.ndarray:
    """Σ (a − b)² or Σ |a − b|, or the root of it, for each pair of rows, summed in order."""
    out = np.empty((len(a), len(b)))
    _sum_differences(a, b, square, take_root, np.zeros((a.shape[1] + 2, LANES)), out)
    return out


@kernel
def _sum_differences(
    a: np.ndarray, b: np.ndarray, square: bool, take_root: bool, panel: np.ndarray, out: np.ndarray
) -> None:
    features, width = a.shape[1], len(b)
    for start in range(0, width, LANES):
        count = min(LANES, width - start)
        for lane in range(count):
            for k in range(features):
                panel[k, lane] = b[np.uint64(start + lane), k]
        for pair in range((len(a) + 1) // 2):
            i, j = np.uint64(2 * pair), np.uint64(min(2 * pair + 1, len(a) - 1))
            upper = lower = broadcast(0.0)
            for k in range(features):
                column = load(panel, k * LANES)
                u, v = broadcast(a[i, k]) - column, broadcast(a[j, k]) - column
                upper += u * u if square else absolute(u)
                lower += v * v if square else absolute(v)
            if take_root:
                upper, lower = root(upper), root(lower)
            if count == LANES:
                store(out, np.int64(i) * width + start, upper)
                store(out, np.int64(j) * width + start, lower)
            else:
                store(panel, features * LANES, upper)
                store(panel, (features + 1) * LANES, lower)
                for lane in range(count):
                    out[i, start + lane] = panel[features, lane]
                    out[j, start + lane] = panel[features + 1, lane]


@kernel(inline="always")
def _sum(values: np.ndarray, i: int, j: int, square: bool) -> float:
    result = 0.0
    for k in range(values.shape[1]):
        difference = values[i, k] - values[j, k]
        result += difference * difference if square else abs(difference)
    return result


@kernel(fastmath={"reassoc", "contract"})
def sum_squares_in_lanes(values: np.ndarray, i: int, j: int) -> float:
    """Σ (a − b)² for two rows, in the order that suits the processor."""
    first, second, result = values[i], values[j], 0.0
    for k in range(len(first)):
        result += (first[k] - second[k]) ** 2
    return result


@kernel
def euclidean_pair(prepared: Any, i: int, j: int) -> float:
    """One Euclidean distance. That of few features has the same bits as in a tile."""
    if prepared.values.shape[1] > FEW_FEATURES:
        return np.sqrt(sum_squares_in_lanes(prepared.values, i, j))
    return np.sqrt(_sum(prepared.values, i, j, True))


@kernel
def cosine_pair(prepared: Any, i: int, j: int) -> float:
    """One cosine distance."""
    return 0.5 * _sum(prepared.values, i, j, True)


@kernel
def manhattan_pair(prepared: Any, i: int, j: int) -> float:
    """One Manhattan distance."""
    return _sum(prepared.values, i, j, False)
