"""From image files and arrays of pixels to images of ink."""

import io
import struct
import threading
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import groupby
from typing import Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from dissim.base.errors import InputError
from dissim.datasets import limits
from dissim.datasets.ink import to_ink
from dissim.datasets.options import Options
from dissim.datasets.sources import Entry, reading

FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP")
PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
# By bit depth, colour type, compression, filtering and interlacing.
PNG_MODES = {b"\1\0\0\0\0": "1", b"\10\0\0\0\0": "L", b"\10\2\0\0\0": "RGB"}
PNG_IDLE_CHUNKS = {b"IHDR", b"pHYs", b"sRGB", b"gAMA", b"cHRM", b"tIME", b"bKGD", b"sBIT"}
BLOCK_PIXELS = 1 << 20
# Images this large are decoded one at a time, so that memory does not grow with the cores.
LARGE_PIXELS = 1 << 24
# On smaller images than this, threads lose more in passing the GIL than they gain.
THREADED_PIXELS = 6000
_large = threading.Lock()

# The ink of an image, the tone that was taken for it, and whether the image was reduced.
Result = tuple[np.ndarray, str, bool]


def read_images(
    entries: Sequence[Entry], options: Options, n_jobs: int | None
) -> tuple[list[np.ndarray], list[str]]:
    """Return the ink of each file, and notes on what was decided."""
    with warnings.catch_warnings():
        # Pillow warns of sizes that are refused here, and of metadata that is not used.
        warnings.filterwarnings("ignore", module=r"PIL\.")
        names = [entry.name for entry in entries]
        return _convert(lambda part: _read_block(entries[part], options), names, options, n_jobs)


def images_from_arrays(
    arrays: Any, names: Sequence[str], where: str, options: Options, n_jobs: int | None
) -> tuple[list[np.ndarray], list[str]]:
    """The same for arrays of pixels, grey or with a last axis of colours."""

    def convert(part: slice) -> list[Result]:
        greys = []
        for name, pixels in zip(names[part], arrays[part], strict=True):
            what = f"Image {name} of {where}"
            if pixels.ndim == 3 and pixels.shape[0] in (1, 3) and pixels.shape[2] > 4:
                pixels = np.moveaxis(pixels, 0, 2)
            if pixels.ndim == 3 and pixels.shape[2] in (1, 3, 4):
                pixels = pixels[..., 0] if pixels.shape[2] == 1 else _from_colours(pixels)
            if pixels.ndim != 2 or not pixels.size or pixels.dtype.kind not in "biuf":
                raise InputError(f"{what} is no image: it is {pixels.dtype} of {pixels.shape}")
            _check_pixels(what, *pixels.shape[::-1])
            greys.append((_finite(what, pixels), options.ink))
        return _finish(greys, options)

    return _convert(convert, names, options, n_jobs)


