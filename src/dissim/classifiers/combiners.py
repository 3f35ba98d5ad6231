"""Fixed rules that combine the posteriors of several classifiers (Kittler and others, 1998)."""

from collections.abc import Callable, Iterable
from functools import reduce

import numpy as np


def normalise(scores: np.ndarray) -> np.ndarray:
    """Turn log scores (..., C) into log posteriors.

    A posterior within 1e-16 of one keeps its distance from one, so that the max rule can still
    tell two sure classifiers apart. Classes that all score minus infinity are equally likely.
    """
    # With classes first in memory, NumPy reduces over few classes many times faster.
    shifted = np.maximum(scores.transpose(-1, *range(scores.ndim - 1)), -1e300, order="C")
    shifted -= shifted.max(axis=0)
    best = shifted == 0
    others = np.exp(shifted, where=~best, out=np.zeros_like(shifted)).sum(axis=0)
    shifted -= np.log1p(others + (best.sum(axis=0) - 1))
    return shifted.transpose(*range(1, scores.ndim), 0)


def stack_members(members: Iterable[np.ndarray]) -> np.ndarray:
    """Stack arrays (..., C) for `combine`, with the classes first in memory, as in `normalise`."""
    return np.moveaxis(np.array([np.moveaxis(each, -1, 0) for each in members]), 1, -1)


def median(values: Iterable[np.ndarray]) -> np.ndarray:
    """The median of a few arrays, element by element.

    Sorting by exchanges of whole arrays is ten times as fast as `np.median`, which would add about
    a quarter to the time of the paper's runs.
    """
    ordered = list(values)
    for end in range(len(ordered) - 1, 0, -1):
        for k in range(end):
            low, high = ordered[k : k + 2]
            ordered[k : k + 2] = np.minimum(low, high), np.maximum(low, high)
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def _vote(members: np.ndarray) -> np.ndarray:
    votes = reduce(np.add, (1.0 * (each == each.max(axis=-1, keepdims=True)) for each in members))
    # The mean posterior settles a tied vote, and is too small to overturn any other.
    return np.log(votes + 1e-6 * np.exp(members).mean(axis=0))


COMBINING_RULES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mean": lambda members: np.log(np.exp(members).mean(axis=0)),
    "product": lambda members: members.sum(axis=0),
    "max": lambda members: members.max(axis=0),
    "min": lambda members: members.min(axis=0),
    "median": lambda members: np.log(median(np.exp(members))),
    "vote": _vote,
}


def combine(log_posteriors: np.ndarray, rule: str) -> np.ndarray:
    """Combine log posteriors (members, ..., C) into log scores (..., C), for `normalise`."""
    with np.errstate(divide="ignore"):
        return COMBINING_RULES[rule](log_posteriors)
