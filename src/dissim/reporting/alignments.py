"""Pictures of how the points of two series, or of two contours, are matched."""

import numpy as np
from PIL import Image, ImageDraw

from dissim.datasets.series_pictures import PICTURE, curve
from dissim.images.cleaning import dust
from dissim.series.steps import shorten, znormalise

LINKS = 40


def draw_warping(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The first channels of two series, one above the other, with matched points joined."""
    from dissim.measures.elastic import warping_path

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


def draw_matching(first: np.ndarray, second: np.ndarray) -> Image.Image:
    """Two contours side by side. The points that `shape_context` matches share a colour."""
    from dissim.measures.shape_context import matched_points

    side = 2 * PICTURE[1]
    picture = Image.new("RGB", (2 * side, side), "white")
    pen = ImageDraw.Draw(picture)
    for number, points in enumerate(matched_points(*dust([first, second]))):
        places = points[:, None].view(float)
        places = places - (places.min(axis=0) + places.max(axis=0)) / 2
        places = 0.45 * side * places / abs(places).max() + [(number + 0.5) * side, side / 2]
        for k in range(len(places) - 1):
            colour = f"hsv({360 * k // len(places)},100%,85%)"
            pen.line(places[k : k + 2].ravel().tolist(), colour, 6)
    return picture.reduce(2)
