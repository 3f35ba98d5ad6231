"""How well the default model does on objects that took no part in training or choosing it."""

from typing import Any

import numpy as np

from dissim.base.sampling import generator, partition
from dissim.datasets.dataset import Dataset
from dissim.evaluation.design import ObjectIndex, Protocol, draw_trials
from dissim.evaluation.predictions import HeldOut
from dissim.measures.representation import Representation
from dissim.model.candidates import Choice
from dissim.model.training import train

Split = tuple[np.ndarray, np.ndarray]


def fold_splits(index: ObjectIndex, count: int, seed: int) -> list[Split]:
    """Cross-validation over all objects, with groups and duplicates kept together."""
    parts = partition(index.labels, index.groups, [1] * count, generator(seed, "folds"))
    return [(np.flatnonzero(parts != k), np.flatnonzero(parts == k)) for k in np.unique(parts)]


def run_splits(index: ObjectIndex, count: int, protocol: Protocol) -> list[Split]:
    """The largest training set and the test set of the learning curves' first runs."""
    trials = [draw_trials(index, protocol, run)[-1] for run in range(count)]
    return [(trial.train, trial.test) for trial in trials]


def model_choice(representations: str | list[Any]) -> Choice:
    """What `train` takes, from `auto` or from a list of definitions or of names of matrices."""
    if isinstance(representations, str):
        return representations
    return [
        each if isinstance(each, str) else Representation.from_dict(each)
        for each in representations
    ]


def predict_held_out(
    data: Dataset, classes: np.ndarray, split: Split, choice: Choice, seed: int, n_jobs: int
) -> HeldOut:
    """Choose and train a model on one side of `split`, and classify the other side."""
    assert data.labels is not None
    training, test = split
    model = train(data, training, representations=choice, random_state=seed, n_jobs=n_jobs)
    posteriors = np.zeros((len(test), len(classes)))
    known = np.searchsorted(classes, model.classes)
    posteriors[:, known] = model.posteriors(data, test, n_jobs=n_jobs)
    given = np.searchsorted(classes, data.labels[test])
    return {
        "rows": test,
        "predicted": posteriors.argmax(axis=1),
        "confidence": posteriors.max(axis=1),
        "own_posterior": posteriors[np.arange(len(test)), given],
        "description": model.summary["description"],
    }
