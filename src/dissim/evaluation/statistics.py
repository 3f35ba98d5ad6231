"""Intervals for errors, and for differences between them."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, stdtrit


class Estimate(NamedTuple):
    """A value and the ends of its confidence interval."""

    value: float
    low: float
    high: float


def mean_interval(values: np.ndarray, overlap: float = 0, level: float = 0.95) -> Estimate:
    """The mean of `values`, with Student's interval; unbounded for a single value.

    Runs that split the same objects are not independent, and more of them cannot make up for
    few objects. Nadeau and Bengio (2003) allow for this by scaling the variance with
    1 / runs + `overlap`, the ratio of test objects to the others.
    """
    mean, count = float(np.mean(values)), len(values)
    if count < 2 or np.isinf(overlap):
        return Estimate(mean, -np.inf, np.inf)
    deviation = np.sqrt(np.var(values, ddof=1) * (1 / count + overlap))
    margin = float(stdtrit(count - 1, (1 + level) / 2) * deviation)
    return Estimate(mean, mean - margin, mean + margin)


def proportion_interval(errors: float, count: float) -> Estimate:
    """The share `errors / count`, with Clopper and Pearson's exact 95% interval."""
    low = betaincinv(errors, count - errors + 1, 0.025) if errors else 0
    high = betaincinv(errors + 1, count - errors, 0.975) if errors < count else 1
    return Estimate(errors / count, float(low), float(high))


def grouped_deviation(values: np.ndarray, groups: np.ndarray) -> float:
    """The standard error of a mean, where values of one group may go together.

    It is never less than for independent values.
    """
    centred, count = values - values.mean(), len(np.unique(groups))
    together = np.square(np.bincount(groups, centred)).sum() * count / max(count - 1, 1)
    return float(np.sqrt(max(together, centred @ centred))) / len(values)


def error_interval(wrong: np.ndarray, groups: np.ndarray) -> Estimate:
    """The share of mistakes, with the interval of as many independent objects as they are worth."""
    error, deviation = float(wrong.mean()), grouped_deviation(1.0 * wrong, groups)
    worth = error * (1 - error) / deviation**2 if deviation else len(np.unique(groups))
    return proportion_interval(error * worth, worth)._replace(value=error)
