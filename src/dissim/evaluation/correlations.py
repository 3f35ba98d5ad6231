"""How alike two representations are: a correlation coefficient for each prototype."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any, TypedDict

import numpy as np


class Correlations(TypedDict):
    """For a `pair` of representations, three coefficients for each prototype."""

    pair: list[str]
    pearson: np.ndarray
    spearman: np.ndarray
    sort_order: np.ndarray


def correlate(blocks: Mapping[str, np.ndarray]) -> list[Correlations]:
    """For each pair of (n, r) matrices, the r coefficients between their columns.

    Besides `pearson` and `spearman` there is `sort_order`, what Spearman's formula gives when it
    is fed the indices that sort each column instead of the ranks. It means nothing, but it is near
    the values that Pękalska and Duin report. A constant column has coefficient zero.
    """
    forms = {name: _forms(np.ascontiguousarray(block.T)) for name, block in blocks.items()}

    def of_pair(first: str, second: str) -> Any:
        found = {
            kind: (form * forms[second][kind]).sum(axis=1) for kind, form in forms[first].items()
        }
        return {"pair": [first, second], **found}

    return [of_pair(*pair) for pair in combinations(sorted(forms), 2)]


def _forms(rows: np.ndarray) -> dict[str, np.ndarray]:
    # This is slow to import, and most users of this module only want the type above.
    import pandas as pd

    return {
        "pearson": _unit(rows),
        "spearman": _unit(pd.DataFrame(rows).rank(axis=1).to_numpy()),
        "sort_order": _unit(rows.argsort(axis=1, kind="stable")),
    }


def _unit(rows: np.ndarray) -> np.ndarray:
    centred = rows - rows.mean(axis=1, keepdims=True, dtype=np.float64)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(lengths > 0, lengths, 1)
