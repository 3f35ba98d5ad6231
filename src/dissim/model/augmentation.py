"""Rotation augmentation: the hardest images are added again, rotated a little each way."""

from dataclasses import replace
from typing import Any

import numpy as np

from dissim.measures.features import get_features
from dissim.model import fitting
from dissim.model.distance import Products, WeightedSum
from dissim.model.fitting import TrainingSet

# In radians.
ROTATIONS = 0.15, -0.15


def is_rotatable(distance: WeightedSum) -> bool:
    """Whether rotated copies would differ under this distance, and can be described."""
    sources: Any = distance.sources
    return distance.euclidean and any(
        get_features(source.representation.features).rotatable for source in sources
    )


def augmented(training: TrainingSet, rows: np.ndarray, margins: np.ndarray) -> TrainingSet:
    """Add rotated copies of the `rows` with the smallest margins, in their originals' groups."""
    count = min(300 + len(rows) // 4, fitting.MOST_PROTOTYPES)
    hardest = rows[np.argsort(margins, kind="stable")[:count]]
    sources = []
    for source in training.distance.sources:
        assert isinstance(source, Products) and source.vectors is not None
        copies = [source.describe(hardest, training.n_jobs, angle) for angle in ROTATIONS]
        sources.append(replace(source, vectors=np.concatenate([source.vectors, *copies])))
    originals = np.tile(hardest, len(ROTATIONS))
    return replace(
        training,
        distance=replace(training.distance, sources=sources),
        labels=np.r_[training.labels, training.labels[originals]],
        groups=np.r_[training.groups, training.groups[originals]],
    )
