"""The Euclidean distance between images after a Gaussian blur.

The blur of an image X is G X H, with G and H symmetric. In their eigenvectors it only scales each
coefficient, and all but a few hundred coefficients are scaled to almost nothing. So no image is
blurred: each is reduced to those coefficients, between which the distance is the same.
"""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from dissim.base.arrays import frozen
from dissim.base.checks import check_number
from dissim.base.compiled import kernel
from dissim.base.simd import (
    LANES,
    aligned,
    broadcast,
    greater_mask,
    load,
    lowest_bit,
    multiply_add,
    store,
)
from dissim.base.threads import serial_blas
from dissim.images.batches import FULL, map_images
from dissim.measures.measure import Measure
from dissim.measures.vector_kernels import euclidean_pair
from dissim.measures.vectors import Vectors, as_vectors, euclidean_tile

# Coefficients that the blur scales by less are dropped. The distance errs by about its square.
NEGLIGIBLE = 1e-4


def prepare(images: Any, n_jobs: int = -1, *, sigma: float = 8) -> Vectors:
    """Reduce grey images of one size, with full ink counted as 1, to their blurred coefficients.

    The Gaussian has `sigma` pixels and is cut at four times that, as SciPy's is. Outside the frame
    is background, and ink that is blurred out of the frame is lost.
    """
    check_number("sigma", sigma, 0.1, 1000, whole=False)
    reduce = partial(_coefficients, sigma=float(sigma))
    parts = map_images(reduce, images, n_jobs, one_size=True, exact=True)
    return as_vectors(np.concatenate(parts), np.shape(images[0]))


def blur_matrix(size: int, sigma: float) -> np.ndarray:
    """The (size, size) matrix that blurs one axis."""
    radius = int(4 * sigma + 0.5)
    weights = np.exp(-0.5 * (np.arange(max(size, radius + 1)) / sigma) ** 2)
    weights[radius + 1 :] = 0
    places = np.arange(size)
    return weights[abs(places[:, None] - places)] / (2 * weights.sum() - 1)


@lru_cache(maxsize=8)
def _spectrum(size: int, sigma: float) -> tuple[np.ndarray, np.ndarray]:
    with serial_blas():
        gains, vectors = np.linalg.eigh(blur_matrix(size, sigma))
    order = np.argsort(-abs(gains), kind="stable")
    return abs(gains[order] / gains[order[0]]), (vectors * gains)[:, order]


@lru_cache(maxsize=8)
def _bases(height: int, width: int, sigma: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The scaled eigenvectors of both axes, and how many across go with each one down."""
    (gains_down, down), (gains_across, across) = _spectrum(height, sigma), _spectrum(width, sigma)
    counts = (np.outer(gains_down, gains_across) >= NEGLIGIBLE).sum(axis=1)
    counts = counts[counts > 0]
    padded = aligned((width, -(-counts[0] // LANES) * LANES), np.float64)
    padded[:] = 0
    padded[:, : counts[0]] = across[:, : counts[0]] / FULL
    return down[:, : len(counts)].T.copy(), padded, counts


def _coefficients(images: np.ndarray, sigma: float) -> np.ndarray:
    count, height, width = images.shape
    down, across, counts = _bases(height, width, sigma)
    # The kernel writes whole lanes, and so runs a little past each row.
    out = np.empty((count, counts.sum() + LANES))
    lines = aligned((height, across.shape[1]), np.float64)
    scratch = np.empty(height, np.uint64), np.empty(width, np.uint64), lines
    _project(frozen(images), down, across, counts, *scratch, out)
    return out[:, :-LANES]


@kernel
def _project(
    images: np.ndarray,
    down: np.ndarray,
    across: np.ndarray,
    counts: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    lines: np.ndarray,
    out: np.ndarray,
) -> None:
    (count, height, width), rank = images.shape, across.shape[1]
    for k in range(count):
        inked = 0
        for y in range(height):
            found = 0
            for x in range(0, width - LANES + 1, LANES):
                marks = greater_mask(load(images, (k * height + y) * width + x), 0)
                while marks:
                    columns[np.uint64(found)] = x + lowest_bit(marks)
                    found, marks = found + 1, marks & (marks - 1)
            for x in range(width - width % LANES, width):
                columns[found] = x
                found += images[k, y, x] > 0
            if found == 0:
                continue
            for chunk in range(0, rank, LANES):
                sums = broadcast(0.0)
                for entry in range(found):
                    level = broadcast(np.float64(images[k, y, columns[entry]]))
                    basis = load(across, np.int64(columns[entry]) * rank + chunk)
                    sums = multiply_add(level, basis, sums)
                store(lines, inked * rank + chunk, sums)
            rows[inked] = y
            inked += 1
        place = k * out.shape[1]
        for mode in range(len(counts)):
            for chunk in range(0, counts[mode], LANES):
                sums = broadcast(0.0)
                for entry in range(inked):
                    weight = broadcast(down[mode, rows[entry]])
                    sums = multiply_add(weight, load(lines, entry * rank + chunk), sums)
                store(out, place + chunk, sums)
            place += counts[mode]


BLURRED = Measure("images", True, prepare, euclidean_tile, euclidean_pair, tile_size=288)
