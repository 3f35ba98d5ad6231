"""Squared Euclidean distances by a matrix product, as |a|² − 2 a·b + |b|²."""

import numpy as np

# BLAS rounds the ragged edge of a product, and small products, in other ways than the rest.
PANEL, SMALL_PRODUCT = 24, 2**20


def squared_lengths(vectors: np.ndarray) -> np.ndarray:
    """|a|² for each row."""
    return np.einsum("ij,ij->i", vectors, vectors)


def squared_distances(
    a: np.ndarray, b: np.ndarray, *lengths: np.ndarray, reproducible: bool = False
) -> np.ndarray:
    """−2 a·b for each pair of rows, plus `lengths`, in the precision of `a` and `b`.

    Between them, `lengths` broadcast to |a|² + |b|². The result cancels for near pairs, and may be
    slightly negative there. With `reproducible`, no bit of an entry depends on the other rows.
    """
    left, right = -2 * a, b
    if reproducible:
        height, width = (-(-len(each) // PANEL) * PANEL for each in (a, b))
        width = max(width, -(-SMALL_PRODUCT // (height * a.shape[1] * PANEL)) * PANEL)
        left, right = _padded(left, height), _padded(right, width)
    squared = np.ascontiguousarray((left @ right.T)[: len(a), : len(b)])
    for term in lengths:
        squared += term
    return squared


def _padded(vectors: np.ndarray, count: int) -> np.ndarray:
    missing = count - len(vectors)
    return np.pad(vectors, ((0, missing), (0, 0))) if missing else vectors
