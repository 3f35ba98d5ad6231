"""The nearest-prototype (NN) rule, with posteriors after Duin and Tax (1998)."""

from collections.abc import Sequence

import numpy as np

from dissim.base.threads import blocks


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


class ClassProducts:
    """Euclidean `class_distances` by matrix products, for (r, d) prototypes of every class."""

    def __init__(self, vectors: np.ndarray, labels: np.ndarray) -> None:
        order = np.argsort(labels, kind="stable")
        self.starts = np.unique(labels[order], return_index=True)[1]
        self.centre = vectors.mean(axis=0)
        centred = vectors[order] - self.centre
        self.columns = np.vstack([-2 * centred.T, np.einsum("ij,ij->i", centred, centred)])

    def nearest(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The (n, C) distances, and the rows where rounding could matter: near zero or a tie."""
        rows = np.c_[vectors - self.centre, np.ones(len(vectors))]
        lengths = np.einsum("ij,ij->i", rows[:, :-1], rows[:, :-1])[:, None]
        # The products of a few rows stay in the cache until they are reduced.
        parts = (rows[part] @ self.columns for part in blocks(len(rows), 32 + rows.shape[1] // 4))
        squared = np.vstack([np.minimum.reduceat(part, self.starts, axis=1) for part in parts])
        squared += lengths
        first, second = np.partition(squared, 1, axis=1).T[:2]
        sure = np.minimum(first, second - first) > 1e-6 * (lengths[:, 0] + np.abs(first))
        return np.sqrt(np.abs(squared)), np.flatnonzero(~sure)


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
