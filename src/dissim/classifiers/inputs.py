"""What the scikit-learn estimators share: checking their input."""

from collections.abc import Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_non_negative,
    column_or_1d,
    validate_data,
)

from dissim.base.checks import is_precomputed
from dissim.base.errors import InputError
from dissim.classifiers.kinds import is_mixed, kind_of
from dissim.datasets.cells import as_cells
from dissim.datasets.dataset import Objects
from dissim.datasets.groups import linked_groups
from dissim.datasets.kinds import KINDS, content_keys
from dissim.datasets.photos import as_photos, tone_range
from dissim.datasets.similarities import refuse_similarities
from dissim.io.image_files import ink_of_arrays
from dissim.measures.driver import as_sequence
from dissim.measures.representation import get_representations


class PairwiseMixin:
    """Tells scikit-learn that a pairwise X holds distances, where it would assume a kernel."""

    @property
    def metric(self) -> str | None:
        return "precomputed" if get_tags(self).input_tags.pairwise else None


class PosteriorClassifier(PairwiseMixin, ClassifierMixin, BaseEstimator):
    """A classifier that predicts the class with the largest of its `predict_proba`."""

    def predict(self, X: Objects) -> np.ndarray:
        """The most probable class of each object."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


def pairwise_tags(tags: Tags, precomputed: bool) -> Tags:
    """An estimator's `tags`, telling cross-validation whether to slice X both ways."""
    tags.input_tags.pairwise = tags.input_tags.positive_only = precomputed
    return tags


def checked_input(
    estimator: BaseEstimator, representations: Any, X: Objects, *, reset: bool
) -> Objects:
    """X as an estimator with these `representations` takes it: as distances or as objects."""
    if is_precomputed(representations):
        return check_distances(estimator, X, reset=reset)
    listed = [] if representations in ("auto", ["auto"]) else get_representations(representations)
    unchanged = any(each.is_own for each in listed)
    takes = {each.takes for each in listed}
    return check_objects(estimator, X, reset=reset, unchanged=unchanged, takes=takes)


def checked_groups(objects: Objects, groups: ArrayLike | None) -> np.ndarray:
    """Number the sets of an estimator's objects that are equal or share one of `groups`."""
    check_consistent_length(np.empty(len(objects)), groups)
    return linked_groups(content_keys(objects), None if groups is None else np.asarray(groups))


def check_distances(estimator: BaseEstimator, X: ArrayLike, *, reset: bool) -> np.ndarray:
    """An (n, r) or (n, r, p) array of dissimilarities."""
    D = check_array(X, allow_nd=True, dtype=[np.float64, np.float32], estimator=estimator)
    if D.ndim > 3:
        raise InputError(f"Dissimilarities have shape (n, r) or (n, r, p), not {D.shape}")
    check_non_negative(D, type(estimator).__name__)
    validate_data(estimator, X, reset=reset, skip_check_array=True)
    if reset:
        refuse_similarities(D)
    return D


def own_columns(D: np.ndarray) -> np.ndarray | None:
    """The column of each training object in (n, r) or (n, r, p) distances, if each has one.

    In a square matrix that is its row. Where an editor has removed rows, it is the next column in
    which the object is at zero.
    """
    if D.shape[0] == D.shape[1]:
        return np.arange(len(D))
    columns = [-1]
    for row in np.atleast_3d(D)[:, :, 0]:
        zeros = np.flatnonzero(row[columns[-1] + 1 :] <= 1e-6 * row.max())
        if not len(zeros):
            return None
        columns.append(columns[-1] + 1 + zeros[0])
    return np.array(columns[1:])


def check_objects(
    estimator: Any, X: Objects, *, reset: bool, unchanged: bool, takes: Set[str] | None = None
) -> Objects:
    """The objects in the form of their kind or, if they are for a user's own measure, `unchanged`.

    With `reset`, this sets the estimator's `kind_`, from its parameter `kind` or else from X and
    the kinds that its representations take. With none, as for "auto", it `takes` mixed tables too.
    """
    mixed = takes is not None and takes <= {"tables"}
    if hasattr(X, "iloc") and X.ndim == 1:
        X = X.tolist()
    if reset:
        given = getattr(estimator, "kind", None) or (
            "series" if "series" in (takes or ()) else None
        )
        estimator.kind_ = kind_of(given, X, unchanged, takes)
        if estimator.kind_ == "vectors" and mixed and is_mixed(X):
            estimator.kind_ = given or "tables"
    if estimator.kind_ == "tables":
        cells = as_cells(X)
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        return cells
    if estimator.kind_ == "vectors":
        if unchanged:
            return validate_data(estimator, X, reset=reset, dtype=None, ensure_all_finite=False)
        finite = "allow-nan" if mixed else True
        return validate_data(estimator, X, reset=reset, dtype=np.float64, ensure_all_finite=finite)
    if unchanged:
        return as_sequence(X)
    objects = KINDS[estimator.kind_].check(as_sequence(X))
    if estimator.kind_ == "images":
        objects, ink = ink_of_arrays(objects, "auto" if reset else estimator.ink_)
        estimator.ink_ = ink
    elif estimator.kind_ == "photos":
        estimator.tones_ = tone_range(objects) if reset else estimator.tones_
        objects = as_photos(objects, estimator.tones_)
    return objects


def check_labels(objects: Objects, y: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each object's class number."""
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None")
    given = column_or_1d(y, warn=True)
    check_consistent_length(np.empty(len(objects)), given)
    check_classification_targets(given)
    classes, labels = np.unique(given, return_inverse=True)
    if len(classes) < 2:
        raise InputError("Training needs two or more classes, but y has only 1 class")
    return classes, labels
