"""From objects to their dissimilarities to prototypes, as a scikit-learn transformer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from dissim.base.checks import check_choice, is_precomputed
from dissim.base.errors import InputError
from dissim.base.sampling import Seed, proportional_sample
from dissim.base.threads import blocks, serial_blas
from dissim.classifiers.fusion import FUSIONS, extend, fuse, scale_factors
from dissim.classifiers.inputs import (
    PairwiseMixin,
    check_labels,
    checked_groups,
    checked_input,
    own_columns,
    pairwise_tags,
)
from dissim.classifiers.weighting import Search
from dissim.datasets.dataset import Objects
from dissim.measures.representation import RepresentationLike, get_representations
from dissim.measures.sources import Computed, Stored

MERGES = "extended", "learned", *(name for name in FUSIONS if name != "weighted_sum")
SAMPLE = 1000


class DissimilarityTransformer(
    PairwiseMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator
):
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
    kind : str, optional
        Such as "images" or "points". By default it is inferred from X.

    Attributes
    ----------
    prototype_indices_ : (r,) array
        The prototypes' places in the training set.
    factors_ : (p, r) array, or None for "extended"
        What each representation's columns are multiplied by (alpha in the paper).
    """

    def __init__(
        self,
        representations: RepresentationLike | Sequence[RepresentationLike] = "euclidean",
        *,
        prototypes: int | None = None,
        selection: str = "random",
        fusion: str = "extended",
        kind: str | None = None,
        random_state: Seed = 0,
        n_jobs: int = -1,
    ) -> None:
        self.representations = representations
        self.prototypes = prototypes
        self.selection = selection
        self.fusion = fusion
        self.kind = kind
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Objects, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Learn any scalings, select the prototypes and learn the fusion.

        Only the fusion "learned" uses `groups`.
        """
        return self.fit_checked(checked_input(self, self.representations, X, reset=True), y, groups)

    def fit_checked(
        self, objects: Objects, y: ArrayLike | None, groups: ArrayLike | None = None
    ) -> Self:
        """`fit` for objects that `checked_input` has passed."""
        check_choice("fusion", self.fusion, MERGES)
        sources = self._sources(objects, y)
        chosen = self.prototype_indices_ = self._select(sources[0], y)
        to_chosen = [source.to(chosen, self.n_jobs) for source in sources]
        self.factors_ = None
        if self.fusion == "learned":
            self.factors_ = np.outer(self._learn(sources, y, groups), np.ones(len(chosen)))
        elif self.fusion != "extended":
            maxima, means = np.zeros((2, len(sources), len(chosen)))
            for part in blocks(len(objects), SAMPLE):
                for k, source in enumerate(to_chosen):
                    block = source.block(np.arange(part.start, part.stop), self.n_jobs)
                    maxima[k] = np.maximum(maxima[k], block.max(axis=0))
                    means[k] += block.sum(axis=0) / len(objects)
            self.factors_ = scale_factors(maxima, means, FUSIONS[self.fusion][0])
        self.sources_ = [replace(source, objects=None) for source in to_chosen]
        self._n_features_out = len(chosen) * (len(sources) if self.factors_ is None else 1)
        return self

    def transform(self, X: Objects) -> np.ndarray:
        """The (m, r) or, for D_ext, (m, r·p) dissimilarities, prototype by prototype."""
        check_is_fitted(self, "sources_")
        objects = checked_input(self, self.representations, X, reset=False)
        return self.measure(objects, np.arange(len(objects)), self.n_jobs)

    def measure(self, objects: Objects, rows: np.ndarray, n_jobs: int) -> np.ndarray:
        """`transform` for the objects `rows` of those that `checked_input` has passed."""
        if is_precomputed(self.representations):
            given, needed = np.atleast_3d(objects).shape[2], len(self.sources_)
            if given != needed:
                raise InputError(f"X has {given} matrices, and training had {needed}")
        matrices = [replace(each, objects=objects).block(rows, n_jobs) for each in self.sources_]
        if self.factors_ is None:
            return matrices[0] if len(matrices) == 1 else extend(matrices)
        return fuse(matrices, self.factors_, FUSIONS.get(self.fusion, FUSIONS["sum"])[1])

    def _sources(self, objects: Objects, y: ArrayLike | None) -> list[Computed | Stored]:
        if not is_precomputed(self.representations):
            representations = get_representations(self.representations)
            return [
                Computed(each.fit(objects, y, self.n_jobs), objects) for each in representations
            ]
        if (columns := own_columns(objects)) is None:
            raise InputError(
                f"A precomputed training X must be square, not {objects.shape}, or be some rows of "
                "a square with zeros on its diagonal, as EditingSampler leaves them"
            )
        count = np.atleast_3d(objects).shape[2]
        return [Stored(objects, columns, matrix) for matrix in range(count)]

    def _select(self, first: Computed | Stored, y: ArrayLike | None) -> np.ndarray:
        if self.prototypes is None:
            return np.arange(len(first.objects))
        from dissim.prototypes.methods import select

        labels = np.zeros(len(first.objects), int) if y is None else y
        options: dict[str, Any] = {"random_state": self.random_state, "n_jobs": self.n_jobs}
        if isinstance(first, Stored):
            objects, options["measure"] = first.block(np.arange(len(first.objects))), "precomputed"
        else:
            objects, options["measure"] = first.objects, first.representation
        return select(self.selection, objects, labels, self.prototypes, **options)

    def _learn(
        self, sources: list[Computed | Stored], y: ArrayLike | None, groups: ArrayLike | None
    ) -> np.ndarray:
        objects = sources[0].objects
        labels = check_labels(objects, y)[1]
        sample = proportional_sample(labels, SAMPLE, np.random.default_rng(self.random_state))
        matrices = [each.to(sample, self.n_jobs).block(sample, self.n_jobs) for each in sources]
        merged = checked_groups(objects, groups)[sample]
        # The search sums whatever it is given, and here that is the distances, not their squares.
        names = [str(k) for k in range(len(matrices))]
        search = Search(
            names, matrices, [False] * len(names), labels[sample], merged, n_jobs=self.n_jobs
        )
        with serial_blas():
            return np.array(search.choose()[0].shares) / search.scales

    def __sklearn_tags__(self) -> Tags:
        return pairwise_tags(super().__sklearn_tags__(), is_precomputed(self.representations))
