"""Checking what scikit-learn's estimators are given, and telling which kind of data it is."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_non_negative,
    column_or_1d,
    validate_data,
)

from dissim.base.errors import InputError, ObjectError


def check_distances(estimator: Any, X: Any, *, reset: bool, several: bool = False) -> np.ndarray:
    """An (n, r) array of dissimilarities or, with `several`, also (n, r, p)."""
    X = validate_data(estimator, X, reset=reset, allow_nd=several, dtype=[np.float64, np.float32])
    if X.ndim > 3:
        raise InputError(f"Dissimilarities have shape (n, r) or (n, r, p), not {X.shape}")
    check_non_negative(X, type(estimator).__name__)
    return X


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
            if all(each.dtype.kind == "f" and each.shape[1:] == (2,) for each in arrays):
                return "arrays", arrays
            return "images", [_as_image(index, each) for index, each in enumerate(arrays)]
        if np.ndim(X[0]) == 1 and len({np.size(each) for each in X}) > 1:
            return "arrays", [np.asarray(each) for each in X]
    return "vectors", validate_data(estimator, X, reset=reset, dtype=np.float64)


def _as_image(index: int, image: np.ndarray) -> np.ndarray:
    if image.ndim != 2 or image.dtype.kind not in "buif" or not image.size:
        raise ObjectError(index, "is not a 2-D array of numbers")
    brightest = image.max()
    if image.dtype == np.uint8 and brightest > 1:
        return image
    if not (image.min() >= 0 and brightest <= 255):
        raise ObjectError(index, "has values outside both 0 to 1 and 0 to 255")
    return np.rint(image * (255.0 if brightest <= 1 else 1.0)).astype(np.uint8)


def check_labels(objects: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each object's class number."""
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None")
    y = column_or_1d(y, warn=True)
    check_consistent_length(np.empty(len(objects)), y)
    check_classification_targets(y)
    classes, labels = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise InputError("Training needs two or more classes, but y has one class")
    return classes, labels
