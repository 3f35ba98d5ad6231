"""Features of vectors and of strings. Saved models depend on every number here."""

from collections.abc import Sequence

import numpy as np

from dissim.base.arrays import numeric, stacked
from dissim.base.errors import ObjectError
from dissim.datasets.cells import as_numbers, holds_text
from dissim.datasets.dataset import Objects
from dissim.datasets.kinds import as_strings

# Characters and their pairs are hashed into this many counts.
BUCKETS = 509


def stack_vectors(objects: Objects) -> np.ndarray:
    """Objects of one shape as an array of numbers with two or more axes."""
    objects = objects[:]
    if isinstance(objects, np.ndarray) and objects.dtype.kind in "biuf":
        array = objects
    elif isinstance(objects, np.ndarray) and objects.ndim == 2 and holds_text(objects):
        array = as_numbers(objects)
    else:
        rows = [each.tolist() if _holds_objects(each) else each for each in objects]
        arrays = [numeric(row, index, "a vector") for index, row in enumerate(rows)]
        array = stacked(arrays, arrays[0].shape)
    if array.ndim == 1 or array.size == 0:
        raise ObjectError(0, f"has shape {array.shape[1:]}: give an array of (objects, features)")
    return array


def _holds_objects(row: object) -> bool:
    # A pandas table with columns of several types arrives so.
    return isinstance(row, np.ndarray) and row.dtype == object


def values(objects: Objects) -> np.ndarray:
    """Vectors as they are, and other arrays flattened."""
    array = stack_vectors(objects)
    return array.reshape(len(array), -1).astype(np.float64, copy=False)


def unit_length(objects: Objects) -> np.ndarray:
    """Vectors scaled to length one. A vector of zeros stays as it is."""
    vectors = values(objects)
    lengths = np.linalg.norm(np.nan_to_num(vectors), axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def bigrams(strings: Sequence[str]) -> np.ndarray:
    """Hashed counts of characters and of adjacent pairs, square-rooted and of unit length."""
    counts = np.empty((len(strings), BUCKETS))
    for row, string in zip(counts, as_strings(strings), strict=True):
        codes = np.array([0, *map(ord, string), 0])
        pairs = (codes[:-1] + 1) * 1_000_003 + codes[1:]
        row[:] = np.bincount(np.r_[codes[1:-1], pairs] % BUCKETS, minlength=BUCKETS)
    return unit_length(np.sqrt(counts))