def _convert(
    convert: Callable[[slice], list[Result]],
    names: Sequence[str],
    options: Options,
    n_jobs: int | None,
) -> tuple[list[np.ndarray], list[str]]:
    held: list[int] = []

    def run(part: slice) -> list[Result]:
        results = convert(part)
        held.append(sum(image.size for image, _, _ in results))
        if sum(held) > limits.UNPACKED_BYTES:
            raise InputError(
                f"The images take over {limits.UNPACKED_BYTES / 1e9:g} GB in memory, which is the "
                f"limit: lower max_side from {options.max_side}"
            )
        return results

    size = min(256, 1 + len(names) // 32)
    first, *parts = (slice(start, start + size) for start in range(0, len(names), size))
    results = run(first)
    if parts:
        from dissim.base.threads import thread_map

        n_jobs = n_jobs if held[0] >= THREADED_PIXELS * size else 1
        results += [item for part in thread_map(run, parts, n_jobs, "Reading") for item in part]
    images, tones, reduced = map(list, zip(*results, strict=True))
    counts = Counter(tones).most_common()
    shares = [
        f"the {tone} pixels of {count:,} (such as {names[tones.index(tone)]})"
        for tone, count in counts
    ]
    taken = "; ".join(shares) if counts[1:] else f"the {counts[0][0]} pixels of every image"
    advice = " If that is wrong, set ink to dark or light." if options.ink == "auto" else ""
    notes = [f"Taken for ink: {taken}.{advice}"]
    if any(reduced):
        notes.append(f"Images reduced to {options.max_side} pixels a side: {sum(reduced):,}.")
    return images, notes


def _read_block(entries: Sequence[Entry], options: Options) -> list[Result]:
    results: list[Result] = []
    waiting: list[tuple[np.ndarray, str]] = []
    pixels = 0
    for entry in entries:
        try:
            content = entry.read()
            if (grey := _plain_png(content)) is not None:
                waiting.append((grey, options.ink))
                pixels += grey.size
            else:
                image = _open(entry, content, options.max_side)
                pixels += image.width * image.height
                if image.width * image.height > LARGE_PIXELS:
                    with _large:
                        results += _finish([*waiting, _decode(entry, image, options)], options)
                    waiting = []
                else:
                    waiting.append(_decode(entry, image, options))
        except Exception:
            # Entered only on failure, since it costs as much as reading a small file.
            with reading(entry, "an image"):
                raise
        if pixels > BLOCK_PIXELS:
            results += _finish(waiting, options)
            waiting, pixels = [], 0
    return results + _finish(waiting, options)


def _decode(entry: Entry, image: Image.Image, options: Options) -> tuple[np.ndarray, str]:
    with closing(image):
        ImageOps.exif_transpose(image, in_place=True)
        grey, ink = _grey(image, options.ink)
    return _finite(entry, grey), ink


def _plain_png(content: bytes) -> np.ndarray | None:
    """Decode a small PNG that has nothing but pixels, or return None.

    For such files, `Image.open` takes as long as decoding, and holds the GIL.
    """
    mode = PNG_MODES.get(content[24:29])
    if not mode or not content.startswith(PNG_START):
        return None
    width, height = struct.unpack_from(">II", content, 16)
    if not 0 < width * height <= BLOCK_PIXELS:
        return None
    position, stream = 8, []
    while position + 12 <= len(content):
        length, kind = struct.unpack_from(">I4s", content, position)
        end = position + 8 + length
        if zlib.crc32(content[position + 4 : end]).to_bytes(4) != content[end : end + 4]:
            raise ValueError("it is cut short or damaged")
        if kind == b"IDAT":
            stream.append(content[position + 8 : end])
        elif kind == b"IEND":
            image = Image.frombytes(mode, (width, height), b"".join(stream), "zip", mode)
            pixels = (image if mode == "L" else image.convert("L")).tobytes()
            return np.ndarray((height, width), np.uint8, pixels)
        elif kind not in PNG_IDLE_CHUNKS:
            break
        position = end + 4
    return None


def _open(entry: Entry, content: bytes, max_side: int) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(content), formats=FORMATS)
    except UnidentifiedImageError:
        raise ValueError("it is damaged or of another type" if content else "it is empty") from None
    except Image.DecompressionBombError:
        raise InputError(f"{entry} has over {limits.IMAGE_PIXELS:,} pixels, the limit") from None
    _check_pixels(entry, *image.size)
    # A JPEG can be decoded straight to grey, and at a fraction of its size.
    image.draft("L", _fitted(image.size, max_side + 1))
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


def _from_colours(pixels: np.ndarray) -> np.ndarray:
    if pixels.dtype != np.uint8:
        pixels = np.rint(pixels * (255 / (pixels.max() or 1))).clip(0, 255).astype(np.uint8)
    return _grey(Image.fromarray(pixels), "auto")[0]


def _grey(image: Image.Image, ink: str) -> tuple[np.ndarray, str]:
    """Return grey pixels, and which of their tones is ink."""
    if image.mode[0] in "IF":
        return np.asarray(image), ink
    if not image.has_transparency_data:
        return np.asarray(image if image.mode == "L" else image.convert("L")), ink
    both = image.convert("LA")
    grey, alpha = np.asarray(both.getchannel("L")), np.asarray(both.getchannel("A"))
    if alpha.min() == alpha.max():
        return grey, ink
    opaque = alpha > alpha.max() // 2
    if np.ptp(grey[opaque]) < 32:
        return alpha, "opaque"
    # Ink and paper are both there: lay them on more of that paper, or on white as viewers do.
    edges = (np.s_[0], np.s_[-1], np.s_[:, 0], np.s_[:, -1])
    paper = np.concatenate([grey[edge][opaque[edge]] for edge in edges])
    tone = int(np.median(paper)) if len(paper) > sum(grey.shape) else 255 * (ink != "light")
    backdrop = Image.new("L", image.size, tone)
    backdrop.paste(both, mask=both)
    return np.asarray(backdrop), ink


def _fitted(size: tuple[int, ...], max_side: int) -> tuple[int, int]:
    scale = min(1, max_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _finish(greys: list[tuple[np.ndarray, str]], options: Options) -> list[Result]:
    """Find the ink of several images together, and reduce those that are too large."""
    results = []
    for (_, ink), run in groupby(greys, lambda item: (item[0].dtype, item[1])):
        inks = to_ink([grey for grey, _ in run], "light" if ink == "opaque" else ink)
        for image, dark in zip(*inks, strict=True):
            if reduced := max(image.shape) > options.max_side:
                size = _fitted(image.shape[::-1], options.max_side)
                small = Image.fromarray(image).resize(size, Image.Resampling.BOX)
                # Thin strokes fade when averaged, so the contrast is stretched again.
                image = to_ink([np.asarray(small)], "light")[0][0]
            results.append(
                (image, ink if ink == "opaque" else "dark" if dark else "light", reduced)
            )
    return results
