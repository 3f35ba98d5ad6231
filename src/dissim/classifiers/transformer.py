"""From objects to their dissimilarities to prototypes, as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from dissim.base.errors import InputError
from dissim.base.threads import blocks, serial_blas
from dissim.classifiers.fitting import stratified_sample
from dissim.classifiers.fusion import FUSIONS, extend, fuse, scale_factors
from dissim.classifiers.inputs import (
    check_choice,
    check_distances,
    check_labels,
    check_objects,
    checked_groups,
    is_precomputed,
)
from dissim.classifiers.search import Search
from dissim.classifiers.views import renumbering
from dissim.datasets.dataset import take
from dissim.measures.representation import get_representation

MERGES = "extended", "learned", *(name for name in FUSIONS if name != "weighted_sum")
SAMPLE = 1000


class DissimilarityTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Represent each object by its dissimilarities to prototypes from the training set.

    Parameters
    ----------
    representations : name, Representation or function, a list of p of them, or "precomputed"
        With "precomputed", X holds distances to the n training objects: (m, n) or (m, n, p).
    prototypes : int, optional
        How many to select from each class, or in all if `fit` gets no labels. By default every
        training object is one.
    selection : str
        A name for `dissim.select`. It works on the first representation.
    fusion : str
        How p representations become one: "extended" (D_ext, r·p columns), "sum" (D_sum),
        "sum_equal_means", "sum_per_prototype", "max_distance", "median_distance", or "learned",
        a D_sum whose weights are chosen by leave-one-out validation on the training set.

    Attributes
    ----------
    prototype_indices_ : (r,) array
        The prototypes' places in the training set.
    factors_ : (p, r) array, or None for "extended"
        What each representation's columns are multiplied by (alpha in the paper).
    """

    def __init__(
        self,
        representations: Any = "euclidean",
        *,
        prototypes: int | None = None,
        selection: str = "random",
        fusion: str = "extended",
        random_state: Any = 0,
        n_jobs: int = -1,
    ) -> None:
        self.representations = representations
        self.prototypes = prototypes
        self.selection = selection
        self.fusion = fusion
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Select the prototypes and learn the fusion. Only "learned" uses `groups`."""
        return self.fit_checked(self._checked(X, reset=True), y, groups)

    def fit_checked(self, objects: Any, y: Any, groups: Any = None) -> Self:
        """`fit` for objects that `check_objects` or `check_distances` has passed."""
        check_choice("fusion", self.fusion, MERGES)
        given = self.representations
        if is_precomputed(given):
            if objects.shape[0] != objects.shape[1]:
                raise InputError(f"A precomputed training X must be square, not {objects.shape}")
            self.representations_ = []
        else:
            listed = given if isinstance(given, list | tuple) else [given]
            if not listed:
                raise InputError("representations is empty")
            self.representations_ = [get_representation(each) for each in listed]
        chosen = self.prototype_indices_ = self._select(objects, y)
        self.prototypes_ = self._prepare(objects, chosen)
        count = len(self.representations_) or np.atleast_3d(objects).shape[2]
        self.factors_ = None
        if self.fusion == "learned":
            self.factors_ = np.outer(self._learn(objects, y, groups), np.ones(len(chosen)))
        elif self.fusion != "extended":
            maxima, means = np.zeros((2, count, len(chosen)))
            for part in blocks(len(objects), SAMPLE):
                with renumbering(range(part.start, part.stop)):
                    matrices = self._matrices(objects[part], chosen, self.prototypes_, self.n_jobs)
                for k, matrix in enumerate(matrices):
                    maxima[k] = np.maximum(maxima[k], matrix.max(axis=0))
                    means[k] += matrix.sum(axis=0) / len(objects)
            self.factors_ = scale_factors(maxima, means, FUSIONS[self.fusion][0])
        self._n_features_out = len(chosen) * (count if self.factors_ is None else 1)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The (m, r) or, for D_ext, (m, r·p) dissimilarities, prototype by prototype."""
        check_is_fitted(self, "factors_")
        return self.measure(self._checked(X, reset=False), self.n_jobs)

    def measure(self, objects: Any, n_jobs: int) -> np.ndarray:
        """`transform` for objects that `check_objects` or `check_distances` has passed."""
        matrices = self._matrices(objects, self.prototype_indices_, self.prototypes_, n_jobs)
        if self.factors_ is None:
            return matrices[0] if len(matrices) == 1 else extend(matrices)
        if len(matrices) != len(self.factors_):
            raise InputError(
                f"X has {len(matrices)} matrices, and training had {len(self.factors_)}"
            )
        return fuse(matrices, self.factors_, FUSIONS.get(self.fusion, FUSIONS["sum"])[1])

    def _checked(self, X: Any, *, reset: bool) -> Any:
        if is_precomputed(self.representations):
            return check_distances(self, X, reset=reset)
        return check_objects(self, X, reset=reset)[1]

    def _select(self, objects: Any, y: Any) -> np.ndarray:
        if self.prototypes is None:
            return np.arange(len(objects))
        from dissim.prototypes.methods import select

        labels = np.zeros(len(objects), int) if y is None else y
        options = {"random_state": self.random_state, "n_jobs": self.n_jobs}
        measure = self.representations_[0] if self.representations_ else "precomputed"
        first = objects if self.representations_ else np.atleast_3d(objects)[:, :, 0]
        return select(self.selection, first, labels, self.prototypes, measure=measure, **options)

    def _prepare(self, objects: Any, indices: np.ndarray) -> list[Any]:
        with renumbering(indices):
            return [
                rep.prepare(take(objects, indices), self.n_jobs) for rep in self.representations_
            ]

    def _matrices(
        self, objects: Any, indices: np.ndarray, prepared: list[Any], n_jobs: int
    ) -> list[np.ndarray]:
        if self.representations_:
            pairs = zip(self.representations_, prepared, strict=True)
            return [each.against(objects, own, n_jobs) for each, own in pairs]
        matrices = np.moveaxis(np.atleast_3d(objects), 2, 0)
        every = np.array_equal(indices, np.arange(objects.shape[1]))
        return [matrix if every else matrix.take(indices, axis=1) for matrix in matrices]

    def _learn(self, objects: Any, y: Any, groups: Any) -> np.ndarray:
        labels = check_labels(objects, y)[1]
        sample = stratified_sample(labels, SAMPLE, np.random.default_rng(self.random_state))
        prepared = self._prepare(objects, sample)
        matrices = self._matrices(take(objects, sample), sample, prepared, self.n_jobs)
        merged = checked_groups(objects, groups)[sample]
        # The search sums whatever it is given, and here that is the distances, not their squares.
        names = [str(k) for k in range(len(matrices))]
        search = Search(names, matrices, [False] * len(names), labels[sample], merged)
        with serial_blas():
            return np.array(search.choose()[0].shares) / search.scales

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        precomputed = is_precomputed(self.representations)
        tags.input_tags.pairwise = tags.input_tags.positive_only = precomputed
        return tags
