"""Removing small pieces of stray ink."""

from typing import Any

import numpy as np

from dissim.base.compiled import kernel
from dissim.images.batches import INK, pack
from dissim.images.placing import unpack
from dissim.images.preprocessing import check_number


def despeckle(images: Any, *, share: float = 0.02) -> Any:
    """Erase each 8-connected piece of ink with under `share` of the pixels of the largest piece.

    Grey levels stay as they are elsewhere.
    """
    check_number("share", share, 0, 1, whole=False)
    packed = pack(images)
    cleaned = packed.pixels.copy()
    most = (packed.shapes[:, 0] * (packed.shapes[:, 1] // 2 + 1)).max()
    _erase(cleaned, packed.starts, packed.shapes, float(share), np.empty((most, 4), np.int64))
    return unpack(cleaned, packed, images)


# The columns of the table of runs of ink.
_START, _STOP, _PARENT, _AREA = range(4)


@kernel
def _erase(
    pixels: np.ndarray, starts: np.ndarray, shapes: np.ndarray, share: float, runs: np.ndarray
) -> None:
    for k in range(len(starts)):
        image, width = pixels[starts[k] :], shapes[k, 1]
        count = above = largest = 0
        for y in range(shapes[k, 0]):
            first, place, end = count, y * width, (y + 1) * width
            while place < end:
                while place < end and image[np.uint64(place)] < INK:
                    place += 1
                start = place
                while place < end and image[np.uint64(place)] >= INK:
                    place += 1
                if place == start:
                    break
                runs[count, _START], runs[count, _STOP] = start, place
                runs[count, _PARENT], runs[count, _AREA] = count, place - start
                while above < first and runs[above, _STOP] + width < start:
                    above += 1
                touching = above
                while touching < first and runs[touching, _START] + width <= place:
                    root = _root(runs, touching)
                    if root != count:
                        runs[root, _PARENT] = count
                        runs[count, _AREA] += runs[root, _AREA]
                    touching += 1
                largest = max(largest, runs[count, _AREA])
                count += 1
            above = first
        for run in range(count):
            if runs[_root(runs, run), _AREA] < share * largest:
                for place in range(runs[run, _START], runs[run, _STOP]):
                    image[place] = 0


@kernel(inline="always")
def _root(runs: np.ndarray, run: int) -> int:
    while runs[run, _PARENT] != run:
        runs[run, _PARENT] = runs[runs[run, _PARENT], _PARENT]
        run = runs[run, _PARENT]
    return run
