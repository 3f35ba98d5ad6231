"""Moment normalisation: the ink's centre, spread and slant are brought to standard values.

It is written in batched NumPy, so that a saved model classifies an image without loading numba.

Reference: Liu, Nakashima, Sako and Fujisawa, "Handwritten digit recognition: investigation of
normalization and feature extraction techniques", Pattern Recognition 37 (2004).
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from dissim.base.checks import check_number
from dissim.base.errors import ObjectError
from dissim.base.threads import blocks
from dissim.images.batches import FULL, NO_INK

# The frame spans this many standard deviations of the ink.
SPAN = 4.8
BATCH_PIXELS = 1 << 18


class InkMoments(NamedTuple):
    """For each of n images: the amount of ink, its centre, and its second central moments."""

    mass: np.ndarray
    y: np.ndarray
    x: np.ndarray
    yy: np.ndarray
    xx: np.ndarray
    xy: np.ndarray


def cropped_batches(images: Sequence[np.ndarray]) -> Iterator[tuple[list[int], np.ndarray]]:
    """Yield indices, and their images cropped to the ink as one (k, h, w) float32 array.

    A crop's padding depends on its own size alone, so its rounding does not vary with its batch.
    """
    by_shape = defaultdict(list)
    for index, image in enumerate(images):
        rows = image.max(axis=1).nonzero()[0]
        if not len(rows):
            raise ObjectError(index, NO_INK)
        band = image[rows[0] : rows[-1] + 1]
        columns = band.max(axis=0).nonzero()[0]
        crop = band[:, columns[0] : columns[-1] + 1]
        by_shape[(len(crop) + 23) // 24, (crop.shape[1] + 23) // 24].append((index, crop))
    for (height, width), crops in by_shape.items():
        shape = 24 * height, 24 * width
        for part in blocks(len(crops), 1 + min(127, BATCH_PIXELS // (shape[0] * shape[1]))):
            batch = np.zeros((len(crops[part]), *shape), np.float32)
            for frame, (_, crop) in zip(batch, crops[part], strict=True):
                frame[: len(crop), : crop.shape[1]] = crop
            yield [index for index, _ in crops[part]], batch


def ink_moments(batch: np.ndarray) -> InkMoments:
    """The moments of (n, h, w) images whose pixels are unit squares, the first from 0 to 1."""
    down, across = ((np.arange(side) + 0.5) ** np.arange(3)[:, None] for side in batch.shape[1:])
    sums = down @ batch @ across.T
    mass = sums[:, 0, 0]
    means = sums / mass[:, None, None]
    y, x = means[:, 1, 0], means[:, 0, 1]
    yy, xx = means[:, 2, 0] - y * y + 1 / 12, means[:, 0, 2] - x * x + 1 / 12
    return InkMoments(mass, y, x, yy, xx, means[:, 1, 1] - x * y)


def averaging_weights(centres: np.ndarray, steps: np.ndarray | float, length: int) -> np.ndarray:
    """Weights (..., k, length) that average a line of pixels around `centres` (..., k).

    The window is `steps` wide but at least a pixel, which is linear interpolation on enlarging.
    """
    width = np.maximum(steps, 1).astype(np.float32)[..., None]
    offsets = centres.astype(np.float32)[..., None] - np.arange(0.5, length, dtype=np.float32)
    return np.clip((width + 1) / 2 - np.abs(offsets), 0, 1) / width


def _average_rows(rows: np.ndarray, centres: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """As `averaging_weights`, but with other centres for each row, from running sums."""
    width, length = np.maximum(steps, 1), rows.shape[2]
    sums = rows.cumsum(axis=2).ravel()
    starts = np.arange(0, rows.size, length).reshape(*rows.shape[:2], 1)

    def sum_until(positions: np.ndarray) -> np.ndarray:
        np.clip(positions, 0, length, out=positions)
        pixel = np.minimum(np.floor(positions), length - 1)
        flat = pixel.astype(np.intp) + starts
        return sums.take(flat) - (pixel + 1 - positions) * rows.take(flat)

    return np.maximum(sum_until(centres + width / 2) - sum_until(centres - width / 2), 0) / width


def moment_frames(
    images: Sequence[np.ndarray],
    *,
    size: int = 28,
    deslant: bool = True,
    stretch: float = 0.5,
    round_spread: bool = False,
) -> np.ndarray:
    """Centre each image's ink by its mass, set it upright and scale it by its spread.

    Parameters
    ----------
    images : sequence of n 2-D arrays, of any sizes
    size : int
        The side of the frame, which spans 4.8 standard deviations along the ink's longer axis.
    deslant : bool
        Whether to shear the rows so that the ink's x and y are uncorrelated.
    stretch : float from 0 to 1
        0 keeps the ratio of width to height, 1 makes them equal, and 0.5 takes its square root.
    round_spread : bool
        Whether to scale both axes by the mean of their variances, which no rotation changes.

    Returns
    -------
    (n, size, size) float32 array of grey values, in the range of the input
    """
    frames = np.empty((len(images), size, size), np.float32)
    grid = np.arange(size, dtype=np.float32) - (size - 1) / 2
    for indices, batch in cropped_batches(images):
        _, y, x, yy, xx, xy = ink_moments(batch)
        slant = xy / yy * deslant
        variances = np.array([yy, xx - slant * xy])
        spreads = np.sqrt((variances + variances[::-1]) / 2 if round_spread else variances)
        steps = SPAN / size * spreads**stretch * spreads.max(axis=0) ** (1 - stretch)
        y, x, slant, down, across = np.array([y, x, slant, *steps], np.float32)[..., None]
        rows = averaging_weights(y + down * grid, down, batch.shape[1]) @ batch
        centres = (x + slant * down * grid)[:, :, None] + (across * grid)[:, None, :]
        frames[indices] = _average_rows(rows, centres, across[:, None])
    return frames


def moments(
    images: Any, *, size: int = 28, deslant: bool = True, stretch: float = 0.5
) -> np.ndarray:
    """The preprocessing step: `moment_frames` as uint8, with each fullest pixel at full ink."""
    check_number("size", size, 1, 1024)
    check_number("stretch", stretch, 0, 1, whole=False)
    return full_ink(moment_frames(images, size=size, deslant=bool(deslant), stretch=stretch))


def full_ink(frames: np.ndarray) -> np.ndarray:
    """(n, h, w) grey frames as uint8, scaled so that shrunk thin strokes still count as ink."""
    gains = FULL / np.maximum(frames.max(axis=(1, 2), keepdims=True), 1e-6)
    return np.rint(frames * gains).astype(np.uint8)
