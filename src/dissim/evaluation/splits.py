"""The random draws of an experiment. Each depends on the seed and on what it is for, only."""

import numpy as np

from dissim.base.sampling import class_ranks, generator, partition, stratified_sample

# The rows of a training set and of its test set.
Split = tuple[np.ndarray, np.ndarray]
# Up to this many objects, a model's splits are trained side by side, each in a process of its own.
MOST_FORKED = 3000


def split_run(
    labels: np.ndarray,
    groups: np.ndarray | None = None,
    *,
    seed: int = 0,
    run: int = 0,
    test_fraction: float = 0.5,
) -> Split:
    """The sorted indices of one run's design set (L in the paper) and test set (S).

    `labels` and `groups` are numbers from 0.
    """
    shares = 1 - test_fraction, test_fraction
    parts = partition(labels, groups, shares, generator(seed, "split", run))
    return np.flatnonzero(parts == 0), np.flatnonzero(parts == 1)


def interleave(indices: np.ndarray, labels: np.ndarray, per_class: int) -> np.ndarray:
    """The first `per_class` of each class among `indices`, with the classes taking turns.

    The first k of every class are then a leading part of the result, for any k.
    """
    chosen = stratified_sample(indices, labels, per_class)
    return chosen[np.lexsort((labels[chosen], class_ranks(labels[chosen])))]


def draw(
    indices: np.ndarray, labels: np.ndarray, per_class: int, rng: np.random.Generator
) -> np.ndarray:
    """A random `per_class` of each class among `indices`, or all of a smaller one, interleaved."""
    return interleave(rng.permutation(indices), labels, per_class)


def flip_labels(labels: np.ndarray, fraction: float, rng: np.random.Generator) -> np.ndarray:
    """A copy of `labels` in which `fraction` of them name another class, at random."""
    flipped, classes = labels.copy(), labels.max() + 1
    chosen = rng.choice(len(labels), round(fraction * len(labels)), replace=False)
    flipped[chosen] = (labels[chosen] + rng.integers(1, classes, len(chosen))) % classes
    return flipped
