"""Turning grey into ink and background, and removing stray ink."""

from typing import Any

import numpy as np

from dissim.base.checks import check_number
from dissim.images.batches import FULL, INK

# A pixel belongs to a piece of ink from this level up, so that pencil does beside black dust.
FAINT = 64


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


def dust(images: Any) -> Any:
    """Erase the pieces of ink that are too small for their distance from the rest.

    A piece with a share s of the ink may lie 10 s of the drawing's extent away, so the dot of an
    i stays. No piece with under a fifth of the ink may lie further than 1.5 extents.
    """
    cleaned = [_without_dust(image) if _has_gaps(image) else image for image in images]
    return cleaned if isinstance(images, list) else np.array(cleaned)


def _has_gaps(image: np.ndarray) -> bool:
    """Whether a blank row or column runs between the ink. Most drawings have none."""
    for axis in 0, 1:
        (used,) = (image.max(axis=axis) >= FAINT).nonzero()
        if len(used) and used[-1] - used[0] >= len(used):
            return True
    return False


def _without_dust(image: np.ndarray) -> np.ndarray:
    from scipy.ndimage import binary_dilation, find_objects, label

    pieces, _ = label(image >= FAINT, structure=np.ones((3, 3)))
    areas = np.bincount(pieces.ravel())[1:]
    # For each piece, where its rows and its columns start and stop.
    boxes = np.array([[(axis.start, axis.stop) for axis in box] for box in find_objects(pieces)])
    is_main = areas >= areas.max() / 4
    low, high = boxes[is_main, :, 0].min(axis=0), boxes[is_main, :, 1].max(axis=0)
    gaps = np.maximum(low - boxes[:, :, 1], boxes[:, :, 0] - high).max(axis=1) / (high - low).max()
    is_dust = ~is_main & (gaps > np.minimum(10 * areas / areas.sum(), 1.5))
    if not is_dust.any():
        return image
    # A speck's faint rim goes with it.
    erased = binary_dilation(
        np.r_[False, is_dust][pieces], np.ones((3, 3)), 2, mask=(image < FAINT)
    )
    return image * ~erased
