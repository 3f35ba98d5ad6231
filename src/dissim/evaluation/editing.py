"""Editing a trial's training set, or selecting its prototypes, before the classifiers see it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dissim.base.errors import InputError
from dissim.evaluation.design import Trial
from dissim.evaluation.shards import ShardedMatrix
from dissim.evaluation.splits import flip_labels, generator
from dissim.evaluation.treatments import CONDENSERS, treatment_name
from dissim.prototypes.methods import NESTED, edit, select


def treat(
    matrix: ShardedMatrix,
    trial: Trial,
    counts: list[int],
    *,
    seed: int,
    editors: Sequence[str],
    selectors: Sequence[str],
    flipped_fraction: float,
) -> Iterator[dict[str, Any]]:
    """Apply each editor and selector to the training set, with its labels as given and flipped.

    Each result holds the treatment's `name`, the objects whose labels were `flipped` and their
    `new_labels`, the objects to `train` on, and `orders`: pairs of some `counts` and the prototypes
    to take them from. An editor's also says which objects it `removed`, and by which neighbours.
    The trial's prototypes must be all its training objects, in their random order.
    """
    train = trial.train
    distances = matrix.block(train, train)
    given = trial.labels[train]
    flipped = flip_labels(given, flipped_fraction, generator(seed, "flips", trial.run))
    for noisy, labels in enumerate([given, flipped] if flipped_fraction else [given]):
        base = {
            "run": trial.run,
            "flipped": train[labels != given],
            "new_labels": labels[labels != given],
            "train": train,
            "orders": [(counts, trial.prototypes)],
        }
        yield base | {"name": treatment_name("none", noisy)}
        state = int(generator(seed, "editing", trial.run).integers(2**31))
        options: dict[str, Any] = {"measure": "precomputed", "random_state": state, "n_jobs": 1}
        for editor in editors:
            try:
                result = edit(editor, distances, labels, **options)
            except InputError as error:
                raise InputError(f"editing.editors: {editor}: {error}") from None
            kept, removed = train[result.kept], np.setdiff1d(np.arange(len(train)), result.kept)
            yield base | {
                "name": treatment_name(editor, noisy),
                "train": train if editor in CONDENSERS else kept,
                "orders": [(counts, trial.prototypes[np.isin(trial.prototypes, kept)])],
                "size": len(train),
                "removed": train[removed],
                "removed_by": train[result.removed_by[removed]],
                "stopped": result.stopped,
            }
        # There is nothing to select when every object is a prototype.
        fewer = [count for count in counts if count < trial.train_size]
        for selector in selectors if fewer else ():
            sets = [fewer] if selector in NESTED else [[count] for count in fewer]
            orders = [
                (each, train[select(selector, distances, labels, max(each), **options)])
                for each in sets
            ]
            yield base | {"name": treatment_name(selector, noisy), "orders": orders}
