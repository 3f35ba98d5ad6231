"""Weighting the columns of a table by how much a classifier's output changes along them.

Unlike a test of each column on its own, this finds columns that matter only together.

Reference: Radhakrishnan, Beaglehole, Pandit and Belkin, "Mechanism for feature learning in neural
networks and backpropagation-free machine learning models", Science 383 (2024).
"""

from collections.abc import Sequence

import numpy as np

from dissim.base.threads import serial_blas
from dissim.measures.products import squared_distances, squared_lengths

MOST_ROUNDS = 3
# Each round needs this many objects a column, or the weights would follow chance.
OBJECTS_A_ROUND = 4
RIDGE = 0.5
MOST_CLASSES = 20


def column_weights(columns: Sequence[np.ndarray], labels: np.ndarray) -> np.ndarray:
    """A weight of at most 1 for each column, given its (n, k) features and n class numbers."""
    owners = np.repeat(np.arange(len(columns)), [each.shape[1] for each in columns])
    features = np.hstack(columns, dtype=np.float32)
    features -= features.mean(axis=0)
    variances = features.var(axis=0)
    commonest = np.argsort(-np.bincount(labels), kind="stable")[:MOST_CLASSES]
    targets = (labels[:, None] == commonest).astype(np.float32)
    targets -= targets.mean(axis=0)

    def by_column(values: np.ndarray) -> np.ndarray:
        return np.bincount(owners, values * variances, len(columns))

    weights = np.ones(len(columns))
    for _ in range(min(MOST_ROUNDS, len(labels) // (OBJECTS_A_ROUND * len(columns)))):
        with serial_blas():
            slopes = _squared_slopes(features * weights[owners].astype(np.float32), targets)
        importances = by_column(slopes) * weights**2 / np.maximum(by_column(np.ones(1)), 1e-9)
        if not importances.any():
            break
        weights = np.sqrt(importances / importances.max())
    return weights


def _squared_slopes(vectors: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each feature, the mean squared derivative of kernel ridge's outputs at the objects."""
    lengths = squared_lengths(vectors)
    squared = np.abs(squared_distances(vectors, vectors, lengths, lengths[:, None]))
    kernel = np.exp(-np.minimum(squared / (squared.mean() or 1), 25))
    coefficients = np.linalg.solve(kernel + RIDGE * np.eye(len(kernel), dtype=np.float32), targets)
    total = np.zeros(vectors.shape[1])
    for column in coefficients.T[:, :, None]:
        total += np.square(kernel @ (column * vectors) - kernel @ column * vectors).mean(axis=0)
    return total
