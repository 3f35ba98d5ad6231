"""Checking the options that users give to functions, steps and estimators."""

import inspect
import math
from collections.abc import Callable, Collection, Mapping
from numbers import Integral, Real

from dissim.base.errors import InputError


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse an option that is not among `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def check_number(
    name: str, value: object, low: float, high: float = math.inf, *, whole: bool = True
) -> None:
    """Refuse an option that is not a number from `low` to `high`."""
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not is_number or not low <= value <= high:  # type: ignore[operator]
        kind = "a whole number" if whole else "a number"
        span = f"from {low} to {high}" if high < math.inf else f"of at least {low}"
        raise InputError(f"{name} must be {kind} {span}, not {value!r}")


def check_options(
    function: Callable[..., object], options: Mapping[str, object], owner: str
) -> None:
    """Refuse an option that is not among the keywords of `function`."""
    parameters = inspect.signature(function).parameters.values()
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        return
    known = [p.name for p in parameters if p.default is not p.empty and p.name != "n_jobs"]
    for name in options:
        if name not in known:
            raise InputError(f"{owner} has no option {name!r}; it has {', '.join(known) or 'none'}")


def is_precomputed(measure: object) -> bool:
    """Whether a measure or representation says that X holds distances instead of objects."""
    return isinstance(measure, str) and measure == "precomputed"
