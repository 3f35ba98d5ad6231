"""Turning grey into ink and background, and removing stray ink."""

from typing import Any

import numpy as np

from dissim.base.checks import check_number
from dissim.images.batches import FULL, INK


def binarise(images: Any) -> Any:
    """Give full ink to the pixels that have at least half of it, and none to the rest."""
    if isinstance(images, list):
        return [binarise(image) for image in images]
    return (images >= INK).view(np.uint8) * np.uint8(FULL)


def despeckle(images: Any, *, share: float = 0.02) -> Any:
    """Erase each 8-connected piece of ink with under `share` of the pixels of the largest piece.

    Grey levels stay as they are elsewhere.
    """
    from scipy.ndimage import label

    check_number("share", share, 0, 1, whole=False)

    def clean(image: np.ndarray) -> np.ndarray:
        pieces, _ = label(image >= INK, structure=np.ones((3, 3)))
        areas = np.bincount(pieces.ravel())
        is_speck = areas < share * areas[1:].max(initial=0)
        is_speck[0] = False
        return image * ~is_speck[pieces]

    cleaned = [clean(image) for image in images]
    return cleaned if isinstance(images, list) else np.array(cleaned)
