"""Hamming and Jaccard distances between binary images, both from the count of shared ink.

A word holds a square of 8×8 pixels, so most words of a drawing are blank, and a row of a tile
visits only those that are not.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dissim.base.compiled import kernel
from dissim.base.threads import blocks
from dissim.images.batches import INK, frozen, map_images
from dissim.measures.lanes import LANES, aligned, count_bits, load, spread, store, total, widen
from dissim.measures.measure import Measure, check_shapes

# A panel of this many prototypes by this many words stays in the first cache.
PANEL, DEPTH = 2 * LANES, 128


class Bits(NamedTuple):
    """(n, words) packed images, their (n,) counts of ink pixels, and the shape of an image."""

    words: np.ndarray
    ink: np.ndarray
    shape: np.ndarray


def prepare(images: Any, n_jobs: int = -1) -> Bits:
    """Pack images of one size into bits."""
    parts = map_images(_packed, images, n_jobs, one_size=True)
    words, ink = (np.concatenate(each) for each in zip(*parts, strict=True))
    return Bits(words, ink, np.array(np.shape(images[0])))


def _packed(images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if images.shape[2] < LANES:
        images = np.pad(images, ((0, 0), (0, 0), (0, LANES - images.shape[2])))
    bands, squares = (-(-side // 8) for side in images.shape[1:])
    words = np.zeros((len(images), -(-bands * squares // LANES) * LANES), np.uint64)
    ink = np.empty(len(images))
    _pack(frozen(images), 8 * squares, words.view(np.uint8), words, ink)
    return words, ink


@kernel
def _pack(
    images: np.ndarray, stride: int, octets: np.ndarray, words: np.ndarray, ink: np.ndarray
) -> None:
    count, height, width = images.shape
    highest, one = spread(np.uint8(INK)), spread(np.uint8(1))
    for k in range(count):
        for top in range(0, height, 8):
            for left in range(0, width, LANES):
                x, bits = min(left, width - LANES), spread(np.uint8(0))
                for y in range(top, min(top + 8, height)):
                    bits = (bits >> one) + (load(images, (k * height + y) * width + x) & highest)
                store(octets, k * octets.shape[1] + top // 8 * stride + x, bits)
        ink[k] = _shared(words, k, k)


@kernel
def _shared(words: np.ndarray, i: int, j: int) -> float:
    size, counts = words.shape[1], spread(np.uint64(0))
    for word in range(0, size, LANES):
        counts += count_bits(load(words, i * size + word) & load(words, j * size + word))
    return np.float64(total(counts))


@kernel(inline="always")
def _distance(shared: float, both: float, jaccard: bool) -> float:
    differing = both - 2 * shared
    return differing / (both - shared) if jaccard else differing


def _tile(jaccard: bool, first: Bits, rows: slice, second: Bits, columns: slice) -> np.ndarray:
    check_shapes(first, second)
    a, b = first.words[rows], second.words[columns]
    out = np.empty((len(a), len(b)))
    used = np.flatnonzero(np.bitwise_or.reduce(a, axis=0))
    scratch = (
        np.empty(len(a) + 1, np.int64),
        np.empty(len(a) * DEPTH + 1, np.int32),
        np.empty(len(a) * DEPTH + 1, np.uint64),
        aligned((DEPTH, PANEL), np.uint64),
        np.empty(PANEL),
    )
    for part in blocks(len(used), DEPTH):
        stage = part.start > 0, part.stop == len(used), jaccard
        _overlaps(a, first.ink[rows], b, second.ink[columns], used[part], *stage, *scratch, out)
    return out


@kernel
def _overlaps(
    a: np.ndarray,
    ink_a: np.ndarray,
    b: np.ndarray,
    ink_b: np.ndarray,
    used: np.ndarray,
    resume: bool,
    finish: bool,
    jaccard: bool,
    starts: np.ndarray,
    places: np.ndarray,
    words: np.ndarray,
    panel: np.ndarray,
    shared: np.ndarray,
    out: np.ndarray,
) -> None:
    """Count shared ink in the `used` words, on top of `out` to resume; to finish, give distances."""
    starts[0] = filled = 0
    for i in range(len(a)):
        for place in range(len(used)):
            word = a[i, np.uint64(used[place])]
            places[np.uint64(filled)], words[np.uint64(filled)] = place * PANEL, word
            filled += word != 0
        starts[i + 1] = filled
    for start in range(0, len(b), PANEL):
        count = min(PANEL, len(b) - start)
        for lane in range(count):
            for place in range(len(used)):
                panel[place, lane] = b[np.uint64(start + lane), np.uint64(used[place])]
        for i in range(len(a)):
            left = right = spread(np.uint64(0))
            for entry in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
                mask = spread(words[entry])
                left += count_bits(mask & load(panel, places[entry]))
                right += count_bits(mask & load(panel, places[entry] + LANES))
            store(shared, 0, widen(left))
            store(shared, LANES, widen(right))
            ink = ink_a[i]
            for lane in range(count):
                j = np.uint64(start + lane)
                so_far = shared[lane] + out[i, j] if resume else shared[lane]
                out[i, j] = _distance(so_far, ink + ink_b[j], jaccard) if finish else so_far


@kernel
def hamming_pair(bits: Bits, i: int, j: int) -> float:
    """The number of pixels that are ink in one image and not in the other."""
    return _distance(_shared(bits.words, i, j), bits.ink[i] + bits.ink[j], False)


@kernel
def jaccard_pair(bits: Bits, i: int, j: int) -> float:
    """1 − |A ∩ B| / |A ∪ B|, for the two sets of ink pixels."""
    return _distance(_shared(bits.words, i, j), bits.ink[i] + bits.ink[j], True)


HAMMING = Measure("images", True, prepare, partial(_tile, False), hamming_pair, tile_size=344)
JACCARD = Measure("images", True, prepare, partial(_tile, True), jaccard_pair, tile_size=344)
