"""From an image in any encoding, or an array of pixels, to grey pixels."""

import io
from contextlib import closing

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from dissim.base.errors import InputError
from dissim.datasets import limits
from dissim.io.entry import Entry
from dissim.io.ink import SIDES

FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP")
PHOTOMETRIC = 262
# Grey pixels, and whether they are a drawing's opacity, which is ink whatever the options say.
Grey = tuple[np.ndarray, bool]


def decode(entry: Entry, image: Image.Image, ink: str) -> Grey:
    """The grey pixels of an opened image, turned as its EXIF data says."""
    with closing(image):
        ImageOps.exif_transpose(image, in_place=True)
        grey, opaque = _grey(image, ink)
        # Pillow applies a TIFF's WhiteIsZero only to pixels of up to eight bits.
        if image.mode[0] in "IF" and getattr(image, "tag_v2", {}).get(PHOTOMETRIC) == 0:
            grey = grey.max() - grey
    return _finite(entry, grey), opaque


def open_image(entry: Entry, content: bytes, max_side: int) -> Image.Image:
    """Read the header of an image, and refuse one that is too large."""
    try:
        image = Image.open(io.BytesIO(content), formats=FORMATS)
    except UnidentifiedImageError:
        raise ValueError("it is damaged or of another type" if content else "it is empty") from None
    except Image.DecompressionBombError:
        raise InputError(f"{entry} has over {limits.IMAGE_PIXELS:,} pixels, the limit") from None
    _check_pixels(entry, *image.size)
    # A JPEG can be decoded straight to grey, and at a fraction of its size.
    image.draft("L", fitted(image.size, max_side + 1))
    return image


def _check_pixels(what: object, width: int, height: int) -> None:
    if width * height > limits.IMAGE_PIXELS:
        raise InputError(
            f"{what} has {width:,} × {height:,} pixels, over the limit of {limits.IMAGE_PIXELS:,}"
        )


def _finite(what: object, pixels: np.ndarray) -> np.ndarray:
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        raise InputError(f"{what} has pixels that are NaN or infinite")
    return pixels


def from_array(pixels: np.ndarray, what: str) -> Grey:
    """The grey pixels of an array that is grey, or has a first or last axis of colours."""
    if pixels.ndim == 3 and pixels.shape[0] in (1, 3) and pixels.shape[2] > 4:
        pixels = np.moveaxis(pixels, 0, 2)
    if pixels.shape[2:] == (1,):
        pixels = pixels[..., 0]
    shaped = pixels.ndim == 2 or pixels.shape[2:] in ((3,), (4,))
    if not (shaped and pixels.size and pixels.dtype.kind in "biuf"):
        raise InputError(f"{what} is no image: it is {pixels.dtype} of {pixels.shape}")
    _check_pixels(what, pixels.shape[1], pixels.shape[0])
    if _finite(what, pixels).ndim == 2:
        return pixels, False
    if pixels.dtype != np.uint8:
        pixels = np.rint(pixels * (255 / (pixels.max() or 1))).clip(0, 255).astype(np.uint8)
    return _grey(Image.fromarray(pixels), "mixed")


def _grey(image: Image.Image, ink: str) -> Grey:
    if image.mode[0] in "IF":
        return np.asarray(image), False
    if not image.has_transparency_data:
        return np.asarray(image if image.mode == "L" else image.convert("L")), False
    both = image.convert("LA")
    grey, alpha = np.asarray(both.getchannel("L")), np.asarray(both.getchannel("A"))
    if alpha.min() == alpha.max():
        return (grey, False) if alpha.any() else (alpha, True)
    opaque = alpha > alpha.max() // 2
    if np.ptp(grey[opaque]) < 32:
        return alpha, True
    # Ink and paper are both there: lay them on more of that paper, or on white as viewers do.
    paper = np.concatenate([grey[side][opaque[side]] for side in SIDES])
    tone = int(np.median(paper)) if len(paper) > sum(grey.shape) else 255 * (ink != "light")
    backdrop = Image.new("L", image.size, tone)
    backdrop.paste(both, mask=both)
    return np.asarray(backdrop), False


def fitted(size: tuple[int, ...], max_side: int) -> tuple[int, int]:
    """A size reduced, if need be, to `max_side`."""
    scale = min(1, max_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
