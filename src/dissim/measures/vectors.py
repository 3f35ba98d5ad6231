"""Euclidean, Manhattan and cosine distances between vectors.

Other measures end in these: they turn an object into features, and return `as_vectors(features)`
from `prepare`. A few rows are measured without numba, which a prediction would wait for.
"""

import sys
from typing import Any, NamedTuple

import numpy as np

from dissim.base.errors import ObjectError
from dissim.base.threads import blocks
from dissim.images.batches import frozen, numeric, refuse, stacked
from dissim.measures.measure import Measure, check_shapes

# Up to this many features, differences are quicker than a matrix product and its clean-up.
FEW_FEATURES = 64
# A squared distance under this share of the squared lengths has lost too much to cancellation.
NEAR = 1e-5
# BLAS rounds the ragged edge of a product, and small products, in other ways than the rest.
PANEL, SMALL_PRODUCT = 24, 2**20
# NumPy takes differences this many at a time.
BATCH = 2**16
KERNELS = "dissim.measures.vector_kernels"


class Vectors(NamedTuple):
    """(n, d) float64 values, their (n,) squared lengths, and the shape of one original object."""

    values: np.ndarray
    squares: np.ndarray
    shape: np.ndarray


def as_vectors(features: np.ndarray, shape: tuple[int, ...] | None = None) -> Vectors:
    """Prepare (n, d) features for `euclidean_tile`."""
    values = frozen(np.asarray(features, np.float64))
    squares = np.einsum("ij,ij->i", values, values)
    refuse(~(squares < 1e300), "holds NaN, infinity or numbers too large to square")
    return Vectors(values, squares, np.array(shape or values.shape[1:], np.int64))


def prepare(objects: Any, n_jobs: int = -1) -> Vectors:
    """Check vectors of one length. Arrays with more axes, such as images, are flattened."""
    objects = objects[:]
    if isinstance(objects, np.ndarray) and objects.dtype.kind in "biuf":
        array = objects
    else:
        rows = [each.tolist() if _holds_objects(each) else each for each in objects]
        arrays = [numeric(row, index, "a vector") for index, row in enumerate(rows)]
        array = stacked(arrays, arrays[0].shape)
    if array.ndim == 1 or array.size == 0:
        raise ObjectError(0, f"has shape {array.shape[1:]}: give an array of (objects, features)")
    return as_vectors(array.reshape(len(array), -1), array.shape[1:])


def _holds_objects(row: Any) -> bool:
    # A pandas table with columns of several types arrives so.
    return isinstance(row, np.ndarray) and row.dtype == object


def prepare_directions(objects: Any, n_jobs: int = -1) -> Vectors:
    """Check vectors, and scale them to length 1."""
    values, squares, shape = prepare(objects)
    refuse(squares == 0, "is all zeros, and so has no direction for the cosine distance")
    return as_vectors(values / np.sqrt(squares)[:, None], tuple(shape))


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
    return _sums(first.values[rows], second.values[columns], square=False, take_root=False)


def _squared_tile(
    first: Vectors, rows: slice, second: Vectors, columns: slice, take_root: bool
) -> np.ndarray:
    check_shapes(first, second)
    a, b = first.values[rows], second.values[columns]
    if a.shape[1] <= FEW_FEATURES:
        return _sums(a, b, square=True, take_root=take_root)
    lengths = first.squares[rows, None] + second.squares[columns]
    squared = _products(a, b) * -2
    squared += lengths
    near = np.flatnonzero(squared <= np.multiply(lengths, NEAR, out=lengths))
    if len(near) > max(squared.size // 64, len(a), len(b)):
        squared.flat[near] = _sums(a, b, square=True, take_root=False).flat[near]
    else:
        for part in blocks(len(near), 1 + BATCH // a.shape[1]):
            i, j = np.divmod(near[part], len(b))
            squared[i, j] = _ordered_sum(np.square(a[i] - b[j]))
    return np.sqrt(squared, out=squared) if take_root else squared


def _products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """`a @ b.T`, padded so that every entry goes through the same instructions of BLAS."""
    height, width = (-(-len(each) // PANEL) * PANEL for each in (a, b))
    width = max(width, -(-SMALL_PRODUCT // (height * a.shape[1] * PANEL)) * PANEL)
    left, right = _padded(a, height), _padded(b, width)
    # NumPy gives the product of an array with itself to another routine.
    right = right.copy() if np.may_share_memory(left, right) else right
    return (left @ right.T)[: len(a), : len(b)]


def _padded(values: np.ndarray, count: int) -> np.ndarray:
    missing = count - len(values)
    return np.concatenate([values, np.zeros((missing, values.shape[1]))]) if missing else values


def _sums(a: np.ndarray, b: np.ndarray, square: bool, take_root: bool) -> np.ndarray:
    """Sums of absolute or squared differences. NumPy and the kernel give the same bits."""
    out = np.empty((len(a), len(b)))
    if "numba" in sys.modules or (len(a) > 4 and out.size * a.shape[1] > 2**15):
        from dissim.measures.vector_kernels import sum_differences

        sum_differences(a, b, square, take_root, out)
        return out
    for part in blocks(len(b), 1 + BATCH // a.size):
        out[:, part] = _ordered_sum((np.square if square else np.abs)(a[:, None] - b[part]))
    return np.sqrt(out) if take_root else out


def _ordered_sum(terms: np.ndarray) -> np.ndarray:
    return np.cumsum(terms, axis=-1)[..., -1]


EUCLIDEAN_PAIR = f"{KERNELS}:euclidean_pair"
EUCLIDEAN = Measure("vectors", True, prepare, euclidean_tile, EUCLIDEAN_PAIR, tile_size=384)
MANHATTAN = Measure("vectors", True, prepare, manhattan_tile, f"{KERNELS}:manhattan_pair")
COSINE = Measure(
    "vectors", False, prepare_directions, cosine_tile, f"{KERNELS}:cosine_pair", tile_size=384
)
