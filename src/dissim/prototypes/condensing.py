"""Hart's condensing: a small store whose nearest-neighbour rule gets all the objects right."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dissim.base.checks import check_number
from dissim.base.errors import InputError
from dissim.base.sampling import Seed
from dissim.base.threads import serial_blas
from dissim.datasets.dataset import Objects
from dissim.measures.representation import RepresentationLike
from dissim.prototypes.distances import CountedDistances, subset
from dissim.prototypes.multiedit import multiedit
from dissim.prototypes.result import Edit, Editing


def condense(
    X: Objects,
    y: ArrayLike,
    measure: RepresentationLike = "euclidean",
    *,
    random_state: Seed = 0,
    shuffle: bool = True,
    store: Any = (),
    max_passes: int | None = None,
    n_jobs: int = -1,
) -> Edit:
    """Visit the objects again and again, and store each that the store so far misclassifies.

    Parameters
    ----------
    X, y, measure, random_state, n_jobs
        As in `multiedit`.
    shuffle : bool
        Whether to visit the objects in a random order, or as given.
    store : sequence of indices
        Objects that are stored from the start.
    max_passes : int, optional
        By default, passes go on until one stores nothing.

    Returns
    -------
    Edit
        `removed_by` is the nearest stored object.

    References
    ----------
    P. E. Hart, "The condensed nearest neighbor rule", 1968.
    """
    if max_passes is not None:
        check_number("max_passes", max_passes, 1)
    editing = Editing(X, y)
    distances = CountedDistances(X, measure, n_jobs, labels=editing.labels)
    labels, count = editing.labels, len(distances)
    store = np.unique(store).astype(np.int64)
    if len(store) and not 0 <= store[0] <= store[-1] < count:
        raise InputError(f"store must hold indices from 0 to {count - 1}")
    order = np.random.default_rng(random_state).permutation(count) if shuffle else np.arange(count)
    turn_of = np.argsort(order)
    best, nearest = np.full(count, np.inf), np.full(count, -1)
    stored, wrong_at_turn = np.zeros(count, bool), np.ones(count, bool)

    def add(prototype: int) -> None:
        column = distances.column(prototype)
        won = np.flatnonzero(column <= best)
        won = won[(column[won] < best[won]) | (prototype < nearest[won])]
        best[won], nearest[won], stored[prototype] = column[won], prototype, True
        wrong_at_turn[turn_of[won]] = (labels[won] != labels[prototype]) & ~stored[won]
        wrong_at_turn[turn_of[prototype]] = False

    with serial_blas():
        for prototype in store:
            add(prototype)
        passes, grew = 0, True
        while grew and passes != max_passes:
            passes, grew, turn = passes + 1, False, 0
            while wrong_at_turn[turn := turn + int(wrong_at_turn[turn:].argmax())]:
                add(order[turn])
                grew = True
    removed_by = np.where(stored, -1, nearest)
    return Edit(np.flatnonzero(stored), removed_by, passes, distances.calls, "condense")


def multiedit_condense(
    X: Objects,
    y: ArrayLike,
    measure: RepresentationLike = "euclidean",
    *,
    random_state: Seed = 0,
    n_jobs: int = -1,
    **options: Any,
) -> Edit:
    """Apply `multiedit`, with its `options`, then `condense` what it keeps."""
    edited = multiedit(X, y, measure, random_state=random_state, n_jobs=n_jobs, **options)
    kept = edited.kept
    objects, labels = subset(X, kept, measure), np.asarray(y)[kept]
    condensed = condense(objects, labels, measure, random_state=random_state, n_jobs=n_jobs)
    removed_by = edited.removed_by.copy()
    removed_by[kept] = np.where(condensed.removed_by < 0, -1, kept[condensed.removed_by])
    return replace(
        edited,
        kept=kept[condensed.kept],
        removed_by=removed_by,
        passes=edited.passes + condensed.passes,
        distance_calls=edited.distance_calls + condensed.distance_calls,
        algorithm=f"{edited.algorithm}+condense",
    )
