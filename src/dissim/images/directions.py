"""Planes of gradient directions: how much edge faces each of eight ways, region by region.

References: Liu, Nakashima, Sako and Fujisawa, "Handwritten digit recognition: benchmarking of
state-of-the-art techniques", 2003; Shi, Fujisawa, Wakabayashi and Kimura, "Handwritten numeral
recognition using gradient and curvature of gray scale image", 2002.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from dissim.base.threads import blocks

# The sides of the grids on which edges, and their bends, are sampled.
GRID, BEND_GRID = 6, 5
# The standard deviation of a region's Gaussian window, in steps of the grid.
BLUR = 0.6
# An edge counts as fully bent from this curvature on, in radians a pixel.
FULL_BEND = 0.5
BEND_WEIGHT = 0.6
BATCH_PIXELS = 1 << 15


def sobel(images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The downward and rightward Sobel gradients within (n, h, w) images, each (n, h-2, w-2)."""
    smooth = images[:, :-2] + 2 * images[:, 1:-1] + images[:, 2:]
    rise = images[:, 2:] - images[:, :-2]
    down = rise[:, :, :-2] + 2 * rise[:, :, 1:-1] + rise[:, :, 2:]
    return down, smooth[:, :, 2:] - smooth[:, :, :-2]


def framed(images: np.ndarray, margin: int) -> np.ndarray:
    """(n, h, w) images as float32, with a margin of background."""
    count, height, width = images.shape
    padded = np.zeros((count, height + 2 * margin, width + 2 * margin), np.float32)
    padded[:, margin:-margin, margin:-margin] = images
    return padded


def direction_features(images: np.ndarray, *, bends: bool = False) -> np.ndarray:
    """Describe (n, h, w) images by (n, 288) float32 vectors of unit length.

    Each Sobel gradient is split between the two of eight directions that enclose it. Each
    direction's plane is blurred and sampled on a 6×6 grid, and the square root is taken.

    With `bends`, 400 more features follow: the same planes on a 5×5 grid, weighted once by how
    convex the edge is and once by how concave.
    """
    count, height, width = images.shape
    edges = np.empty((count, 8, GRID, GRID), np.float32)
    curves = np.empty((count, 2 * bends, 8, BEND_GRID, BEND_GRID), np.float32)
    for part in blocks(count, 1 + BATCH_PIXELS // (height * width)):
        wide = sobel(framed(images[part], 3))
        down, right = (each[:, 1:-1, 1:-1].copy() for each in wide)
        weights = _bends(down, right, *wide) if bends else ()
        for direction, plane in enumerate(_planes(down, right)):
            edges[part, direction] = _pooled(plane, GRID)
            for side, weight in enumerate(weights):
                curves[part, side, direction] = _pooled(plane * weight, BEND_GRID)
    if not bends:
        return _root_of_shares(edges)
    return np.hstack([_root_of_shares(edges), BEND_WEIGHT * _root_of_shares(curves)])


def _planes(down: np.ndarray, right: np.ndarray) -> Iterator[np.ndarray]:
    """A gradient is a step along its nearer axis plus one along its diagonal; their lengths."""
    turning = right, down, -right, -down
    across, zeros = (np.abs(down), np.abs(right)), np.zeros_like(down)
    for k, along in enumerate(turning):
        yield np.maximum(along - across[k % 2], zeros)
        yield np.maximum(np.minimum(along, turning[(k + 1) % 4]), zeros) * 2**0.5


def _bends(
    down: np.ndarray, right: np.ndarray, wide_down: np.ndarray, wide_right: np.ndarray
) -> tuple[np.ndarray, ...]:
    """How concave and how convex the line of equal grey through each pixel is, from 0 to 1."""
    (down_down, down_right), right_right = sobel(wide_down), sobel(wide_right)[1]
    vertical, horizontal = down * down, right * right
    turn = down_down * horizontal - 2 * down_right * down * right + right_right * vertical
    steepness = vertical + horizontal
    # Where the image is flat, the direction is noise. Sobel's operator has a gain of 8.
    steepness += 0.005 * steepness.max(axis=(1, 2), keepdims=True) + 1e-6
    curvature = turn / (steepness * np.sqrt(steepness) * (8 * FULL_BEND))
    return np.clip(curvature, 0, 1), np.clip(-curvature, 0, 1)


def _pooled(planes: np.ndarray, grid: int) -> np.ndarray:
    return _windows(planes.shape[1], grid).T @ planes @ _windows(planes.shape[2], grid)


@lru_cache(maxsize=16)
def _windows(side: int, grid: int) -> np.ndarray:
    """(side, grid) Gaussian weights, for planes that reach a pixel past the image at each end."""
    positions = (np.arange(side) - 0.5) * grid / (side - 2)
    distances = (positions[:, None] - np.arange(0.5, grid)) / BLUR
    # Far tails would be subnormal in float32, which slows matrix products many times over.
    return np.where(np.abs(distances) < 6, np.exp(-0.5 * distances**2), 0).astype(np.float32)


def _root_of_shares(amounts: np.ndarray) -> np.ndarray:
    flat = amounts.reshape(len(amounts), -1)
    return np.sqrt(flat / np.maximum(flat.sum(axis=1, keepdims=True), 1e-30))
