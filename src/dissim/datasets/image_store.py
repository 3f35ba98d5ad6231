"""Images on disk, written a block at a time and read on demand. Binary ones take a bit a pixel."""

from collections.abc import Iterator
from functools import partial
from hashlib import sha256
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any

import numpy as np

from dissim.base.threads import blocks, thread_count, thread_map
from dissim.datasets.dataset import Objects
from dissim.datasets.lazy import BLOCK, LazyImages


def save_images(images: Objects, folder: Path, n_jobs: int) -> None:
    """Write the pixels, and a row of offset, height, width, colours and packing for each image."""
    index, offset = [], 0
    with (folder / "pixels.bin").open("wb", buffering=1 << 20) as file:
        for shape, binary, content in _packed(images, n_jobs):
            index.append((offset, *shape[:2], shape[2:] == (3,), binary))
            offset += file.write(content)
    np.save(folder / "index.npy", np.array(index, dtype=np.int64).reshape(-1, 5))


def open_images(folder: Path) -> LazyImages:
    """A slice of these is one array if they have one shape, else a list."""
    index = np.asarray(np.load(folder / "index.npy", mmap_mode="r"))
    largest = int((index[:, 1] * index[:, 2]).max(initial=1))
    block = min(BLOCK, 1 + (1 << 24) // largest)
    return LazyImages(
        len(index), partial(_read_images, (folder / "pixels.bin").absolute(), index), block
    )


def image_keys(images: Objects) -> Iterator[object]:
    """For each image, a value that is equal for equal images."""
    return ((shape, binary, sha256(content).digest()) for shape, binary, content in _packed(images))


def _packed(images: Objects, n_jobs: int = 1) -> Iterator[tuple[tuple[int, ...], bool, bytes]]:
    """For each image: its shape, whether its bytes hold one bit a pixel, and those bytes."""
    parts = blocks(len(images), images.block if isinstance(images, LazyImages) else BLOCK)
    for wave in blocks(len(parts), 8 * thread_count(n_jobs)):
        for block in thread_map(lambda part: _pack(images[part]), parts[wave], n_jobs):
            yield from block


def _pack(images: Any) -> list[tuple[tuple[int, ...], bool, bytes]]:
    if not isinstance(images, np.ndarray) or images.ndim < 3:
        return [_pack(np.asarray(image)[None])[0] for image in images]
    pixels = images.astype(np.uint8, copy=False).reshape(len(images), -1)
    # Adding 1 wraps 255 to 0, so only 0 and 255 end below 2.
    binary = ((pixels + np.uint8(1)).max(axis=1, initial=0) < 2).tolist()
    bits = np.packbits(pixels, axis=1)
    return [
        (images.shape[1:], each, (bits if each else pixels)[k].tobytes())
        for k, each in enumerate(binary)
    ]


def _read_images(path: Path, index: np.ndarray, indices: np.ndarray) -> Any:
    rows = index[indices].tolist()
    shapes = [(height, width, 3)[: 2 + coloured] for _, height, width, coloured, _ in rows]
    images = (
        np.empty((len(rows), *shapes[0]), np.uint8)
        if len(set(shapes)) == 1
        else [np.empty(shape, np.uint8) for shape in shapes]
    )
    # The map lasts for one block, so that a job's memory does not grow with all that it has read.
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as pixels:
        for image, (offset, *_, binary) in zip(images, rows, strict=True):
            size = (image.size + 7) // 8 if binary else image.size
            content = np.frombuffer(pixels[offset : offset + size], np.uint8)
            if binary:
                np.negative(np.unpackbits(content, count=image.size), out=image.ravel())
            else:
                image.ravel()[:] = content
    return images
