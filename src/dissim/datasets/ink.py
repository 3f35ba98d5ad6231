"""Deciding what is ink, from each image alone, so that its company never changes the answer."""

from collections.abc import Sequence

import numpy as np

# A border's vote runs from -1, all dark, to 1. Below this size, the shape has a say too.
CLEAR_VOTE = 0.7


def to_ink(greys: Sequence[np.ndarray], ink: str = "auto") -> tuple[list[np.ndarray], list[bool]]:
    """Turn grey images into ink, with background 0 and the fullest ink 255.

    Parameters
    ----------
    greys : sequence of 2-D arrays of finite numbers, of one type and any sizes
    ink : {"auto", "dark", "light"}

    Returns
    -------
    images : list of uint8 arrays
    dark : list of bool
        Whether the dark tone was taken for ink.
    """
    # The images lie end to end, since on small ones each call to NumPy costs more than its work.
    pixels = np.concatenate(greys, axis=None)
    shapes = np.array([grey.shape for grey in greys])
    sizes, rims = shapes.prod(axis=1), 2 * shapes.sum(axis=1)
    starts, rim_starts = np.cumsum(sizes) - sizes, np.cumsum(rims) - rims
    exact = np.int16 if pixels.dtype == np.uint8 else np.float64
    low = np.minimum.reduceat(pixels, starts).astype(exact)
    span = np.maximum.reduceat(pixels, starts) - low
    sides = [side for grey in greys for side in (grey[0], grey[-1], grey[:, 0], grey[:, -1])]
    border, spans = np.concatenate(sides) - np.repeat(low, rims), np.repeat(span, rims)

    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, rim_starts, dtype=np.int32)

    dark = np.full(len(greys), ink == "dark")
    if ink == "auto":
        vote = total(np.sign(2 * border - spans).astype(np.int8)) / rims
        for index in np.flatnonzero((abs(vote) < CLEAR_VOTE) & (span > 0)).tolist():
            vote[index] += _shape_vote(greys[index] > float(low[index] + span[index] / 2))
        dark = vote >= 0
    border = np.where(np.repeat(dark, rims), spans - border, border)
    paper = 2 * border < spans
    grainy = 2 * total(border == 0) < total(paper)
    ready = (span == 255) & ~grainy & (pixels.dtype == np.uint8)

    images = []
    for index, (start, size) in enumerate(zip(starts.tolist(), sizes.tolist(), strict=True)):
        grey = pixels[start : start + size].reshape(greys[index].shape)
        if ready[index]:
            images.append(np.invert(grey, out=grey) if dark[index] else grey)
        elif span[index] == 0:
            # An image of one tone is blank, unless the user has named that tone as ink.
            inked = ink != "auto" and (low[index] == 0) == dark[index]
            images.append(np.full(grey.shape, 255 * inked, np.uint8))
        else:
            floor = 0.0
            if grainy[index]:
                rim = slice(rim_starts[index], rim_starts[index] + rims[index])
                floor = float(np.median(border[rim][paper[rim]]))
            images.append(
                _stretched(grey, float(low[index]), float(span[index]), floor, dark[index])
            )
    return images, dark.tolist()


def _stretched(grey: np.ndarray, low: float, span: float, floor: float, dark: bool) -> np.ndarray:
    """Map the paper, `floor` away from its extreme tone, to 0, and the other extreme to 255."""
    by_table = grey.dtype.kind == "u" and low + span < min(grey.size, 1 << 16)
    tones = np.arange(low + span + 1) if by_table else grey.astype(np.float64)
    amount = low + span - tones if dark else tones - low
    levels = np.rint(np.maximum(amount - floor, 0) * 255 / (span - floor))
    levels = np.minimum(levels, 255).astype(np.uint8)
    return levels[grey] if by_table else levels


def _shape_vote(light: np.ndarray) -> float:
    """Evidence that light is the background, where a tight crop has put ink on the border.

    The background tends to hold the corners and most of the area, and to be cut into pieces.
    """
    corners = sum(light.item(row, column) for row in (0, -1) for column in (0, -1)) / 4
    pieces = max(-2, min(2, _euler_number(light) - _euler_number(~light)))
    return corners + int(np.count_nonzero(light)) / light.size - 1 + 0.4 * pieces


def _euler_number(mask: np.ndarray) -> int:
    """Pieces less holes, as pixels less pairs of neighbours plus 2×2 blocks."""
    down, across = mask[1:] & mask[:-1], mask[:, 1:] & mask[:, :-1]
    count = np.count_nonzero
    return int(count(mask) - count(down) - count(across) + count(down[:, 1:] & down[:, :-1]))
