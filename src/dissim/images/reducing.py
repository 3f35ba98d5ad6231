"""Reducing the whole frame, so that the ink keeps its size and its place."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from dissim.base.checks import check_number
from dissim.images.moments import averaging_weights, full_ink


def reduced_frames(images: Sequence[np.ndarray], size: int) -> np.ndarray:
    """(n, size, size) float32 images, each pixel averaging twice its own width of the frame."""

    @cache
    def weights(side: int) -> np.ndarray:
        return averaging_weights(np.arange(0.5, size) * side / size, 2 * side / size, side)

    small = [weights(len(image)) @ image @ weights(image.shape[1]).T for image in images]
    return np.array(small, np.float32)


def reduce(images: Any, *, size: int = 12) -> np.ndarray:
    """The preprocessing step: `reduced_frames` as uint8, with each fullest pixel at full ink."""
    check_number("size", size, 1, 1024)
    return full_ink(reduced_frames(images, size))
