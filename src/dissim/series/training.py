"""Bringing series to the length and the scale of the training series."""

from collections.abc import Mapping

import numpy as np

from dissim.datasets.dataset import Objects
from dissim.datasets.series import as_series
from dissim.series.steps import resampled

# Features see longer series averaged down to this many points.
LONGEST = 4096


def learn_shape(objects: Objects) -> dict[str, np.ndarray]:
    """The usual `length`, and each channel's `levels` and `deviations`."""
    series = as_series(objects)
    values = np.hstack(list(series[:: 1 + len(series) // 200]))
    deviations = values.std(axis=1, keepdims=True)
    length = min(int(np.median([each.shape[1] for each in series])), LONGEST)
    return {
        "length": np.array(length),
        "levels": values.mean(axis=1, keepdims=True),
        "deviations": np.where(deviations > 0, deviations, 1),
    }


def standardised(objects: Objects, state: Mapping[str, np.ndarray]) -> list[np.ndarray]:
    """Each series with its channels in the units of their deviations in training."""
    series = as_series(objects, channels=len(state["levels"]))
    return [(each - state["levels"]) / state["deviations"] for each in series]


def of_one_length(objects: Objects, state: Mapping[str, np.ndarray]) -> np.ndarray:
    """The `standardised` series as an (n, channels, length) array."""
    return np.array(
        [resampled(each, int(state["length"])) for each in standardised(objects, state)]
    )
