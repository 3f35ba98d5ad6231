"""A representation: a named pair of preprocessing and measure."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from dissim.base.errors import InputError
from dissim.images.preprocessing import check_step, preprocess
from dissim.measures.driver import against, as_sequence, distances, preparer
from dissim.measures.presets import PRESETS
from dissim.measures.registry import MEASURES, check_measure, get_measure


class Prototypes(NamedTuple):
    """Objects that a representation's measure has prepared, and how many they are."""

    prepared: Any
    number: int


@dataclass(frozen=True)
class Representation:
    """How objects are turned into dissimilarities.

    Attributes
    ----------
    name : str
    measure : str or callable
        A measure's name or "module:function". A function works too, but cannot be saved.
    preprocess : sequence of dict
        Steps such as `{"step": "fit", "size": 128}`, in order.
    options : dict
        The measure's options.
    """

    name: str
    measure: Any
    preprocess: Sequence[Mapping[str, Any]] = ()
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if isinstance(self.measure, str):
            check_measure(self.measure)
        if not isinstance(self.preprocess, list | tuple) or not isinstance(self.options, Mapping):
            raise InputError(f"{self.name}: preprocess must be a list, and options a mapping")
        for step in self.preprocess:
            check_step(step)
        object.__setattr__(self, "preprocess", tuple(dict(step) for step in self.preprocess))
        object.__setattr__(self, "options", dict(self.options))

    def __hash__(self) -> int:
        return hash((self.name, self.measure))

    def to_dict(self) -> dict[str, Any]:
        """Plain data, for JSON, from which `from_dict` builds an equal representation."""
        steps, options = deepcopy(list(self.preprocess)), deepcopy(self.options)
        return {"name": self.name, "measure": self.measure, "preprocess": steps, "options": options}

    @classmethod
    def from_dict(cls, definition: Mapping[str, Any]) -> "Representation":
        """Build from `measure` and any of `name`, `preprocess` and `options`."""
        if "measure" not in definition:
            raise InputError(f"the representation {definition.get('name', '')!r} has no measure")
        name = definition.get("name", definition["measure"])
        for key in sorted(set(definition) - {"name", "measure", "preprocess", "options"}):
            raise InputError(
                f"the representation {name!r} has the unknown key {key!r}; "
                "it takes measure, preprocess and options"
            )
        return cls(**{**definition, "name": name})

    def apply(self, objects: Any, n_jobs: int | None = -1) -> Any:
        """The objects after preprocessing."""
        return preprocess(as_sequence(objects), self.preprocess, n_jobs)

    def pairwise(self, A: Any, B: Any = None, n_jobs: int | None = -1) -> np.ndarray:
        """The (len(A), len(B)) dissimilarities between raw objects. `B` defaults to `A`."""
        measure = get_measure(self.measure)
        return distances(measure, preparer(measure, self.options, self.preprocess), A, B, n_jobs)

    def prepare(
        self, objects: Any, n_jobs: int | None = -1, *, preprocessed: bool = False
    ) -> Prototypes:
        """Prepare prototypes once for many calls of `against`, from raw objects or `apply`'s."""
        steps = () if preprocessed else self.preprocess
        prepare = preparer(get_measure(self.measure), self.options, steps)
        return Prototypes(prepare(objects, n_jobs), len(objects))

    def against(self, objects: Any, prototypes: Prototypes, n_jobs: int | None = -1) -> np.ndarray:
        """The dissimilarities from raw objects to prepared prototypes, as `pairwise` gives them."""
        measure = get_measure(self.measure)
        prepare = preparer(measure, self.options, self.preprocess)
        return against(measure, prepare, objects, *prototypes, n_jobs)


def get_representation(name: Any, definitions: Mapping[str, Any] | None = None) -> Representation:
    """Find a representation in `definitions`, among the presets, or as a measure on its own."""
    if isinstance(name, Representation):
        return name
    if not isinstance(name, str):
        return Representation(getattr(name, "__name__", "custom"), name)
    known = {**PRESETS, **(definitions or {})}
    if name in known:
        return Representation.from_dict({**known[name], "name": name})
    if name not in MEASURES and ":" not in name:
        names = ", ".join({**known, **MEASURES})
        raise InputError(
            f"unknown representation {name!r}: choose from {names}, or give module:function"
        )
    return Representation(name, name)
