"""A trained default model. Predicting needs NumPy alone, unless a view has a compiled measure."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dissim.base.errors import InputError, naming
from dissim.classifiers.framing import framings
from dissim.classifiers.nearest import class_distances
from dissim.classifiers.stacking import Stack
from dissim.classifiers.views import Space, map_objects
from dissim.datasets.dataset import Dataset, take
from dissim.datasets.parts import numbered

# Similarities stop at exp(-25), since subnormal products would slow the solver many times over.
FARTHEST = 25


def similarities(squared: np.ndarray, sharpness: float, power: int) -> np.ndarray:
    """exp(-sharpness d^power) for a power of 1 or 2, computed in place of the squares of d."""
    if power == 1:
        np.sqrt(squared, out=squared)
    squared *= -sharpness
    return np.exp(np.clip(squared, -FARTHEST, 0, out=squared), out=squared)


def nearest_scores(squared: np.ndarray, prototype_labels: np.ndarray, n_classes: int) -> np.ndarray:
    """The nearest-prototype rule as scores (n, C): minus the log of each class's distance."""
    nearest = class_distances(squared, prototype_labels, n_classes)[0]
    return -0.5 * np.log(np.minimum(nearest, 1e4) + 1e-3)


@dataclass(frozen=True, eq=False)
class Rule:
    """All that is learned: from the distances of a `Space` to calibrated posteriors.

    `weights` (r, C) are the ridge rule's. `stack` calibrates its scores, and if it has a second
    weight, combines them with the nearest-prototype rule's.
    """

    space: Space
    sharpness: float
    power: int
    weights: np.ndarray
    prototype_labels: np.ndarray
    stack: Stack

    def scores(self, squared: np.ndarray, members: int) -> np.ndarray:
        """The first `members` members' scores (members, n, C). `squared` (n, r) is used up."""
        scores = np.empty((members, len(squared), self.weights.shape[1]))
        if members > 1:
            scores[1] = nearest_scores(squared, self.prototype_labels, self.weights.shape[1])
        scores[0] = similarities(squared, self.sharpness, self.power) @ self.weights
        return scores

    def posteriors(
        self, objects_at: Callable[[np.ndarray], Any], rows: np.ndarray, n_jobs: int
    ) -> np.ndarray:
        """Calibrated posteriors (n, C) of `objects_at(rows)`, a block at a time."""

        def items_of(some: np.ndarray) -> list[Any]:
            objects = objects_at(some)
            return [view.describe(objects) for view in self.space.views]

        def classify(squared: np.ndarray, _: slice) -> np.ndarray:
            return np.exp(self.stack.log_posteriors(self.scores(squared, len(self.stack.weights))))

        parts = self.space.map_blocks(classify, items_of, rows, n_jobs)
        return np.concatenate([np.empty((0, self.weights.shape[1])), *parts])


class Fallback(NamedTuple):
    """A `rule` blind to framing, for images outside the `class_ranges` of their likeliest class."""

    rule: Rule
    ranges: np.ndarray


