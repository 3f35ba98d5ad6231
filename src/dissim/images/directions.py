"""Planes of gradient directions: how much edge faces each of eight ways, region by region.

Reference: Liu, Nakashima, Sako and Fujisawa, "Handwritten digit recognition: benchmarking of
state-of-the-art techniques", Pattern Recognition 36 (2003).
"""

import numpy as np

from dissim.base.threads import blocks

GRID = 7
# The standard deviation of a region's Gaussian window, in steps of the grid.
BLUR = 0.6
BATCH_PIXELS = 1 << 15


def sobel(images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The downward and rightward gradients of (n, h, w) images, each (n, h + 2, w + 2).

    All is background outside the frame, and the results reach one pixel into it.
    """
    count, height, width = images.shape
    padded = np.zeros((count, height + 4, width + 4), np.float32)
    padded[:, 2:-2, 2:-2] = images
    smooth = padded[:, :-2] + 2 * padded[:, 1:-1] + padded[:, 2:]
    rise = padded[:, 2:] - padded[:, :-2]
    down = rise[:, :, :-2] + 2 * rise[:, :, 1:-1] + rise[:, :, 2:]
    return down, smooth[:, :, 2:] - smooth[:, :, :-2]


def direction_features(images: np.ndarray) -> np.ndarray:
    """Describe (n, h, w) images by (n, 392) float32 vectors of unit length.

    Each Sobel gradient is split between the two of eight directions that enclose it. Each
    direction's plane is blurred and sampled on a 7×7 grid, and the square root is taken.
    """
    count, height, width = images.shape
    rows, columns = _windows(height), _windows(width).T.copy()
    features = np.empty((count, 8, GRID, GRID), np.float32)
    for part in blocks(count, 1 + BATCH_PIXELS // (height * width)):
        down, right = sobel(images[part])
        up, left, vertical, horizontal = -down, -right, np.abs(down), np.abs(right)
        # A gradient is the sum of a step along its nearer axis and one along its diagonal.
        axial = (right, vertical), (down, horizontal), (left, vertical), (up, horizontal)
        diagonal = (right, down), (down, left), (left, up), (up, right)
        plane, zeros = np.empty_like(down), np.zeros_like(down)
        for direction in range(8):
            if direction % 2:
                np.minimum(*diagonal[direction // 2], out=plane)
            else:
                np.subtract(*axial[direction // 2], out=plane)
            features[part, direction] = rows @ np.maximum(plane, zeros, out=plane) @ columns
    features[:, 1::2] *= np.float32(np.sqrt(2))
    flat = features.reshape(count, 8 * GRID * GRID)
    flat /= np.maximum(flat.sum(axis=1, keepdims=True), np.float32(1e-30))
    return np.sqrt(flat, out=flat)


def _windows(side: int) -> np.ndarray:
    positions = (np.arange(side + 2) - 0.5) * GRID / side
    distances = (positions - np.arange(0.5, GRID)[:, None]) / BLUR
    # Far tails would be subnormal in float32, which slows matrix products many times over.
    return np.where(np.abs(distances) < 6, np.exp(-0.5 * distances**2), 0).astype(np.float32)
