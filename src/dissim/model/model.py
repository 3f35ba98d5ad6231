"""A trained default model. Predicting needs NumPy alone, unless it uses a compiled measure."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np

from dissim.base.errors import InputError, naming
from dissim.classifiers.fusion import similarities
from dissim.classifiers.nearest import class_distances
from dissim.classifiers.stacking import Stack
from dissim.datasets.columns import find_columns, find_matrices
from dissim.datasets.dataset import Dataset, Objects
from dissim.model.distance import WeightedSum
from dissim.model.framing import framings


class Summary(TypedDict):
    """What training chose. `representations` gives each one's share of the distance."""

    description: str
    representations: dict[str, float]
    combiner: str
    gamma: float
    power: int
    ridge: float
    prototypes: int
    virtual_objects: int
    validated_on: int
    validation_error: float | None
    candidates: list[Any]
    fallback: NotRequired["Summary"]


def nearest_scores(squared: np.ndarray, prototype_labels: np.ndarray, n_classes: int) -> np.ndarray:
    """The nearest-prototype rule as scores (n, C): minus the log of each class's distance."""
    nearest = class_distances(squared, prototype_labels, n_classes)[0]
    return -0.5 * np.log(np.minimum(nearest, 1e4) + 1e-3)


@dataclass(frozen=True, eq=False)
class Rule:
    """All that is learned: from a weighted sum of distances to calibrated posteriors.

    `weights` (r, C) are those of kernel ridge. `stack` calibrates its scores and, if it has a
    second weight, combines them with the nearest-prototype rule's.
    """

    distance: WeightedSum
    gamma: float
    power: int
    weights: np.ndarray
    prototype_labels: np.ndarray
    stack: Stack

    def scores(self, squared: np.ndarray, members: int) -> np.ndarray:
        """The first `members` members' scores (members, n, C). `squared` (n, r) is used up."""
        scores = np.empty((members, len(squared), self.weights.shape[1]))
        if members > 1:
            scores[1] = nearest_scores(squared, self.prototype_labels, self.weights.shape[1])
        scores[0] = similarities(squared, self.gamma, self.power) @ self.weights
        return scores

    def posteriors(self, objects: Objects, rows: np.ndarray, n_jobs: int) -> np.ndarray:
        """Calibrated posteriors (n, C) of `objects[rows]`, a block at a time."""

        def classify(squared: np.ndarray, _: slice) -> np.ndarray:
            return np.exp(self.stack.log_posteriors(self.scores(squared, len(self.stack.weights))))

        parts = self.distance.with_objects(objects).map_blocks(classify, rows, n_jobs)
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
    kind : str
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
    summary: Summary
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
        if dataset.kind != self.kind and {dataset.kind, self.kind} != {"vectors", "tables"}:
            raise InputError(f"The model classifies {self.kind}, but was given {dataset.kind}")
        rows = np.arange(len(dataset)) if rows is None else np.arange(len(dataset))[rows]
        objects = self._as_in_training(dataset)
        with naming(dataset.names):
            posteriors = self.rule.posteriors(objects, rows, n_jobs)
            if self.fallback and len(rows):
                found = framings(objects, rows, n_jobs)
                low, high = self.fallback.ranges[:, posteriors.argmax(axis=1)]
                strange = ((found < low) | (found > high)).any(axis=1)
                posteriors[strange] = self.fallback.rule.posteriors(objects, rows[strange], n_jobs)
        return posteriors

    def reading_options(self, changes: dict[str, Any]) -> dict[str, Any]:
        """The options of `dissim.load` for new objects: those of training, with some `changes`."""
        options = {"header": self.columns.tolist()} | self.reading | {"kind": self.kind} | changes
        # Similarities must be converted by the constants of training.
        if options.get("similarities") and "similarities" in self.reading:
            options["similarities"] = self.reading["similarities"]
        return options

    def save(self, path: str | Path) -> None:
        """Write the model file, atomically."""
        from dissim.model.model_file import save_model

        save_model(self, path)

    def _as_in_training(self, dataset: Dataset) -> Objects:
        """The objects, with any columns and matrices in the order that the model knows."""
        if not len(self.columns):
            return dataset.objects
        if self.kind != "matrices":
            columns = find_columns(self.columns, np.arange(len(self.columns)), dataset)
            return dataset.objects.take(columns, axis=1)
        sources: Any = self.rule.distance.sources
        needed = np.concatenate([source.columns for source in sources])
        columns = find_columns(self.columns, needed, dataset)
        matrices = find_matrices(self.matrices, {source.matrix for source in sources}, dataset)
        return np.atleast_3d(dataset.objects)[:, columns[:, None], matrices]
