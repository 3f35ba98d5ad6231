"""Preprocessing steps. Each takes an array whose last axis is time, and treats its rows alone."""

import numpy as np

from dissim.base.checks import check_number


def derivative(series: np.ndarray) -> np.ndarray:
    """The slope at each point, from its two neighbours."""
    return np.gradient(series, axis=-1) if series.shape[-1] > 1 else np.zeros_like(series)


def znormalise(series: np.ndarray) -> np.ndarray:
    """Give each channel mean 0 and deviation 1. A constant channel becomes zeros."""
    centred = series - series.mean(axis=-1, keepdims=True)
    deviations = centred.std(axis=-1, keepdims=True)
    varies = deviations > 1e-12 * abs(series).max(axis=-1, keepdims=True)
    return np.divide(centred, deviations, out=np.zeros_like(centred), where=varies)


def shorten(series: np.ndarray, *, length: int = 256) -> np.ndarray:
    """Average a series of more than `length` points down to that many."""
    check_number("length", length, 1)
    return resampled(series, length) if series.shape[-1] > length else series


def resampled(series: np.ndarray, length: int) -> np.ndarray:
    """The series at `length` points: averaged if that is fewer, and interpolated if it is more."""
    count = series.shape[-1]
    if count == length:
        return series
    if count < length:
        return _at(series, np.linspace(0, count - 1, length))
    sums = np.insert(series.cumsum(axis=-1), 0, 0, axis=-1)
    return np.diff(_at(sums, np.linspace(0, count, length + 1))) * (length / count)


def _at(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    before = times.astype(np.intp)
    after = np.minimum(before + 1, values.shape[-1] - 1)
    return values[..., before] + (times - before) * (values[..., after] - values[..., before])
