"""The default model as a scikit-learn estimator."""

from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from dissim.base.checks import is_precomputed
from dissim.base.sampling import Seed
from dissim.classifiers.inputs import (
    PosteriorClassifier,
    check_labels,
    checked_input,
    own_columns,
    pairwise_tags,
)
from dissim.datasets.dataset import Dataset, Objects, numbered
from dissim.model.candidates import Choice
from dissim.model.model import Prediction
from dissim.model.training import train


class DissimilarityClassifier(PosteriorClassifier):
    """Classify images, tables, strings or dissimilarities, choosing how from the training data.

    Parameters
    ----------
    representations : "auto", "precomputed", or a list
        What the model may choose from and combine: names, `Representation` objects, or functions
        of two objects. With "precomputed", X has shape (n, r) or (n, r, p) and holds each
        object's distances to r prototypes. If the training X is square, they are its objects.
    max_prototypes : int, optional
        Select at most this many prototypes, so that the model is small and predicts fast.
    kind : str, optional
        Such as "images", "photos" or "points". By default it is inferred from X.
    random_state : int, Generator or None
        Draws the samples. Up to 1,000 objects, and with all prototypes, nothing is random.
    n_jobs : int
        Threads. Results do not depend on it.

    Attributes
    ----------
    classes_ : (C,) array
    summary_ : dict
        What was chosen: a `description`, the `candidates` compared, and the settings.
    model_ : Model

    Examples
    --------
    >>> words = ["cat", "cart", "cast", "dog", "dig", "dug"]
    >>> DissimilarityClassifier().fit(words, [0, 0, 0, 1, 1, 1]).predict(["coat", "dogs"])
    array([0, 1])
    """

    def __init__(
        self,
        representations: Choice = "auto",
        *,
        max_prototypes: int | None = None,
        kind: str | None = None,
        random_state: Seed = 0,
        n_jobs: int = -1,
    ) -> None:
        self.representations = representations
        self.max_prototypes = max_prototypes
        self.kind = kind
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Objects, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose and fit. Images are grey or RGB arrays of any sizes: drawings or photographs.

        Objects with the same value in `groups` stay together in the validation.
        """
        data = self._dataset(X, reset=True)
        self.classes_, labels = check_labels(data.objects, y)
        check_consistent_length(labels, groups)
        if self._precomputed and (columns := own_columns(data.objects)) is not None:
            data = replace(data, names=np.array(numbered(data.objects.shape[1]))[columns])
        self.model_ = train(
            replace(
                data,
                labels=self.classes_[labels],
                groups=None if groups is None else np.asarray(groups),
            ),
            representations=self.representations,
            max_prototypes=self.max_prototypes,
            random_state=self.random_state,
            n_jobs=self.n_jobs,
        )
        self.summary_ = self.model_.summary
        return self

    def predict_proba(self, X: Objects) -> np.ndarray:
        """Calibrated posteriors (n, C). Those of an unfamiliar object lie nearer to the priors."""
        return self._predict(X).posteriors

    def familiar(self, X: Objects) -> np.ndarray:
        """Whether each object is like the training data, as 95% or more of ordinary ones are."""
        return self._predict(X).familiar

    def kneighbors(
        self, X: Objects, n_neighbors: int = 5, return_distance: bool = True
    ) -> tuple[np.ndarray, np.ndarray] | np.ndarray:
        """The learned distances (n, K) to the nearest prototypes, and their rows in the training X.

        Of prototypes that are equally near, the earlier comes first.
        """
        found = self._predict(X, n_neighbors)
        assert self.model_.prototype_rows is not None
        rows = self.model_.prototype_rows[found.neighbours]
        return (found.distances, rows) if return_distance else rows

    def save(self, path: str | Path) -> None:
        """Write the model file, for `dissim predict` and `load_model`."""
        check_is_fitted(self, "model_")
        self.model_.save(path)

    @property
    def _precomputed(self) -> bool:
        return is_precomputed(self.representations)

    def _predict(self, X: Objects, n_neighbors: int = 1) -> Prediction:
        check_is_fitted(self, "model_")
        data = self._dataset(X, reset=False)
        return self.model_.predict(data, n_neighbors=n_neighbors, n_jobs=self.n_jobs)

    def _dataset(self, X: Objects, *, reset: bool) -> Dataset:
        objects = checked_input(self, self.representations, X, reset=reset)
        kind = "matrices" if self._precomputed else self.kind_
        names = np.char.add("object ", np.arange(len(objects)).astype(str))
        columns = (
            getattr(self, "feature_names_in_", None) if kind in ("vectors", "tables") else None
        )
        reading = {"tones": self.tones_} if hasattr(self, "tones_") and kind == "photos" else {}
        return Dataset(kind, objects, None, names, columns=columns, reading=reading)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.representations in ("auto", ["auto"])
        return pairwise_tags(tags, self._precomputed)
