"""Whether an image is framed as the training images of a class were.

The features `size`, `frame` and `pose` see where and how large the ink is, so they mislead on an
image that was cut or placed otherwise.
"""

from collections.abc import Collection, Sequence

import numpy as np

from dissim.base.errors import ObjectError, renumbering
from dissim.base.threads import blocks, thread_map
from dissim.datasets.dataset import Objects, take
from dissim.images.batches import NO_INK
from dissim.measures.features import BLOCK, get_features
from dissim.measures.representation import Representation
from dissim.measures.sources import Stored
from dissim.model.distance import WeightedSum

# The columns of `framings`, and how far each may always stray, for the rounding of a rescaled scan.
SHAPE, SIZE, PIXELS, PLACE = 0, 1, 2, slice(3, 7)
SLACK = np.array([0.02, 0.05, 0.05, 0.005, 0.005, 0.005, 0.005])
# The share of a class at each end that is left out of its range, so that strays do not widen it.
STRAYS = 0.02


def _along(ink: np.ndarray) -> tuple[float, float, float]:
    """The variance of a line of ink in pixels, and its centre and middle as shares of the line."""
    used = ink.nonzero()[0]
    shares = ink[used] / ink.sum()
    centre = shares @ used
    variance = shares @ (used - centre) ** 2 + 1 / 12
    return variance, (centre + 0.5) / len(ink), (used[0] + used[-1] + 1) / 2 / len(ink)


def framed(distance: WeightedSum) -> list[Representation]:
    """The terms of a distance that see where or how large the ink is."""
    computed = [each.representation for each in distance.sources if not isinstance(each, Stored)]
    return [each for each in computed if each.features and get_features(each.features).uses_frame]


def framings(distance: WeightedSum, images: Objects, rows: np.ndarray, n_jobs: int) -> np.ndarray:
    """(n, 7): logs of the frame's aspect and the ink's relative and pixel size, and its place."""

    def run(part: slice) -> np.ndarray:
        with renumbering(rows[part]):
            return _framings(framed(distance)[0].apply(take(images, rows[part]), 1))

    return np.concatenate(thread_map(run, blocks(len(rows), BLOCK), n_jobs))


def _framings(images: Sequence[np.ndarray]) -> np.ndarray:
    found = np.empty((len(images), len(SLACK)))
    for index, image in enumerate(images):
        rows, columns = (image.sum(axis=axis, dtype=np.float32) for axis in (1, 0))
        if not rows.any():
            raise ObjectError(index, NO_INK)
        (yy, *down), (xx, *across) = _along(rows), _along(columns)
        size = (yy * xx) ** 0.25
        found[index] = len(rows) / len(columns), size / image.size**0.5, size, *down, *across
    found[:, : PLACE.start] = np.log(found[:, : PLACE.start])
    return found


def class_ranges(found: np.ndarray, labels: np.ndarray, used: Collection[str]) -> np.ndarray:
    """The (2, C, 7) lowest and highest `framings` of each class.

    `used` names the features that see the frame, and a range that they are blind to is infinite.
    The fewer images a class has, the further its range is widened.
    """
    counts = np.bincount(labels)
    ends = [np.quantile(found[labels == k], [STRAYS, 1 - STRAYS], 0) for k in range(len(counts))]
    low, high = np.swapaxes(ends, 0, 1)
    spans = np.maximum(high - low, np.median(high - low, axis=0))
    margins = spans * (0.25 + 6 / counts[:, None]) + SLACK
    # As in the scaling `pose`, size counts in pixels only where the training frames differ in size.
    in_pixels = "pose" in used and np.ptp(found[:, PIXELS] - found[:, SIZE]) > 1e-4
    if not in_pixels:
        margins[:, PIXELS] = np.inf
    if "frame" not in used:
        margins[:, PLACE] = np.inf
        if in_pixels:
            margins[:, [SHAPE, SIZE]] = np.inf
    return np.array([low - margins, high + margins])
