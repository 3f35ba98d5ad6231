"""The default model's errors that the manual quotes: `python -m benchmarks.quality [NAME]...`."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score

import dissim
from benchmarks.bench_series import peer, split_sets
from benchmarks.harness import real_data
from dissim.base.sampling import proportional_sample
from dissim.datasets.dataset import Dataset
from dissim.evaluation.assessment import assess, fold_splits
from dissim.evaluation.design import index_objects
from dissim.evaluation.splits import flip_labels
from dissim.model.training import train
from dissim.series.steps import resampled

Rows = Iterator[list[Any]]


def credit() -> Dataset:
    return dissim.load(real_data() / "tables" / "credit.csv", label_column="default")


def vectors(values: np.ndarray, labels: np.ndarray) -> Dataset:
    return Dataset("vectors", values, labels, np.arange(len(labels)).astype(str))


def numbers(data: Dataset) -> np.ndarray:
    return np.unique(data.labels, return_inverse=True)[1]


def error(data: Dataset, training: np.ndarray, test: np.ndarray, **options: Any) -> float:
    model = train(data, training, **options)
    return np.mean(model.classes[model.posteriors(data, test).argmax(axis=1)] != data.labels[test])


def tables() -> Rows:
    yield ["Data", "Default model", "HistGradientBoostingClassifier"]
    penguins = real_data() / "tables" / "penguins.csv"
    named = {"German credit": credit(), "Penguins, species": dissim.load(penguins)}
    for name, data in (
        named | {"Penguins, sex": dissim.load(penguins, label_column="sex")}
    ).items():
        frame = pd.DataFrame(data.objects).infer_objects()
        frame = frame.astype(dict.fromkeys(frame.select_dtypes("str"), "category"))
        folds = StratifiedKFold(shuffle=True, random_state=0)
        rivals = dissim.DissimilarityClassifier(), HistGradientBoostingClassifier()
        yield [
            name,
            *(1 - cross_val_score(each, frame, data.labels, cv=folds).mean() for each in rivals),
        ]


def doubts() -> Rows:
    yield ["Data", "Error", "Doubted, none flipped", "Precision, 10% flipped", "Recall"]
    rng = np.random.default_rng(7)
    sides = np.arange(1000) % 2
    named = {
        "1,000 digits": dissim.load_builtin("digits", per_class=100, seed=7),
        "400 fours and nines": dissim.load_builtin("digits", classes=[4, 9], per_class=200, seed=7),
        "569 tumours": vectors(*load_breast_cancer(return_X_y=True)),
        "1,000 overlapping Gaussians": vectors(
            rng.normal(0.4 * sides[:, None], 1, (1000, 10)), sides
        ),
        "German credit": credit(),
    }
    for name, data in named.items():
        row: list[Any] = [name]
        for share in 0, 0.1:
            given = flip_labels(numbers(data), share, rng)
            noisy = replace(data, labels=given.astype(str))
            index = index_objects(noisy, [len(data)] * 10, 0)
            options = {
                "representations": "auto",
                "max_prototypes": None,
                "random_state": 0,
                "n_jobs": -1,
            }
            found = assess(noisy, index, fold_splits(index, 5, 0), options, with_variations=False)
            doubted = np.concatenate([split["rows"] for split in found["splits"]])[
                found["doubtful"]
            ]
            flipped = given != numbers(data)
            if not share:
                row += [found["performance"]["error"].value, len(doubted)]
            else:
                row += [flipped[doubted].mean() if len(doubted) else "none doubted"]
                row += [flipped[doubted].sum() / flipped.sum()]
        yield row


def prototypes() -> Rows:
    yield ["Data", "All prototypes", "A selected tenth", "Trained on a random tenth"]
    named = {
        "2,000 digits": dissim.load_builtin("digits", per_class=400),
        "1,000 letters": dissim.load(real_data() / "sd19-letters.zip"),
        "1,000 DNA sequences": dissim.load(real_data() / "sequences" / "EP300.train.fasta"),
    }
    for name, data in named.items():
        rng, labels = np.random.default_rng(0), numbers(data)
        training, test = np.split(rng.permutation(len(data)), 2)
        tenth = len(training) // 10
        draws = [training[proportional_sample(labels[training], tenth, rng)] for _ in range(5)]
        random = np.mean([error(data, draw, test) for draw in draws])
        yield [
            name,
            error(data, training, test),
            error(data, training, test, max_prototypes=tenth),
            random,
        ]


def confidences() -> Rows:
    data = dissim.load_builtin("digits")
    model, test = train(data, np.arange(0, len(data), 10)), np.arange(len(data)) % 10 > 0
    found, truth = model.predict(data, test), numbers(data)[test]
    confidence, right = found.posteriors.max(axis=1), found.posteriors.argmax(axis=1) == truth
    yield ["Confidence", "Objects", "Mean confidence", "Share right"]
    bands = np.digitize(confidence, [0.6, 0.9, 0.99])
    for band, name in enumerate(["below 0.6", "0.6 to 0.9", "0.9 to 0.99", "from 0.99"]):
        own = bands == band
        yield [name, int(own.sum()), confidence[own].mean(), right[own].mean()]
    plain = replace(model, familiarity=None).posteriors(data, test)
    losses = [f"log loss {log_loss(truth, each):.3f}" for each in (found.posteriors, plain)]
    yield ["unfamiliar; with and without tempering", 1 - found.familiar.mean(), *losses]


def series() -> Rows:
    yield ["Data", "Default model", "DTW 1-NN", "MiniRocket"]
    for name, (X, y, new, truth) in split_sets(real_data() / "series" / "irregular").items():
        ours = 1 - dissim.DissimilarityClassifier(kind="series").fit(X, y).score(new, truth)
        # MiniRocket needs one length.
        longest = max(each.shape[1] for each in X)
        even = [np.array([resampled(each, longest) for each in own]) for own in (X, new)]
        jobs = ("dtw", (X, y, new, truth)), ("minirocket", (even[0], y, even[1], truth))
        yield [name, ours, *(peer("errors", job[:1], job).answer[0] for job in jobs)]


def sequences() -> Rows:
    yield ["Data", "Error", "AUC"]
    for name in "EP300", "1.1":
        training, test = (
            real_data() / "sequences" / f"{name}.{side}.fasta" for side in ("train", "test")
        )
        data = dissim.load(training, test=test)
        posteriors, truth = train(data).posteriors(data, data.test), numbers(data)[data.test]
        area = roc_auc_score(truth, posteriors[:, 1])
        yield [name, np.mean(posteriors.argmax(axis=1) != truth), f"{area:.3f}"]


TABLES = {
    each.__name__: each for each in (tables, doubts, prototypes, confidences, series, sequences)
}

if __name__ == "__main__":
    for table in sys.argv[1:] or TABLES:
        for cells in TABLES[table]():
            texts = (f"{cell:.2%}" if isinstance(cell, float) else str(cell) for cell in cells)
            print(f"| {' | '.join(texts)} |", flush=True)
        print()
