"""The banded recurrence behind the elastic measures and the matching of contours.

Within a pair, each cell waits for the one before it. So one series is aligned with a panel of
prototypes at once, one in each lane.
"""

from typing import Any

import numpy as np

from dissim.base.compiled import kernel
from dissim.base.simd import LANES, absolute, broadcast, load, maximum, minimum, store

# Two sets of lanes keep the processor busy while each waits for its last cell.
WIDTH = 2 * LANES
INFINITE = np.float32(np.inf)
# How a cell is priced: squared differences, the same with a penalty for each warp, absolute
# differences with that penalty, Move-Split-Merge, or from a table with that penalty.
SQUARED, AMERCED, AMERCED_ABSOLUTE, MOVE_SPLIT_MERGE, TABULATED = range(5)
NO_TRACE = np.empty((0, 0), np.float32)


@kernel(inline="always")
def _outside(first: Any, second: Any) -> Any:
    """How far a value lies outside two others, given its differences from them."""
    zero = broadcast(np.float32(0))
    return maximum(maximum(minimum(first, second), zero - maximum(first, second)), zero)


@kernel(inline="always")
def _cell(
    rule: int, is_plain: bool, work: Any, i: int, j: int, half: int, diagonal: Any, left: Any
) -> Any:
    """Fill cell (i, j) in one half of the lanes. Returns the cell above it, and its own value.

    In `work`, `x` is the series, `panel` the prototypes, `offsets` the differences of their means,
    and `row` the costs so far. With TABULATED, `x` is a route of `align_cycles`, and `panel` its
    table. Unless the panel `is_plain`, each lane has several channels or its own `band`.
    """
    x, panel, offsets, row, band, penalty = work
    at, length = j * WIDTH + half, panel.shape[1]
    up = load(row, at + WIDTH)
    if rule == TABULATED:
        column = (int(x[1, 0]) + j) & (length - 1)
        y = gap = cost = load(panel, (int(x[0, i]) * length + column) * WIDTH + half)
    else:
        y = load(panel, at)
        gap = broadcast(x[0, i]) - y + load(offsets, half)
        cost = gap * gap if rule <= AMERCED else absolute(gap)
    barred = broadcast(np.float32(0))
    if not is_plain:
        for channel in range(1, len(x)):
            more = broadcast(x[channel, i]) - load(panel, at + channel * length * WIDTH)
            more += load(offsets, channel * WIDTH + half)
            cost += more * more if rule <= AMERCED else absolute(more)
        # Prototypes of different lengths have different bands.
        lag = broadcast(np.float32(j - i))
        beyond = maximum(load(band, half) - lag, lag - load(band, WIDTH + half))
        barred = maximum(beyond, barred) * broadcast(np.float32(3e38))
    if rule == SQUARED:
        value = minimum(minimum(diagonal, up), left) + cost
    elif rule == MOVE_SPLIT_MERGE:
        split = up + _outside(broadcast(x[0, i] - x[0, max(i - 1, 0)]), gap)
        merge = left + _outside(load(panel, max(at - WIDTH, half)) - y, gap)
        value = minimum(diagonal + cost, minimum(split, merge) + broadcast(penalty))
    else:
        value = minimum(diagonal, minimum(up, left) + broadcast(penalty)) + cost
    if not is_plain:
        value += barred
    store(row, at + WIDTH, value)
    return up, value


@kernel(inline="always")
def _align(rule: int, is_plain: bool, work: Any, width: int, trace: np.ndarray) -> None:
    """Leave in `row[j]` the cost of aligning the series with each prototype's first j points."""
    x, _, _, row, band, _ = work
    lowest = highest = 0
    for lane in range(WIDTH):
        lowest, highest = min(lowest, int(band[0, lane])), max(highest, int(band[1, lane]))
    for at in range(0, (width + 1) * WIDTH, LANES):
        store(row, at, broadcast(np.float32(0) if at < WIDTH else INFINITE))
    for i in range(x.shape[1]):
        start, stop = max(0, i + lowest), min(width, i + highest + 1)
        first_diagonal, second_diagonal = load(row, start * WIDTH), load(row, start * WIDTH + LANES)
        first = second = broadcast(INFINITE)
        store(row, start * WIDTH, first)
        store(row, start * WIDTH + LANES, second)
        for j in range(start, stop):
            first_diagonal, first = _cell(rule, is_plain, work, i, j, 0, first_diagonal, first)
            second_diagonal, second = _cell(
                rule, is_plain, work, i, j, LANES, second_diagonal, second
            )
        if trace.size:
            for j in range(start, stop):
                trace[i, j] = row[j + 1, 0]


