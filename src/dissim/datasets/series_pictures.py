"""Small pictures of time series, for the report."""

import numpy as np

# The width and the height of a picture, in pixels.
PICTURE = 240, 96
MOST_CHANNELS = 6


def draw_series(series: np.ndarray) -> np.ndarray:
    """A series as ink, with its first channel the darkest."""
    from PIL import Image, ImageDraw

    picture = Image.new("L", (2 * PICTURE[0], 2 * PICTURE[1]))
    for number, channel in reversed(list(enumerate(series[:MOST_CHANNELS]))):
        points = curve(channel, series[:MOST_CHANNELS], picture.width, 0, picture.height)
        ImageDraw.Draw(picture).line(points.ravel().tolist(), 110 if number else 255, 3)
    return np.asarray(picture.reduce(2))


def curve(values: np.ndarray, bounds: np.ndarray, width: int, top: int, height: int) -> np.ndarray:
    """The (n, 2) points that draw some values in a box, scaled so that `bounds` would fill it."""
    values = values if len(values) > 1 else values.repeat(2)
    shares = (bounds.max() - values) / np.ptp(bounds) if np.ptp(bounds) else 0 * values + 0.5
    return np.column_stack(
        [np.linspace(4, width - 4, len(values)), top + 4 + shares * (height - 8)]
    )
