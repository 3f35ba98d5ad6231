"""The options of `dissim.load`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from dissim.base.checks import check_choice
from dissim.base.errors import InputError
from dissim.datasets.kinds import KINDS

CHOICES: dict[str, Collection[str]] = {
    "kind": KINDS,
    "ink": ("auto", "dark", "light", "mostly_dark", "mostly_light", "mixed"),
    "decimal": (".", ","),
}
# The options that `Dataset.reading` may hold. The others describe one file, or its labels.
KEPT = (
    "kind",
    "ink",
    "max_side",
    "label_column",
    "group_column",
    "name_column",
    "object_column",
    "ignore_columns",
)


@dataclass(frozen=True)
class Options:
    """See `dissim.load`."""

    labelled: bool = True
    kind: str | None = None
    labels: str | Path | None = None
    ink: str = "auto"
    max_side: int = 512
    label_column: str | None = None
    group_column: str | None = None
    name_column: str | None = None
    object_column: str | None = None
    ignore_columns: Sequence[str] = ()
    decimal: str | None = None
    encoding: str = "utf-8"
    variables: Sequence[str] = ()
    symmetrise: bool = False


def option(name: str, value: str = "") -> str:
    """An option as messages name it: for Python and the config, then for the command line."""
    flag = name.replace("_", "-").replace("columns", "column").replace("variables", "variable")
    return f"{name} to {value} (--{flag} {value})" if value else f"{name} (--{flag})"


def parse_options(given: dict[str, Any]) -> Options:
    """Check the options. None stands for the default, and one name for a list of one."""
    known = [field.name for field in fields(Options)]
    if unknown := given.keys() - known:
        key = min(unknown)
        guess = "".join(f" Did you mean {near}?" for near in get_close_matches(key, known, 1))
        raise InputError(f"There is no option {key!r} for reading data.{guess}")
    given = {key: value for key, value in given.items() if value is not None}
    for key, value in given.items():
        if key in CHOICES:
            check_choice(key, value, CHOICES[key])
        if key == "max_side" and not (isinstance(value, int) and value > 0):
            raise InputError(f"max_side must be a positive number of pixels, not {value!r}")
        if key in ("ignore_columns", "variables"):
            given[key] = (value,) if isinstance(value, str) else tuple(map(str, value))
        elif key.endswith("_column"):
            given[key] = str(value)
    return Options(**given)
