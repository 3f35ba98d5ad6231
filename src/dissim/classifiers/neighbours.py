"""The nearest-prototype, k-nearest-neighbour and Parzen rules as scikit-learn estimators."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from dissim.base.checks import check_number, is_precomputed
from dissim.base.errors import InputError
from dissim.base.sampling import Seed, proportional_sample
from dissim.base.threads import blocks, thread_map
from dissim.classifiers.inputs import (
    PosteriorClassifier,
    check_labels,
    checked_groups,
    checked_input,
    pairwise_tags,
)
from dissim.classifiers.nearest import (
    class_distances,
    favour,
    nearest_log_posteriors,
    neighbour_votes,
    parzen_posteriors,
)
from dissim.classifiers.transformer import DissimilarityTransformer
from dissim.datasets.dataset import Objects
from dissim.measures.representation import RepresentationLike

SAMPLE = 1000
BLOCK_ENTRIES = 1 << 19


class NearestPrototypeClassifier(PosteriorClassifier):
    """Give each object the class of its nearest prototype, with Duin and Tax's posteriors.

    The parameters are those of `DissimilarityTransformer`, for one representation.
    """

    def __init__(
        self,
        representation: RepresentationLike = "euclidean",
        *,
        prototypes: int | None = None,
        selection: str = "random",
        kind: str | None = None,
        random_state: Seed = 0,
        n_jobs: int = -1,
    ) -> None:
        self.representation = representation
        self.prototypes = prototypes
        self.selection = selection
        self.kind = kind
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Objects, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Keep the prototypes. Validation, if any, leaves out `groups` and equal objects whole."""
        objects = checked_input(self, self.representation, X, reset=True)
        self.classes_, labels = check_labels(objects, y)
        several = is_precomputed(self.representation) and objects.ndim == 3
        if several or isinstance(self.representation, list | tuple):
            raise InputError("Give one representation; a combiner can join several rules")
        self.transformer_ = DissimilarityTransformer(
            self.representation,
            prototypes=self.prototypes,
            selection=self.selection,
            random_state=self.random_state,
            n_jobs=self.n_jobs,
        ).fit_checked(objects, labels)
        self.prototype_labels_ = labels[self.transformer_.prototype_indices_]
        self._tune(objects, labels, groups)
        return self

    def predict_proba(self, X: Objects) -> np.ndarray:
        """Posteriors (n, C), computed a block of objects at a time."""
        check_is_fitted(self, "prototype_labels_")
        objects = checked_input(self, self.representation, X, reset=False)

        parts = blocks(len(objects), max(256, BLOCK_ENTRIES // len(self.prototype_labels_)))
        inner = self.n_jobs if len(parts) == 1 else 1
        order = None if self.prototypes is None else self.transformer_.prototype_indices_.argsort()
        labels = self.prototype_labels_ if order is None else self.prototype_labels_[order]

        def classify(part: slice) -> np.ndarray:
            rows = np.arange(part.start, part.stop)
            distances = self.transformer_.measure(objects, rows, inner)
            # Of the prototypes that are equally near, the first in the training set decides.
            in_order = distances if order is None else distances[:, order]
            return favour(self._classify(distances), labels[in_order.argmin(axis=1)])

        return np.concatenate(thread_map(classify, parts, self.n_jobs))

    def _tune(self, objects: Objects, labels: np.ndarray, groups: ArrayLike | None) -> None:
        """Choose what the rule leaves to the training data. The nearest prototype has nothing."""

    def _classify(self, distances: np.ndarray) -> np.ndarray:
        nearest = class_distances(distances, self.prototype_labels_, len(self.classes_))[0]
        return np.exp(nearest_log_posteriors(nearest))

    def _left_out(
        self, objects: Objects, labels: np.ndarray, groups: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """A sample's distances, infinite to prototypes of its own group, and its labels."""
        sample = proportional_sample(labels, SAMPLE, np.random.default_rng(self.random_state))
        merged = checked_groups(objects, groups)
        own = merged[sample, None] == merged[self.transformer_.prototype_indices_]
        distances = np.where(own, np.inf, self.transformer_.measure(objects, sample, self.n_jobs))
        usable = ~own.all(axis=1)
        return distances[usable], labels[sample][usable]

    def __sklearn_tags__(self) -> Tags:
        return pairwise_tags(super().__sklearn_tags__(), is_precomputed(self.representation))


def _best(path: np.ndarray, labels: np.ndarray) -> int:
    """Which of K sets of posteriors (K, n, C) has the smallest Brier score; the first if n is 0."""
    truth = labels[:, None] == np.arange(path.shape[2])
    return int(np.square(path - truth).sum(axis=(1, 2)).argmin())


class NeighboursClassifier(NearestPrototypeClassifier):
    """The vote of the k nearest training objects.

    Parameters
    ----------
    k : "auto" or int
        "auto" chooses `k_` by the leave-one-out Brier score.
    """

    prototypes, selection = None, "random"

    def __init__(
        self,
        representation: RepresentationLike = "euclidean",
        *,
        k: int | str = "auto",
        kind: str | None = None,
        random_state: Seed = 0,
        n_jobs: int = -1,
    ) -> None:
        self.representation = representation
        self.k = k
        self.kind = kind
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _tune(self, objects: Objects, labels: np.ndarray, groups: ArrayLike | None) -> None:
        if self.k != "auto":
            check_number("k", self.k, 1, len(labels))
            self.k_ = int(self.k)
            return
        distances, truth = self._left_out(objects, labels, groups)
        room = np.isfinite(distances).sum(axis=1).min(initial=len(labels))
        counts = [k for k in (1, 3, 5, 7, 11, 15, 23, 35, 51) if k <= room]
        path = neighbour_votes(distances, labels, len(self.classes_), counts)
        self.k_ = counts[_best(path, truth)]

    def _classify(self, distances: np.ndarray) -> np.ndarray:
        return neighbour_votes(distances, self.prototype_labels_, len(self.classes_), [self.k_])[0]


class ParzenClassifier(NearestPrototypeClassifier):
    """The Parzen rule: each training object votes with weight exp(-d² / 2h²).

    Parameters
    ----------
    width : "auto" or float
        The h. "auto" chooses `width_` by the leave-one-out Brier score.
    """

    prototypes, selection = None, "random"

    def __init__(
        self,
        representation: RepresentationLike = "euclidean",
        *,
        width: float | str = "auto",
        kind: str | None = None,
        random_state: Seed = 0,
        n_jobs: int = -1,
    ) -> None:
        self.representation = representation
        self.width = width
        self.kind = kind
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _tune(self, objects: Objects, labels: np.ndarray, groups: ArrayLike | None) -> None:
        if self.width != "auto":
            check_number("width", self.width, 1e-150, 1e150, whole=False)
            self.width_ = float(self.width)
            return
        distances, truth = self._left_out(objects, labels, groups)
        nearest = np.where(distances > 0, distances, np.inf).min(axis=1)
        apart = nearest[np.isfinite(nearest)]
        widths = (np.median(apart) if len(apart) else 1) * 2 ** np.arange(-4, 4.1, 0.5)

        def posteriors(part: slice) -> np.ndarray:
            return parzen_posteriors(distances[part], labels, len(self.classes_), widths)

        parts = thread_map(posteriors, blocks(max(len(truth), 1), 32), self.n_jobs)
        self.width_ = float(widths[_best(np.concatenate(parts, axis=1), truth)])

    def _classify(self, distances: np.ndarray) -> np.ndarray:
        labels = self.prototype_labels_
        return parzen_posteriors(distances, labels, len(self.classes_), [self.width_])[0]
