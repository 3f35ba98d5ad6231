"""The pseudo-Euclidean embedding as a scikit-learn transformer.

It has a module of its own so that `embed` and `diagnose` need not import scikit-learn.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from dissim.base.errors import InputError
from dissim.base.sampling import Seed
from dissim.classifiers.inputs import PairwiseMixin, check_distances, pairwise_tags
from dissim.evaluation.embedding import SAMPLE, embed

# An object's dissimilarity to itself counts as zero up to this share of the largest.
ROUNDING = 1e-6


class PseudoEuclideanEmbedding(
    PairwiseMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator
):
    """Turn dissimilarities into coordinates, which any classifier can take.

    `fit` takes the square matrix of the training objects, or their (n, r) dissimilarities to r
    prototypes from among them, as `DissimilarityTransformer` gives. `transform` takes the
    dissimilarities of any objects to the same columns. The positive axes come first. A classifier
    that follows treats the negative axes like the positive ones.

    Parameters
    ----------
    dimensions : int, optional
        Keep at most this many axes, those with the eigenvalues of largest size. By default all are
        kept, though new objects have noisy coordinates on the smallest.
    axes : {"all", "positive", "negative"}
        Which axes to choose from, by the sign of their eigenvalues.
    sample : int or None
        Of more columns than this, a random sample spans the space.

    Attributes
    ----------
    embedding_ : Embedding
        What `dissim.embed` returns for the objects of the columns, with its `signature`.
    """

    def __init__(
        self,
        dimensions: int | None = None,
        *,
        axes: str = "all",
        sample: int | None = SAMPLE,
        random_state: Seed = 0,
    ) -> None:
        self.dimensions = dimensions
        self.axes = axes
        self.sample = sample
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Find the axes. The labels `y` are not used."""
        embedding = embed(
            _among_prototypes(self._checked(X, reset=True)),
            dimensions=self.dimensions,
            axes=self.axes,
            sample=self.sample,
            random_state=self.random_state,
        )
        if not len(embedding.eigenvalues):
            cause = "Euclidean" if embedding.spectrum.any() else "all zero"
            raise InputError(f"axes={self.axes!r} leaves no axis: the dissimilarities are {cause}")
        self.embedding_ = embedding
        self._n_features_out = len(embedding.eigenvalues)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The (m, k) coordinates of m objects."""
        check_is_fitted(self, "embedding_")
        return self.embedding_.project(self._checked(X, reset=False))

    def _checked(self, X: ArrayLike, *, reset: bool) -> np.ndarray:
        try:
            D = check_distances(self, X, reset=reset)
        except ValueError as error:
            raise InputError(str(error)) from None
        if D.ndim != 2:
            raise InputError(
                f"X must be one matrix, not an array of shape {D.shape}. "
                "DissimilarityTransformer('precomputed', fusion='sum') makes one out of several"
            )
        return D

    def __sklearn_tags__(self) -> Tags:
        return pairwise_tags(super().__sklearn_tags__(), True)


def _among_prototypes(D: np.ndarray) -> np.ndarray:
    """The square matrix of the columns' objects, each found as a row that is at zero from it."""
    rows, columns = D.shape
    if min(rows, columns) < 2:
        raise InputError(
            f"An embedding needs two objects or more, but X has {rows} sample(s) and {columns} "
            "feature(s)"
        )
    zero = ROUNDING * D.max()
    if rows == columns and D.diagonal().max() <= zero:
        return D
    if rows >= columns:
        # A matching gives equal prototypes a row each, and fails where one object has two columns.
        square = D[linear_sum_assignment(D.T)[1]]
        if square.diagonal().max() <= zero:
            return square
    raise InputError(
        f"X, of shape {D.shape}, must be square with zeros on its diagonal, or have a column for "
        "each of some training objects, with a zero in that object's row. If it holds features or "
        "several representations, put DissimilarityTransformer(..., fusion='sum') first"
    )
