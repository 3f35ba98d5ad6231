"""What a measure must provide."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dissim.base.errors import InputError

Tile = Callable[[Any, slice, Any, slice], Any]
Join = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Measure:
    """A dissimilarity, split into work done once an object and work done once a pair.

    Attributes
    ----------
    takes : str
        A kind of object, or "anything".
    metric : bool
        Whether the triangle inequality holds, so that searches may prune with it.
    prepare : callable (objects, n_jobs, **options) -> prepared
        Checks objects, and turns them into the arrays that the other two read.
    tile : callable (prepared, rows, prepared, columns) -> (len(rows), len(columns)) float array
        The distances between two slices of prepared objects, on one thread.
    pair : compiled function (prepared, i, j) -> float, or None
        One distance within a prepared set, for searches that ask for distances one at a time.
    symmetric : bool
        Whether d(a, b) equals d(b, a), so that half of a square matrix is enough.
    tile_size : int
        The side of the tiles that suit `tile` best.
    sides : (one-sided tile, function of two arrays), or None
        For a measure that joins two one-sided distances: a square matrix then takes each side once.
        `two_sided` fills this in.
    costly : bool
        Whether even a matrix of one small tile can be worth sharing among threads.
    """

    takes: str
    metric: bool
    prepare: Callable[..., Any]
    tile: Tile
    pair: Any = None
    symmetric: bool = True
    tile_size: int = 256
    sides: tuple[Tile, Join] | None = None
    costly: bool = False


# A name, "module:function", a function of two objects, or a `Measure`.
MeasureLike = str | Callable[..., float] | Measure


def check_shapes(first: Any, second: Any) -> None:
    """Refuse two prepared sets whose `shape`, that of one of their objects, differs."""
    shapes = [tuple(each.shape.tolist()) for each in (first, second)]
    if shapes[0] != shapes[1]:
        raise InputError(
            f"the objects have shape {shapes[0]} and the prototypes {shapes[1]}: "
            "this measure needs one size"
        )


def two_sided(one_sided: Tile, join: Join) -> dict[str, Any]:
    """The fields `tile` and `sides` of the measure join(one_sided(a, b), one_sided(b, a))."""

    def tile(first: Any, rows: slice, second: Any, columns: slice) -> np.ndarray:
        forwards = one_sided(first, rows, second, columns)
        same = first is second and rows == columns
        return join(forwards, (forwards if same else one_sided(second, columns, first, rows)).T)

    return {"tile": tile, "sides": (one_sided, join)}
