"""Scaling the ink's bounding box into a square frame."""

from typing import Any

import numpy as np

from dissim.base.checks import check_number
from dissim.base.compiled import kernel
from dissim.images.batches import FULL, INK, pack
from dissim.images.placing import MAX_SIZE, ink_boxes


def fit(images: Any, *, size: int = 128, margin: int = 0, binary: bool = False) -> np.ndarray:
    """Scale the ink's bounding box to fit a square frame, with its aspect kept, and centre it.

    Interpolation is bilinear, and averages over the source pixels when it shrinks.

    Parameters
    ----------
    size : int
        The side of the frame.
    margin : int
        Blank pixels to leave on every side, within the frame.
    binary : bool
        Give ink and background only, cutting at one half. In shrinking by a factor f the cut is at
        0.4 / f, so that strokes one pixel wide survive. Without it the result is grey, scaled so
        that its fullest pixel has full ink.
    """
    return _scale(images, size, margin, binary, keep_aspect=True)


def stretch(images: Any, *, size: int = 128, margin: int = 0, binary: bool = False) -> np.ndarray:
    """Scale the ink's bounding box to fill a square frame both ways. The options are `fit`'s."""
    return _scale(images, size, margin, binary, keep_aspect=False)


def _scale(images: Any, size: int, margin: int, binary: bool, keep_aspect: bool) -> np.ndarray:
    check_number("size", size, 1, MAX_SIZE)
    check_number("margin", margin, 0, (size - 1) // 2)
    packed = pack(images)
    corners, extents = ink_boxes(packed)
    longest = extents.max(axis=1, keepdims=True) if keep_aspect else extents
    targets = np.maximum((2 * extents * (size - 2 * margin) + longest) // (2 * longest), 1)
    frames = np.zeros((len(corners), size, size), np.uint8)
    first, second = np.empty((2, np.maximum(extents, targets).prod(axis=1).max()), np.float32)
    _scale_boxes(*packed, corners, extents, targets, bool(binary), first, second, frames)
    return frames


@kernel
def _scale_boxes(
    pixels: np.ndarray,
    starts: np.ndarray,
    shapes: np.ndarray,
    corners: np.ndarray,
    extents: np.ndarray,
    targets: np.ndarray,
    binary: bool,
    first: np.ndarray,
    second: np.ndarray,
    frames: np.ndarray,
) -> None:
    size = frames.shape[1]
    for k in range(len(starts)):
        height, width = extents[k, 0], extents[k, 1]
        new_height, new_width = targets[k, 0], targets[k, 1]
        factor = max(height / new_height, width / new_width, 1.0)
        for y in range(height):
            row = pixels[starts[k] + (corners[k, 0] + y) * shapes[k, 1] + corners[k, 1] :]
            line = first[y * width :]
            for x in range(width):
                # Under a lowered cut, a faint background would turn into ink.
                line[x] = FULL * (row[x] >= INK) if binary and factor > 1 else row[x]

        # Only whole rows are mixed, which vectorises; the order keeps the transposes small.
        if new_height < height:
            _resample(first, height, width, second, new_height)
            _transpose(second, new_height, width, first)
            _resample(first, width, new_height, second, new_width)
            _transpose(second, new_width, new_height, first)
        else:
            _transpose(first, height, width, second)
            _resample(second, width, height, first, new_width)
            _transpose(first, new_width, height, second)
            _resample(second, height, new_width, first, new_height)

        # Levels are not negative, so their bits order as they do, and integers vectorise.
        bits, fullest = first.view(np.int32), np.int32(0)
        for place in range(new_height * new_width):
            fullest = max(fullest, bits[place])
        peak = np.int32(fullest).view(np.float32)
        half = min(FULL * (0.8 / factor if factor > 1 else 1), peak) / 2
        # Exact halves are common, and must not be left to rounding.
        gain, cut = np.float32(FULL / peak), np.float32(half * 0.9999)
        for y in range(new_height):
            line = first[y * new_width :]
            out = frames[k, (size - new_height) // 2 + y, (size - new_width) // 2 :]
            for x in range(new_width):
                grey = np.int32(line[x] * gain + np.float32(0.5))
                out[x] = FULL * (line[x] >= cut) if binary else grey


@kernel
def _resample(source: np.ndarray, rows: int, width: int, out: np.ndarray, new_rows: int) -> None:
    step = rows / new_rows
    reach = max(step, 1.0)
    for y in range(new_rows):
        middle = (y + 0.5) * step - 0.5
        low, high = int(max(middle - reach + 1, 0.0)), min(int(middle + reach) + 1, rows)
        total = 0.0
        for near in range(low, high):
            total += reach - abs(near - middle)
        line = out[y * width :]
        for x in range(width):
            line[x] = 0
        for near in range(low, high):
            weight = np.float32(max(reach - abs(near - middle), 0.0) / total)
            row = source[near * width :]
            for x in range(width):
                line[x] += weight * row[x]


@kernel
def _transpose(source: np.ndarray, rows: int, width: int, out: np.ndarray) -> None:
    for top in range(0, rows, 8):
        for x in range(width):
            for y in range(top, min(top + 8, rows)):
                out[np.uint64(x * rows + y)] = source[np.uint64(y * width + x)]
