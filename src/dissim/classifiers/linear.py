"""The LNC as a scikit-learn estimator, with its regularisation chosen on the training data."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from dissim.base.errors import InputError
from dissim.base.sampling import Seed, partition
from dissim.base.threads import serial_blas, thread_map
from dissim.classifiers.inputs import PosteriorClassifier, check_labels, checked_groups
from dissim.classifiers.lnc import class_moments, fit_lnc
from dissim.classifiers.stacking import can_judge, fit_stack
from dissim.datasets.dataset import Objects

REGULARISATIONS = 0.5, 0.1, 1e-2, 1e-3, 1e-4, 1e-6
FOLDS = 5
# Further folds are not tried once this many objects have been held out.
ENOUGH = 1000


class LinearNormalClassifier(PosteriorClassifier):
    """The linear normal-density classifier on the columns of X, usually dissimilarities.

    For a square matrix, put `DissimilarityTransformer("precomputed")` before it in a pipeline, so
    that cross-validation drops the columns of the test objects.

    Parameters
    ----------
    regularisation : "auto", or float from 0 to 1
        The r of the covariance (1 - r) G + r diag(G). "auto" chooses it by five-fold validation,
        which keeps the classifier off its peak where columns are about as many as objects.
        With 0, the pseudo-inverse of a singular G is used, as in PRTools' `ldc`.

    Attributes
    ----------
    regularisation_ : float
    """

    def __init__(
        self, regularisation: float | str = "auto", *, random_state: Seed = 0, n_jobs: int = -1
    ) -> None:
        self.regularisation = regularisation
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Objects, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit. Equal rows, and objects with the same value in `groups`, share a fold."""
        X = validate_data(self, X, dtype=np.float64)
        self.classes_, labels = check_labels(X, y)
        chosen = self.regularisation
        if chosen == "auto":
            chosen = self._choose(X, labels, checked_groups(X, groups))
        if not isinstance(chosen, int | float | np.number) or not 0 <= chosen <= 1:
            raise InputError(f"regularisation must be 'auto' or from 0 to 1, not {chosen!r}")
        with serial_blas():
            moments = class_moments(X, labels, len(self.classes_))
            self.rules_ = fit_lnc(moments, regularisation=chosen, always=True)
        self.regularisation_ = chosen
        return self

    def predict_log_proba(self, X: Objects) -> np.ndarray:
        """Log posteriors (n, C). They are the normal model's own, and usually too sure."""
        check_is_fitted(self, "rules_")
        X = validate_data(self, X, reset=False, dtype=np.float64)
        with serial_blas():
            return self.rules_.log_posteriors(X)[0]

    def predict_proba(self, X: Objects) -> np.ndarray:
        """Posteriors (n, C)."""
        return np.exp(self.predict_log_proba(X))

    def _choose(self, X: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> float:
        folds = partition(labels, groups, [1] * FOLDS, np.random.default_rng(self.random_state))
        count = min(FOLDS, -(-ENOUGH * FOLDS // len(labels)))
        tests = [folds == fold for fold in range(count)]
        # A class needs two training objects for the covariance to know anything about it.
        tests = [
            test for test in tests if test.any() and np.bincount(labels[~test]).max(initial=0) > 1
        ]
        if not tests:
            return REGULARISATIONS[0]

        def held_out(test: np.ndarray) -> np.ndarray:
            moments = class_moments(X[~test], labels[~test], len(self.classes_))
            known = X[test & (moments.priors[labels] > 0)]
            path = (fit_lnc(moments, regularisation=each, always=True) for each in REGULARISATIONS)
            return np.concatenate([rules.log_posteriors(known) for rules in path])

        paths = np.concatenate(thread_map(held_out, tests, self.n_jobs), axis=1)
        truth = np.concatenate([labels[t & np.isin(labels, labels[~t])] for t in tests])
        if not can_judge(truth):
            return REGULARISATIONS[0]

        def calibrated_loss(logs: np.ndarray) -> float:
            # Raw posteriors would judge how sure each classifier is, more than how right.
            absent = logs < -1e299
            logs = np.where(absent, logs[~absent].min(), logs)
            scores = logs[None] / (1e-12 - logs.mean())
            return float(fit_stack(scores, truth).losses(scores, truth).mean())

        return REGULARISATIONS[int(np.argmin(thread_map(calibrated_loss, paths, self.n_jobs)))]
