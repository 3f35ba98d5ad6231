"""Time series in the one form that dissim uses: floats of (channels, length), with no gaps."""

from typing import Any

import numpy as np

from dissim.base.errors import ObjectError
from dissim.datasets import limits

# Squared differences are summed in float32, which ends at 3e38.
LARGEST = 1e15


def as_series(objects: Any, channels: int | None = None) -> Any:
    """Series of shape (length,) or (channels, length), as a stack or else as a list.

    NaN at the end of all channels is padding, and is cut off. Other gaps are interpolated. All
    series must have the `channels` of training or, without those, as many as the first.
    """
    objects = objects[:]
    is_stack = isinstance(objects, np.ndarray) and objects.ndim in (2, 3) and objects.size
    if is_stack and objects.dtype.kind in "biuf" and objects.shape[-1] <= limits.SERIES_POINTS:
        stack = objects.astype(np.float64, copy=False)
        if stack.min() > -LARGEST and stack.max() < LARGEST:
            stack = stack.reshape(len(stack), -1, stack.shape[-1])
            if channels in (None, stack.shape[1]):
                return stack
    series = [_one(each, index) for index, each in enumerate(objects)]
    for index, each in enumerate(series):
        if len(each) != (channels or len(series[0])):
            wanted = f"training had {channels}" if channels else f"the first has {len(series[0])}"
            cause = f"has {len(each)} channels, and {wanted}"
            raise ObjectError(index, f"{cause}: a series has the shape (channels, length)")
    return np.array(series) if len({each.shape for each in series}) == 1 else series


def _one(given: Any, index: int) -> np.ndarray:
    try:
        series = np.array(given, np.float64, ndmin=2)
    except (TypeError, ValueError):
        raise ObjectError(index, "is no series of numbers with channels of one length") from None
    if series.ndim > 2 or np.ndim(given) == 0:
        raise ObjectError(index, f"has shape {np.shape(given)}, and a series (channels, length)")
    if series.shape[1] > limits.SERIES_POINTS:
        cause = f"has {series.shape[1]:,} points, over the limit of {limits.SERIES_POINTS:,}"
        raise ObjectError(index, f"{cause}: average or cut it")
    known = ~np.isnan(series)
    if not series.size or not known.any(axis=1).all():
        raise ObjectError(
            index, "is an empty series" if not known.any() else "has an empty channel"
        )
    if not (abs(series[known]) < LARGEST).all():
        raise ObjectError(index, f"holds infinity or a number beyond {LARGEST:g}")
    if known.all():
        return series
    times = np.arange(known.nonzero()[1].max() + 1)
    pairs = zip(series, known, strict=True)
    return np.array([np.interp(times, own.nonzero()[0], values[own]) for values, own in pairs])


def could_be_series(arrays: Any) -> bool:
    """Whether some 2-D arrays are as likely to be series of several channels as to be images."""
    first = np.asarray(arrays[0])
    if first.ndim != 2 or first.dtype.kind not in "if" or not first.size:
        return False
    is_signed = not first.min() >= 0
    is_long = max(first.shape) >= 4 * min(first.shape) and len(np.unique(first)) > 2
    return is_long or (is_signed and first.shape[0] != first.shape[1])
