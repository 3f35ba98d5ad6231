"""The default model's errors on standard test sets. Each test object is seen only to be scored."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dissim.base.errors import InputError
from dissim.base.threads import thread_count
from dissim.datasets.builtin import load_builtin
from dissim.datasets.dataset import Dataset, take
from dissim.datasets.groups import object_groups
from dissim.evaluation.splits import Split, split_run
from dissim.evaluation.statistics import mean_interval, proportion_interval
from dissim.io.loading import load
from dissim.measures.preprocessing import preprocess
from dissim.model.candidates import Choice
from dissim.model.training import train

TASKS = "nist_3_8", "nist_all", "mnist", "letters"
RUNS = 25
MNIST_TRAINING = 60_000
# In NIST's letters, where the ink lies in its frame tells something of its class.
FRAMED = ["gradient", "slanted_gradient", "rings", "frame", "pose"]

# Given the data, the training and the test rows, and threads, returns the test rows' labels.
Predictor = Callable[[Dataset, np.ndarray, np.ndarray, int], np.ndarray]


def score_task(name: str, n_jobs: int = -1, path: str | Path | None = None) -> list[dict[str, Any]]:
    """Train and test on one task.

    Parameters
    ----------
    name : str
        "nist_3_8": Delft's threes and eights, in 25 random halvings. "nist_all": its ten digits,
        halved once. "mnist": the official split. "letters": the images at `path`, halved once,
        with a tuned support vector machine on HOG features beside the default model.

    Returns
    -------
    list of dict
        For each method: `task`, `method`, `error`, the `low` and `high` ends of its 95% interval,
        `test_size` and `runs`, and the `seconds` of all fitting and predicting.
    """
    methods: dict[str, Predictor] = {"default model": default_model}
    if name == "nist_3_8":
        data = load_builtin("nist", classes=(3, 8))
        splits = halvings(data, RUNS)
    elif name == "nist_all":
        data = load_builtin("nist")
        splits = halvings(data, 1)
    elif name == "mnist":
        data = load_builtin("mnist", enlarge=False)
        splits = [(np.arange(MNIST_TRAINING), np.arange(MNIST_TRAINING, len(data)))]
    elif name == "letters":
        if path is None:
            raise InputError("The task letters needs the path of its images")
        data = load(path, kind="images", n_jobs=n_jobs)
        splits = halvings(data, 1)
        methods["default model with frame and pose"] = partial(default_model, choice=FRAMED)
        methods["RBF SVC on HOG features, tuned"] = hog_svc
    else:
        raise InputError(f"Unknown task {name!r}: choose from {', '.join(TASKS)}")
    return [
        {"task": name, "method": words, **_score(method, data, splits, n_jobs)}
        for words, method in methods.items()
    ]


def halvings(data: Dataset, runs: int) -> list[Split]:
    """The training and test rows of the first `runs` runs of seed 0."""
    labels = np.unique(np.asarray(data.labels), return_inverse=True)[1]
    groups = object_groups(data, near=False)
    return [split_run(labels, groups, seed=0, run=run) for run in range(runs)]


def _score(method: Predictor, data: Dataset, splits: list[Split], n_jobs: int) -> dict[str, Any]:
    start, labels = time.perf_counter(), np.asarray(data.labels)
    wrong = [method(data, training, test, n_jobs) != labels[test] for training, test in splits]
    seconds = time.perf_counter() - start
    if len(splits) == 1:
        error, low, high = proportion_interval(int(wrong[0].sum()), len(wrong[0]))
    else:
        error, low, high = mean_interval(np.array([each.mean() for each in wrong]), overlap=1)
    sizes = {"test_size": len(wrong[0]), "runs": len(splits)}
    return {"error": error, "low": max(low, 0.0), "high": high, **sizes, "seconds": seconds}


def default_model(
    data: Dataset, training: np.ndarray, test: np.ndarray, n_jobs: int, choice: Choice = "auto"
) -> np.ndarray:
    """What `DissimilarityClassifier()` and `dissim run` fit."""
    model = train(data, training, representations=choice, n_jobs=n_jobs)
    return model.classes[model.posteriors(data, test, n_jobs).argmax(axis=1)]


def hog_svc(data: Dataset, training: np.ndarray, test: np.ndarray, n_jobs: int) -> np.ndarray:
    """scikit-learn's RBF SVC on scikit-image's HOG features.

    Five-fold validation on the training rows chooses C, gamma, the size of the cells, and whether
    the features describe the whole frame or the ink scaled to fit.
    """
    from joblib import parallel_config
    from skimage.feature import hog
    from skimage.transform import resize
    from sklearn.model_selection import GridSearchCV
    from sklearn.svm import SVC

    images = take(data.objects, np.r_[training, test])
    framings = (
        [resize(image, (64, 64)) for image in images],
        preprocess(images, [{"step": "fit", "size": 64, "margin": 4}], n_jobs),
    )
    labels, tried = np.asarray(data.labels)[training], []
    for frames in framings:
        for cell in 8, 16:
            options = {"pixels_per_cell": (cell, cell), "cells_per_block": (2, 2)}
            features = np.array([hog(frame, **options) for frame in frames])
            known, unknown = np.split(features, [len(training)])
            scale = 1 / known.var(axis=0).sum()
            grid = {"C": [1, 10, 100], "gamma": [scale / 16, scale / 4, scale]}
            with parallel_config("threading", n_jobs=thread_count(n_jobs)):
                tried.append((GridSearchCV(SVC(), grid).fit(known, labels), unknown))
    search, unknown = max(tried, key=lambda pair: pair[0].best_score_)
    return search.predict(unknown)
