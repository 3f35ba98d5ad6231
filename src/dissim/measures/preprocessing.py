"""The table of preprocessing steps, and running a sequence of them.

A step for images is a function `(images, **options) -> images`. Both are a (k, height, width)
uint8 array or a list of 2-D uint8 arrays, with background 0 and full ink 255. A step for series
takes and gives an array whose last axis is time. A step treats each object alone, leaves its
input unchanged, and runs on one thread.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np

from dissim.base.checks import check_options
from dissim.base.errors import InputError
from dissim.datasets.series import as_series
from dissim.images.batches import is_point_set, map_images

STEPS = {
    "binarise": "dissim.images.cleaning:binarise",
    "despeckle": "dissim.images.cleaning:despeckle",
    "dust": "dissim.images.cleaning:dust",
    "centre": "dissim.images.placing:centre",
    "jitter": "dissim.images.placing:jitter",
    "fit": "dissim.images.scaling:fit",
    "stretch": "dissim.images.scaling:stretch",
    "moments": "dissim.images.moments:moments",
    "reduce": "dissim.images.reducing:reduce",
    "derivative": "dissim.series.steps:derivative",
    "znormalise": "dissim.series.steps:znormalise",
    "shorten": "dissim.series.steps:shorten",
}


def kind_of(steps: Sequence[Mapping[str, Any]]) -> str:
    """What some steps take, which is the name of the package that holds them."""
    kinds = {STEPS[step["step"]].split(".")[1] for step in steps}
    if len(kinds) > 1:
        raise InputError("steps for images and steps for series cannot be mixed")
    return kinds.pop()


def preprocess(objects: Any, steps: Sequence[Mapping[str, Any]], n_jobs: int | None = -1) -> Any:
    """Run preprocessing steps on images, or on series, which come back as `as_series` has them.

    Parameters
    ----------
    objects : (n, height, width) array, or sequence of 2-D arrays that supports slicing
        Images have background 0, as bool, 0 to 1, or 0 to 255.
    steps : sequence of dict
        Each has `step`, a name in `STEPS`, and that step's options.

    Returns
    -------
    (n, height, width) uint8 array, or a list of 2-D arrays if their sizes differ
        With no steps, `objects` itself.
    """
    functions = [_bound(step) for step in steps]
    if not functions or len(objects) == 0:
        return objects

    def run(block: Any) -> Any:
        for function in functions:
            block = function(block)
        return block

    if kind_of(steps) == "series":
        series = as_series(objects)
        return run(series) if isinstance(series, np.ndarray) else [*map(run, series)]
    if all(is_point_set(each) for each in objects[:8]):
        raise InputError(
            "preprocessing takes images, but these are (k, 2) point sets: "
            "use a representation with a measure and no steps"
        )
    parts = map_images(run, objects, n_jobs)
    shapes = {part.shape[1:] if isinstance(part, np.ndarray) else None for part in parts}
    if len(shapes) == 1 and None not in shapes:
        return np.concatenate(parts)
    return [image for part in parts for image in part]


def check_step(step: Any) -> None:
    """Refuse what does not name a step, without importing the step."""
    if not isinstance(step, Mapping) or not isinstance(step.get("step"), str):
        raise InputError(f"a preprocessing step looks like {{'step': 'fit'}}, not {step!r}")
    if step["step"] not in STEPS:
        raise InputError(f"unknown step {step['step']!r}: choose from {', '.join(STEPS)}")


def _bound(step: Mapping[str, Any]) -> Callable[[Any], Any]:
    check_step(step)
    options = {key: value for key, value in step.items() if key != "step"}
    function = resolve_name(STEPS[step["step"]])
    check_options(function, options, f"the step {step['step']}")
    return partial(function, **options)
