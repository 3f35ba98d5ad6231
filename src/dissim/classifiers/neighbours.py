"""The nearest-prototype, k-nearest-neighbour and Parzen rules as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from dissim.base.errors import InputError
from dissim.base.threads import blocks, thread_map
from dissim.classifiers.fitting import stratified_sample
from dissim.classifiers.inputs import (
    PosteriorClassifier,
    check_distances,
    check_labels,
    check_objects,
    checked_groups,
    is_precomputed,
)
from dissim.classifiers.nearest import ClassProducts, class_distances, nearest_log_posteriors
from dissim.classifiers.transformer import DissimilarityTransformer
from dissim.classifiers.views import renumbering
from dissim.datasets.dataset import take
from dissim.images.preprocessing import check_number

SAMPLE = 1000
BLOCK_ENTRIES = 1 << 19


def neighbour_votes(
    distances: np.ndarray, labels: np.ndarray, n_classes: int, counts: Sequence[int]
) -> np.ndarray:
    """Each class's share (K, n, C) of the k nearest prototypes, for each k in `counts`.

    Prototypes tied for the last place share it, so their order does not matter. The nearest
    prototype settles a tied vote.
    """
    most, width = min(max(counts), distances.shape[1]), distances.shape[1]
    nearest = np.sort(np.partition(distances, most - 1, axis=1)[:, :most], axis=1)
    rows, columns = np.divmod(np.flatnonzero(distances <= nearest[:, -1:]), width)
    near, cells = distances[rows, columns], rows * n_classes + labels[columns]

    def tally(chosen: np.ndarray) -> np.ndarray:
        counted = np.bincount(cells[chosen], minlength=len(distances) * n_classes)
        return counted.reshape(-1, n_classes)

    def votes(k: int) -> np.ndarray:
        last = nearest[rows, k - 1]
        inside, tied = tally(near < last), tally(near == last)
        places = k - inside.sum(axis=1, keepdims=True)
        return (inside + tied * places / tied.sum(axis=1, keepdims=True)) / k

    first = votes(1)
    return np.array([(1 - 1e-9) * votes(min(k, most)) + 1e-9 * first for k in counts])


def parzen_posteriors(
    distances: np.ndarray, labels: np.ndarray, n_classes: int, widths: Sequence[float] | np.ndarray
) -> np.ndarray:
    """Each class's share (K, n, C) of the sum of exp(-d² / 2h²), for each h in `widths`."""
    excess = np.square(distances, dtype=np.float64)
    excess -= excess.min(axis=1, keepdims=True)
    members = 1.0 * (labels[:, None] == np.arange(n_classes))
    sums = np.empty((len(widths), len(distances), n_classes))
    for own, width in zip(sums, widths, strict=True):
        exponents = excess * (-0.5 / width**2)
        # Below this the terms are lost in rounding, and subnormal ones would be slow.
        own[:] = np.exp(np.clip(exponents, -300, 0, out=exponents), out=exponents) @ members
    return sums / sums.sum(axis=2, keepdims=True)


