"""The options of `dissim.load`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from dissim.base.checks import check_choice, check_number
from dissim.base.errors import InputError
from dissim.datasets.cells import MISSING
from dissim.datasets.kinds import KINDS

CHOICES: dict[str, Collection[str]] = {
    "kind": KINDS,
    "ink": ("auto", "dark", "light", "mostly_dark", "mostly_light", "mixed"),
    "decimal": (".", ","),
    "match": ("names", "order"),
}
# The options that `Dataset.reading` may hold. The others describe one file, or its labels.
KEPT = (
    "kind",
    "ink",
    "max_side",
    "tones",
    "label_column",
    "group_column",
    "name_column",
    "object_column",
    "ignore_columns",
    "header",
    "missing",
    "transpose",
    "image_shape",
    "similarities",
)
SIDES = {"images": 512, "photos": 224}
LISTS = "ignore_columns", "feature_columns", "variables", "missing", "header", "test"


@dataclass(frozen=True)
class Options:
    """See `dissim.load`. `labelled` means training objects, which must have labels.

    New objects are `scored` if any labels of theirs are kept, as with `labelled="auto"`.
    """

    labelled: bool = True
    scored: bool = False
    kind: str | None = None
    labels: str | Path | None = None
    ink: str = "auto"
    max_side: int | None = None
    tones: Sequence[float] = ()
    label_column: str | None = None
    group_column: str | None = None
    name_column: str | None = None
    object_column: str | None = None
    ignore_columns: Sequence[str] = ()
    decimal: str | None = None
    encoding: str = "utf-8"
    variables: Sequence[str] = ()
    symmetrise: bool = False
    test: Sequence[str] = ()
    feature_columns: Sequence[str] = ()
    header: Sequence[str] = ()
    missing: Sequence[str] = ()
    match: str | None = None
    transpose: bool = False
    skip_faults: bool = False
    image_shape: Sequence[int] = ()
    similarities: bool | Mapping[str, float] | None = None

    @property
    def wants_labels(self) -> bool:
        return self.labelled or self.scored

    def side(self, kind: str) -> int:
        """The longest side that images or photos keep."""
        return self.max_side or SIDES[kind]

    @property
    def gaps(self) -> set[str]:
        """The texts that stand for no value."""
        return {"", *(self.missing or MISSING)}


def option(name: str, value: str = "") -> str:
    """An option as messages name it: for Python and the config, then for the command line."""
    flag = name.replace("_", "-").replace("columns", "column").replace("variables", "variable")
    return f"{name} to {value} (--{flag} {value})" if value else f"{name} (--{flag})"


def parse_options(given: dict[str, Any]) -> Options:
    """Check the options. None stands for the default, and one name for a list of one."""
    known = [field.name for field in fields(Options) if field.name != "scored"]
    if unknown := given.keys() - known:
        key = min(unknown)
        guess = "".join(f" Did you mean {near}?" for near in get_close_matches(key, known, 1))
        raise InputError(f"There is no option {key!r} for reading data.{guess}")
    given = {key: value for key, value in given.items() if value is not None}
    for key, value in given.items():
        if key in CHOICES:
            check_choice(key, value, CHOICES[key])
        elif key == "max_side":
            check_number(key, value, 1)
        elif key == "image_shape":
            if not isinstance(value, list | tuple) or len(value) != 2:
                raise InputError(f"image_shape must be a height and a width, not {value!r}")
            for side in value:
                check_number(key, side, 1)
        elif key == "tones":
            if not isinstance(value, list | tuple) or len(value) != 2:
                raise InputError(f"tones must be the values of black and of white, not {value!r}")
            black, white = value
            check_number("the value of black in tones", black, -1e38, 1e38, whole=False)
            check_number("the value of white in tones", white, black + 1e-30, 1e38, whole=False)
        elif key in LISTS:
            given[key] = tuple(map(str, [value] if isinstance(value, str | int | Path) else value))
        elif key.endswith("_column"):
            given[key] = str(value)
    if given.get("labelled") == "auto":
        given |= {"labelled": False, "scored": True}
    if given.get("skip_faults") and given.get("labelled", True):
        raise InputError("skip_faults is for new objects: set labelled to False")
    if given.get("test") and not given.get("labelled", True):
        raise InputError("test goes with training data: read new objects without it")
    if given.get("similarities") and not given.get("image_shape"):
        given.setdefault("kind", "matrices")
    return Options(**given)


def for_parsing(options: Options) -> Options:
    """The options for parsing files, to which photographs are images like any others."""
    are_images = options.kind == "photos" or (options.image_shape and not options.kind)
    return replace(options, kind="images") if are_images else options
