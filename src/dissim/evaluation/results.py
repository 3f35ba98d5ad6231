"""Measured errors: the name of each method, and its curves over the runs."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dissim.base.files import read_json, write_json


class Method(NamedTuple):
    """A way to classify, in the words of `errors.csv`."""

    editing: str
    classifier: str
    representations: str
    combiner: str


def method(
    classifier: str, representations: Iterable[str], combiner: str = "none", editing: str = "none"
) -> Method:
    """Name a method; the order of `representations` does not matter."""
    return Method(editing, classifier, "+".join(sorted(representations)), combiner)


class Measurement(NamedTuple):
    """One method's errors in one trial, for each number of prototypes a class."""

    run: int
    train_size: int
    method: Method
    prototypes: list[int]
    error: list[float]
    balanced_error: list[float]


def error_rates(mistakes: np.ndarray, counts: np.ndarray) -> tuple[list[float], list[float]]:
    """Plain and balanced errors from `mistakes` (K, C) among `counts` (C,) test objects."""
    tested = counts > 0
    balanced = (mistakes[:, tested] / counts[tested]).mean(axis=1)
    return (mistakes.sum(axis=1) / counts.sum()).tolist(), balanced.tolist()


@dataclass(frozen=True)
class Curve:
    """Errors of shape (runs, K), against `prototypes` (K,) a class."""

    runs: list[int]
    prototypes: np.ndarray
    error: np.ndarray
    balanced_error: np.ndarray


Curves = dict[tuple[int, Method], Curve]


def save_curves(path: str | Path, curves: Curves) -> None:
    """Store curves in full precision."""
    write_json(path, [(size, name, vars(curve)) for (size, name), curve in curves.items()])


def read_curves(path: str | Path) -> Curves:
    """Read what `save_curves` wrote."""
    curves = {}
    for size, name, fields in read_json(path):
        runs = fields.pop("runs")
        arrays = {key: np.array(values) for key, values in fields.items()}
        curves[size, Method(*name)] = Curve(runs, **arrays)
    return curves


def training_sizes(curves: Curves) -> list[int]:
    """The training sizes of some curves, from the smallest."""
    return sorted({size for size, _ in curves})


def standard_deviation(errors: np.ndarray) -> np.ndarray:
    """The standard deviation over runs, the first axis; zero for a single run."""
    return errors.std(axis=0, ddof=min(1, len(errors) - 1))
