"""Turning grey into ink and background."""

from typing import Any

import numpy as np

from dissim.images.batches import FULL, INK


def binarise(images: Any) -> Any:
    """Give full ink to the pixels that have at least half of it, and none to the rest."""
    if isinstance(images, list):
        return [binarise(image) for image in images]
    return (images >= INK).view(np.uint8) * np.uint8(FULL)
