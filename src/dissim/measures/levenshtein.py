"""The edit distance between strings, from RapidFuzz."""

from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from dissim.datasets.kinds import as_strings
from dissim.measures.measure import Measure


def prepare(objects: Any, n_jobs: int = -1) -> list[str]:
    """Check that the objects are strings."""
    return as_strings(objects)


def tile(first: list[str], rows: slice, second: list[str], columns: slice) -> np.ndarray:
    """The fewest insertions, deletions and substitutions of characters between two strings."""
    strings = first[rows]
    # Given one list twice, RapidFuzz computes half of the tile.
    prototypes = strings if first is second and rows == columns else second[columns]
    return cdist(strings, prototypes, scorer=Levenshtein.distance, dtype=np.float64)


LEVENSHTEIN = Measure("strings", True, prepare, tile)
