"""The diagnostics and the map of a study's matrix, as the report shows them."""

from typing import TypedDict

import numpy as np

from dissim.base.sampling import generator, sample_indices
from dissim.evaluation.diagnostics import diagnose
from dissim.evaluation.embedding import embed
from dissim.measures.sources import Distances

NEIGHBOURS = 4096
EMBEDDED = 600


class Description(TypedDict):
    """The `figures` of `diagnose` with the signature, and the embedding of a labelled sample."""

    figures: dict[str, object]
    spectrum: np.ndarray
    map: np.ndarray
    labels: np.ndarray


def describe_matrix(
    matrix: Distances, objects: np.ndarray, labels: np.ndarray, seed: int
) -> Description:
    """Describe the distances among the sorted `objects`, which are three or more."""
    rng = generator(seed, "diagnostics")
    objects = objects[sample_indices(len(objects), NEIGHBOURS, rng)]
    square = matrix.to(objects).block(objects)
    shown = sample_indices(len(objects), EMBEDDED, rng)
    embedding = embed(square[np.ix_(shown, shown)])
    figures = diagnose(square, labels[objects], sample=EMBEDDED, random_state=seed)
    positive, negative = embedding.signature
    return {
        "figures": {**figures, "positive_axes": positive, "negative_axes": negative},
        "spectrum": embedding.spectrum,
        "map": embedding.map,
        "labels": labels[objects[shown]],
    }
