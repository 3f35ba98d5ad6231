"""Measured errors: the name of each method, its curves over the runs, and their tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dissim.base.files import read_json, write_json

METHOD_COLUMNS = (
    "train_size",
    "prototypes",
    "editing",
    "classifier",
    "representations",
    "combiner",
)
ERROR_COLUMNS = ("run", *METHOD_COLUMNS, "error", "balanced_error")
SUMMARY_COLUMNS = (*METHOD_COLUMNS, "runs", "error", "error_sd", "balanced_error")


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


def gather(measurements: Iterable[Any]) -> Curves:
    """Arrange measurements, as made or as read from JSON, by training size and method."""
    points: dict[Any, dict[int, dict[int, Any]]] = defaultdict(lambda: defaultdict(dict))
    for run, size, name, counts, *errors in measurements:
        points[size, Method(*name)][run].update(zip(counts, zip(*errors, strict=True), strict=True))
    curves = {}
    for key, by_run in sorted(points.items()):
        runs = sorted(by_run)
        counts = sorted(by_run[runs[0]])
        values = np.array([[by_run[run][count] for count in counts] for run in runs])
        curves[key] = Curve(runs, np.array(counts), values[..., 0], values[..., 1])
    return curves


def gather_files(paths: Iterable[str]) -> Curves:
    """`gather` the measurements of several JSON files."""
    return gather(measurement for path in paths for measurement in read_json(path))


def save_curves(path: str | Path, curves: Curves) -> None:
    """Store curves for `load_curves`."""
    write_json(path, [(*key, vars(curve)) for key, curve in curves.items()])


def load_curves(path: str | Path) -> Curves:
    """Read what `save_curves` wrote."""
    return {
        (size, Method(*name)): Curve(fields.pop("runs"), *map(np.array, fields.values()))
        for size, name, fields in read_json(path)
    }


def error_rows(experiments: Iterable[Curves]) -> Iterator[tuple[Any, ...]]:
    """The rows of `errors.csv`. A measurement that several experiments share stands once."""
    rows: dict[Any, Any] = {}
    for curves in experiments:
        for (size, name), curve in curves.items():
            errors = np.stack([curve.error, curve.balanced_error], axis=-1).tolist()
            for run, points in zip(curve.runs, errors, strict=True):
                for count, point in zip(curve.prototypes.tolist(), points, strict=True):
                    rows.setdefault((run, size, count, *name), point)
    return ((*key, *point) for key, point in rows.items())


def summary_rows(curves: Curves) -> Iterator[tuple[Any, ...]]:
    """The rows of `summary.csv`: means and standard deviations over the runs."""
    for (size, name), curve in curves.items():
        columns = curve.error.mean(axis=0), spread(curve.error), curve.balanced_error.mean(axis=0)
        for count, *values in zip(curve.prototypes, *columns, strict=True):
            yield size, count, *name, len(curve.runs), *values


def spread(errors: np.ndarray) -> np.ndarray:
    """The standard deviation over runs, the first axis; zero for a single run."""
    return errors.std(axis=0, ddof=min(1, len(errors) - 1))
