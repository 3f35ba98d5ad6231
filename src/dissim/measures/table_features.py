"""Features of tables that mix numbers, categories and gaps.

A category becomes an indicator, and so does a gap in a column of numbers. A number becomes a
standard score, or a row of `steps` between quantiles, whose squared distance is about the
difference in rank. Saved models depend on every number here, so a change needs a new name.
"""

from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

from dissim.base.errors import InputError, ObjectError
from dissim.base.sampling import proportional_sample
from dissim.datasets.cells import as_cells, as_numbers, category, holds_text
from dissim.measures.column_weights import column_weights

QUANTILES = 13
MOST_CATEGORIES = 200
# A standard score counts up to this size, so that one wild value cannot decide.
FARTHEST = 4
SAMPLE = 1000

State = Mapping[str, np.ndarray]
# From a column of numbers without gaps, its quantiles and its deviation, to (n, k) features.
Encoding = Callable[[np.ndarray, np.ndarray, float], np.ndarray]


def scores(numbers: np.ndarray, quantiles: np.ndarray, deviation: float) -> np.ndarray:
    """Standard scores about the median."""
    # Dividing a yes or no by its deviation would blow up a rare yes.
    unit = np.ptp(quantiles) / np.sqrt(2) if len(np.unique(quantiles)) == 2 else deviation
    standard = (numbers - quantiles[QUANTILES // 2]) / (unit or np.inf)
    return np.clip(standard, -FARTHEST, FARTHEST)[:, None]


def steps(numbers: np.ndarray, quantiles: np.ndarray, deviation: float) -> np.ndarray:
    """How much of each interval between quantiles lies below the number."""
    knots = np.unique(quantiles)
    below = np.clip((numbers[:, None] - knots[:-1]) / np.diff(knots), 0, 1)
    return below * np.sqrt(4 / max(2, len(knots) - 1))


def _encoded(cells: np.ndarray, state: State, encoding: Encoding) -> list[np.ndarray]:
    """The features of each column."""
    if cells.shape[1] != len(state["quantiles"]):
        raise InputError(
            f"the objects have {cells.shape[1]} columns and the prototypes "
            f"{len(state['quantiles'])}: this representation needs one size"
        )
    columns = []
    for place, (column, quantiles) in enumerate(zip(cells.T, state["quantiles"], strict=True)):
        known = state["categories"][state["category_columns"] == place]
        if np.isnan(quantiles[0]):
            names = {cell: category(cell) for cell in set(column.tolist())}
            given = np.array([names.get(cell, "") for cell in column.tolist()])
            columns.append(given[:, None] == known)
            continue
        numbers = as_numbers(column)
        if np.isinf(numbers).any():
            raise ObjectError(int(np.isinf(numbers).argmax()), "holds infinity")
        gaps = np.isnan(numbers)
        filled = np.where(gaps, quantiles[QUANTILES // 2], numbers)
        encoded = encoding(filled, quantiles, state["deviations"][place])
        columns.append(np.column_stack([encoded, gaps]) if len(known) else encoded)
    return columns


def describe(encoding: Encoding, rows: np.ndarray, state: State) -> np.ndarray:
    """The (n, k) float32 features of some rows, each column times its weight."""
    columns = zip(_encoded(as_cells(rows), state, encoding), state["weights"], strict=True)
    # A constant keeps the features from being none at all.
    weighted = [np.zeros((len(rows), 1)), *(column * weight for column, weight in columns)]
    return np.hstack(weighted, dtype=np.float32)


def learn(encoding: Encoding, rows: np.ndarray, labels: np.ndarray | None) -> State:
    """Each column's quantiles or its categories, and with labels its weight."""
    cells = as_cells(rows)
    quantiles = np.full((cells.shape[1], QUANTILES), np.nan)
    deviations = np.zeros(cells.shape[1])
    categories: list[tuple[int, str]] = []
    for place, column in enumerate(cells.T):
        numbers = np.empty(0) if holds_text(column) else as_numbers(column)
        present = numbers[np.isfinite(numbers)]
        if len(present):
            quantiles[place] = np.quantile(present, np.linspace(0, 1, QUANTILES))
            deviations[place] = present.std()
            categories += [(place, "")] if len(present) < len(numbers) else []
        else:
            counts = Counter(map(category, column.tolist())).most_common(MOST_CATEGORIES)
            categories += [(place, name) for name, _ in counts]
    state = {
        "quantiles": quantiles,
        "deviations": deviations,
        "category_columns": np.array([place for place, _ in categories], np.int64),
        "categories": np.array([name for _, name in categories], str),
        "weights": np.ones(cells.shape[1]),
    }
    if labels is not None:
        classes = np.unique(labels, return_inverse=True)[1]
        sample = proportional_sample(classes, SAMPLE, np.random.default_rng(0))
        state["weights"] = column_weights(_encoded(cells[sample], state, encoding), classes[sample])
    return state
