"""The outer contour of a silhouette, as evenly spaced points. A point is the complex x + iy."""

import numpy as np
from contourpy import contour_generator
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

from dissim.images.batches import FULL

POINTS = 128
# The ink is blurred by this many pixels, and outlined at a level that a thin line still reaches.
BLUR, LEVEL = 1.0, 0.22 * FULL
MARGIN = 4
# Further pieces count if they have this share of the largest one's area.
LEAST_PIECE, MOST_PIECES = 0.02, 24


def outline(frame: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `POINTS` of a binary image's contour, and the mask of what lies inside the ink.

    The points run anticlockwise from the one furthest from the centre, so that a rotated or
    mirrored copy gets the same ones.
    """
    blurred = gaussian_filter(np.pad(frame, MARGIN), BLUR, output=np.float32, truncate=3)
    level = min(LEVEL, blurred.max() / 2)
    lines = [np.asarray(line)[:-1] @ [1, 1j] for line in contour_generator(z=blurred).lines(level)]
    # A hole runs the other way round, which makes its area negative.
    areas = np.array([np.vdot(line, np.roll(line, -1)).imag for line in lines])
    largest = np.argsort(-areas, kind="stable")[:MOST_PIECES]
    contour = _joined([lines[k] for k in largest if areas[k] >= LEAST_PIECE * areas.max()])
    return _spaced(contour), blurred > level / 2


def _joined(pieces: list[np.ndarray]) -> np.ndarray:
    """One contour, which crosses to each further piece where that is nearest, and comes back."""
    contour, *rest = pieces
    while rest:
        tree = KDTree(contour[:, None].view(float))
        found = [tree.query(piece[:, None].view(float)) for piece in rest]
        nearest = int(np.argmin([gaps.min() for gaps, _ in found]))
        piece, (gaps, partners) = rest.pop(nearest), found[nearest]
        entry = gaps.argmin()
        at = partners[entry]
        contour = np.r_[contour[: at + 1], piece[entry:], piece[: entry + 1], contour[at:]]
    return contour


def _spaced(contour: np.ndarray) -> np.ndarray:
    steps = np.abs(np.roll(contour, -1) - contour)
    centre = np.average(contour, weights=steps + np.roll(steps, 1))
    along, length = np.cumsum(steps) - steps, steps.sum()
    start = along[np.abs(contour - centre).argmax()]
    return np.interp(start + length * np.arange(POINTS) / POINTS, along, contour, period=length)
