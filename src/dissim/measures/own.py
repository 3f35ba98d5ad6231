"""Importing and calling a user's own measure or features."""

import inspect
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from dissim.base.arrays import refuse
from dissim.base.errors import InputError
from dissim.datasets.dataset import Objects
from dissim.measures.measure import Measure

_importing = threading.RLock()


def imported(name: str) -> Any:
    """What "module:name" stands for."""
    # An installed command does not look in the current folder, where users keep their module.
    with _importing:
        sys.path.append(folder := str(Path.cwd()))
        try:
            return resolve_name(name)
        except Exception as error:
            raise InputError(f"{name!r} cannot be imported: {error}") from error
        finally:
            del sys.path[max(k for k, each in enumerate(sys.path) if each == folder)]


def takes_one_argument(function: Any) -> bool:
    """Whether a function needs just one argument, and so turns objects into vectors."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return False
    needed = [
        each for each in parameters if each.default is each.empty and each.kind != each.VAR_KEYWORD
    ]
    return len(needed) == 1 and needed[0].kind != needed[0].VAR_POSITIONAL


def as_measure(function: Callable[..., float]) -> Measure:
    """The measure that calls a function on each pair of objects."""
    return Measure(
        "anything", False, partial(_keep, function), _call, symmetric=False, tile_size=64
    )


def call_features(function: Any, objects: Objects) -> np.ndarray:
    """The vectors that a function, or "module:function", gives for a list of objects."""
    function = imported(function) if isinstance(function, str) else function
    name = f"the function {getattr(function, '__name__', 'of features')}"
    with _blaming(name):
        given = function(objects)
    try:
        vectors = np.array(given, float).reshape(len(given), -1)
    except (TypeError, ValueError):
        vectors = np.empty((0, 0))
    if len(vectors) != len(objects) or not vectors.size:
        raise InputError(f"{name} must return one vector of numbers for each object, of one length")
    refuse(~np.isfinite(vectors).all(axis=1), f"gets NaN or infinity from {name}")
    return vectors


@contextmanager
def _blaming(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        file, line, *_ = traceback.extract_tb(error.__traceback__)[-1]
        raise InputError(f"{what} raised {error!r} at {file}, line {line}") from error


def _keep(function: Callable[..., float], objects: Any, n_jobs: int = -1, **options: Any) -> Any:
    return partial(function, **options), list(objects)


def _call(first: Any, rows: slice, second: Any, columns: slice) -> np.ndarray:
    (function, objects), prototypes = first, second[1][columns]
    name = getattr(function.func, "__name__", "function")
    with _blaming(f"the measure {name}"):
        values = [function(a, b) for a in objects[rows] for b in prototypes]
    try:
        tile = np.array(values, float).reshape(len(objects[rows]), len(prototypes))
    except (TypeError, ValueError):
        raise InputError(f"the measure {name} must return one number for two objects") from None
    if not (valid := np.isfinite(tile) & (tile >= 0)).all():
        raise InputError(
            f"the measure {name} returned {values[valid.argmin()]}: "
            "a dissimilarity must be finite and not negative"
        )
    return tile
