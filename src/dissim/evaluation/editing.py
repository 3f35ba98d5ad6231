"""Editing a trial's training set, or selecting its prototypes, before the classifiers see it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dissim.base.errors import InputError
from dissim.base.sampling import generator
from dissim.evaluation.design import Trial
from dissim.evaluation.editing_variants import CONDENSERS, EditingVariant, variant_name
from dissim.evaluation.splits import flip_labels
from dissim.measures.sources import Distances
from dissim.prototypes.methods import NESTED, edit, select


def apply_editors(
    matrix: Distances,
    trial: Trial,
    counts: list[int],
    *,
    representation: str,
    seed: int,
    editors: Sequence[str],
    selectors: Sequence[str],
    flipped_fraction: float,
) -> Iterator[EditingVariant]:
    """Apply each editor and selector to the training set, with its labels as given and flipped.

    The trial's prototypes must be all its training objects, in their random order.
    """
    train = trial.train
    distances = matrix.to(train).block(train)
    given = trial.labels[train]
    flipped = flip_labels(given, flipped_fraction, generator(seed, "flips", trial.run))
    for noisy, labels in enumerate([given, flipped] if flipped_fraction else [given]):
        base: EditingVariant = {
            "name": variant_name("none", noisy),
            "representation": representation,
            "run": trial.run,
            "flipped": train[labels != given],
            "new_labels": labels[labels != given],
            "train": train,
            "orders": [(counts, trial.prototypes)],
        }
        yield base
        state = int(generator(seed, "editing", trial.run).integers(2**31))
        options: dict[str, Any] = {"measure": "precomputed", "random_state": state, "n_jobs": 1}
        for editor in editors:
            try:
                result = edit(editor, distances, labels, **options)
            except InputError as error:
                raise InputError(f"editing.editors: {editor}: {error}") from None
            kept, removed = train[result.kept], np.setdiff1d(np.arange(len(train)), result.kept)
            yield base | {
                "name": variant_name(editor, noisy),
                "train": train if editor in CONDENSERS else kept,
                "orders": [(counts, trial.prototypes[np.isin(trial.prototypes, kept)])],
                "size": len(train),
                "removed": train[removed],
                "removed_by": train[result.removed_by[removed]],
                "stopped": result.stopped,
            }
        # There is nothing to select when every object is a prototype.
        fewer = [count for count in counts if count < trial.train_size]
        if not fewer:
            continue
        for selector in selectors:
            sets = [fewer] if selector in NESTED else [[count] for count in fewer]
            orders = [
                (each, train[select(selector, distances, labels, max(each), **options)])
                for each in sets
            ]
            yield base | {"name": variant_name(selector, noisy), "orders": orders}
