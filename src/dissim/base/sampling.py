"""Random streams, samples and splits. Classes and groups are numbers from 0 throughout."""

import zlib
from collections.abc import Sequence

import numpy as np

from dissim.base.errors import InputError

# What the estimators take as `random_state`.
Seed = int | np.random.Generator | None


def generator(seed: int, purpose: str, *numbers: int) -> np.random.Generator:
    """A stream of its own for each purpose, run and size, so that batching cannot matter."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode()), *numbers])


def sample_indices(count: int, sample: int | None, generator: np.random.Generator) -> np.ndarray:
    """At most `sample` of `count` indices, in order."""
    if sample is not None and sample < 2:
        raise InputError(f"sample must be at least 2, not {sample}")
    if sample is None or count <= sample:
        return np.arange(count)
    return np.sort(generator.choice(count, sample, replace=False))


def class_ranks(labels: np.ndarray) -> np.ndarray:
    """For each object, how many of its class come before it."""
    order = np.argsort(labels, kind="stable")
    ranks = np.empty(len(labels), dtype=np.intp)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks


def stratified_sample(
    order: np.ndarray, labels: np.ndarray, sizes: int | Sequence[int] | np.ndarray
) -> np.ndarray:
    """The first `sizes[c]` objects of each class c in `order`, or all of a smaller class.

    `order` is a shuffle of the objects to draw from, and the result keeps that order. `sizes` may
    be one number for all classes.
    """
    limits = np.broadcast_to(sizes, labels.max() + 1)
    return order[class_ranks(labels[order]) < limits[labels[order]]]


def proportional_sample(labels: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """About `size` rising indices, with the classes in proportion but a few of even the rarest."""
    counts = np.bincount(labels)
    few = np.clip(size // len(counts), 2, 5)
    sizes = np.maximum(few, np.rint(counts * size / len(labels)))
    shuffles = [rng.permutation(np.flatnonzero(labels == label)) for label in range(len(counts))]
    return np.sort(stratified_sample(np.concatenate(shuffles), labels, sizes))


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
