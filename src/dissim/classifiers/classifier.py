"""The default model as a scikit-learn estimator."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from dissim.classifiers.inputs import (
    PosteriorClassifier,
    check_distances,
    check_labels,
    check_objects,
    is_precomputed,
)
from dissim.classifiers.training import train
from dissim.datasets.dataset import Dataset
from dissim.datasets.parts import numbered


class DissimilarityClassifier(PosteriorClassifier):
    """Classify images, vectors, strings or dissimilarities, choosing how from the training data.

    Parameters
    ----------
    representations : "auto", "precomputed", or a list
        What the model may choose from and combine: names, `Representation` objects, or functions
        of two objects. With "precomputed", X has shape (n, r) or (n, r, p) and holds each
        object's distances to r prototypes. If the training X is square, they are its objects.
    random_state : int, Generator or None
        Draws the samples. Up to 1,000 objects, nothing is random.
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
        self, representations: Any = "auto", *, random_state: Any = 0, n_jobs: int = -1
    ) -> None:
        self.representations = representations
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose and fit. Images are 2-D arrays of any sizes, with background 0.

        Objects with the same value in `groups` stay together in the validation.
        """
        data = self._dataset(X, reset=True)
        self.classes_, labels = check_labels(data.objects, y)
        check_consistent_length(labels, groups)
        if self._precomputed and data.objects.shape[1] == len(data):
            data = replace(data, names=np.array(numbered(len(data))))
        self.model_ = train(
            replace(data, labels=self.classes_[labels], groups=groups),
            representations=self.representations,
            random_state=self.random_state,
            n_jobs=self.n_jobs,
        )
        self.summary_ = self.model_.summary
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated posteriors (n, C)."""
        check_is_fitted(self, "model_")
        return self.model_.posteriors(self._dataset(X, reset=False), n_jobs=self.n_jobs)

    def save(self, path: str | Path) -> None:
        """Write the model file, for `dissim predict` and `load_model`."""
        check_is_fitted(self, "model_")
        self.model_.save(path)

    @property
    def _precomputed(self) -> bool:
        return is_precomputed(self.representations)

    def _dataset(self, X: Any, *, reset: bool) -> Dataset:
        kind: Any
        if self._precomputed:
            kind, objects = "matrices", check_distances(self, X, reset=reset)
        else:
            kind, objects = check_objects(self, X, reset=reset)
        names = np.char.add("object ", np.arange(len(objects)).astype(str))
        columns = getattr(self, "feature_names_in_", None) if kind == "vectors" else None
        return Dataset(kind, objects, None, names, columns=columns)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self._precomputed
        return tags
