"""Checking images, and bringing them to one scale of ink, a block at a time."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from dissim.base.arrays import frozen, numeric, refuse, stacked
from dissim.base.errors import InputError, ObjectError, renumbering
from dissim.base.threads import blocks, thread_count, thread_map

FULL = 255
# A pixel counts as ink from this level up.
INK = 128
NO_INK = "has no ink: remove that image, or replace it"
BLOCK_PIXELS = 2**23


class Packed(NamedTuple):
    """Images of any sizes for compiled code: image k has `shapes[k]` and begins at `starts[k]`."""

    pixels: np.ndarray
    starts: np.ndarray
    shapes: np.ndarray


def pack(images: Any) -> Packed:
    """Lay a stack or a list of images end to end. A contiguous stack is not copied."""
    if isinstance(images, np.ndarray):
        pixels, shapes = images.ravel(), np.tile(images.shape[1:], (len(images), 1))
    else:
        pixels, shapes = np.concatenate(images, axis=None), np.array([x.shape for x in images])
    sizes = shapes[:, 0] * shapes[:, 1]
    return Packed(frozen(pixels), sizes.cumsum() - sizes, shapes)


def unpack(pixels: np.ndarray, images: Any) -> Any:
    """New `pixels`, laid end to end as `pack` lays those of `images`, in the form of `images`."""
    if isinstance(images, np.ndarray):
        return pixels.reshape(images.shape)
    ends = accumulate(image.size for image in images)
    return [
        pixels[end - image.size : end].reshape(image.shape)
        for end, image in zip(ends, images, strict=True)
    ]


def is_point_set(candidate: Any) -> bool:
    """Whether an object is (k, 2) coordinates. An image two pixels wide must be bool or uint8."""
    try:
        array = np.asarray(candidate)
    except ValueError:
        return False
    return array.ndim == 2 and array.shape[1] == 2 and array.dtype not in (bool, np.uint8)


def ink_levels(images: Any, *, exact: bool = False) -> Any:
    """Check images, and scale them to background 0 and full ink 255.

    An image with no value above 1 has full ink 1; any other has full ink 255.

    Parameters
    ----------
    images : (k, height, width) array, or sequence of 2-D arrays
    exact : bool
        Keep fractional levels, as float64, instead of rounding them.

    Returns
    -------
    (k, height, width) array if all have one size, else a list of 2-D arrays; uint8 unless exact.
    """
    is_stack = isinstance(images, np.ndarray) and images.ndim == 3
    arrays = [_image(each, k) for k, each in enumerate(images[:1] if is_stack else images)]
    if not is_stack:
        images = np.array(arrays) if len({array.shape for array in arrays}) == 1 else arrays
    if isinstance(images, np.ndarray) and images.dtype == np.uint8:
        # Ink in the middle row settles an image's scale, and saves reading the rest.
        unsure = images[images[:, images.shape[1] // 2].max(axis=1) < INK]
        if (unsure.max(axis=(1, 2)) >= INK).all():
            return images
    pixels, starts, _ = pack(images)
    return unpack(_scaled(pixels, starts, exact), images)


def _image(candidate: Any, index: int) -> np.ndarray:
    array = numeric(candidate, index, "an image")
    if array.ndim != 2 or array.size == 0:
        advice = "give a list of 2-D arrays, or one array of (images, height, width)"
        raise ObjectError(index, f"has shape {array.shape} and so is not an image: {advice}")
    return array


def _scaled(pixels: np.ndarray, starts: np.ndarray, exact: bool) -> np.ndarray:
    if pixels.dtype == bool:
        pixels = pixels.astype(np.uint8)
    peaks = np.maximum.reduceat(pixels, starts)
    if pixels.dtype != np.uint8:
        refuse(~np.isfinite(peaks), "holds NaN or infinity")
        outside = (np.minimum.reduceat(pixels, starts) < 0) | (peaks > FULL)
        refuse(outside, "has values outside 0 to 255: scale it so that full ink is 1 or 255")
        pixels = pixels.astype(np.float64 if pixels.dtype.kind == "f" else np.uint8)
    scales = np.where(peaks <= 1, FULL, 1).astype(pixels.dtype)
    refuse(peaks * scales < INK - 0.5, NO_INK)
    if (scales == FULL).all():
        pixels = pixels * scales[0]
    elif (scales == FULL).any():
        pixels = pixels * np.repeat(scales, np.diff(starts, append=pixels.size))
    return pixels if exact or pixels.dtype == np.uint8 else np.rint(pixels).astype(np.uint8)


def map_images(
    function: Callable[[Any], Any],
    images: Sequence[Any] | np.ndarray,
    n_jobs: int | None = -1,
    *,
    one_size: bool = False,
    exact: bool = False,
) -> list[Any]:
    """Apply `function` to the `ink_levels` of each block of images, on threads.

    With `one_size`, every block is a stack, and an image of another size is an error.
    """
    if len(images) == 0:
        raise InputError("there are no images")
    first = _image(images[0], 0)

    def run(block: slice) -> Any:
        with renumbering(block):
            levels = ink_levels(images[block], exact=exact)
            return function(stacked(levels, first.shape) if one_size else levels)

    share = max(16, -(-len(images) // thread_count(n_jobs)))
    size = max(1, min(BLOCK_PIXELS // first.size, 512, share))
    return thread_map(run, blocks(len(images), size), n_jobs)
