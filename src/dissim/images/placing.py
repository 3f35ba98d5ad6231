"""Moving ink within a frame, without scaling it."""

import hashlib
import zlib
from typing import Any

import numpy as np

from dissim.base.arrays import refuse
from dissim.base.checks import check_choice, check_number
from dissim.base.compiled import kernel
from dissim.base.errors import ObjectError
from dissim.images.batches import INK, NO_INK, Packed, pack, unpack

MAX_SIZE = 4096


def centre(images: Any, *, size: int = 128, by: str = "box") -> np.ndarray:
    """Put each image, unscaled, in the middle of a square frame.

    Parameters
    ----------
    size : int
        The side of the frame. Ink that is higher or wider is an error.
    by : {"box", "mass"}
        Centre the ink's bounding box, or its centre of mass as nearly as the frame allows.
    """
    check_number("size", size, 1, MAX_SIZE)
    check_choice("by", by, ("box", "mass"))
    packed = pack(images)
    corners, extents = ink_boxes(packed)
    if (too_large := (extents > size).any(axis=1)).any():
        index = too_large.argmax()
        raise ObjectError(
            int(index),
            f"has ink of {extents[index, 0]}×{extents[index, 1]} pixels, too large for an unscaled "
            f"frame of {size}×{size}: use blurred_fit or hamming_fit, or the step fit",
        )
    places = (size - extents) // 2
    if by == "mass":
        masses = np.empty((len(corners), 2))
        _centres_of_mass(*packed, corners, masses)
        places = np.floor(size / 2 - masses).astype(np.int64).clip(0, size - extents)
    frames = np.zeros((len(corners), size, size), np.uint8)
    _paste(*packed, places - corners, frames.ravel(), *pack(frames)[1:])
    return frames


def jitter(images: Any, *, sideways: int = 4, upwards: int = 0, seed: int = 0) -> Any:
    """Shift each image within its frame by a random whole number of pixels, keeping all its ink.

    The shifts are uniform, up to `sideways` and `upwards` either way. They follow from the image's
    pixels and `seed`, so an image moves alike wherever it stands, and so do its duplicates.
    """
    check_number("sideways", sideways, 0, MAX_SIZE)
    check_number("upwards", upwards, 0, MAX_SIZE)
    check_number("seed", seed, 0, 2**64)
    packed = pack(images)
    corners, extents = ink_boxes(packed)
    keys = (f"{seed} {zlib.crc32(image.tobytes())}".encode() for image in images)
    digests = b"".join(hashlib.blake2s(key, digest_size=8).digest() for key in keys)
    reach = np.array([upwards, sideways])
    shifts = np.frombuffer(digests, "<u4").reshape(-1, 2) % (2 * reach + 1) - reach
    shifts = shifts.clip(-corners, packed.shapes - corners - extents)
    moved = np.zeros(packed.pixels.size, np.uint8)
    _paste(*packed, shifts, moved, packed.starts, packed.shapes)
    return unpack(moved, images)


def ink_boxes(packed: Packed) -> tuple[np.ndarray, np.ndarray]:
    """The (top, left) and the (height, width) of each image's ink, as two (k, 2) arrays."""
    corners, extents = np.empty_like(packed.shapes), np.empty_like(packed.shapes)
    _find_boxes(*packed, np.empty(packed.shapes[:, 1].max(), np.uint8), corners, extents)
    refuse(extents[:, 0] <= 0, NO_INK)
    return corners, extents


@kernel
def _find_boxes(
    pixels: np.ndarray,
    starts: np.ndarray,
    shapes: np.ndarray,
    columns: np.ndarray,
    corners: np.ndarray,
    extents: np.ndarray,
) -> None:
    for k in range(len(starts)):
        height, width = shapes[k, 0], shapes[k, 1]
        top, bottom, left, right = height, 0, 0, width
        for x in range(width):
            columns[x] = 0
        for y in range(height):
            row, seen = pixels[starts[k] + y * width :], np.uint8(0)
            for x in range(width):
                # The highest bit of a level says whether it is ink.
                columns[x] |= row[x]
                seen = np.uint8(seen | row[x])
            if seen >= INK:
                top, bottom = (y if bottom == 0 else top), y + 1
        while left < right and columns[left] < INK:
            left += 1
        while left < right and columns[right - 1] < INK:
            right -= 1
        corners[k, 0], corners[k, 1] = top, left
        extents[k, 0], extents[k, 1] = bottom - top, right - left


@kernel
def _centres_of_mass(
    pixels: np.ndarray, starts: np.ndarray, shapes: np.ndarray, corners: np.ndarray, out: np.ndarray
) -> None:
    for k in range(len(starts)):
        mass = down = across = 0
        for y in range(shapes[k, 0]):
            row = pixels[starts[k] + y * shapes[k, 1] :]
            for x in range(shapes[k, 1]):
                level = int(row[x])
                mass += level
                down += level * (y - corners[k, 0])
                across += level * (x - corners[k, 1])
        out[k, 0], out[k, 1] = down / mass, across / mass


@kernel
def _paste(
    pixels: np.ndarray,
    starts: np.ndarray,
    shapes: np.ndarray,
    shifts: np.ndarray,
    frames: np.ndarray,
    frame_starts: np.ndarray,
    frame_shapes: np.ndarray,
) -> None:
    for k in range(len(starts)):
        down, across = shifts[k, 0], shifts[k, 1]
        left, right = max(0, -across), min(shapes[k, 1], frame_shapes[k, 1] - across)
        for y in range(max(0, -down), min(shapes[k, 0], frame_shapes[k, 0] - down)):
            source = pixels[starts[k] + y * shapes[k, 1] + left :]
            target = frames[frame_starts[k] + (y + down) * frame_shapes[k, 1] + left + across :]
            for x in range(right - left):
                target[x] = source[x]
