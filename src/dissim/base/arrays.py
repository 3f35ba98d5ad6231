"""Checking objects as arrays of numbers, and naming the first that is at fault."""

from typing import Any

import numpy as np

from dissim.base.errors import ObjectError


def frozen(array: np.ndarray) -> np.ndarray:
    """A contiguous read-only view, so that mapped files and arrays share one compiled kernel."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def refuse(bad: np.ndarray, cause: str) -> None:
    """Raise an `ObjectError` for the first object that is marked in `bad`."""
    if bad.any():
        raise ObjectError(int(bad.argmax()), cause)


def numeric(candidate: Any, index: int, what: str) -> np.ndarray:
    """One object as an array of real numbers."""
    try:
        array = np.asarray(candidate)
    except ValueError:
        raise ObjectError(index, f"is not {what}: its rows differ in length") from None
    if array.dtype.kind not in "biuf":
        raise ObjectError(index, f"is not {what}: it holds {array.dtype.name}, not real numbers")
    return array


def stacked(arrays: Any, shape: tuple[int, ...]) -> np.ndarray:
    """Arrays as one stack, provided that each has `shape`."""
    for index, array in enumerate(arrays[:1] if isinstance(arrays, np.ndarray) else arrays):
        if array.shape != shape:
            cause = (
                f"has shape {array.shape} and the first has {shape}: this measure needs one size"
            )
            raise ObjectError(index, cause)
    return np.asarray(arrays)
