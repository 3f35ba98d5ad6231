"""Objects as a few plain arrays, which can be stored with no pickle."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from dissim.base.errors import InputError
from dissim.datasets.dataset import Objects


def to_arrays(objects: Objects) -> dict[str, np.ndarray]:
    """Pack an array, a mixed table, or a list of strings or of arrays with equally many axes."""
    if isinstance(objects, np.ndarray) and objects.dtype.kind in "biufc":
        return {"array": objects}
    if isinstance(objects, np.ndarray) and objects.ndim == 2:
        return {"cells": _encoded(objects.tolist())}
    if all(isinstance(each, str) for each in objects):
        return {"text": _encoded(list(objects))}
    if not all(isinstance(each, np.ndarray) and each.dtype != object for each in objects):
        raise InputError("only objects that are strings or arrays of numbers can be saved")
    shapes = np.array([each.shape for each in objects])
    return {"values": np.concatenate([each.ravel() for each in objects]), "shapes": shapes}


def _encoded(content: list[object]) -> np.ndarray:
    return np.frombuffer(json.dumps(content).encode(), np.uint8)


def from_arrays(arrays: Mapping[str, np.ndarray]) -> Objects:
    """Unpack what `to_arrays` made."""
    if "array" in arrays:
        return arrays["array"]
    if "cells" in arrays:
        return np.array(json.loads(arrays["cells"].tobytes()), object)
    if "text" in arrays:
        return json.loads(arrays["text"].tobytes())
    shapes = arrays["shapes"]
    pieces = np.split(arrays["values"], shapes.prod(axis=1).cumsum()[:-1])
    return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)]


def save_arrays(objects: Objects, folder: Path, n_jobs: int) -> None:
    """Store objects that are strings or arrays of numbers."""
    for name, array in to_arrays(objects).items():
        np.save(folder / f"{name}.npy", array)


def open_arrays(folder: Path) -> Objects:
    """Open what `save_arrays` wrote."""
    files = folder.glob("*.npy")
    return from_arrays({file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in files})
