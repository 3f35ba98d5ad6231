"""How alike two representations are: a correlation coefficient for each prototype."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np


def correlate(blocks: Mapping[str, np.ndarray]) -> list[dict[str, Any]]:
    """For each pair of (n, r) matrices, the r coefficients between their columns.

    Besides `pearson` and `spearman` there is `sort_order`, what Spearman's formula gives when it
    is fed the indices that sort each column instead of the ranks. It means nothing, but it is near
    the values that Pękalska and Duin report. A constant column has coefficient zero.
    """
    forms = {name: _forms(np.ascontiguousarray(block.T)) for name, block in blocks.items()}
    return [
        {"pair": [first, second]}
        | {kind: (forms[first][kind] * forms[second][kind]).sum(axis=1) for kind in forms[first]}
        for first, second in combinations(sorted(forms), 2)
    ]


def _forms(rows: np.ndarray) -> dict[str, np.ndarray]:
    order = rows.argsort(axis=1, kind="stable")
    ranks = np.empty(rows.shape)
    for rank, row, sorter in zip(ranks, rows, order, strict=True):
        # Tied distances share their mean rank.
        ordered = row[sorter]
        rank[sorter] = ordered.searchsorted(ordered, "left") + ordered.searchsorted(
            ordered, "right"
        )
    return {"pearson": _unit(rows), "spearman": _unit(ranks), "sort_order": _unit(order)}


def _unit(rows: np.ndarray) -> np.ndarray:
    centred = rows - rows.mean(axis=1, keepdims=True, dtype=np.float64)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(lengths > 0, lengths, 1)
