"""The diagnostics and the map of a study's matrix, as the report shows them."""

from typing import Any

import numpy as np

from dissim.evaluation.diagnostics import diagnose
from dissim.evaluation.embedding import embed, sample_indices
from dissim.evaluation.shards import ShardedMatrix
from dissim.evaluation.splits import generator

NEIGHBOURS = 4096
EMBEDDED = 600


def describe_matrix(matrix: ShardedMatrix, labels: np.ndarray, seed: int) -> dict[str, Any] | None:
    """Describe the part of `matrix` whose objects are prototypes too; None if there is none."""
    rng = generator(seed, "diagnostics")
    objects = np.intersect1d(matrix.rows, matrix.columns)
    if len(objects) < 3:
        return None
    objects = objects[sample_indices(len(objects), NEIGHBOURS, rng)]
    square = matrix.block(objects, objects)
    shown = sample_indices(len(objects), EMBEDDED, rng)
    embedding = embed(square[np.ix_(shown, shown)])
    figures = diagnose(square, labels[objects], sample=EMBEDDED, random_state=seed)
    positive, negative = embedding.signature
    return {
        "figures": figures | {"positive_axes": positive, "negative_axes": negative},
        "spectrum": embedding.spectrum,
        "map": embedding.map,
        "labels": labels[objects[shown]],
    }
