"""Sets of points in the plane: an image's contour, all its ink, or coordinates as given."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dissim.base.arrays import numeric, refuse
from dissim.base.checks import check_choice
from dissim.base.compiled import kernel
from dissim.base.errors import ObjectError
from dissim.base.simd import LANES, greater_mask, load, lowest_bit
from dissim.images.batches import INK, is_point_set, map_images, pack


class PointSets(NamedTuple):
    """Set k is `ys[starts[k]:starts[k + 1]]` with its `xs`, in rising y.

    Pixels are float32, which holds them exactly, and other points float64. Both arrays end in
    `LANES` spare entries. `extents[k]` is the largest y and x of set k.
    """

    ys: np.ndarray
    xs: np.ndarray
    starts: np.ndarray
    extents: np.ndarray


def prepare(objects: Any, n_jobs: int = -1, *, points: str = "contour") -> PointSets:
    """Find the points of images of any sizes, or check (k, 2) point sets.

    With `points="contour"` they are the ink pixels that have background among their four
    neighbours, outside the frame being background; with `points="ink"`, all ink pixels.
    """
    check_choice("points", points, ("contour", "ink"))
    first = numeric(objects[0], 0, "an image or a point set")
    if is_point_set(first) or first.size == 0:
        parts = [_given(objects)]
    else:
        parts = map_images(partial(_pixels, contour=points == "contour"), objects, n_jobs)
    ys, xs, counts = zip(*parts, strict=True)
    spare = np.zeros(LANES, ys[0].dtype)
    all_ys, all_xs = np.concatenate([*ys, spare]), np.concatenate([*xs, spare])
    starts = np.concatenate([[0], *counts]).cumsum()
    extents = all_ys[starts[1:] - 1], np.maximum.reduceat(all_xs, starts[:-1])
    return PointSets(all_ys, all_xs, starts, np.column_stack(extents))


def _given(objects: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    sets = [numeric(each, index, "a point set") for index, each in enumerate(objects)]
    for index, points in enumerate(sets):
        if points.size == 0:
            raise ObjectError(index, "has no points")
        if not is_point_set(points):
            cause = (
                f"is {points.dtype} of shape {points.shape}, but the first is a (k, 2) point set"
            )
            raise ObjectError(index, cause)
    counts = np.array([len(points) for points in sets])
    points = np.concatenate([each[each[:, 0].argsort(kind="stable")] for each in sets], dtype=float)
    sizes = np.maximum.reduceat(abs(points).ravel(), 2 * (counts.cumsum() - counts))
    refuse(~(sizes < 1e150), "holds NaN, infinity or numbers too large to square")
    return points[:, 0], points[:, 1], counts


def _pixels(images: Any, contour: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    packed = pack(images)
    ys, xs = np.empty((2, packed.pixels.size), np.float32)
    counts = np.empty(len(packed.starts), np.int64)
    bordered = np.empty((packed.shapes + np.array([2, LANES + 1])).prod(axis=1).max(), np.uint8)
    _trace(*packed, contour, bordered, ys, xs, counts)
    return ys[: counts.sum()].copy(), xs[: counts.sum()].copy(), counts


@kernel
def _trace(
    pixels: np.ndarray,
    starts: np.ndarray,
    shapes: np.ndarray,
    contour: bool,
    bordered: np.ndarray,
    ys: np.ndarray,
    xs: np.ndarray,
    counts: np.ndarray,
) -> None:
    found = 0
    for k in range(len(starts)):
        height, width = shapes[k, 0], shapes[k, 1]
        stride, before = width + LANES + 1, found
        for place in range((height + 2) * stride):
            bordered[place] = 0
        for y in range(height):
            source, target = starts[k] + y * width, (y + 1) * stride
            for x in range(width):
                bordered[np.uint64(target + x)] = pixels[np.uint64(source + x)]
        for y in range(height):
            for x in range(0, width, LANES):
                place = (y + 1) * stride + x
                marks = greater_mask(load(bordered, place), INK - 1)
                if contour:
                    # The highest bit of a level says whether it is ink.
                    around = load(bordered, place - 1) & load(bordered, place + 1)
                    around &= load(bordered, place - stride) & load(bordered, place + stride)
                    marks &= ~greater_mask(around, INK - 1)
                while marks:
                    ys[np.uint64(found)], xs[np.uint64(found)] = y, x + lowest_bit(marks)
                    found, marks = found + 1, marks & (marks - 1)
        counts[k] = found - before
