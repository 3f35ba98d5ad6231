"""A short way through PNGs that hold nothing but pixels.

On a small file, Pillow's work around its decoder takes several times as long as decoding.
"""

import struct
import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
# Pillow's mode and the bits a pixel, by depth, colour type, compression, filter and interlacing.
MODES = {b"\1\0\0\0\0": ("1", 1), b"\10\0\0\0\0": ("L", 8), b"\10\2\0\0\0": ("RGB", 24)}
IDLE_CHUNKS = {b"IHDR", b"pHYs", b"sRGB", b"gAMA", b"cHRM", b"tIME", b"bKGD", b"sBIT"}
MAX_PIXELS = 1 << 20
# Up to this many bytes unpacked, it pays to decode images of one width as one tall image.
STACKED_BYTES = 8192


class Png(NamedTuple):
    """The compressed rows of an image, each `stride` bytes long with the number of its filter."""

    mode: str
    width: int
    stride: int
    height: int
    stream: bytes


def parse_png(content: bytes) -> Png | None:
    """Return None for another format, and for a PNG that is large or has more to it."""
    if content[24:29] not in MODES or not content.startswith(START):
        return None
    mode, bits = MODES[content[24:29]]
    width, height = struct.unpack_from(">II", content, 16)
    stream: list[bytes] = []
    position = 8
    while position + 12 <= len(content) and 0 < width * height <= MAX_PIXELS:
        length, kind = struct.unpack_from(">I4s", content, position)
        if kind == b"IEND":
            return Png(mode, width, (width * bits + 15) // 8, height, b"".join(stream))
        end = position + 8 + length
        if zlib.crc32(content[position + 4 : end]).to_bytes(4) != content[end : end + 4]:
            raise ValueError("it is cut short or damaged")
        if kind == b"IDAT":
            stream.append(content[position + 8 : end])
        elif kind not in IDLE_CHUNKS:
            break
        position = end + 4
    return None


def decode_pngs(pngs: Sequence[Png]) -> list[np.ndarray]:
    """The grey pixels of each."""
    greys, stacks = {}, defaultdict(list)
    for index, (mode, width, stride, height, stream) in enumerate(pngs):
        if (size := stride * height) > STACKED_BYTES:
            greys[index] = _grey(mode, width, height, stream)
        elif len(rows := zlib.decompressobj().decompress(stream, size)) == size:
            stacks[mode, width, stride].append((index, height, rows))
        else:
            raise ValueError("it is cut short or damaged")
    for (mode, width, stride), members in stacks.items():
        # Filters refer to the row above, and PNG takes the one above an image's first for zeros.
        stacked = bytes(stride).join([rows for _, _, rows in members])
        tall, top = _grey(mode, width, len(stacked) // stride, zlib.compress(stacked, 0)), 0
        for index, height, _ in members:
            greys[index] = tall[top : top + height]
            top += height + 1
    return [greys[index] for index in range(len(pngs))]


def _grey(mode: str, width: int, height: int, stream: bytes) -> np.ndarray:
    image = Image.new(mode, (width, height), None)
    image.frombytes(stream, "zip", mode)
    pixels = (image if mode == "L" else image.convert("L")).tobytes()
    return np.ndarray((height, width), np.uint8, pixels)
