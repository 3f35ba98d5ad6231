"""Turning the sizes in the settings into numbers, and refusing those that the data cannot give."""

import math
from collections.abc import Sequence

from dissim.base.errors import InputError
from dissim.study.settings import Settings

FEWEST_SAMPLED = 10


def sample_sizes(counts: Sequence[int], limit: int | None) -> list[int]:
    """How many of each class a sample of about `limit` objects holds. Small classes stay in."""
    total = sum(counts)
    return [min(n, max(n * (limit or total) // total, FEWEST_SAMPLED)) for n in counts]


def prototype_counts(
    size: int, fractions: Sequence[float], counts: Sequence[int] = ()
) -> list[int]:
    """The rising numbers of prototypes a class for a training size, rounded down to at least 1."""
    return sorted({*counts, *(max(1, math.floor(round(size * share, 6))) for share in fractions)})


def size_grid(
    sample: Sequence[int], test_fraction: float | None, experiment: Settings
) -> list[tuple[int, list[int]]]:
    """Each training size with its numbers of prototypes, given the sample's class sizes.

    `test_fraction` is None where the test set is given, and so is no part of the sample.
    """
    available = math.ceil(round(max(sample) * (1 - (test_fraction or 0)), 6))
    if test_fraction is not None and available >= max(sample) > 1:
        raise InputError("experiment.test_fraction leaves no objects to test on")
    sizes = sorted({available if size == "all" else size for size in experiment["train_sizes"]})
    if sizes[-1] > available:
        raise InputError(
            f"experiment.train_sizes: {sizes[-1]} a class is impossible. The largest class has "
            f"{max(sample)} objects, of which {available} are left for training"
        )
    fractions, counts = experiment["prototype_fractions"], experiment["prototype_counts"]
    if max(counts, default=0) > sizes[0]:
        raise InputError(
            f"experiment.prototype_counts: {max(counts)} a class is more than the training size "
            f"of {sizes[0]}"
        )
    if not fractions and not counts:
        raise InputError("experiment.prototype_fractions and prototype_counts are both empty")
    return [(size, prototype_counts(size, fractions, counts)) for size in sizes]
