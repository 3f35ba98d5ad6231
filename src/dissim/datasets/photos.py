"""Photographs: uint8 arrays of (height, width) grey tones or (height, width, 3) colours."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from dissim.base.errors import ObjectError
from dissim.datasets.dataset import Objects

# Planning a study should not wait for Pillow.
if TYPE_CHECKING:
    from PIL.Image import Image

Tones = Sequence[float]


def colours_last(pixels: np.ndarray) -> np.ndarray:
    """An array of pixels with any axis of colours at the end, and none if it is grey."""
    if pixels.ndim == 3 and pixels.shape[0] in (1, 3) and pixels.shape[2] > 4:
        pixels = np.moveaxis(pixels, 0, 2)
    return pixels[..., 0] if pixels.shape[2:] == (1,) else pixels


def is_picture(pixels: np.ndarray) -> bool:
    """Whether an array with its `colours_last` is grey, RGB or RGBA."""
    is_shaped = pixels.ndim == 2 or pixels.shape[2:] in ((3,), (4,))
    return is_shaped and pixels.size > 0 and pixels.dtype.kind in "biuf"


def tone_range(photos: Sequence[np.ndarray]) -> list[float]:
    """The values that stand for black and white in those photographs that are not uint8."""
    deep = [each for each in photos if each.dtype != np.uint8]
    if not deep:
        return [0, 255]
    low, high = min(float(each.min()) for each in deep), max(float(each.max()) for each in deep)
    if low < 0:
        return [low, max(high, 0)]
    return [0, 1 if high <= 1 else max(high, 255)]


def as_photos(objects: Objects, tones: Tones | None = None) -> list[np.ndarray]:
    """Check photographs, and make them uint8. Other types run from black to white over `tones`.

    Without `tones`, each photograph is judged alone: white is 1 if no value is above it, else 255.
    """
    photos = check_pictures(objects)
    for index, photo in enumerate(photos):
        if photo.dtype != np.uint8:
            black, white = tones or tone_range([photo])
            if not tones and (black < 0 or white > 255):
                cause = "has values outside 0 to 255: scale it so that white is 1 or 255"
                raise ObjectError(index, cause)
            levels = (photo.astype(np.float32) - black) * (255 / (white - black))
            photo = np.rint(levels).clip(0, 255).astype(np.uint8)
        photos[index] = np.asarray(flattened(picture(photo))) if photo.shape[2:] == (4,) else photo
    return photos


def check_pictures(objects: Objects) -> list[np.ndarray]:
    """Each object as an array of finite pixels with its `colours_last`."""
    pictures = [colours_last(np.asarray(each)) for each in objects]
    for index, pixels in enumerate(pictures):
        if not is_picture(pixels):
            raise ObjectError(index, f"is no image: it is {pixels.dtype} of {pixels.shape}")
        if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
            raise ObjectError(index, "has pixels that are NaN or infinite")
    return pictures


def picture(photo: np.ndarray) -> "Image":
    """A photograph as Pillow's image."""
    from PIL import Image

    return Image.fromarray(photo)


def flattened(image: "Image") -> "Image":
    """An image as grey or RGB, with what is transparent laid on white, as viewers show it."""
    from PIL import Image

    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == mode else image.convert(mode)


def resized(photo: np.ndarray, side: int, mode: str) -> np.ndarray:
    """A square copy in the mode "L" or "RGB"."""
    from PIL.Image import Resampling

    return np.asarray(picture(photo).resize((side, side), Resampling.BILINEAR).convert(mode))
