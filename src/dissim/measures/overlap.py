"""Hamming and Jaccard distances between binary images, both from the count of shared ink.

A word holds a square of 8×8 pixels, so most words of a drawing are blank, and a row of a tile
visits only those that are not.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dissim.base.arrays import frozen
from dissim.base.compiled import kernel
from dissim.base.simd import (
    LANES,
    broadcast,
    count_bits,
    greater_mask,
    load,
    lowest_bit,
    prefetch,
    store,
    total,
)
from dissim.images.batches import INK, map_images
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
    highest, one = broadcast(np.uint8(INK)), broadcast(np.uint8(1))
    for k in range(count):
        for top in range(0, height, 8):
            for left in range(0, width, LANES):
                x, bits = min(left, width - LANES), broadcast(np.uint8(0))
                # The processor does not prefetch reads that go down columns by itself.
                ahead = (k * height + top + 32) * width + 8 * left
                prefetch(images, ahead)
                prefetch(images, ahead + 64)
                for y in range(top, min(top + 8, height)):
                    bits = (bits >> one) + (load(images, (k * height + y) * width + x) & highest)
                store(octets, k * octets.shape[1] + top // 8 * stride + x, bits)
        ink[k] = _shared(words, k, k)


@kernel
def _shared(words: np.ndarray, i: int, j: int) -> float:
    size, counts = words.shape[1], broadcast(np.uint64(0))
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
    _overlaps(a, first.ink[rows], b, second.ink[columns], jaccard, out)
    return out


@kernel
def _overlaps(
    a: np.ndarray,
    ink_a: np.ndarray,
    b: np.ndarray,
    ink_b: np.ndarray,
    jaccard: bool,
    out: np.ndarray,
) -> None:
    size, used = a.shape[1], 0
    inked = np.empty(size, np.uint64)
    for word in range(0, size, LANES):
        counts = broadcast(np.uint64(0))
        for i in range(len(a)):
            counts += count_bits(load(a, i * size + word))
        marks = greater_mask(counts, 0)
        while marks:
            inked[used] = word + lowest_bit(marks)
            used, marks = used + 1, marks & (marks - 1)

    starts, places = np.empty(len(a) + 1, np.uint64), np.empty(len(a) * DEPTH + 1, np.uint64)
    words, memory = np.empty(len(places), np.uint64), np.empty(DEPTH * PANEL + 8, np.uint64)
    panel, shared = memory[-np.int64(memory.ctypes.data) % 64 // 8 :], np.empty(PANEL, np.uint64)
    for done in range(0, used, DEPTH):
        depth, part = min(DEPTH, used - done), inked[done:]
        starts[0] = filled = 0
        for i in range(len(a)):
            for place in range(depth):
                bits = a[i, part[place]]
                places[np.uint64(filled)], words[np.uint64(filled)] = place * PANEL, bits
                filled += bits != 0
            starts[i + 1] = filled
        resume, finish = done > 0, done + depth == used
        for start in range(0, len(b), PANEL):
            count = min(PANEL, len(b) - start)
            for lane in range(count):
                for place in range(depth):
                    panel[place * PANEL + lane] = b[np.uint64(start + lane), part[place]]
            for i in range(len(a)):
                left = right = broadcast(np.uint64(0))
                for entry in range(starts[i], starts[i + 1]):
                    mask, at = broadcast(words[entry]), np.int64(places[entry])
                    left += count_bits(mask & load(panel, at))
                    right += count_bits(mask & load(panel, at + LANES))
                store(shared, 0, left)
                store(shared, LANES, right)
                ink = ink_a[i]
                for lane in range(count):
                    j, so_far = np.uint64(start + lane), np.float64(np.int32(shared[lane]))
                    so_far = so_far + out[i, j] if resume else so_far
                    out[i, j] = _distance(so_far, ink + ink_b[j], jaccard) if finish else so_far


@kernel
def hamming_pair(bits: Bits, i: int, j: int) -> float:
    """The number of pixels that are ink in one image and not in the other."""
    return _distance(_shared(bits.words, i, j), bits.ink[i] + bits.ink[j], False)


@kernel
def jaccard_pair(bits: Bits, i: int, j: int) -> float:
    """1 − |A ∩ B| / |A ∪ B|, for the two sets of ink pixels."""
    return _distance(_shared(bits.words, i, j), bits.ink[i] + bits.ink[j], True)


HAMMING = Measure("images", True, prepare, partial(_tile, False), hamming_pair, tile_size=416)
JACCARD = Measure("images", True, prepare, partial(_tile, True), jaccard_pair, tile_size=416)
