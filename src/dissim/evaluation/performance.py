"""The model's held-out error beside its baselines, and whether it is better than chance."""

from typing import TypedDict

import numpy as np
from scipy.special import ndtri

from dissim.evaluation.predictions import Predictions
from dissim.evaluation.statistics import Estimate, error_interval, grouped_deviation

# A model must be this many standard errors ahead. Folds share training data, so 1.96 is too few.
CLEAR = float(ndtri(0.995))


class Performance(TypedDict):
    """Errors on `count` held-out objects. `plain` is that of 1-NN, and `auc` needs two classes.

    A model that does not beat the `majority` class may still be `informative`, as its posteriors
    can rank the objects of a rare class.
    """

    count: int
    error: Estimate
    balanced_error: float
    majority: float
    plain: float
    auc: float | None
    beats_majority: bool
    informative: bool
    unfamiliar: float
    sentence: str


def performance(held_out: Predictions, groups: np.ndarray, n_classes: int) -> Performance:
    """Sum up held-out predictions. `groups` has the group number of every object of the data."""
    groups, wrong = groups[held_out.rows], held_out.wrong
    guessed_wrong = held_out.labels != np.bincount(held_out.labels).argmax()
    error, majority = error_interval(wrong, groups), float(guessed_wrong.mean())
    beats_majority = _is_clearly_positive(1.0 * guessed_wrong - wrong, groups)
    sizes = np.bincount(held_out.labels)
    # Guessing at any rates is right for 1 in C objects, when each class counts equally.
    weights = len(wrong) / sizes[held_out.labels]
    informative = _is_clearly_positive(weights * (~wrong - 1 / np.count_nonzero(sizes)), groups)
    auc = None
    if n_classes == 2 and np.count_nonzero(sizes) == 2:
        shares = _ranked_right(held_out)
        auc = float(np.average(shares, weights=weights))
        # Each class's objects carry half of the area's variance, which doubles the deviation, and
        # on noise the shared folds add another quarter.
        informative |= _is_clearly_positive(weights * (shares - 0.5), groups, 2.5 * CLEAR)
    sentence = (
        f"Held-out error: {error.value:.1%} (95% interval {error.low:.1%} to {error.high:.1%}), "
        f"against {majority:.1%} for always guessing the commonest class."
    )
    if not beats_majority:
        rival = "that" if informative else "chance"
        sentence += f" The model is no better than {rival}, as far as these objects can show."
    return Performance(
        count=len(wrong),
        error=error,
        balanced_error=held_out.errors()[1],
        majority=majority,
        plain=float(np.mean(held_out.plain != held_out.labels)),
        auc=auc,
        beats_majority=beats_majority,
        informative=informative or beats_majority,
        unfamiliar=float(1 - held_out.familiar.mean()),
        sentence=sentence,
    )


def _is_clearly_positive(values: np.ndarray, groups: np.ndarray, margin: float = CLEAR) -> bool:
    return bool(values.mean() > margin * grouped_deviation(values, groups))


def _ranked_right(held_out: Predictions) -> np.ndarray:
    """For each object, the share of the other class that its split's model ranks below it.

    The mean over either class is the area under the ROC curve.
    """
    shares = np.full(len(held_out.rows), 0.5)
    for split in np.unique(held_out.split):
        for label in 0, 1:
            within = held_out.split == split
            own, other = within & (held_out.labels == label), within & (held_out.labels != label)
            rivals = np.sort(1 - held_out.own_posterior[other]).round(9)
            if len(rivals):
                scores = held_out.own_posterior[own].round(9)
                below = sum(np.searchsorted(rivals, scores, side) for side in ("left", "right"))
                shares[own] = below / 2 / len(rivals)
    return shares