# Without numba's counting of references, which would otherwise run in the inner loop.
@kernel(_nrt=False)
def _dispatch(rule: int, work: Any, is_plain: bool, width: int, trace: np.ndarray) -> None:
    """Compile the recurrence for each rule. A plain panel has one channel and one length."""
    if rule == MOVE_SPLIT_MERGE:
        _align(MOVE_SPLIT_MERGE, is_plain, work, width, trace)
    elif rule == AMERCED_ABSOLUTE:
        _align(AMERCED_ABSOLUTE, is_plain, work, width, trace)
    elif rule == SQUARED and is_plain:
        _align(SQUARED, True, work, width, trace)
    else:
        _align(AMERCED, is_plain, work, width, trace)


@kernel
def align_panel(
    rule: int,
    first: Any,
    rows: np.ndarray,
    second: Any,
    columns: np.ndarray,
    window: float,
    penalty: float,
    panel: np.ndarray,
    row: np.ndarray,
    trace: np.ndarray,
) -> np.ndarray:
    """The least costs of aligning the series `rows` with up to WIDTH `columns` of the second set.

    `panel` (channels, longest, WIDTH) and `row` (longest + 1, WIDTH) are room to work in. A `trace`
    that is not empty gets the cumulative costs of the first prototype.
    """
    lanes = columns[np.minimum(np.arange(WIDTH), len(columns) - 1)]
    lengths, channels = second.starts[lanes + 1] - second.starts[lanes], len(panel)
    width = lengths.max()
    for channel in range(channels):
        for lane in range(WIDTH):
            values = second.values[channel, second.starts[lanes[lane]] :]
            for j in range(width):
                panel[channel, j, lane] = values[j] if j < lengths[lane] else 0
    offsets, band = np.empty((channels, WIDTH), np.float32), np.empty((2, WIDTH), np.float32)
    out = np.empty((len(rows), len(columns)))
    for place, index in enumerate(rows):
        x = first.values[:, first.starts[index] : first.starts[index + 1]]
        count = x.shape[1]
        for lane in range(WIDTH):
            radius = int(window * max(count, lengths[lane]))
            band[0, lane] = min(0, lengths[lane] - count) - radius
            band[1, lane] = max(0, lengths[lane] - count) + radius
            for channel in range(channels):
                offsets[channel, lane] = (
                    first.means[channel, index] - second.means[channel, lanes[lane]]
                )
        work = x, panel, offsets, row, band, np.float32(penalty)
        _dispatch(rule, work, channels == 1 and lengths.min() == width, width, trace)
        for lane in range(len(columns)):
            out[place, lane] = row[lengths[lane], lane]
    return out


@kernel(_nrt=False)
def align_cycles(
    table: np.ndarray,
    routes: np.ndarray,
    band: np.ndarray,
    penalty: float,
    row: np.ndarray,
    costs: np.ndarray,
    trace: np.ndarray,
) -> None:
    """Align closed curves whose points' costs are `table` (n, n, WIDTH), for n a power of two.

    Each of the `routes` (k, 2, n + 1) holds the rows to visit, and the column to start from. Its
    least costs go into `costs` (k, WIDTH). `band` (2, WIDTH) has the lowest and highest lags.
    """
    width = routes.shape[2]
    for k in range(len(routes)):
        work = routes[k], table, band, row, band, np.float32(penalty)
        _align(TABULATED, True, work, width, trace)
        for lane in range(WIDTH):
            costs[k, lane] = row[width, lane]


def best_path(trace: np.ndarray) -> list[tuple[int, int]]:
    """The cells on the cheapest way through cumulative costs, from the last to the first."""
    path = [(trace.shape[0] - 1, trace.shape[1] - 1)]
    while path[-1] != (0, 0):
        i, j = path[-1]
        steps = [step for step in ((i - 1, j - 1), (i - 1, j), (i, j - 1)) if min(step) >= 0]
        path.append(min(steps, key=trace.__getitem__))
    return path
