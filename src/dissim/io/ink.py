"""Deciding which tone of an image is ink, and turning that tone into 255.

Each image votes: above 0 for dark ink, below 0 for light. A vote of ±1 is clear and decides for
its image. An image with a weaker vote follows the majority of the data set or, where that mixes
both polarities, the images that it is like; see `likeness`.
"""

from collections.abc import Sequence

import numpy as np

MAJORITY = 0.75
SIDES = np.s_[0, :], np.s_[-1, :], np.s_[:, 0], np.s_[:, -1]


def majority(votes: np.ndarray) -> str:
    """The value of `ink` that suits a data set whose images voted so."""
    if abs(votes.sum()) <= (2 * MAJORITY - 1) * abs(votes).sum():
        return "mixed"
    return "mostly_dark" if votes.sum() > 0 else "mostly_light"


def is_dark(votes: np.ndarray, ink: str) -> np.ndarray:
    """Whether each image's ink is its dark tone."""
    if ink == "mixed":
        return votes >= 0
    return np.where(abs(votes) == 1, votes > 0, ink.endswith("dark"))


def to_ink(greys: Sequence[np.ndarray], ink: str) -> tuple[list[np.ndarray], np.ndarray]:
    """Turn grey images into ink, with background 0 and the fullest ink 255.

    Parameters
    ----------
    greys : sequence of 2-D arrays of finite numbers, of one type and any sizes
    ink : {"dark", "light", "mostly_dark", "mostly_light", "mixed"}

    Returns
    -------
    images : list of uint8 arrays
    votes : (n,) array
        0 for an image of one tone, and for all if `ink` is "dark" or "light".
    """
    # The images lie end to end, since on small ones each call to NumPy costs more than its work.
    pixels = np.concatenate(greys, axis=None)
    shapes = [grey.shape for grey in greys]
    heights, widths = np.array(shapes).T
    sizes, rims = heights * widths, 2 * (heights + widths)
    starts, rim_starts = np.cumsum(sizes) - sizes, np.cumsum(rims) - rims
    low = np.minimum.reduceat(pixels, starts).astype(np.int16 if pixels.dtype == "u1" else float)
    span = np.maximum.reduceat(pixels, starts) - low
    if len(set(shapes)) == 1:
        sides = np.hstack([pixels.reshape(-1, *shapes[0])[:, *side] for side in SIDES]).ravel()
    else:
        sides = np.concatenate([grey[side] for grey in greys for side in SIDES])
    border, spans = sides - np.repeat(low, rims), np.repeat(span, rims)

    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, rim_starts, dtype=np.int32)

    votes = np.zeros(len(greys))
    if ink not in ("dark", "light"):
        votes = total(np.sign(2 * border - spans).astype(np.int8)) / rims
        middles = (low + span / 2).astype(pixels.dtype if pixels.dtype.kind == "u" else float)
        for index in np.flatnonzero((abs(votes) < 1) & (span > 0)).tolist():
            votes[index] = _vote(greys[index] > middles[index], votes.item(index))
    dark = is_dark(votes, ink)
    border = np.where(np.repeat(dark, rims), spans - border, border)
    paper = 2 * border < spans
    grainy = 2 * total(border == 0) < total(paper)
    ready = (span == 255) & ~grainy & (pixels.dtype == np.uint8)

    images = [
        pixels[start:end].reshape(shape)
        for start, end, shape in zip(
            starts.tolist(), (starts + sizes).tolist(), shapes, strict=True
        )
    ]
    if (ready & dark).all():
        np.invert(pixels, out=pixels)
    else:
        for index in np.flatnonzero(ready & dark).tolist():
            np.invert(images[index], out=images[index])
    for index in np.flatnonzero(~ready).tolist():
        if span[index] == 0:
            # An image of one tone is blank, or a tight crop of a bar. Only `ink` can say which.
            inked = ink != "mixed" and (low[index] == 0) == dark[index]
            images[index] = np.full(shapes[index], 255 * inked, np.uint8)
        else:
            rim = slice(rim_starts[index], rim_starts[index] + rims[index])
            floor = float(np.median(border[rim][paper[rim]])) if grainy[index] else 0.0
            tones = float(low[index]), float(span[index]), floor
            images[index] = _stretched(images[index], *tones, dark[index])
    return images, votes


def _stretched(grey: np.ndarray, low: float, span: float, floor: float, dark: bool) -> np.ndarray:
    """Map the paper, `floor` away from its extreme tone, to 0, and the other extreme to 255."""
    by_table = grey.dtype.kind == "u" and low + span < min(grey.size, 1 << 16)
    tones = np.arange(low + span + 1) if by_table else grey.astype(np.float64)
    amount = low + span - tones if dark else tones - low
    levels = np.rint(np.maximum(amount - floor, 0) * 255 / (span - floor))
    levels = np.minimum(levels, 255).astype(np.uint8)
    return levels[grey] if by_table else levels


def _vote(light: np.ndarray, border: float) -> float:
    """The vote of an image with both tones on its border, which is from -1, all dark, to 1.

    The background tends to hold the border and the corners, and ink to cut it into pieces.
    """
    corners = (
        light.item(0, 0) + light.item(0, -1) + light.item(-1, 0) + light.item(-1, -1)
    ) / 2 - 1
    # The light tone's Euler number less the dark one's, from the light pixels in 2×2 windows.
    pairs = light[1:].view(np.uint8) + light[:-1].view(np.uint8)
    windows = pairs[:, 1:] + pairs[:, :-1]
    pieces = int(np.count_nonzero(windows == 1) - np.count_nonzero(windows == 3)) / 2 + corners
    area = 2 * int(np.count_nonzero(light)) / light.size - 1
    # With these weights, four corners that are cut off outvote the rest of the border.
    vote = (border + corners / 4 + 0.375 * max(-2, min(2, pieces))) / 2
    side = 1 if vote > 0 else -1
    border, area, pieces = side * border, side * area, side * pieces
    # A lead of one piece decides nothing, since the gap in a cropped i looks like a stroke.
    cut_up, grazing = pieces >= 2 and border >= 0, pieces == 0 and border > area >= 0.7
    return side if cut_up or grazing else vote
