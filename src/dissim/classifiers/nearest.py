"""Rules on a block of distances: the nearest prototype (NN), the k nearest, and Parzen's.

The posteriors of the NN rule are those of Duin and Tax (1998).
"""

from collections.abc import Sequence

import numpy as np


def class_distances(
    distances: np.ndarray,
    prototype_labels: np.ndarray,
    n_classes: int,
    widths: Sequence[int] | np.ndarray | None = None,
) -> np.ndarray:
    """Each row's distance to the nearest prototype of each class, infinite where there is none.

    Parameters
    ----------
    distances : (n, r) array
    prototype_labels : (r,) array of class numbers
    widths : rising sequence of K ints, default (r,)
        Each result uses only that many leading prototypes.

    Returns
    -------
    (K, n, C) array
    """
    if widths is None:
        order = np.argsort(prototype_labels, kind="stable")
        present, starts = np.unique(prototype_labels[order], return_index=True)
        if (np.diff(order) < 0).any():
            distances = distances.take(order, axis=1)
        found = np.full((1, len(distances), n_classes), np.inf)
        found[0][:, present] = np.minimum.reduceat(distances, starts, axis=1)
        return found
    nearest = np.full((n_classes, len(widths), len(distances)), np.inf)
    for label in range(n_classes):
        columns = np.flatnonzero(prototype_labels == label)
        own = distances.T[columns]
        start = 0
        for k, stop in enumerate(np.searchsorted(columns, widths)):
            nearest[label, k] = own[start:stop].min(axis=0) if stop > start else np.inf
            start = stop
    return np.moveaxis(np.minimum.accumulate(nearest, axis=1), 0, -1)


def nearest_log_posteriors(nearest: np.ndarray) -> np.ndarray:
    """Logs of P(c) = (1 - d_c / sum(d)) / (C - 1), from `class_distances` (..., C).

    They are uniform when all distances are zero. A class with no prototype does not count in C,
    and has posterior zero.
    """
    present = np.isfinite(nearest)
    distances = np.where(present, nearest, 0)
    total = distances.sum(axis=-1, keepdims=True)
    count = present.sum(axis=-1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        posteriors = (1 - distances / total) / (count - 1)
        return np.log(present * np.where((total > 0) & (count > 1), posteriors, 1 / count))


def neighbour_votes(
    distances: np.ndarray, labels: np.ndarray, n_classes: int, counts: Sequence[int]
) -> np.ndarray:
    """Each class's share (K, n, C) of the k nearest prototypes, for each k in `counts`.

    Prototypes tied for the last place share it, so their order does not matter. The nearest
    prototype settles a tied vote.
    """
    most, width = min(max(counts), distances.shape[1]), distances.shape[1]
    nearest = np.sort(np.partition(distances, most - 1, axis=1)[:, :most], axis=1)
    rows, columns = np.divmod(np.flatnonzero(distances <= nearest[:, -1:]), width)
    near, cells = distances[rows, columns], rows * n_classes + labels[columns]

    def tally(chosen: np.ndarray) -> np.ndarray:
        counted = np.bincount(cells[chosen], minlength=len(distances) * n_classes)
        return counted.reshape(-1, n_classes)

    def votes(k: int) -> np.ndarray:
        last = nearest[rows, k - 1]
        inside, tied = tally(near < last), tally(near == last)
        places = k - inside.sum(axis=1, keepdims=True)
        return (inside + tied * places / tied.sum(axis=1, keepdims=True)) / k

    first = votes(1)
    return np.array([first + (1 - 1e-9) * (votes(min(k, most)) - first) for k in counts])


def parzen_posteriors(
    distances: np.ndarray, labels: np.ndarray, n_classes: int, widths: Sequence[float] | np.ndarray
) -> np.ndarray:
    """Each class's share (K, n, C) of the sum of exp(-d² / 2h²), for each h in `widths`."""
    excess = np.square(distances, dtype=np.float64)
    excess -= excess.min(axis=1, keepdims=True)
    members = 1.0 * (labels[:, None] == np.arange(n_classes))
    sums = np.empty((len(widths), len(distances), n_classes))
    for own, width in zip(sums, widths, strict=True):
        exponents = excess * (-0.5 / width**2)
        # Below this the terms are lost in rounding, and subnormal ones would be slow.
        own[:] = np.exp(np.clip(exponents, -300, 0, out=exponents), out=exponents) @ members
    return sums / sums.sum(axis=2, keepdims=True)


def favour(posteriors: np.ndarray, classes: np.ndarray, nudge: float = 1e-10) -> np.ndarray:
    """Posteriors (n, C) in which one class of each row wins a tie, whatever it is called."""
    nudged = posteriors * (1 + nudge * (classes[:, None] == np.arange(posteriors.shape[1])))
    return nudged / nudged.sum(axis=1, keepdims=True)
