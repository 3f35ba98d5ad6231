"""A trained default model. Predicting needs NumPy alone, unless it uses a compiled measure."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import numpy as np

from dissim.base.checks import check_number
from dissim.base.errors import InputError, ObjectError, naming
from dissim.base.threads import blocks, thread_map
from dissim.classifiers.fusion import similarities
from dissim.classifiers.nearest import class_distances, favour
from dissim.classifiers.stacking import Stack
from dissim.datasets.columns import find_columns, find_matrices
from dissim.datasets.dataset import Dataset, Objects
from dissim.measures.features import BLOCK
from dissim.model.distance import WeightedSum
from dissim.model.familiarity import Familiarity, remoteness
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

    def posteriors(self, squared: np.ndarray) -> np.ndarray:
        """Calibrated posteriors (n, C). `squared` (n, r) is used up."""
        return np.exp(self.stack.log_posteriors(self.scores(squared, len(self.stack.weights))))


class Fallback(NamedTuple):
    """In format 1, a `rule` for images outside the `class_ranges` of their likeliest class."""

    rule: Rule
    ranges: np.ndarray


class Prediction(NamedTuple):
    """What a model says of n objects.

    Attributes
    ----------
    posteriors : (n, C) array, NaN for an object that cannot be used
    familiar : (n,) array of bool
    neighbours, distances : (n, K) arrays of the nearest prototypes' numbers, and their distances
    faults : why each object that cannot be used cannot, by its row in the data set
    """

    posteriors: np.ndarray
    familiar: np.ndarray
    neighbours: np.ndarray
    distances: np.ndarray
    faults: dict[int, str]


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
    prototype_rows, prototype_names : (r,) arrays
        The prototypes' places in the training set, and their names. Rotated copies come after them.
    familiarity : Familiarity or None
        Models of format 1 have none, and do not know their prototypes' places or names.
    fallback : Fallback or None
    """

    kind: str
    classes: np.ndarray
    rule: Rule
    summary: Summary
    columns: np.ndarray
    matrices: tuple[str, ...] = ()
    reading: dict[str, Any] = field(default_factory=dict)
    prototype_rows: np.ndarray | None = None
    prototype_names: np.ndarray | None = None
    familiarity: Familiarity | None = None
    fallback: Fallback | None = None

    def posteriors(
        self, dataset: Dataset, rows: np.ndarray | None = None, n_jobs: int = -1
    ) -> np.ndarray:
        """Calibrated posteriors (n, C) of the objects at `rows`, all by default."""
        return self.predict(dataset, rows, n_jobs=n_jobs).posteriors

    def predict(
        self,
        dataset: Dataset,
        rows: np.ndarray | None = None,
        *,
        n_neighbors: int = 1,
        skip_faults: bool = False,
        n_jobs: int = -1,
    ) -> Prediction:
        """Classify the objects at `rows`, all by default, and find their nearest prototypes.

        Matrices, prototypes and features are matched by name, and any others are ignored. An
        object that cannot be used is an error, unless `skip_faults` is set.
        """
        if dataset.kind != self.kind and {dataset.kind, self.kind} != {"vectors", "tables"}:
            raise InputError(f"The model classifies {self.kind}, but was given {dataset.kind}")
        check_number("n_neighbors", n_neighbors, 1, self.real_prototypes)
        wanted = np.arange(len(dataset)) if rows is None else np.arange(len(dataset))[rows]
        objects, count = self._as_in_training(dataset), len(wanted)
        found = Prediction(
            np.full((count, len(self.classes)), np.nan),
            np.zeros(count, bool),
            np.zeros((count, n_neighbors), np.intp),
            np.full((count, n_neighbors), np.nan),
            dict(dataset.faults),
        )
        parts = blocks(count, BLOCK)
        inner = n_jobs if len(parts) == 1 else 1

        def run(part: slice) -> None:
            places = np.arange(part.start, part.stop)
            while len(places := places[~np.isin(wanted[places], list(found.faults))]):
                try:
                    answers = self._classify(objects, wanted[places], n_neighbors, inner)
                except ObjectError as error:
                    if not skip_faults:
                        raise
                    found.faults[error.index] = f"{dataset.names[error.index]} {error.cause}"
                    continue
                for column, answer in zip(found[:4], answers, strict=True):
                    column[places] = answer
                return

        with naming(dataset.names):
            thread_map(run, parts, n_jobs, progress="Classifying")
        return found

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

    @property
    def real_prototypes(self) -> int:
        """How many of the prototypes are training objects, and no rotated copies."""
        return len(self.rule.weights if self.prototype_rows is None else self.prototype_rows)

    def _classify(
        self, objects: Objects, rows: np.ndarray, n_neighbors: int, n_jobs: int
    ) -> tuple[np.ndarray, ...]:
        """The arrays of a `Prediction` for one block."""
        squared = self.rule.distance.with_objects(objects).squares(rows, n_jobs)
        if (unusable := ~np.isfinite(squared).all(axis=1)).any():
            raise ObjectError(rows[unusable.argmax()], "has a value that is missing or too large")
        real = squared[:, : self.real_prototypes]
        first = real.argmin(axis=1)[:, None]
        neighbours = first if n_neighbors == 1 else real.argsort(kind="stable")[:, :n_neighbors]
        distances, remote = np.sqrt(np.take_along_axis(real, neighbours, 1)), remoteness(real)
        posteriors = self.rule.posteriors(squared)

        def is_reframed(ranges: np.ndarray) -> np.ndarray:
            found = framings(self.rule.distance, objects, rows, n_jobs)
            low, high = ranges[:, posteriors.argmax(axis=1)]
            return ((found < low) | (found > high)).any(axis=1)

        if self.fallback and (strange := is_reframed(self.fallback.ranges)).any():
            blind = self.fallback.rule
            squared = blind.distance.with_objects(objects).squares(rows[strange], n_jobs)
            posteriors[strange] = blind.posteriors(squared)
        trust = np.ones(len(rows))
        if self.familiarity:
            # The nudge exceeds the rounding of float32, by which an exact tie would else be broken.
            posteriors = favour(posteriors, self.rule.prototype_labels[first[:, 0]], 1e-5)
            trust = self.familiarity.trust(remote)
            if self.familiarity.ranges is not None:
                trust[is_reframed(self.familiarity.ranges)] = 0
            posteriors = self.familiarity.temper(posteriors, trust)
        return posteriors, trust == 1, neighbours, distances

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
