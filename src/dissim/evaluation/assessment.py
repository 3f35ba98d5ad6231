"""How well the default model does on objects that took no part in training or choosing it."""

from typing import Any

import numpy as np

from dissim.classifiers.partition import partition
from dissim.classifiers.training import train
from dissim.datasets.dataset import Dataset
from dissim.evaluation.design import ObjectIndex, Protocol, draw_trials
from dissim.evaluation.splits import generator
from dissim.measures.representation import Representation

Split = tuple[np.ndarray, np.ndarray]


def fold_splits(index: ObjectIndex, count: int, seed: int) -> list[Split]:
    """Cross-validation over all objects, with groups and duplicates kept together."""
    parts = partition(index.labels, index.groups, [1] * count, generator(seed, "folds"))
    return [(np.flatnonzero(parts != k), np.flatnonzero(parts == k)) for k in np.unique(parts)]


def run_splits(index: ObjectIndex, count: int, protocol: Protocol) -> list[Split]:
    """The largest training set and the test set of the learning curves' first runs."""
    trials = [draw_trials(index, protocol, run)[-1] for run in range(count)]
    return [(trial.train, trial.test) for trial in trials]


def model_parameters(representations: Any, seed: int, n_jobs: int) -> dict[str, Any]:
    """The arguments of `train`, where `representations` is `auto` or a list.

    The list holds definitions, and the names of matrices or of the model's own views.
    """
    if representations != "auto":
        representations = [
            Representation.from_dict(each) if isinstance(each, dict) else each
            for each in representations
        ]
    return {"representations": representations, "random_state": seed, "n_jobs": n_jobs}


def predict_held_out(
    data: Dataset, classes: np.ndarray, split: Split, **parameters: Any
) -> dict[str, Any]:
    """Choose and train a model on one side of `split`, and classify the other side.

    Returns the test `rows`; for each the `predicted` class number, its `confidence`, and the
    `own_posterior` of its given label; and the `description` of the model.
    """
    assert data.labels is not None
    training, test = split
    model = train(data, training, **parameters)
    posteriors = np.zeros((len(test), len(classes)))
    known = np.searchsorted(classes, model.classes)
    posteriors[:, known] = model.posteriors(data, test, n_jobs=parameters["n_jobs"])
    given = np.searchsorted(classes, data.labels[test])
    return {
        "rows": test,
        "predicted": posteriors.argmax(axis=1),
        "confidence": posteriors.max(axis=1),
        "own_posterior": posteriors[np.arange(len(test)), given],
        "description": model.summary["description"],
    }
