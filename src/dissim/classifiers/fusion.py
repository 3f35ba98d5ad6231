"""Making one representation out of several: D_ext, D_sum and D_sum's other forms."""

from collections.abc import Iterator, Sequence

import numpy as np

from dissim.classifiers.combiners import median

# Name: what is made equal across representations, and how the scaled ones are merged.
FUSIONS = {
    "sum": ("max", "sum"),
    "sum_equal_means": ("mean", "sum"),
    "sum_per_prototype": ("prototype", "sum"),
    "weighted_sum": ("max", "sum"),
    "max_distance": ("max", "max"),
    "median_distance": ("max", "median"),
}
# Similarities stop at exp(-25), since subnormal products would slow the solver many times over.
FARTHEST = 25


def extend(matrices: Sequence[np.ndarray]) -> np.ndarray:
    """D_ext: p matrices (n, r) side by side, as (n, r * p).

    Columns go prototype by prototype, so that fewer prototypes are a leading block.
    """
    # Left to itself, NumPy would stack transposed matrices in an order that needs another copy.
    room = np.empty((*matrices[0].shape, len(matrices)), np.result_type(*matrices))
    return np.stack(matrices, axis=-1, out=room).reshape(len(room), -1)


def scale_factors(maxima: np.ndarray, means: np.ndarray, scaling: str = "max") -> np.ndarray:
    """The factors (alpha in the paper) that bring p representations into the same range.

    Parameters
    ----------
    maxima, means : (p, r) arrays
        Of each prototype's column of D(T, R), over the training objects alone.
    scaling : {"max", "mean", "prototype"}
        Equal maxima, equal means, or equal maxima for each prototype.

    Returns
    -------
    (p, r) array
    """
    if scaling == "prototype":
        sizes = maxima.astype(np.float64)
    else:
        size = maxima.max(axis=1) if scaling == "max" else means.mean(axis=1)
        sizes = np.broadcast_to(size[:, None].astype(np.float64), maxima.shape)
    return 1 / np.where(sizes > 0, sizes, 1)


def fuse(matrices: Sequence[np.ndarray], factors: np.ndarray, merge: str = "sum") -> np.ndarray:
    """Scale p matrices by `factors` (p, r) and merge them by `sum`, `max` or `median`.

    Columns past the first r are left out.
    """
    scaled = (matrix[:, : len(row)] * row for matrix, row in zip(matrices, factors, strict=True))
    if merge == "median":
        return median(scaled)
    merged = next(scaled)
    for matrix in scaled:
        (np.add if merge == "sum" else np.maximum)(merged, matrix, out=merged)
    return merged


def weighted_sum(squares: Iterator[np.ndarray], factors: Sequence[float]) -> np.ndarray:
    """Add up squared distances, each times its factor, leaving them unchanged."""
    total = next(squares) * float(factors[0])
    for squared, factor in zip(squares, factors[1:], strict=True):
        total += squared * float(factor)
    return total


def similarities(squared: np.ndarray, gamma: float, power: int) -> np.ndarray:
    """exp(-gamma d^power) for a power of 1 or 2, computed in place of the squares of d."""
    if power == 1:
        np.sqrt(squared, out=squared)
    squared *= -gamma
    return np.exp(np.clip(squared, -FARTHEST, 0, out=squared), out=squared)
