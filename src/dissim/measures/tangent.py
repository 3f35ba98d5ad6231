"""Tangent distance: the Euclidean distance, forgiving small transformations of either image.

Seven tangents span what small shifts, linear maps and thickening do to a smoothed image. The
one-sided distance is from one image to the other's tangent plane; the measure is the root mean
square of the two sides. Simard, LeCun and Denker, "Efficient pattern recognition using a new
transformation distance", 1993.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dissim.base.checks import check_number
from dissim.base.compiled import kernel
from dissim.base.simd import LANES, aligned, broadcast, load, multiply_add, store, total
from dissim.images.batches import FULL, map_images
from dissim.measures.blurred import blur_matrix
from dissim.measures.measure import Measure, check_shapes, two_sided

TANGENTS = 7
# A tangent with less than this share of its squared length outside the others' span adds nothing.
DEPENDENT = 1e-6


class Smoothed(NamedTuple):
    """(n, d) float32 smoothed images, flat and padded to whole lanes, and the shape of an image."""

    values: np.ndarray
    shape: np.ndarray


def prepare(images: Any, n_jobs: int = -1, *, sigma: float = 0.75) -> Smoothed:
    """Smooth grey images of one size by a Gaussian of `sigma` pixels. Full ink counts as 1."""
    check_number("sigma", sigma, 0.1, 1000, whole=False)
    parts = map_images(partial(_smooth, sigma=sigma), images, n_jobs, one_size=True, exact=True)
    size = parts[0].shape[1]
    values = aligned((len(images), -(-size // LANES) * LANES), np.float32)
    values[:, size:] = 0
    np.concatenate(parts, out=values[:, :size])
    return Smoothed(values, np.array(np.shape(images[0])))


def _smooth(images: np.ndarray, sigma: float) -> np.ndarray:
    down, across = (blur_matrix(side, sigma) for side in images.shape[1:])
    levels = np.ascontiguousarray(images, np.float64)
    return (down / FULL @ levels @ across).astype(np.float32).reshape(len(images), -1)


def _root_mean(forwards: np.ndarray, backwards: np.ndarray) -> np.ndarray:
    return np.sqrt((forwards + backwards) / 2)


def _one_sided(first: Smoothed, rows: slice, second: Smoothed, columns: slice) -> np.ndarray:
    check_shapes(first, second)
    a, b = first.values[rows], second.values[columns]
    out = np.empty((len(a), len(b)))
    _to_planes(a, b, first.shape, aligned((TANGENTS, a.shape[1]), np.float32), out)
    return out


@kernel
def _to_planes(
    a: np.ndarray, b: np.ndarray, shape: np.ndarray, basis: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(a)):
        _tangents(a[i], shape[0], shape[1], basis)
        for j in range(len(b)):
            out[i, j] = _residual(a, i, b, j, basis)


@kernel
def _tangents(image: np.ndarray, height: int, width: int, basis: np.ndarray) -> None:
    """Fill `basis` with orthonormal tangents; those that depend on the others become zero."""
    size, zero = basis.shape[1], np.float32(0)
    for place in range(size):
        for t in range(TANGENTS):
            basis[t, place] = 0
    for y in range(height):
        v = np.float32(y - (height - 1) / 2)
        for x in range(width):
            u, place = np.float32(x - (width - 1) / 2), y * width + x
            dx = (image[place + 1] if x + 1 < width else zero) - (image[place - 1] if x else zero)
            dy = image[place + width] if y + 1 < height else zero
            dy -= image[place - width] if y else zero
            basis[0, place], basis[1, place] = dx, dy
            basis[2, place], basis[3, place] = u * dx, u * dy
            basis[4, place], basis[5, place] = v * dx, v * dy
            basis[6, place] = np.sqrt(dx * dx + dy * dy)
    for t in range(TANGENTS):
        before = _dot(basis, t, t)
        for earlier in range(t):
            share = broadcast(-_dot(basis, t, earlier))
            for k in range(0, size, LANES):
                rest = multiply_add(
                    share, load(basis, earlier * size + k), load(basis, t * size + k)
                )
                store(basis, t * size + k, rest)
        after = _dot(basis, t, t)
        scale = broadcast(np.float32(1 / np.sqrt(after) if after > DEPENDENT * before else 0))
        for k in range(0, size, LANES):
            store(basis, t * size + k, scale * load(basis, t * size + k))


@kernel
def _dot(basis: np.ndarray, i: int, j: int) -> float:
    size, sums = basis.shape[1], broadcast(np.float32(0))
    for k in range(0, size, LANES):
        sums = multiply_add(load(basis, i * size + k), load(basis, j * size + k), sums)
    return total(sums)


@kernel
def _residual(a: np.ndarray, i: int, b: np.ndarray, j: int, basis: np.ndarray) -> float:
    """The squared length of a[i] − b[j] outside the span of `basis`."""
    size = basis.shape[1]
    length = t0 = t1 = t2 = t3 = t4 = t5 = t6 = broadcast(np.float32(0))
    for k in range(0, size, LANES):
        difference = load(a, i * size + k) - load(b, j * size + k)
        length = multiply_add(difference, difference, length)
        t0 = multiply_add(difference, load(basis, k), t0)
        t1 = multiply_add(difference, load(basis, size + k), t1)
        t2 = multiply_add(difference, load(basis, 2 * size + k), t2)
        t3 = multiply_add(difference, load(basis, 3 * size + k), t3)
        t4 = multiply_add(difference, load(basis, 4 * size + k), t4)
        t5 = multiply_add(difference, load(basis, 5 * size + k), t5)
        t6 = multiply_add(difference, load(basis, 6 * size + k), t6)
    result = np.float64(total(length))
    for along in (total(t0), total(t1), total(t2), total(t3), total(t4), total(t5), total(t6)):
        result -= np.float64(along) * along
    return max(result, 0.0)


@kernel
def pair(smoothed: Smoothed, i: int, j: int) -> float:
    """One tangent distance."""
    values, shape = smoothed
    basis = np.empty((TANGENTS, values.shape[1]), np.float32)
    _tangents(values[i], shape[0], shape[1], basis)
    forwards = _residual(values, i, values, j, basis)
    _tangents(values[j], shape[0], shape[1], basis)
    return np.sqrt((forwards + _residual(values, j, values, i, basis)) / 2)


TANGENT = Measure(
    "images", False, prepare, pair=pair, tile_size=384, **two_sided(_one_sided, _root_mean)
)
