"""The table of measures. A measure's module is imported when the measure is asked for."""

import sys
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from dissim.base.errors import InputError
from dissim.measures.measure import Measure, MeasureLike

MEASURES = {
    "hamming": "dissim.measures.overlap:HAMMING",
    "jaccard": "dissim.measures.overlap:JACCARD",
    "blurred": "dissim.measures.blurred:BLURRED",
    "modified_hausdorff": "dissim.measures.hausdorff:MODIFIED_HAUSDORFF",
    "hausdorff": "dissim.measures.hausdorff:HAUSDORFF",
    "tangent": "dissim.measures.tangent:TANGENT",
    "gradient": "dissim.measures.gradient:GRADIENT",
    "distortion": "dissim.measures.distortion:DISTORTION",
    "euclidean": "dissim.measures.vectors:EUCLIDEAN",
    "manhattan": "dissim.measures.vectors:MANHATTAN",
    "cosine": "dissim.measures.vectors:COSINE",
    "bray_curtis": "dissim.measures.vectors:BRAY_CURTIS",
    "tanimoto": "dissim.measures.vectors:TANIMOTO",
    "dtw": "dissim.measures.elastic:DTW",
    "adtw": "dissim.measures.elastic:ADTW",
    "msm": "dissim.measures.elastic:MSM",
    "kmers": "dissim.measures.kmers:KMERS",
    "levenshtein": "dissim.measures.levenshtein:LEVENSHTEIN",
}


def get_measure(measure: MeasureLike) -> Measure:
    """Find a measure from its name, from "module:function", or from a function of two objects.

    A `Measure` is returned as it is, and "module:name" may name one.
    """
    if isinstance(measure, str):
        check_measure(measure)
        found = resolve_name(MEASURES[measure]) if measure in MEASURES else _imported(measure)
    else:
        found = measure
    if isinstance(found, Measure):
        return found
    if not callable(found):
        raise InputError(f"the measure {measure!r} is not a function of two objects")
    return Measure("anything", False, partial(_keep, found), _call, symmetric=False, tile_size=64)


def check_measure(name: str) -> None:
    """Refuse a name that cannot be a measure's, without importing anything."""
    if name not in MEASURES and ":" not in name:
        raise InputError(
            f"unknown measure {name!r}: choose from {', '.join(MEASURES)}, or give module:function"
        )


def _imported(name: str) -> Any:
    # An installed command does not look in the current folder, where users keep their module.
    folder = str(Path.cwd())
    sys.path.append(folder)
    try:
        return resolve_name(name)
    except Exception as error:
        raise InputError(f"the measure {name!r} cannot be imported: {error}") from error
    finally:
        sys.path.reverse()
        sys.path.remove(folder)
        sys.path.reverse()


def _keep(function: Callable[..., float], objects: Any, n_jobs: int = -1, **options: Any) -> Any:
    return partial(function, **options), list(objects)


def _call(first: Any, rows: slice, second: Any, columns: slice) -> np.ndarray:
    (function, objects), prototypes = first, second[1][columns]
    name = getattr(function.func, "__name__", "function")
    try:
        values = [function(a, b) for a in objects[rows] for b in prototypes]
    except Exception as error:
        file, line, *_ = traceback.extract_tb(error.__traceback__)[-1]
        raise InputError(f"the measure {name} raised {error!r} at {file}, line {line}") from error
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
