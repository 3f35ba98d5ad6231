"""The Hausdorff and modified Hausdorff distances between sets of points.

With d(a, B) the distance from a point to the nearest in B, the one-sided distance from A to B is
the largest d(a, B), or for the modified distance the mean. Each measure is the larger of its two
sides. Dubuisson and Jain, "A modified Hausdorff distance for object matching", 1994.

Many pairs of images share distance transforms, made for sixteen images at once; other pairs search
for each nearest point. Both ways give the same bits, since squared distances between pixels are
exact in float32, and so are sums of their float32 roots in float64.
"""

from functools import partial
from typing import Any

import numpy as np

from dissim.base.compiled import kernel
from dissim.base.simd import (
    LANES,
    aligned,
    broadcast,
    greater_mask,
    head,
    largest,
    load,
    maximum,
    minimum,
    multiply_add,
    root,
    store,
    total,
    widen,
)
from dissim.measures.measure import Measure, two_sided
from dissim.measures.point_sets import PointSets, prepare

# A frame's transforms take 64 bytes a pixel, and its squared diagonal must stay under 2²⁴.
LARGEST_SIDE = 2048
FAR = np.float32(1e9)
# The search for the nearest ink looks this many pixels further between checks.
STRIDE = 8


def _one_sided(
    mean: bool, sources: PointSets, rows: slice, targets: PointSets, columns: slice
) -> np.ndarray:
    if sources.ys.dtype != targets.ys.dtype:
        sources, targets = (
            each._replace(ys=each.ys.astype(float), xs=each.xs.astype(float))
            for each in (sources, targets)
        )
    a, b = _run(sources, rows), _run(targets, columns)
    count, width = len(a[2]) - 1, len(b[2]) - 1
    extent = np.maximum(sources.extents[rows].max(axis=0), targets.extents[columns].max(axis=0))
    padded = -(-width // LANES) * LANES
    # A width that is a power of two would make the transpose thrash the cache.
    out = np.empty((count, padded | LANES))
    points = int(a[2][-1] - a[2][0])
    if sources.ys.dtype == np.float32 and extent.max() < LARGEST_SIDE:
        height, side = (int(each) + 1 for each in extent)
        # Rough counts of vector operations, for the transforms and for the searches.
        transforms = padded * (6 * height * side + min(points, height * side) * side / 3)
        if transforms < points * int(b[2][-1] - b[2][0]):
            table = aligned((height, side, LANES), np.float32)
            line = aligned((3 * side + 2 * STRIDE, LANES), np.float32)
            line[:] = FAR * FAR
            scratch = np.empty(points, np.int32), np.zeros((height, side), bool), line, table
            _by_transforms(*a, *b, mean, *scratch, out)
            return out[:, :width]
    _by_search(*a, *b, mean, out)
    return out[:, :width]


def _run(sets: PointSets, rows: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    start, stop, _ = rows.indices(len(sets.extents))
    return sets.ys, sets.xs, sets.starts[start : stop + 1]


@kernel
def _by_transforms(
    ys: np.ndarray,
    xs: np.ndarray,
    starts: np.ndarray,
    target_ys: np.ndarray,
    target_xs: np.ndarray,
    target_starts: np.ndarray,
    mean: bool,
    places: np.ndarray,
    needed: np.ndarray,
    line: np.ndarray,
    table: np.ndarray,
    out: np.ndarray,
) -> None:
    height, width = needed.shape
    for point in range(len(places)):
        y, x = np.int64(ys[starts[0] + point]), np.int64(xs[starts[0] + point])
        places[point], needed[y, x] = (y * width + x) * LANES, True
    for group in range(0, len(target_starts) - 1, LANES):
        for place in range(height * width):
            store(table, place * LANES, broadcast(FAR))
        for lane in range(LANES):
            # Spare lanes repeat the last image, since a blank one would prolong every search.
            target = min(group + lane, len(target_starts) - 2)
            for point in range(target_starts[target], target_starts[target + 1]):
                table[np.uint64(target_ys[point]), np.uint64(target_xs[point]), lane] = 0
        _transform(table, needed, line, mean)
        for i in range(len(starts) - 1):
            begin, end = np.uint64(starts[i] - starts[0]), np.uint64(starts[i + 1] - starts[0])
            if mean:
                sums = broadcast(0.0)
                for entry in range(begin, end):
                    sums += widen(load(table, places[entry]))
                store(out, i * out.shape[1] + group, sums / broadcast(np.float64(end - begin)))
            else:
                worst = broadcast(np.float32(0))
                for entry in range(begin, end):
                    worst = maximum(worst, load(table, places[entry]))
                store(out, i * out.shape[1] + group, root(widen(worst)))


@kernel
def _transform(table: np.ndarray, needed: np.ndarray, line: np.ndarray, take_root: bool) -> None:
    """Turn 0 at ink into the squared distance to ink, or the distance, at the needed pixels."""
    height, width = needed.shape
    row, one = width * LANES, broadcast(np.float32(1))
    for place in range(row, height * row, LANES):
        store(table, place, minimum(load(table, place), load(table, place - row) + one))
    margin = (width + STRIDE) * LANES
    for y in range(height - 1, -1, -1):
        for x in range(0, row, LANES):
            vertical = load(table, y * row + x)
            store(line, margin + x, vertical * vertical)
            if y > 0:
                place = (y - 1) * row + x
                store(table, place, minimum(load(table, place), vertical + one))
        for x in range(width):
            if not needed[y, x]:
                continue
            middle = margin + x * LANES
            best, reach, limit = load(line, middle), 1, max(x, width - 1 - x)
            shift = one
            while reach <= limit and greater_mask(best, reach * reach):
                nearest = broadcast(FAR)
                for step in range(STRIDE):
                    offset = (reach + step) * LANES
                    sides = minimum(load(line, middle - offset), load(line, middle + offset))
                    across = shift + broadcast(np.float32(step))
                    nearest = minimum(nearest, multiply_add(across, across, sides))
                best, reach = minimum(best, nearest), reach + STRIDE
                shift += broadcast(np.float32(STRIDE))
            store(table, y * row + x * LANES, root(best) if take_root else best)


@kernel
def _by_search(
    ys: np.ndarray,
    xs: np.ndarray,
    starts: np.ndarray,
    target_ys: np.ndarray,
    target_xs: np.ndarray,
    target_starts: np.ndarray,
    mean: bool,
    out: np.ndarray,
) -> None:
    for i in range(len(starts) - 1):
        for j in range(len(target_starts) - 1):
            out[i, j] = _search(ys, xs, starts, i, target_ys, target_xs, target_starts, j, mean)


@kernel
def _search(
    ys: np.ndarray,
    xs: np.ndarray,
    starts: np.ndarray,
    i: int,
    target_ys: np.ndarray,
    target_xs: np.ndarray,
    target_starts: np.ndarray,
    j: int,
    mean: bool,
) -> float:
    """One side of one pair. Sixteen points at a time scan outwards from their own height."""
    begin, end, first, last = starts[i], starts[i + 1], target_starts[j], target_starts[j + 1]
    sums, worst, level = broadcast(0.0), 0.0, first
    for point in range(begin, end, LANES):
        count = min(LANES, end - point)
        low, high = ys[point], ys[point + count - 1]
        y, x = head(load(ys, point), count, low), head(load(xs, point), count, xs[point])
        while level < last and target_ys[level] < low:
            level += 1
        best, up, down = head(y, 0, np.inf), level, level
        while up < last or down > first:
            start, stop = max(down - STRIDE, first), min(up + STRIDE, last)
            for side in range(2):
                for near in range(
                    np.uint64(up if side else start), np.uint64(stop if side else down)
                ):
                    dy, dx = y - broadcast(target_ys[near]), x - broadcast(target_xs[near])
                    best = minimum(best, dy * dy + dx * dx)
            down, up = start, stop
            if not mean and not greater_mask(best, worst):
                break
            if up < last and target_ys[up] > high:
                gap = target_ys[up] - high
                up = up if greater_mask(best, gap * gap) else last
            if down > first:
                gap = low - target_ys[down - 1]
                down = down if greater_mask(best, gap * gap) else first
        if mean:
            sums += widen(root(head(best, count, 0)))
        else:
            worst = max(worst, largest(best))
    return total(sums) / (end - begin) if mean else np.sqrt(worst)


@kernel(inline="always")
def _pair(sets: PointSets, i: int, j: int, mean: bool) -> float:
    ys, xs, starts, _ = sets
    forwards = _search(ys, xs, starts, i, ys, xs, starts, j, np.bool_(mean))
    return max(forwards, _search(ys, xs, starts, j, ys, xs, starts, i, np.bool_(mean)))


@kernel
def hausdorff_pair(sets: PointSets, i: int, j: int) -> float:
    """One Hausdorff distance."""
    return _pair(sets, i, j, False)


@kernel
def modified_pair(sets: PointSets, i: int, j: int) -> float:
    """One modified Hausdorff distance."""
    return _pair(sets, i, j, True)


def _measure(mean: bool, pair: Any) -> Measure:
    sides = two_sided(partial(_one_sided, mean), np.maximum)
    return Measure("images", metric=not mean, prepare=prepare, pair=pair, tile_size=1024, **sides)


HAUSDORFF = _measure(False, hausdorff_pair)
MODIFIED_HAUSDORFF = _measure(True, modified_pair)
