"""The image distortion model (IDM): each pixel may move a little, on its own, to find a match.

A pixel is described by the Sobel gradients of its 3×3 neighbourhood, and pays the squared distance
to the best pixel of the other image within the warp range. The one-sided distance sums these
costs; the measure is the root of the mean of the two sides. Outside the frame is background.

Reference: Keysers, Deselaers, Gollan and Ney, "Deformation models for image recognition", 2007.
"""

from typing import Any, NamedTuple

import numpy as np

from dissim.base.checks import check_number
from dissim.base.compiled import kernel
from dissim.base.simd import LANES, aligned, broadcast, load, minimum, multiply_add, store
from dissim.images.batches import FULL, map_images
from dissim.images.directions import framed, sobel
from dissim.measures.measure import Measure, check_shapes


class Gradients(NamedTuple):
    """(n, h + 2m, w + 2m, 2) float32 gradients, with a margin m of the warp range plus one."""

    values: np.ndarray
    shape: np.ndarray


def prepare(images: Any, n_jobs: int = -1, *, warp: int = 2) -> Gradients:
    """Take the gradients of grey images of one size. A pixel may move `warp` pixels each way."""
    check_number("warp", warp, 0, 16)

    def gradients(stack: np.ndarray) -> np.ndarray:
        return np.stack(sobel(framed(stack, warp + 2)), axis=-1) / FULL

    parts = map_images(gradients, images, n_jobs, one_size=True, exact=True)
    return Gradients(np.concatenate(parts), np.array(np.shape(images[0])))


def tile(first: Gradients, rows: slice, second: Gradients, columns: slice) -> np.ndarray:
    """The distances between two runs of images."""
    check_shapes(first, second)
    a, b = first.values[rows], second.values[columns]
    if len(a) > len(b):
        # The second run fills the vector lanes, and both orders give the same bits.
        return tile(second, columns, first, rows).T
    lanes = aligned((*a.shape[1:], LANES), np.float32)
    scratch = aligned((3, *a.shape[1:3], LANES), np.float32)
    scratch[:] = 0
    out = np.empty((len(a), len(b) + LANES))
    for start in range(0, len(b), LANES):
        group = np.moveaxis(b[start : start + LANES], 0, -1)
        lanes[..., group.shape[-1] :] = 0
        lanes[..., : group.shape[-1]] = group
        _match(a, lanes, (a.shape[1] - first.shape[0]) // 2, scratch, out, start)
    return out[:, : len(b)]


@kernel
def _match(
    a: np.ndarray, lanes: np.ndarray, margin: int, scratch: np.ndarray, out: np.ndarray, start: int
) -> None:
    """Measure each of `a` against the images in `lanes`, into `out` from column `start`.

    Moving a pixel of one image by s costs the same as moving its match in the other by -s, so
    one plane of costs for each shift serves both sides.
    """
    count, height, width, _ = a.shape
    forwards, backwards, sums = scratch[0], scratch[1], scratch[2]
    warp, zero, far = margin - 1, broadcast(np.float32(0)), broadcast(np.float32(np.inf))
    for i in range(count):
        for place in range(0, height * width * LANES, LANES):
            store(forwards, place, far)
            store(backwards, place, far)
        for dy in range(-warp, warp + 1):
            for dx in range(-warp, warp + 1):
                # All pixels that lie in the frame before or after the shift, and their neighbours.
                top, bottom = warp - max(dy, 0), height - warp - min(dy, 0)
                left, right = warp - max(dx, 0), width - warp - min(dx, 0)
                for y in range(top, bottom):
                    before = here = zero
                    for x in range(left, right):
                        own, other = y * width + x, (y + dy) * width + x + dx
                        pixel = a[i, np.uint64(y), np.uint64(x)]
                        down = load(lanes, 2 * other * LANES) - broadcast(pixel[0])
                        across = load(lanes, (2 * other + 1) * LANES) - broadcast(pixel[1])
                        after = multiply_add(down, down, across * across)
                        line = before + here + after
                        before, here = here, after
                        # `sums` holds the sums along the last two rows.
                        slot = (2 * x + y % 2) * LANES
                        cost = load(sums, slot) + load(sums, slot ^ LANES) + line
                        store(sums, slot, line)
                        if y >= top + 2 and x >= left + 2:
                            own, other = (own - width - 1) * LANES, (other - width - 1) * LANES
                            store(forwards, own, minimum(load(forwards, own), cost))
                            store(backwards, other, minimum(load(backwards, other), cost))
        total = zero
        for y in range(margin, height - margin):
            row = zero
            for place in range(
                (y * width + margin) * LANES, (y * width + width - margin) * LANES, LANES
            ):
                row += load(forwards, place) + load(backwards, place)
            total += row
        store(sums, 0, total)
        for lane in range(LANES):
            out[i, start + lane] = np.sqrt(np.float64(sums[0, 0, lane]) / 2)


DISTORTION = Measure("images", False, prepare, tile, tile_size=128)
