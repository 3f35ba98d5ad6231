"""The editors as samplers, for imbalanced-learn's pipelines."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from dissim.base.checks import is_precomputed
from dissim.base.errors import InputError
from dissim.base.sampling import Seed
from dissim.datasets.dataset import Objects, take
from dissim.datasets.similarities import refuse_similarities
from dissim.measures.representation import RepresentationLike
from dissim.prototypes.methods import edit


class EditingSampler(BaseEstimator):
    """A pipeline step that edits the training set and leaves test objects alone.

    Parameters
    ----------
    editor : str
        One of `methods.EDITORS`.
    measure : str, callable or Measure
        As in `pairwise`. With "precomputed", rows are removed and all columns stay, so that test
        objects keep their dissimilarities to the whole training set.
    options : dict, optional
        The editor's own options, such as `{"neighbours": 5}`.
    protect : sequence of labels
        Classes whose objects are all kept, such as a rare one.
    random_state, n_jobs
        As in `multiedit`.

    Attributes
    ----------
    sample_indices_ : int array
        The objects kept.
    edit_ : Edit
        The editor's result, before `protect` is applied.
    """

    def __init__(
        self,
        editor: str = "multiedit",
        *,
        measure: RepresentationLike = "euclidean",
        options: dict[str, Any] | None = None,
        protect: Any = (),
        random_state: Seed = 0,
        n_jobs: int = -1,
    ) -> None:
        self.editor, self.measure, self.options = editor, measure, options
        self.protect, self.random_state, self.n_jobs = protect, random_state, n_jobs

    def fit(self, X: Objects, y: ArrayLike) -> "EditingSampler":
        """Find the objects to keep."""
        if is_precomputed(self.measure) and np.ndim(X) == 2:
            refuse_similarities(np.asarray(X))
        labels, options = np.asarray(y), dict(self.options or {})
        for label in np.atleast_1d(self.protect):
            if not (labels == label).any():
                raise InputError(f"protect names the class {label}, which no object has")
        protected = np.flatnonzero(np.isin(labels, self.protect))
        if self.editor == "condense":
            # Protected objects will all be kept, so condensing must start with them in its store.
            options["store"] = np.union1d(options.get("store", ()), protected)
        options |= {"measure": self.measure, "random_state": self.random_state}
        self.edit_ = edit(self.editor, X, labels, n_jobs=self.n_jobs, **options)
        self.sample_indices_ = np.union1d(self.edit_.kept, protected)
        return self

    def fit_resample(self, X: Objects, y: ArrayLike) -> tuple[Any, Any]:
        """Return the objects and labels to keep, in the containers in which they came."""
        kept = self.fit(X, y).sample_indices_
        return _rows(X, kept), _rows(y, kept)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = is_precomputed(self.measure)
        tags.target_tags.required = True
        return tags


def _rows(values: Any, indices: np.ndarray) -> Any:
    return values.iloc[indices] if hasattr(values, "iloc") else take(values, indices)
