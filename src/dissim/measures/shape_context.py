"""The cost of matching two contours by their shape contexts, in order along the contours.

It is the least over starting points and mirror images, and so is blind to both and to rotation.
"""

from typing import Any, NamedTuple

import numpy as np

from dissim.base.compiled import kernel
from dissim.base.simd import LANES, aligned, broadcast, load, maximum, minimum, multiply_add, store
from dissim.base.threads import blocks
from dissim.images import contours
from dissim.images.batches import map_images
from dissim.images.scaling import fit
from dissim.images.shape_contexts import shape_contexts
from dissim.measures.alignment import NO_TRACE, WIDTH, align_cycles, best_path
from dissim.measures.measure import Measure

SIZE = 128
POINTS = contours.POINTS // 2
# No pair of points costs more than CAP. Costs under ROUNDING are what float32 makes of zero.
CAP, ROUNDING = 0.2, 2e-5
PENALTY, BAND = 1 / 64, 4
# Adding this to a cost and taking it off again leaves so few digits that sums of costs are exact.
# They are then the same in either direction along a contour.
COARSE = 64
BANDS = np.repeat(np.array([[-BAND], [BAND]], np.float32), WIDTH, axis=1)


def _routes(direction: int) -> np.ndarray:
    """The starts to try. Each moves both contours by half, which keeps the measure symmetric."""
    starts, steps = np.arange(-POINTS // 4, POINTS // 4 + 1, 2)[:, None], np.arange(POINTS + 1)
    both = np.broadcast_arrays(starts + direction * steps, -direction * starts)
    return (np.stack(both, axis=1) % POINTS).astype(np.float32, order="C")


# As they are, and with the first contour mirrored.
ROUTES = np.array([_routes(1), _routes(-1)])


class Contours(NamedTuple):
    """The `points` (n, POINTS) of some shapes, and their `contexts` (n, 2, POINTS, d).

    A context is split into the part that mirroring keeps and the part that it negates, so that one
    pair of products serves both mirror images. `variety` (n,) is how much a shape's contexts differ
    among themselves.
    """

    points: np.ndarray
    contexts: np.ndarray
    variety: np.ndarray


def _describe(frame: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    points, inside = contours.outline(frame)
    whole = shape_contexts(points, inside)
    one_side, other_side = np.split(whole, 2, axis=2)
    parts = [one_side + other_side[..., ::-1], one_side - other_side[..., ::-1]]
    contexts = np.reshape(parts, (2, POINTS, -1)) * 0.5**0.5
    return points[::2], contexts, 1 - np.square(whole.mean(axis=0)).sum()


def prepare(images: Any, n_jobs: int = -1) -> Contours:
    """Trace and describe each image's outline."""
    parts = map_images(
        lambda block: [*map(_describe, fit(block, size=SIZE, binary=True))], images, n_jobs
    )
    return Contours(*map(np.array, zip(*(each for part in parts for each in part), strict=True)))


def _panel(contexts: np.ndarray) -> np.ndarray:
    """Up to WIDTH prototypes' contexts as (2, POINTS, d, WIDTH), with a prototype in each lane."""
    lanes = np.minimum(np.arange(WIDTH), len(contexts) - 1)
    return np.ascontiguousarray(np.moveaxis(contexts[lanes], 0, -1))


def _scratch() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    shapes = (2, POINTS, POINTS, WIDTH), (POINTS + 2, WIDTH), (*ROUTES.shape[:2], WIDTH)
    tables, row, costs = (aligned(shape, np.float32) for shape in shapes)
    return tables, row, costs


@kernel
def _products(contexts: np.ndarray, panel: np.ndarray, table: np.ndarray) -> None:
    """Fill `table[i, j]` with the products of context i and each lane's context j.

    BLAS would round them by their place in the panel, and the measure would not be symmetric.
    """
    depth = contexts.shape[1]
    for j in range(POINTS):
        for half in range(0, WIDTH, LANES):
            # Four sums at once keep the processor busy while each waits for its last term.
            for i in range(0, POINTS, 4):
                first = second = third = fourth = broadcast(np.float32(0))
                for k in range(depth):
                    theirs = load(panel, (j * depth + k) * WIDTH + half)
                    first = multiply_add(broadcast(contexts[i, k]), theirs, first)
                    second = multiply_add(broadcast(contexts[i + 1, k]), theirs, second)
                    third = multiply_add(broadcast(contexts[i + 2, k]), theirs, third)
                    fourth = multiply_add(broadcast(contexts[i + 3, k]), theirs, fourth)
                for row, sums in enumerate((first, second, third, fourth)):
                    store(table, ((i + row) * POINTS + j) * WIDTH + half, sums)


@kernel
def _to_costs(plain: np.ndarray, mirrored: np.ndarray) -> None:
    """Turn the products of the two parts of the contexts into the costs of both mirror images."""
    zero, cap = broadcast(np.float32(COARSE)), broadcast(np.float32(COARSE + CAP))
    one = broadcast(np.float32(COARSE + 1 - ROUNDING))
    for at in range(0, plain.size, LANES):
        kept, negated = one - load(plain, at), load(mirrored, at)
        store(plain, at, minimum(maximum(kept - negated, zero), cap) - zero)
        store(mirrored, at, minimum(maximum(kept + negated, zero), cap) - zero)


def _match(
    contexts: np.ndarray, panel: np.ndarray, tables: np.ndarray, row: np.ndarray, costs: np.ndarray
) -> None:
    """Leave in `costs` those of every route, between one shape and a panel."""
    for part in zip(contexts, panel, tables, strict=True):
        _products(*part)
    _to_costs(*tables)
    for table, routes, own in zip(tables, ROUTES, costs, strict=True):
        align_cycles(table, routes, BANDS, PENALTY, row, own, NO_TRACE)


def tile(first: Contours, rows: slice, second: Contours, columns: slice) -> np.ndarray:
    """The distances between two runs of shapes."""
    ours, theirs = first.contexts[rows], second.contexts[columns]
    out, (tables, row, costs) = np.empty((len(ours), len(theirs))), _scratch()
    for part in blocks(len(theirs), WIDTH):
        panel = _panel(theirs[part])
        for contexts, least in zip(ours, out[:, part], strict=True):
            _match(contexts, panel, tables, row, costs)
            least[:] = costs.min(axis=(0, 1))[: len(least)]
    # Plain shapes match any other cheaply, so the same cost says more against them.
    varieties = first.variety[rows, None] + second.variety[columns]
    return np.sqrt(out / (POINTS + 1) / (0.1 + varieties))


def matched_points(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The (2, k) points of two images' contours that the measure matches, in order."""
    shapes, (tables, row, costs) = prepare([first, second], 1), _scratch()
    _match(shapes.contexts[0], _panel(shapes.contexts[1:]), tables, row, costs)
    side, start = np.unravel_index(costs[..., 0].argmin(), costs.shape[:2])
    route, trace = ROUTES[side, start], np.full((POINTS + 1, POINTS + 1), np.inf, np.float32)
    align_cycles(tables[side], route[None], BANDS, PENALTY, row, costs[side], trace)
    (visited, columns), (i, j) = route.astype(int), np.transpose(best_path(trace))
    return np.array([shapes.points[0, visited[i]], shapes.points[1, (columns[0] + j) % POINTS]])


SHAPE_CONTEXT = Measure("images", False, prepare, tile, tile_size=128, costly=True)
