"""From an image in any encoding, or an array of pixels, to grey or coloured pixels."""

import io
import threading
from contextlib import AbstractContextManager, closing, nullcontext

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from dissim.base.errors import InputError, ObjectError
from dissim.datasets import limits
from dissim.datasets.photos import check_pictures, flattened
from dissim.io.entry import Entry
from dissim.io.ink import SIDES
from dissim.io.options import option

FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP")
# The TIFF tag that says whether 0 is black or white.
PHOTOMETRIC = 262
# Grey pixels, and whether they are a drawing's opacity, which is ink whatever the options say.
Grey = tuple[np.ndarray, bool]
LARGE_PIXELS = 1 << 24
_large = threading.Lock()


class Budget:
    """Counts the bytes of the images that have been read, and refuses too many."""

    def __init__(self) -> None:
        self.spent, self._lock = 0, threading.Lock()

    def spend(self, size: int) -> None:
        with self._lock:
            self.spent += size
        if self.spent > limits.UNPACKED_BYTES:
            raise InputError(
                f"The images take over {limits.UNPACKED_BYTES / 1e9:g} GB in memory, which is the "
                f"limit: lower {option('max_side')}"
            )


def one_at_a_time(image: Image.Image) -> AbstractContextManager[object]:
    """Large images are decoded one at a time, so that memory does not grow with the cores."""
    return _large if image.width * image.height > LARGE_PIXELS else nullcontext()


def decode(entry: Entry, image: Image.Image, ink: str) -> Grey:
    """The grey pixels of an opened image, turned as its EXIF data says."""
    with closing(image):
        ImageOps.exif_transpose(image, in_place=True)
        grey, opaque = _grey(image, ink)
        if _is_inverted(image):
            grey = grey.max() - grey
    return _finite(entry, grey), opaque


def decode_photo(
    entry: Entry, image: Image.Image, max_side: int, resample: Image.Resampling
) -> np.ndarray:
    """The same with its colours, reduced to `max_side`. Over eight bits, it comes as float32."""
    with closing(image), one_at_a_time(image):
        ImageOps.exif_transpose(image, in_place=True)
        is_deep = image.mode[0] in "IF"
        whole = image.convert("F") if is_deep else flattened(image)
        pixels = _finite(entry, np.asarray(whole.resize(fitted(image.size, max_side), resample)))
        return pixels.max() - pixels if _is_inverted(image) else pixels


def _is_inverted(image: Image.Image) -> bool:
    # Pillow applies a TIFF's WhiteIsZero only to pixels of up to eight bits.
    return image.mode[0] in "IF" and getattr(image, "tag_v2", {}).get(PHOTOMETRIC) == 0


def open_image(entry: Entry, content: bytes, max_side: int, mode: str) -> Image.Image:
    """Read the header of an image, and refuse one that is too large."""
    try:
        image = Image.open(io.BytesIO(content), formats=FORMATS)
    except UnidentifiedImageError:
        raise ValueError("it is damaged or of another type" if content else "it is empty") from None
    except Image.DecompressionBombError:
        raise InputError(f"{entry} has over {limits.IMAGE_PIXELS:,} pixels, the limit") from None
    _check_pixels(entry, *image.size)
    # A JPEG can be decoded straight to grey, and at a fraction of its size.
    image.draft(mode, fitted(image.size, max_side + 1))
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
    try:
        (pixels,) = check_pictures([pixels])
    except ObjectError as error:
        raise InputError(f"{what} {error.cause}") from None
    _check_pixels(what, pixels.shape[1], pixels.shape[0])
    if pixels.ndim == 2:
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


def reduction_notes(count: int, max_side: int) -> list[str]:
    """The note that `count` images were reduced, if any were."""
    return [f"Images reduced to {max_side} pixels a side: {count:,}."] if count else []
