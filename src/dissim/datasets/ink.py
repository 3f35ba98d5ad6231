"""Deciding what is ink, from each image alone, so that its company never changes the answer."""

import numpy as np


def to_ink(grey: np.ndarray, ink: str = "auto") -> tuple[np.ndarray, np.ndarray]:
    """Turn grey images of one size into ink, with background 0 and the fullest ink 255.

    Parameters
    ----------
    grey : (k, height, width) array of finite numbers
    ink : {"auto", "dark", "light"}

    Returns
    -------
    images : (k, height, width) uint8 array
    dark : (k,) bool array
        Whether the dark tone was taken for ink.
    """
    if grey.dtype != np.uint8:
        grey = grey.astype(np.float64 if grey.dtype.itemsize > 2 else np.float32)
    low, high = grey.min(axis=(1, 2)), grey.max(axis=(1, 2))
    span = high - low
    sides = [grey[:, 0], grey[:, -1], grey[:, :, 0], grey[:, :, -1]]
    border = np.concatenate(sides, axis=1).astype(np.float64) - low[:, None]
    if ink == "auto":
        vote = np.sign(2 * border - span[:, None]).mean(axis=1)
        for index in np.flatnonzero((abs(vote) < 0.7) & (span > 0)):
            vote[index] += _shape_vote(grey[index] > low[index] + span[index] / 2)
        dark = vote >= 0
    else:
        dark = np.full(len(grey), ink == "dark")

    # The background is the median of the border's own tone, which takes away the grain of paper.
    border = np.sort(np.where(dark[:, None], span[:, None] - border, border), axis=1)
    count = (2 * border < span[:, None]).sum(axis=1)
    floor = np.where(count, border[np.arange(len(grey)), (count - 1) // 2], 0)

    if grey.dtype == np.uint8:
        images = grey ^ (dark * np.uint8(255))[:, None, None]
        to_stretch = np.flatnonzero((span != 255) | (floor != 0))
    else:
        images, to_stretch = np.empty(grey.shape, np.uint8), np.arange(len(grey))
    for index in to_stretch:
        if span[index] == 0:
            # An image of one tone is blank, unless the user has named that tone as ink.
            images[index] = 255 * (ink != "auto" and (low[index] == 0) == dark[index])
            continue
        tones = np.arange(256.0) if grey.dtype == np.uint8 else grey[index].astype(np.float64)
        amount = high[index] - tones if dark[index] else tones - low[index]
        amount = (amount - floor[index]) * 255 / (span[index] - floor[index])
        levels = np.rint(amount).clip(0, 255).astype(np.uint8)
        images[index] = levels[grey[index]] if grey.dtype == np.uint8 else levels
    return images, dark


def _shape_vote(light: np.ndarray) -> float:
    """Evidence that light is the background, where a tight crop has put ink on the border.

    The background tends to hold the corners and most of the area, and to be cut into pieces.
    """
    corners = light[[0, 0, -1, -1], [0, -1, 0, -1]].mean()
    pieces = np.clip(_euler_number(light) - _euler_number(~light), -2, 2)
    return float(corners + light.mean() - 1 + 0.4 * pieces)


def _euler_number(mask: np.ndarray) -> int:
    """Pieces less holes, as pixels less pairs of neighbours plus 2×2 blocks."""
    down, across = mask[1:] & mask[:-1], mask[:, 1:] & mask[:, :-1]
    count = np.count_nonzero
    return int(count(mask) - count(down) - count(across) + count(down[:, 1:] & down[:, :-1]))
