"""The trained combiner: a weight for each member and an offset for each class.

It is a multinomial logistic model, fitted to scores that the members gave objects which they
had not been trained on (Wolpert's stacking). With one member it calibrates that member.
"""

from dataclasses import dataclass

import numpy as np

from dissim.classifiers.combiners import normalise

# The precisions of the normal priors about zero.
WEIGHT_PRIOR, OFFSET_PRIOR = 1e-3, 0.5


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
    """Fit a `Stack` to held-out scores (members, n, C) by Newton's method.

    No weight is negative, and the first is at least `least`. `labels` must pass `can_judge`. A
    class that is not among them takes no part, since it would only learn never to be predicted.
    """
    present, labels = np.unique(labels, return_inverse=True)
    point = _newton(scores.take(present, axis=2).astype(np.float64, copy=False), labels, least)
    offsets = np.zeros(scores.shape[2])
    offsets[present] = point[len(scores) :]
    return Stack(point[: len(scores)], offsets)


def _newton(scores: np.ndarray, labels: np.ndarray, least: float) -> np.ndarray:
    """The weights and then the offsets that minimise the loss."""
    members, _, n_classes = scores.shape
    # With objects adjacent in memory, as `normalise` returns them, the sums below are quickest.
    scores = scores.swapaxes(1, 2).copy().swapaxes(1, 2)
    targets = np.asfortranarray(_targets(labels, n_classes))
    prior = np.repeat([WEIGHT_PRIOR, OFFSET_PRIOR], [members, n_classes])
    bounds = np.repeat([least, 0, -np.inf], [1, members - 1, n_classes])

    def assess(point: np.ndarray) -> tuple[float, np.ndarray]:
        logs = Stack(point[:members], point[members:]).log_posteriors(scores)
        return prior @ point**2 / 2 - (targets * logs).sum(), logs

    point = np.where(np.isfinite(bounds), bounds, 0)
    loss, logs = assess(point)
    for _ in range(50):
        posteriors = np.exp(logs)
        excess = posteriors - targets
        slope = prior * point
        slope[:members] += np.einsum("mnc,nc->m", scores, excess)
        slope[members:] += excess.sum(axis=0)
        centred = scores - np.einsum("mnc,nc->mn", scores, posteriors)[:, :, None]
        weighted = centred * posteriors
        curvature = np.diag(prior)
        curvature[:members, :members] += np.einsum("mnc,knc->mk", weighted, centred)
        curvature[:members, members:] = weighted.sum(axis=1)
        curvature[members:, :members] = curvature[:members, members:].T
        curvature[members:, members:] += np.diag(posteriors.sum(axis=0)) - posteriors.T @ posteriors
        free = (point > bounds) | (slope < 0)
        step = np.zeros_like(point)
        step[free] = np.linalg.solve(curvature[free][:, free], slope[free])
        if slope @ step < 1e-4:
            break
        for halvings in range(20):
            trial = np.maximum(point - step / 2**halvings, bounds)
            if (tried := assess(trial))[0] < loss:
                point, (loss, logs) = trial, tried
                break
        else:
            break
    return point


def clearly_better(losses: np.ndarray, than: np.ndarray) -> bool:
    """Whether the same objects' losses fall by over a standard error, 1%, and half a nat in all."""
    gains = than - losses
    if gains.sum() <= max(0.5, 0.01 * than.sum()) or len(gains) < 2:
        return False
    return bool(gains.mean() > gains.std(ddof=1) / np.sqrt(len(gains)))
