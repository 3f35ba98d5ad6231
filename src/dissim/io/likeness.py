"""Deciding the polarity of unclear images by their likeness to others, where a folder mixes both.

A bold letter, cropped tightly, does not show which tone is its ink. But it is like a slightly
thinner one, and that is like one which is clear. So votes are passed along between neighbours.
"""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from dissim.base.threads import blocks
from dissim.io.ink import SIDES, is_dark

SIDE, NEIGHBOURS, MOST_EXAMPLES, ROUNDS = 12, 5, 2000, 100
# Thumbnails are alike from this correlation on, and alike but inverted from its negative.
ALIKE = 0.7
# A data set mixes polarities if more than this share of the evidence points to the rarer one.
MIXING = 0.01
# The weight of an image's own vote, against 1 for each neighbour's.
OWN = 0.1
# A vote that no neighbours outweigh.
CERTAIN = 100


def dark_by_likeness(
    images: Sequence[np.ndarray], votes: np.ndarray, taken: np.ndarray, ink: str
) -> np.ndarray:
    """As `is_dark`, given also the images of ink, of which those `taken` were read as dark."""
    dark, is_clear = is_dark(votes, ink), abs(votes) == 1
    unclear, clear = np.flatnonzero(~is_clear & (votes != 0)), np.flatnonzero(is_clear)
    if not len(unclear) or len(unclear) + len(clear) <= NEIGHBOURS:
        return dark
    rows = np.append(unclear, clear[:: 1 + len(clear) // MOST_EXAMPLES])
    tones = np.where(taken[rows], 1, -1)[:, None]
    thumbnails = tones * np.array([_thumbnail(images[row], is_clear[row]) for row in rows.tolist()])
    neighbours, links = _links(thumbnails, len(unclear))
    clear_mix = len(clear) and MIXING < dark[clear].mean() < 1 - MIXING
    if not clear_mix and np.sum(links < 0) <= MIXING * np.count_nonzero(links):
        return dark

    leaning = np.where(dark, 1, -1)[rows] * (ink != "mixed")
    own = (votes[rows] + leaning / 8)[: len(unclear)]
    scores = votes[rows]
    # If the clear images are cropped to their ink, a tone that misses a side is no ink here either.
    if len(clear) and np.mean([_is_tight(images[row]) for row in rows[len(unclear) :]]) > 0.9:
        tight = np.array(
            [_is_tight(images[row]) - _is_tight(~images[row]) for row in unclear.tolist()]
        )
        own = np.where(tight != 0, CERTAIN * tight * tones[: len(unclear), 0], own)
    for _ in range(ROUNDS):
        passed = (links * scores[neighbours]).sum(axis=1)
        scores[: len(unclear)] = (OWN * own + passed) / (OWN + abs(links).sum(axis=1))
    is_decided = links.any(axis=1) | (abs(own) == CERTAIN)
    dark[unclear[is_decided]] = scores[: len(unclear)][is_decided] > 0
    return dark


def _is_tight(image: np.ndarray) -> int:
    """1 if the ink touches all four sides, else 0."""
    return int(all(image[side].max() > 64 for side in SIDES))


def _thumbnail(image: np.ndarray, is_clear: bool) -> np.ndarray:
    """A unit vector with mean zero. A clear image loses its margin, as unclear ones have none."""
    box = Image.fromarray(image > 127).getbbox() if is_clear else None
    small = Image.fromarray(image).resize((SIDE, SIDE), Image.Resampling.BOX, box)
    pixels = np.asarray(small, np.float32)
    centred = np.ravel(pixels - pixels.mean())
    return centred / (np.linalg.norm(centred) or 1)


def _links(thumbnails: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The neighbours of the first `count`, and their correlations, or 0 where they are unlike."""
    examples = np.r_[0 : count : 1 + count // MOST_EXAMPLES, count : len(thumbnails)]
    neighbours, links = [], []
    for part in blocks(count, 1024):
        correlations = thumbnails[part] @ thumbnails[examples].T
        correlations[np.arange(count)[part, None] == examples] = 0
        nearest = np.argpartition(-abs(correlations), NEIGHBOURS - 1, axis=1)[:, :NEIGHBOURS]
        neighbours.append(examples[nearest])
        links.append(np.take_along_axis(correlations, nearest, axis=1))
    found = np.concatenate(links)
    return np.concatenate(neighbours), found * (abs(found) > ALIKE)
