"""Telling solid shapes, whose contours say much, from drawings of strokes."""

from collections.abc import Sequence

import numpy as np

from dissim.images.batches import INK

# Pixels across which a contour shows its detail, and pixels of width that no ordinary pen has.
LEAST_EXTENT, THICK = 32, 12
# A stroke's mean width, as a share of the drawing's extent, stays under this.
SOLID = 0.17


def are_silhouettes(images: Sequence[np.ndarray]) -> bool:
    """Whether most images have ink that is large, and thick in pixels or for its size."""
    return 2 * sum(map(_is_solid, images)) > len(images)


def _is_solid(image: np.ndarray) -> bool:
    ink = np.pad(image >= INK, 1)
    if not ink.any():
        return False
    extent = 1 + max(np.ptp(np.flatnonzero(ink.any(axis=axis))) for axis in (0, 1))
    # Steps along the rows and columns overstate a contour by 4 / π, on average.
    contour = np.pi / 4 * sum(np.count_nonzero(np.diff(ink, axis=axis)) for axis in (0, 1))
    width = 2 * np.count_nonzero(ink) / contour
    return bool(extent >= LEAST_EXTENT and width >= min(THICK, SOLID * extent))
