"""The trained combiner: a weight for each member and an offset for each class.

It is a multinomial logistic model, fitted to scores that the members gave objects which they
had not been trained on (Wolpert's stacking). With one member it calibrates that member.
"""

from dataclasses import dataclass

import numpy as np

from dissim.classifiers.combiners import normalise

# The precisions of the normal priors about zero.
WEIGHT_PRIOR, OFFSET_PRIOR = 1e-3, 0.5
# The optimiser starts with the likeliest class about this many nats ahead of the least likely.
USUAL_MARGIN = 4


@dataclass(frozen=True, eq=False)
class Stack:
    """`weights` (members,) and `offsets` (C,)."""

    weights: np.ndarray
    offsets: np.ndarray

    def log_posteriors(self, scores: np.ndarray) -> np.ndarray:
        """Combine finite scores (members, n, C) into log posteriors (n, C)."""
        return normalise(np.einsum("m,mnc->nc", self.weights, scores) + self.offsets)

    def losses(self, scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Each object's cross-entropy against its smoothed label."""
        return -(_targets(labels, len(self.offsets)) * self.log_posteriors(scores)).sum(axis=1)


def _targets(labels: np.ndarray, n_classes: int) -> np.ndarray:
    # As in Platt's scaling: n objects without an error do not prove certainty.
    doubt = 1 / (len(labels) + 2)
    return np.where(labels[:, None] == np.arange(n_classes), 1 - doubt, doubt / (n_classes - 1))


def can_judge(labels: np.ndarray) -> bool:
    """Whether held-out objects with these labels can tell a good classifier from a constant one."""
    return len(np.unique(labels)) > 1


def fit_stack(scores: np.ndarray, labels: np.ndarray, least: float = 0) -> Stack:
    """Fit a `Stack` to held-out scores (members, n, C).

    No weight is negative, and the first is at least `least`. `labels` must pass `can_judge`. A
    class that is not among them takes no part, since it would only learn never to be predicted.
    """
    present, labels = np.unique(labels, return_inverse=True)
    weights, learned = _minimise(scores.take(present, axis=2).astype(np.float64), labels, least)
    offsets = np.zeros(scores.shape[2])
    offsets[present] = learned
    return Stack(weights, offsets)


def _minimise(scores: np.ndarray, labels: np.ndarray, least: float) -> list[np.ndarray]:
    """The weights and the offsets with the least cross-entropy under the priors."""
    from scipy.optimize import Bounds, minimize

    members, _, n_classes = scores.shape
    targets = _targets(labels, n_classes)
    prior = np.repeat([WEIGHT_PRIOR, OFFSET_PRIOR], [members, n_classes])
    lowest = np.repeat([least, 0, -np.inf], [1, members - 1, n_classes])
    # The optimiser needs far fewer steps when each parameter moves the scores about equally.
    spreads = np.maximum(np.ptp(scores, axis=2).mean(axis=1), 1e-3)
    units = np.r_[4 / spreads, np.full(n_classes, np.sqrt(n_classes))] / np.sqrt(len(labels) / 8)

    def loss_and_gradient(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        point = scaled * units
        logs = Stack(point[:members], point[members:]).log_posteriors(scores)
        excess = np.exp(logs) - targets
        gradient = np.r_[np.einsum("mnc,nc->m", scores, excess), excess.sum(axis=0)]
        return prior @ point**2 / 2 - (targets * logs).sum(), (gradient + prior * point) * units

    start = np.r_[max(least, USUAL_MARGIN / spreads[0]), np.zeros(len(units) - 1)] / units
    options = {"method": "L-BFGS-B", "bounds": Bounds(lowest / units), "tol": 1e-7}
    found = minimize(loss_and_gradient, start, jac=True, **options)
    return np.split(found.x * units, [members])


def clearly_better(losses: np.ndarray, than: np.ndarray, errors: float = 1) -> bool:
    """Whether the same objects' losses fall by `errors` standard errors, 1%, and half a nat."""
    gains = than - losses
    if gains.sum() <= max(0.5, 0.01 * than.sum()) or len(gains) < 2:
        return False
    return bool(gains.mean() > errors * gains.std(ddof=1) / np.sqrt(len(gains)))
