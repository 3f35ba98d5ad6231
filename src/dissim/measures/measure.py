"""What a measure must provide."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Measure:
    """A dissimilarity, split into work done once an object and work done once a pair.

    Attributes
    ----------
    takes : {"images", "vectors", "strings", "anything"}
    metric : bool
        Whether the triangle inequality holds, so that searches may prune with it.
    prepare : callable (objects, n_jobs, **options) -> prepared
        Turns objects into the arrays that the other two read.
    tile : callable (prepared, rows, prepared, columns) -> (len(rows), len(columns)) array
        The distances between two slices of prepared objects, on one thread.
    pair : compiled function (prepared, i, j) -> float, or None
        One distance within a prepared set, for searches that ask for distances one at a time.
    """

    takes: Literal["images", "vectors", "strings", "anything"]
    metric: bool
    prepare: Callable[..., Any]
    tile: Callable[[Any, slice, Any, slice], Any]
    pair: Callable[[Any, int, int], float] | None = None
