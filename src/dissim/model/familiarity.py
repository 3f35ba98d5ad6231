"""Whether an object is like the training objects, and less confidence where it is not."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

# The share of ordinary objects that may be taken for unfamiliar.
FLAGGED = 0.035
# Distances are about 1 between unrelated objects, and this much of one is rounding.
ROUNDING = 0.03
# How fast trust is lost past the limit. It goes slowly at first, where ordinary objects still lie.
DECAY = 2.5


def remoteness(squared: np.ndarray) -> np.ndarray:
    """For (n, r) squared distances, the (n, 2) distances to the nearest and the mean prototype.

    Infinite ones, which stand for prototypes that are left out, do not count.
    """
    counted = np.isfinite(squared)
    mean = squared.sum(axis=1, where=counted) / np.maximum(counted.sum(axis=1), 1)
    return np.sqrt(np.column_stack([squared.min(axis=1), mean]))


@dataclass(frozen=True, eq=False)
class Familiarity:
    """What held-out training objects showed.

    Attributes
    ----------
    limit : an ordinary object has a prototype within this distance
    spread : how widely the distances to the nearest prototype vary
    floor : no ordinary object is this near to all prototypes at once, as one in other units may be
    priors : (C,) the classes' shares of the training set
    ranges : the `framing.class_ranges`, if the model relies on the frame
    """

    limit: float
    spread: float
    floor: float
    priors: np.ndarray
    ranges: np.ndarray | None = None

    @classmethod
    def calibrate(cls, held_out: np.ndarray, labels: np.ndarray) -> Self:
        """From the `remoteness` of held-out objects, and the class numbers of all."""
        priors = np.bincount(labels) / len(labels)
        nearest, mean = held_out[np.isfinite(held_out[:, 0])].T
        if not len(nearest):
            return cls(math.inf, 1, 0, priors)
        # A new object falls past the k-th largest of n with a chance of k / (n + 1).
        beyond = math.floor(FLAGGED * (len(nearest) + 1))
        limit = np.sort(nearest)[-beyond] if beyond else nearest.max() * (1 + 4 / len(nearest))
        limit = max(1.001 * limit, ROUNDING)
        spread = max(
            limit - np.median(nearest), limit / 10, 2 * (np.quantile(nearest, 0.995) - limit)
        )
        return cls(float(limit), float(spread), float(mean.min() / 2), priors)

    def trust(self, found: np.ndarray) -> np.ndarray:
        """From the `remoteness` of objects: 1 for the familiar, and less for the others."""
        nearest, mean = found.T
        excess = np.maximum(nearest - self.limit, 0) / self.spread
        return np.exp(-np.square(DECAY * excess)) * (mean >= self.floor)

    def temper(self, posteriors: np.ndarray, trust: np.ndarray) -> np.ndarray:
        """Move posteriors (n, C) towards the priors, but never so far that the label changes."""
        behind = np.maximum(self.priors - self.priors[posteriors.argmax(axis=1), None], 0)
        ahead = posteriors.max(axis=1, keepdims=True) - posteriors
        tied = (behind / np.maximum(behind + ahead, 1e-300)).max(axis=1)
        kept = np.maximum(trust, tied + (1 - tied) / 100)[:, None]
        return kept * posteriors + (1 - kept) * self.priors
