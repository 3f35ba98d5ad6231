"""Quantiles of dyadic intervals of a series, of its two differences and of its spectrum.

Saved models depend on every number here, so a change needs a new name.

Reference: Dempster, Schmidt and Webb, "QUANT: a minimalist interval method for time series
classification", Data Mining and Knowledge Discovery 38 (2024).
"""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dissim.datasets.dataset import Objects
from dissim.series.steps import derivative
from dissim.series.training import learn_shape, of_one_length

DEPTH = 6
# A quantile is taken for every so many points of an interval, or more of a long series.
POINTS_A_QUANTILE = 4
MOST_POINTS = 1024


def learn(objects: Objects, labels: np.ndarray | None) -> dict[str, np.ndarray]:
    """The length and the channels of the training series."""
    return learn_shape(objects)


def describe(objects: Objects, state: Mapping[str, np.ndarray]) -> np.ndarray:
    """(n, d) float32 features."""
    series = of_one_length(objects, state).astype(np.float32)
    slopes = derivative(series)
    spectrum = np.abs(np.fft.rfft(series)).astype(np.float32)
    spacing = POINTS_A_QUANTILE * max(1, series[0].size / MOST_POINTS)
    features = []
    for view in series, slopes, derivative(slopes), spectrum:
        for starts, width in _intervals(view.shape[2]):
            ordered = np.sort(sliding_window_view(view, width, axis=2)[:, :, starts])
            count = 1 + int((width - 1) / spacing)
            ranks = np.linspace(0, 1, count) if count > 1 else np.array([0.5])
            quantiles = ordered[..., np.rint(ranks * (width - 1)).astype(int)]
            # Every other quantile is taken about the mean, and so ignores the interval's level.
            quantiles[..., 1::2] -= ordered.mean(axis=3, keepdims=True)
            features.append(quantiles.reshape(len(series), -1))
    return np.hstack(features)


def _intervals(length: int) -> Iterator[tuple[np.ndarray, int]]:
    """The starts and the width of the whole, its halves and so on, overlapping by half of each."""
    for level in range(min(DEPTH, length.bit_length())):
        width = length >> level
        yield np.unique(np.linspace(0, length - width, 2 ** (level + 1) - 1).astype(int)), width
