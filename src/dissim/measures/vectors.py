"""Euclidean, Manhattan, cosine, Bray-Curtis and Tanimoto distances between vectors.

Other measures end in these: they turn an object into features, and return `as_vectors(features)`
from `prepare`.
"""

from typing import NamedTuple

import numpy as np

from dissim.base.arrays import frozen, refuse
from dissim.base.threads import blocks
from dissim.datasets.dataset import Objects
from dissim.measures.measure import Measure, check_shapes
from dissim.measures.products import squared_distances, squared_lengths
from dissim.measures.vector_features import stack_vectors
from dissim.measures.vector_kernels import (
    FEW_FEATURES,
    cosine_pair,
    euclidean_pair,
    manhattan_pair,
    sum_differences,
)

# A squared distance under this share of the squared lengths has lost too much to cancellation.
NEAR = 1e-5
# NumPy takes differences this many at a time.
BATCH = 2**16


class Vectors(NamedTuple):
    """(n, d) float64 values, their (n,) squared lengths, and the shape of one original object."""

    values: np.ndarray
    squares: np.ndarray
    shape: np.ndarray


def as_vectors(features: np.ndarray, shape: tuple[int, ...] | None = None) -> Vectors:
    """Prepare (n, d) features for `euclidean_tile`."""
    values = frozen(np.asarray(features, np.float64))
    squares = squared_lengths(values)
    refuse(~(squares < 1e300), "holds NaN, infinity or numbers too large to square")
    return Vectors(values, squares, np.array(shape or values.shape[1:], np.int64))


def prepare(objects: Objects, n_jobs: int = -1) -> Vectors:
    """Check vectors of one length. Arrays with more axes, such as images, are flattened."""
    array = stack_vectors(objects)
    return as_vectors(array.reshape(len(array), -1), array.shape[1:])


def prepare_directions(objects: Objects, n_jobs: int = -1) -> Vectors:
    """Check vectors, and scale them to length 1. Zeros point along an axis of their own."""
    values, squares, shape = prepare(objects)
    zero = squares == 0
    directions = values / np.sqrt(squares + zero)[:, None]
    return as_vectors(np.column_stack([directions, zero]), tuple(shape))


def prepare_amounts(objects: Objects, n_jobs: int = -1) -> Vectors:
    """Check vectors of counts or other amounts."""
    vectors = prepare(objects)
    refuse(vectors.values.min(axis=1) < 0, "has a negative value, but Bray-Curtis takes amounts")
    return vectors


def euclidean_tile(first: Vectors, rows: slice, second: Vectors, columns: slice) -> np.ndarray:
    """sqrt(Σ (a − b)²)."""
    return _squared_tile(first, rows, second, columns, take_root=True)


def cosine_tile(first: Vectors, rows: slice, second: Vectors, columns: slice) -> np.ndarray:
    """1 − cos(a, b), as half the squared distance between unit vectors, which does not cancel."""
    squared = _squared_tile(first, rows, second, columns, take_root=False)
    return np.multiply(squared, 0.5, out=squared)


def manhattan_tile(first: Vectors, rows: slice, second: Vectors, columns: slice) -> np.ndarray:
    """Σ |a − b|."""
    check_shapes(first, second)
    return sum_differences(
        first.values[rows], second.values[columns], square=False, take_root=False
    )


def bray_curtis_tile(first: Vectors, rows: slice, second: Vectors, columns: slice) -> np.ndarray:
    """Σ |a − b| / Σ (a + b)."""
    differences = manhattan_tile(first, rows, second, columns)
    totals = first.values[rows].sum(axis=1)[:, None] + second.values[columns].sum(axis=1)
    return np.divide(differences, totals, out=differences, where=totals > 0)


def tanimoto_tile(first: Vectors, rows: slice, second: Vectors, columns: slice) -> np.ndarray:
    """1 − a·b / (|a|² + |b|² − a·b), from |a − b|², which does not cancel."""
    squared = _squared_tile(first, rows, second, columns, take_root=False)
    unions = (first.squares[rows, None] + second.squares[columns] + squared) / 2
    return np.divide(squared, unions, out=squared, where=unions > 0)


def _squared_tile(
    first: Vectors, rows: slice, second: Vectors, columns: slice, take_root: bool
) -> np.ndarray:
    check_shapes(first, second)
    a, b = first.values[rows], second.values[columns]
    if a.shape[1] <= FEW_FEATURES:
        return sum_differences(a, b, square=True, take_root=take_root)
    lengths = first.squares[rows, None] + second.squares[columns]
    squared = squared_distances(a, b, lengths, reproducible=True)
    near = np.flatnonzero(squared <= np.multiply(lengths, NEAR, out=lengths))
    if len(near) > max(squared.size // 64, len(a), len(b)):
        squared.flat[near] = sum_differences(a, b, square=True, take_root=False).flat[near]
    else:
        for part in blocks(len(near), 1 + BATCH // a.shape[1]):
            i, j = np.divmod(near[part], len(b))
            # A running sum adds the features in order, as the kernel does.
            squared[i, j] = np.cumsum(np.square(a[i] - b[j]), axis=1)[:, -1]
    return np.sqrt(squared, out=squared) if take_root else squared


EUCLIDEAN = Measure("vectors", True, prepare, euclidean_tile, euclidean_pair, tile_size=384)
MANHATTAN = Measure("vectors", True, prepare, manhattan_tile, manhattan_pair)
COSINE = Measure("vectors", False, prepare_directions, cosine_tile, cosine_pair, tile_size=384)
BRAY_CURTIS = Measure("vectors", False, prepare_amounts, bray_curtis_tile)
TANIMOTO = Measure("vectors", False, prepare, tanimoto_tile, tile_size=384)
