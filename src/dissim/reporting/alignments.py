"""A picture of how DTW matches the points of two series."""

import numpy as np
from PIL import Image, ImageDraw

from dissim.datasets.series import PICTURE, curve
from dissim.measures.elastic import warping_path
from dissim.series.steps import shorten, znormalise

LINKS = 40


def draw_alignment(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The first channels of two series, one above the other, with matched points joined."""
    upper, lower = (znormalise(shorten(np.asarray(each))) for each in (first, second))
    picture = Image.new("L", (2 * PICTURE[0], 2 * PICTURE[1]))
    pen, height = ImageDraw.Draw(picture), 2 * picture.height // 5
    above = curve(upper[0], upper[0], picture.width, 0, height)
    below = curve(lower[0], lower[0], picture.width, picture.height - height, height)
    path = warping_path(upper, lower, window=0.25)
    for i, j in path[:: 1 + len(path) // LINKS]:
        pen.line([*above[i], *below[j]], 70, 2)
    for points in above, below:
        pen.line(points.ravel().tolist(), 255, 3)
    return np.asarray(picture.reduce(2))