@dataclass(frozen=True, eq=False)
class Model:
    """What `train` makes and `load_model` reads.

    Attributes
    ----------
    kind : {"images", "vectors", "strings", "matrices"}
    classes : (C,) array, sorted
    summary : dict
        What was chosen: `description`, `candidates`, and the settings.
    columns : (r,) array of str
        The names of the features of vectors, or of the prototypes of matrices; else empty.
    matrices : tuple of str
    reading : dict
        The options of `dissim.load` with which new objects are to be read.
    fallback : Fallback or None
        Present if `rule` relies on where or how large the ink is.
    """

    kind: str
    classes: np.ndarray
    rule: Rule
    summary: dict[str, Any]
    columns: np.ndarray
    matrices: tuple[str, ...] = ()
    reading: dict[str, Any] = field(default_factory=dict)
    fallback: Fallback | None = None

    def posteriors(
        self, dataset: Dataset, rows: np.ndarray | None = None, n_jobs: int = -1
    ) -> np.ndarray:
        """Calibrated posteriors (n, C) of the objects at `rows`, all by default.

        Matrices, prototypes and features are matched by name, and any others are ignored.
        """
        if dataset.kind != self.kind:
            raise InputError(f"The model classifies {self.kind}, but was given {dataset.kind}")
        rows = np.arange(len(dataset)) if rows is None else np.arange(len(dataset))[rows]
        columns = self._find_columns(dataset) if len(self.columns) else None
        matrices = self._find_matrices(dataset) if self.kind == "matrices" else None

        def objects_at(some: np.ndarray) -> Any:
            objects = take(dataset.objects, some)
            if columns is not None:
                objects = objects.take(columns, axis=1)
            if matrices is not None:
                objects = np.atleast_3d(objects).take(matrices, axis=2)
            return objects

        with naming(dataset.names):
            posteriors = self.rule.posteriors(objects_at, rows, n_jobs)
            if self.fallback and len(rows):
                found = map_objects(framings, dataset.objects, rows, n_jobs)
                low, high = self.fallback.ranges[:, posteriors.argmax(axis=1)]
                strange = ((found < low) | (found > high)).any(axis=1)
                other = self.fallback.rule.posteriors(objects_at, rows[strange], n_jobs)
                posteriors[strange] = other
        return posteriors

    def save(self, path: str | Path) -> None:
        """Write the model file, atomically."""
        from dissim.classifiers.model_file import save_model

        save_model(self, path)

    def _find_columns(self, dataset: Dataset) -> np.ndarray:
        given, count = column_names(dataset), len(self.columns)
        needed = np.arange(count)
        if self.kind == "matrices":
            needed = np.concatenate([getattr(view, "columns") for view in self.rule.space.views])  # noqa: B009
        what = "prototypes" if self.kind == "matrices" else "features"
        unnamed = [np.array_equal(names, numbered(len(names))) for names in (given, self.columns)]
        # Names that are only positions cannot tell a missing or extra column from a shifted one.
        # A labelled matrix may be the very one that the model was trained on a part of.
        strict = any(unnamed) if what == "features" else all(unnamed) and dataset.labels is None
        if strict and len(given) != count:
            raise InputError(f"The model has {count} {what}, but the data has {len(given)} columns")
        found = _find(self.columns.tolist(), given.tolist())
        missing = self.columns[np.unique(needed[found[needed] < 0])]
        if not len(missing):
            return found
        if any(unnamed) and len(given) == count:
            return np.arange(count)
        listed = ", ".join(missing[:5]) + (", ..." if len(missing) > 5 else "")
        raise InputError(
            f"The data has no column for {len(missing)} of the model's {what}: {listed}"
        )

    def _find_matrices(self, dataset: Dataset) -> list[int]:
        given = matrix_names(dataset)
        used = {self.matrices[getattr(view, "matrix")] for view in self.rule.space.views}  # noqa: B009
        if len(given) == len(self.matrices) == 1:
            return [0]
        if missing := sorted(used - set(given)):
            raise InputError(
                f"The model needs the matrices {', '.join(missing)}, but the data has "
                f"{', '.join(given)}. Name them as in training."
            )
        return [given.index(name) if name in used else 0 for name in self.matrices]


def _find(wanted: list[str], given: list[str]) -> np.ndarray:
    """Each wanted name's place in `given`, or -1. Case is ignored where no two names then agree."""
    exact = {name: place for place, name in enumerate(given)}
    loose = {name.casefold(): place for place, name in enumerate(given)}
    for names in wanted, given:
        loose |= {key: -1 for key, count in Counter(map(str.casefold, names)).items() if count > 1}
    return np.array([exact.get(name, loose.get(name.casefold(), -1)) for name in wanted])


def column_names(dataset: Dataset) -> np.ndarray:
    """The names of the columns of vectors or matrices; none for other kinds."""
    if dataset.kind not in ("vectors", "matrices"):
        return np.array([], str)
    if dataset.columns is None:
        return np.array(numbered(dataset.objects.shape[1]))
    return np.asarray(dataset.columns, dtype=str)


def matrix_names(dataset: Dataset) -> tuple[str, ...]:
    """The names of a data set's matrices."""
    return dataset.matrices or tuple(numbered(np.atleast_3d(dataset.objects).shape[2]))
