"""Dividing objects into parts that each hold their share of every class, groups kept whole."""

from collections.abc import Sequence

import numpy as np

from dissim.datasets.dataset import Dataset
from dissim.datasets.duplicates import duplicate_ids


def object_groups(dataset: Dataset) -> np.ndarray:
    """Number the sets of objects that stay together: those that are equal or share a group."""
    return merge_groups(duplicate_ids(dataset), dataset.groups)


def merge_groups(first: np.ndarray, second: np.ndarray | None) -> np.ndarray:
    """Number the sets of objects that are linked through either grouping."""
    merged = np.unique(first, return_inverse=True)[1]
    if second is None:
        return merged
    groupings = merged, np.unique(second, return_inverse=True)[1]
    while True:
        before = merged
        for grouping in groupings:
            lowest = np.full(len(merged), len(merged))
            np.minimum.at(lowest, grouping, merged)
            merged = lowest[grouping]
        if np.array_equal(before, merged):
            return np.unique(merged, return_inverse=True)[1]


def partition(
    labels: np.ndarray,
    groups: np.ndarray | None,
    shares: Sequence[float],
    rng: np.random.Generator,
) -> np.ndarray:
    """Give each object the number of a part, at random.

    Parameters
    ----------
    labels : (n,) array of class numbers
    groups : (n,) array of group numbers, or None
    shares : sequence of floats
        The relative sizes of the parts. Without groups each class meets them to within one object.
    """
    counts = np.bincount(labels)
    targets = np.outer(np.divide(shares, sum(shares)), np.maximum(counts, 1))
    filled = np.zeros_like(targets)
    parts = np.full(len(labels), -1)

    if groups is not None:
        sizes, order = np.bincount(groups), np.argsort(groups, kind="stable")
        ends = np.cumsum(sizes)
        for group in rng.permutation(np.flatnonzero(sizes > 1)):
            members = order[ends[group] - sizes[group] : ends[group]]
            added = np.bincount(labels[members], minlength=len(counts))
            part = ((filled / targets) @ added).argmin()
            parts[members] = part
            filled[part] += added

    for label in range(len(counts)):
        single = rng.permutation(np.flatnonzero((labels == label) & (parts < 0)))
        # Each place in a part is ranked by how full the part is before it; the emptiest fill
        # first, and among equals the part that is behind over all classes.
        turn = np.argsort(filled.sum(axis=1) / targets.sum(axis=1), kind="stable")
        fullness = (filled[turn, label] + np.arange(len(single))[:, None]) / targets[turn, label]
        places = np.argsort(fullness.round(12), axis=None, kind="stable")[: len(single)]
        parts[single] = turn[places % len(turn)]
        filled[:, label] += np.bincount(parts[single], minlength=len(turn))
    return parts
