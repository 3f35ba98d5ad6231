"""Elastic distances between time series: DTW, amerced DTW and Move-Split-Merge.

A `window` lets matched points lie that share of the longer series apart, besides the difference in
length. References: Sakoe and Chiba (1978); Herrmann and Webb, "Amercing: an intuitive and effective
constraint for dynamic time warping" (2023); Stefan, Athitsas and Das, "The Move-Split-Merge metric
for time series" (2013).
"""

from typing import NamedTuple

import numpy as np

from dissim.base.checks import check_number
from dissim.base.errors import InputError
from dissim.base.simd import aligned
from dissim.base.threads import blocks
from dissim.datasets.dataset import Objects
from dissim.datasets.series import as_series
from dissim.measures import alignment
from dissim.measures.alignment import NO_TRACE, WIDTH, align_panel, best_path
from dissim.measures.measure import Measure


class Packed(NamedTuple):
    """Series end to end: number k is `values[:, starts[k]:starts[k + 1]] + means[:, k, None]`.

    Keeping the means apart leaves all of float32's digits to the shapes.
    """

    values: np.ndarray
    starts: np.ndarray
    means: np.ndarray


class Prepared(NamedTuple):
    """Series, with the options of their measure."""

    series: Packed
    rule: int
    window: float
    penalty: float


def _prepare(objects: Objects, rule: int, window: float | None, penalty: float) -> Prepared:
    if window is not None:
        check_number("window", window, 0, 1, whole=False)
    check_number("the penalty or cost", penalty, 0, 1e30, whole=False)
    series = as_series(objects)
    starts = np.cumsum([0, *(each.shape[1] for each in series)])
    if isinstance(series, np.ndarray):
        means = series.mean(axis=2)
        values = (series - means[:, :, None]).swapaxes(0, 1).reshape(series.shape[1], -1)
    else:
        means = np.array([each.mean(axis=1) for each in series])
        values = np.hstack([each - each.mean(axis=1, keepdims=True) for each in series])
    packed = Packed(np.ascontiguousarray(values, np.float32), starts, np.ascontiguousarray(means.T))
    return Prepared(packed, rule, 1.0 if window is None else float(window), float(penalty))


def prepare_dtw(objects: Objects, n_jobs: int = -1, window: float | None = None) -> Prepared:
    """The root of the least sum of squared differences, over all channels together."""
    return _prepare(objects, alignment.SQUARED, window, 0)


def prepare_adtw(
    objects: Objects,
    n_jobs: int = -1,
    window: float | None = None,
    penalty: float = 1,
    absolute: bool = False,
) -> Prepared:
    """As DTW, with a `penalty` in the sum for each step that warps, and optionally no squares."""
    rule = alignment.AMERCED_ABSOLUTE if absolute else alignment.AMERCED
    return _prepare(objects, rule, window, penalty)


def prepare_msm(
    objects: Objects, n_jobs: int = -1, window: float | None = None, cost: float = 1
) -> Prepared:
    """The least cost of moving values, and of splits and merges at `cost`, summed over channels."""
    return _prepare(objects, alignment.MOVE_SPLIT_MERGE, window, cost)


def tile(first: Prepared, rows: slice, second: Prepared, columns: slice) -> np.ndarray:
    """The distances between two runs of series."""
    channels, theirs = len(first.series.values), len(second.series.values)
    if channels != theirs:
        raise InputError(f"the series have {channels} channels and the prototypes {theirs}")
    if first.rule != alignment.MOVE_SPLIT_MERGE:
        return np.sqrt(_costs(first, rows, second, columns))
    each = (_costs(_channel(first, k), rows, _channel(second, k), columns) for k in range(channels))
    return np.sum(list(each), axis=0)


def _channel(prepared: Prepared, k: int) -> Prepared:
    values, starts, means = prepared.series
    return prepared._replace(series=Packed(values[k : k + 1], starts, means[k : k + 1]))


def _costs(
    first: Prepared, rows: slice, second: Prepared, columns: slice, trace: np.ndarray = NO_TRACE
) -> np.ndarray:
    (ours, rule, window, penalty), theirs = first, second.series
    indices = np.arange(*rows.indices(ours.means.shape[1]))
    others = np.arange(*columns.indices(theirs.means.shape[1]))
    lengths = theirs.starts[others + 1] - theirs.starts[others]
    longest, channels = int(lengths.max()), len(ours.values)
    panel = aligned((channels, longest, WIDTH), np.float32)
    row = aligned((longest + 1, WIDTH), np.float32)
    out = np.empty((len(indices), len(others)))
    # A panel costs as much as its longest prototype, so it holds ones of like length.
    order = np.argsort(lengths, kind="stable")
    for part in blocks(len(order), WIDTH):
        some = others[order[part]]
        out[:, order[part]] = align_panel(
            rule, ours, indices, theirs, some, window, penalty, panel, row, trace
        )
    return out


def warping_path(first: np.ndarray, second: np.ndarray, window: float) -> list[tuple[int, int]]:
    """The pairs of points that DTW matches in two series, from the last to the first."""
    prepared = prepare_dtw([first, second], window=window)
    costs = np.full(np.diff(prepared.series.starts), np.inf, np.float32)
    _costs(prepared, slice(0, 1), prepared, slice(1, 2), costs)
    return best_path(costs)


DTW = Measure("series", False, prepare_dtw, tile, tile_size=64, costly=True)
ADTW = Measure("series", False, prepare_adtw, tile, tile_size=64, costly=True)
# It is a metric only without a window.
MSM = Measure("series", False, prepare_msm, tile, tile_size=64, costly=True)
