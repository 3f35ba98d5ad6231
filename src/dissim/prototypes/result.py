"""What every editor returns, and the checks that all of them make."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dissim.base.errors import InputError
from dissim.datasets.dataset import Objects
from dissim.measures.driver import as_sequence


@dataclass(frozen=True, eq=False)
class Edit:
    """The outcome of editing n objects.

    Attributes
    ----------
    kept : (k,) int array
        The indices of the objects kept, rising.
    removed_by : (n,) int array
        For each removed object, the neighbour that decided its removal; -1 for those kept.
    passes : int
        Passes made, counting one that was not applied.
    distance_calls : int
        Every distance computed, or read from a matrix. Where Wilson's editors and Tomek links use a
        k-d tree, which keeps no count, only the distances that it returns.
    algorithm : str
        What did the work, such as the search that `auto` chose.
    stopped : str or None
        Why the last pass was not applied.
    """

    kept: np.ndarray
    removed_by: np.ndarray
    passes: int
    distance_calls: int
    algorithm: str
    stopped: str | None = None


class Editing:
    """The state of an editor between passes: labels as numbers, and who has removed whom."""

    def __init__(self, X: Objects, y: ArrayLike) -> None:
        self.classes, self.labels = encode(X, y)
        self.kept = np.arange(len(self.labels))
        self.removed_by = np.full(len(self.labels), -1)
        self.passes = 0
        self.stopped: str | None = None

    def apply(self, removed: np.ndarray, neighbours: np.ndarray, fewest: int = 1) -> bool:
        """End a pass that would remove `kept[removed]`, a mask. Say whether it removed any.

        A pass that would erase a class, or leave under `fewest` objects, sets `stopped` instead.
        """
        self.passes += 1
        left = self.kept[~removed]
        sizes = np.bincount(self.labels[left], minlength=len(self.classes))
        if not sizes.all():
            harm = f"erased class {self.classes[sizes.argmin()]}"
        elif len(left) < fewest:
            harm = f"left {len(left)} objects, and a pass needs {fewest}"
        else:
            self.removed_by[self.kept[removed]] = neighbours[removed]
            self.kept = left
            return bool(removed.any())
        self.stopped = f"Pass {self.passes} was not applied: it would have {harm}."
        return False

    def has_enough(self, fewest: int) -> bool:
        """Whether there are `fewest` objects; if not, `stopped` says so."""
        if len(self.kept) < fewest:
            self.stopped = f"No pass was made: it needs {fewest} objects, not {len(self.kept)}."
        return self.stopped is None

    def result(self, calls: int, algorithm: str) -> Edit:
        """The outcome so far."""
        return Edit(self.kept, self.removed_by, self.passes, calls, algorithm, self.stopped)


def encode(X: Objects, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and each object's number among them."""
    X, y = as_sequence(X), np.asarray(y)
    if y.shape != (len(X),) or not len(y):
        raise InputError(f"{len(X)} objects need one label each, but y has shape {y.shape}")
    missing = y != y
    if y.dtype == object:
        missing |= np.array([label is None for label in y])
    if missing.any():
        raise InputError(f"object {missing.argmax()} has no label")
    return np.unique(y, return_inverse=True)