class NearestPrototypeClassifier(PosteriorClassifier):
    """Give each object the class of its nearest prototype, with Duin and Tax's posteriors.

    The parameters are those of `DissimilarityTransformer`, for one representation.
    """

    def __init__(
        self,
        representation: Any = "euclidean",
        *,
        prototypes: int | None = None,
        selection: str = "random",
        random_state: Any = 0,
        n_jobs: int = -1,
    ) -> None:
        self.representation = representation
        self.prototypes = prototypes
        self.selection = selection
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Keep the prototypes. Validation, if any, leaves out `groups` and equal objects whole."""
        objects = self._checked(X, reset=True)
        self.classes_, labels = check_labels(objects, y)
        if isinstance(self.representation, list | tuple):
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

    def predict_proba(self, X: Any) -> np.ndarray:
        """Posteriors (n, C), computed a block of objects at a time."""
        check_is_fitted(self, "prototype_labels_")
        objects = self._checked(X, reset=False)

        parts = blocks(len(objects), max(256, BLOCK_ENTRIES // len(self.prototype_labels_)))
        inner = self.n_jobs if len(parts) == 1 else 1

        def classify(part: slice) -> np.ndarray:
            with renumbering(range(part.start, part.stop)):
                return self._classify(objects[part], inner)

        return np.concatenate(thread_map(classify, parts, self.n_jobs))

    def _checked(self, X: Any, *, reset: bool) -> Any:
        if is_precomputed(self.representation):
            return check_distances(self, X, reset=reset, several=False)
        return check_objects(self, X, reset=reset)[1]

    def _tune(self, objects: Any, labels: np.ndarray, groups: Any) -> None:
        self._products = None
        if isinstance(self.representation, str) and self.representation == "euclidean":
            vectors = self.transformer_.prototypes_[0].prepared.values
            if np.ndim(objects[0]) == 1:
                self._products = ClassProducts(vectors, self.prototype_labels_)

    def _classify(self, objects: Any, n_jobs: int) -> np.ndarray:
        def exactly(some: Any) -> np.ndarray:
            distances = self.transformer_.measure(some, n_jobs)
            return class_distances(distances, self.prototype_labels_, len(self.classes_))[0]

        if self._products and isinstance(objects, np.ndarray):
            nearest, doubtful = self._products.nearest(objects)
            if len(doubtful):
                with renumbering(doubtful):
                    nearest[doubtful] = exactly(objects[doubtful])
        else:
            nearest = exactly(objects)
        return np.exp(nearest_log_posteriors(nearest))

    def _left_out(self, objects: Any, labels: np.ndarray, groups: Any) -> tuple[Any, np.ndarray]:
        """A sample's distances, infinite to prototypes of its own group, and its labels."""
        sample = stratified_sample(labels, SAMPLE, np.random.default_rng(self.random_state))
        merged = checked_groups(objects, groups)
        own = merged[sample, None] == merged[self.transformer_.prototype_indices_]
        with renumbering(sample):
            distances = self.transformer_.measure(take(objects, sample), self.n_jobs)
        distances = np.where(own, np.inf, distances)
        usable = ~own.all(axis=1)
        return distances[usable], labels[sample][usable]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        precomputed = is_precomputed(self.representation)
        tags.input_tags.pairwise = tags.input_tags.positive_only = precomputed
        return tags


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
        representation: Any = "euclidean",
        *,
        k: Any = "auto",
        random_state: Any = 0,
        n_jobs: int = -1,
    ) -> None:
        self.representation = representation
        self.k = k
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _tune(self, objects: Any, labels: np.ndarray, groups: Any) -> None:
        if self.k != "auto":
            check_number("k", self.k, 1, len(labels))
            self.k_ = int(self.k)
            return
        distances, truth = self._left_out(objects, labels, groups)
        room = np.isfinite(distances).sum(axis=1).min(initial=len(labels))
        counts = [k for k in (1, 3, 5, 7, 11, 15, 23, 35, 51) if k <= room]
        path = neighbour_votes(distances, labels, len(self.classes_), counts)
        self.k_ = counts[_best(path, truth)]

    def _classify(self, objects: Any, n_jobs: int) -> np.ndarray:
        distances = self.transformer_.measure(objects, n_jobs)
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
        representation: Any = "euclidean",
        *,
        width: Any = "auto",
        random_state: Any = 0,
        n_jobs: int = -1,
    ) -> None:
        self.representation = representation
        self.width = width
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _tune(self, objects: Any, labels: np.ndarray, groups: Any) -> None:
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

    def _classify(self, objects: Any, n_jobs: int) -> np.ndarray:
        distances = self.transformer_.measure(objects, n_jobs)
        labels = self.prototype_labels_
        return parzen_posteriors(distances, labels, len(self.classes_), [self.width_])[0]
