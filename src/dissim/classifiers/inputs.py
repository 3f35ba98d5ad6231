"""What the scikit-learn estimators share: checking their input, and telling its kind."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    assert_all_finite,
    check_array,
    check_consistent_length,
    check_non_negative,
    column_or_1d,
    validate_data,
)

from dissim.base.errors import InputError, ObjectError
from dissim.classifiers.partition import object_groups
from dissim.datasets.dataset import Dataset
from dissim.images.batches import FULL, is_point_set


class PosteriorClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that predicts the class with the largest of its `predict_proba`."""

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each object."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


def is_precomputed(representations: Any) -> bool:
    """Whether X is to hold dissimilarities instead of objects."""
    return isinstance(representations, str) and representations == "precomputed"


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    """Refuse a parameter that is not among `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def checked_groups(objects: Any, groups: Any) -> np.ndarray:
    """`object_groups` for an estimator's objects and `groups`."""
    names = np.empty(len(objects))
    check_consistent_length(names, groups)
    kind: Any = "strings" if isinstance(objects[0], str) else "vectors"
    return object_groups(Dataset(kind, objects, None, names, groups))


def check_distances(estimator: Any, X: Any, *, reset: bool, several: bool = True) -> np.ndarray:
    """An (n, r) array of dissimilarities or, with `several`, also (n, r, p)."""
    floats = [np.float64, np.float32]
    D = check_array(X, allow_nd=several, dtype=floats, ensure_all_finite=False, estimator=estimator)
    if D.ndim > 3:
        raise InputError(f"Dissimilarities have shape (n, r) or (n, r, p), not {D.shape}")
    # As unsigned integers, negative numbers and NaN lie above infinity, so one pass clears them.
    bits = f"u{D.itemsize}"
    if D.view(bits).max() >= np.array(np.inf, D.dtype).view(bits):
        assert_all_finite(D, input_name="X")
        check_non_negative(D, type(estimator).__name__)
    validate_data(estimator, X, reset=reset, skip_check_array=True)
    return D


def check_objects(estimator: Any, X: Any, *, reset: bool) -> tuple[str, Any]:
    """The kind of the objects, and the objects in the form that `Dataset` has for it.

    Point sets and series of different lengths are of the kind "arrays".
    """
    if hasattr(X, "iloc") and X.ndim == 1:
        X = X.tolist()
    if (
        isinstance(X, Sequence | np.ndarray)
        and not isinstance(X, str)
        and np.ndim(X[:0])
        and len(X)
    ):
        if all(isinstance(each, str) for each in X):
            return "strings", [str(each) for each in X]
        if np.ndim(X[0]) == 2:
            arrays = [np.asarray(each) for each in X]
            if all(map(is_point_set, arrays)):
                return "arrays", arrays
            return "images", [_as_image(index, each) for index, each in enumerate(arrays)]
        if np.ndim(X[0]) == 1 and len({np.size(each) for each in X}) > 1:
            return "arrays", [np.asarray(each) for each in X]
    return "vectors", validate_data(estimator, X, reset=reset, dtype=np.float64)


def _as_image(index: int, image: np.ndarray) -> np.ndarray:
    if image.ndim != 2 or image.dtype.kind not in "buif" or not image.size:
        raise ObjectError(index, "is not a 2-D array of numbers")
    fullest = image.max()
    if image.dtype == np.uint8 and fullest == FULL:
        return image
    if not (image.min() >= 0 and np.isfinite(fullest)):
        raise ObjectError(index, "has values that are negative or not finite; background must be 0")
    # As `dissim.load` does, so that a saved model reads files on the same scale.
    return np.rint(image * (FULL / float(fullest or 1))).astype(np.uint8)


def check_labels(objects: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each object's class number."""
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None")
    # These checks take a third of a small fit, and plain integers or strings cannot fail them.
    if not (type(y) is np.ndarray and y.shape == (len(objects),) and y.dtype.kind in "biuU"):
        y = column_or_1d(y, warn=True)
        check_consistent_length(np.empty(len(objects)), y)
        check_classification_targets(y)
    classes, labels = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise InputError("Training needs two or more classes, but y has only 1 class")
    return classes, labels
