"""Combiners of classifiers as scikit-learn estimators: fixed rules, and a trained one."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from dissim.base.checks import check_choice
from dissim.base.errors import InputError
from dissim.base.sampling import Seed, partition
from dissim.classifiers.combiners import COMBINING_RULES, combine, normalise
from dissim.classifiers.inputs import (
    PosteriorClassifier,
    check_distances,
    check_labels,
    check_objects,
    checked_groups,
    own_columns,
    pairwise_tags,
)
from dissim.classifiers.stacking import Stack, can_judge, fit_stack
from dissim.datasets.dataset import Objects, take

FOLDS = 5
# For the trained combiner, no member is surer than this log posterior that a class is wrong.
LEAST_LOG = -100.0


class _Combiner(PosteriorClassifier):
    estimators: list[tuple[str, Any]]
    precomputed: bool

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with each member's under `name__parameter`."""
        parameters = super().get_params(deep=False)
        if not deep:
            return parameters
        for name, member in self._named().items():
            own = member.get_params()
            parameters |= {name: member} | {f"{name}__{key}": own[key] for key in own}
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        """Set parameters, or replace a member by its name."""
        self.estimators = parameters.pop("estimators", self.estimators)
        if parameters.keys() & self._named().keys():
            self.estimators = [(name, parameters.pop(name, old)) for name, old in self.estimators]
        return super().set_params(**parameters)

    def _named(self) -> dict[str, Any]:
        # scikit-learn lets a parameter be anything until `fit`.
        try:
            return dict(self.estimators)
        except (TypeError, ValueError):
            return {}

    def _checked(self, X: Objects, *, reset: bool) -> Any:
        if not self._named() or len(self._named()) != len(self.estimators):
            raise InputError("estimators must be (name, classifier) pairs with different names")
        if not self.precomputed:
            # Each member brings the objects into the form that its own measure needs.
            return check_objects(self, X, reset=reset, unchanged=True)
        X = check_distances(self, X, reset=reset)
        if X.ndim == 3 and X.shape[2] != len(self.estimators):
            raise InputError(f"X has {X.shape[2]} matrices for {len(self.estimators)} estimators")
        return X

    def _inputs(self, objects: Objects) -> list[Any]:
        if self.precomputed and objects.ndim == 3:
            return list(np.moveaxis(objects, 2, 0))
        return [objects] * len(self.estimators)

    def _fit_members(
        self, objects: Objects, labels: np.ndarray, groups: ArrayLike | None
    ) -> list[Any]:
        members = []
        for (_, member), own in zip(self.estimators, self._inputs(objects), strict=True):
            grouped = groups is not None and has_fit_parameter(member, "groups")
            members.append(
                clone(member).fit(own, labels, **({"groups": groups} if grouped else {}))
            )
        return members

    def _log_posteriors(self, members: list[Any], objects: Objects) -> np.ndarray:
        logs = np.full((len(members), len(objects), len(self.classes_)), -np.inf)
        for member, own, out in zip(members, self._inputs(objects), logs, strict=True):
            with np.errstate(divide="ignore"):
                exact = hasattr(member, "predict_log_proba")
                found = (
                    member.predict_log_proba(own) if exact else np.log(member.predict_proba(own))
                )
            out[:, member.classes_] = found
        return logs

    def __sklearn_tags__(self) -> Tags:
        return pairwise_tags(super().__sklearn_tags__(), self.precomputed)


class FixedCombiner(_Combiner):
    """Combine the posteriors of classifiers by a fixed rule.

    Parameters
    ----------
    estimators : list of (name, classifier)
    rule : {"mean", "product", "max", "min", "median", "vote"}
    precomputed : bool
        Whether X holds dissimilarities: (n, r) for all members, or (n, r, p) with one matrix for
        each of p members.
    """

    def __init__(
        self,
        estimators: list[tuple[str, BaseEstimator]],
        *,
        rule: str = "mean",
        precomputed: bool = False,
    ) -> None:
        self.estimators = estimators
        self.rule = rule
        self.precomputed = precomputed

    def fit(self, X: Objects, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit every member. Those that take `groups` get them."""
        check_choice("rule", self.rule, COMBINING_RULES)
        objects = self._checked(X, reset=True)
        self.classes_, labels = check_labels(objects, y)
        self.estimators_ = self._fit_members(objects, labels, groups)
        return self

    def predict_proba(self, X: Objects) -> np.ndarray:
        """The rule's scores, scaled to sum to one."""
        check_is_fitted(self, "estimators_")
        logs = self._log_posteriors(self.estimators_, self._checked(X, reset=False))
        return np.exp(normalise(combine(logs, self.rule)))


class TrainedCombiner(_Combiner):
    """A product rule with a learned power for each member and a factor for each class.

    They are fitted to the members' out-of-fold posteriors, so the result is calibrated, and a
    member that is too sure or of no use counts for little. The parameters are `FixedCombiner`'s.

    Attributes
    ----------
    stack_ : Stack
        With `weights`, one a member, and `offsets`, one a class.
    """

    def __init__(
        self,
        estimators: list[tuple[str, BaseEstimator]],
        *,
        precomputed: bool = False,
        random_state: Seed = 0,
    ) -> None:
        self.estimators = estimators
        self.precomputed = precomputed
        self.random_state = random_state

    def fit(self, X: Objects, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit on five folds, then on all. Equal objects and `groups` stay within a fold."""
        objects = self._checked(X, reset=True)
        self.classes_, labels = check_labels(objects, y)
        self.estimators_ = self._fit_members(objects, labels, groups)
        merged = checked_groups(objects, groups)
        folds = partition(labels, merged, [1] * FOLDS, np.random.default_rng(self.random_state))
        columns = own_columns(objects) if self.precomputed else None
        scores, truth = [], []
        for fold in range(FOLDS):
            rest = np.flatnonzero(folds != fold)
            test = np.flatnonzero((folds == fold) & np.isin(labels, labels[rest]))
            if not len(test) or len(set(labels[rest])) < 2:
                continue
            training, testing = take(objects, rest), take(objects, test)
            if columns is not None:
                training, testing = training[:, columns[rest]], testing[:, columns[rest]]
            members = self._fit_members(training, labels[rest], merged[rest])
            scores.append(np.maximum(self._log_posteriors(members, testing), LEAST_LOG))
            truth.append(labels[test])
        if scores and can_judge(np.concatenate(truth)):
            self.stack_ = fit_stack(np.concatenate(scores, axis=1), np.concatenate(truth))
        else:
            count = len(self.estimators_)
            self.stack_ = Stack(np.full(count, 1 / count), np.zeros(len(self.classes_)))
        return self

    def predict_proba(self, X: Objects) -> np.ndarray:
        """Calibrated posteriors (n, C)."""
        check_is_fitted(self, "stack_")
        logs = self._log_posteriors(self.estimators_, self._checked(X, reset=False))
        return np.exp(self.stack_.log_posteriors(np.maximum(logs, LEAST_LOG)))
