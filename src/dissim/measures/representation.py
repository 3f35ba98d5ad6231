"""A representation: preprocessing steps, optional features and scaling, and a measure."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, Self, TypedDict

import numpy as np

from dissim.base.checks import check_choice
from dissim.base.errors import InputError
from dissim.datasets.dataset import Objects
from dissim.datasets.kinds import KINDS
from dissim.measures.driver import against, as_sequence, distances, preparer
from dissim.measures.features import FeaturesLike, extract, get_features, is_users
from dissim.measures.measure import MeasureLike
from dissim.measures.own import imported, takes_one_argument
from dissim.measures.preprocessing import check_step, kind_of, preprocess
from dissim.measures.presets import PRESETS
from dissim.measures.registry import MEASURES, check_measure, get_measure
from dissim.measures.scalings import SCALINGS, Learned, learn_scaling
from dissim.photos.pretrained import PREFIX


class Definition(TypedDict):
    """A representation as plain data, for a config or a file."""

    name: str
    measure: Any
    preprocess: list[Mapping[str, Any]]
    options: Mapping[str, Any]
    features: NotRequired[Any]
    scaling: NotRequired[str]


class Prototypes(NamedTuple):
    """Objects that a measure has prepared, how many they are, and what was learned for them."""

    prepared: Any
    number: int
    learned: Learned | None = None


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
    features : str or callable, optional
        What turns the preprocessed objects into vectors: a name in `FEATURES`, "pretrained:model",
        or a function of a list of objects, which must be "module:function" to be saved.
    scaling : str, optional
        A name in `SCALINGS`, which scales those vectors as `fit` learns from training objects.
        Without a call of `fit`, it is learned from the prototypes.
    learned : Learned or None
        What `fit` learned.
    """

    name: str
    measure: MeasureLike
    preprocess: Sequence[Mapping[str, Any]] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    features: FeaturesLike | None = None
    scaling: str | None = None
    learned: Learned | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        if isinstance(self.measure, str):
            check_measure(self.measure)
        if not isinstance(self.preprocess, list | tuple) or not isinstance(self.options, Mapping):
            raise InputError(f"{self.name}: preprocess must be a list, and options a mapping")
        for step in self.preprocess:
            check_step(step)
        if self.scaling is not None:
            check_choice(f"{self.name}: scaling", self.scaling, SCALINGS)
            object.__setattr__(self, "features", self.features or "values")
        if self.features is not None:
            get_features(self.features)
        object.__setattr__(self, "preprocess", tuple(dict(step) for step in self.preprocess))
        object.__setattr__(self, "options", dict(self.options))

    def __hash__(self) -> int:
        return hash((self.name, self.measure))

    def to_dict(self) -> Definition:
        """Plain data, for JSON, from which `from_dict` builds an equal representation."""
        steps, options = deepcopy(list(self.preprocess)), deepcopy(self.options)
        definition = Definition(
            name=self.name, measure=self.measure, preprocess=steps, options=options
        )
        if self.features:
            definition["features"] = self.features
        if self.scaling:
            definition["scaling"] = self.scaling
        return definition

    @classmethod
    def from_dict(cls, definition: Mapping[str, Any]) -> Self:
        """Build from `measure` and any of the other keys of a `Definition`."""
        if "measure" not in definition:
            raise InputError(f"the representation {definition.get('name', '')!r} has no measure")
        name = definition.get("name", definition["measure"])
        if unknown := definition.keys() - Definition.__annotations__:
            raise InputError(
                f"the representation {name!r} has the unknown key {min(unknown)!r}; "
                "it takes measure, options, preprocess, features and scaling"
            )
        return cls(**{**definition, "name": name})

    @property
    def is_own(self) -> bool:
        """Whether the objects go straight to a user's code, which must get them unchanged."""
        return not self.preprocess and is_users(self.features or self.measure)

    @property
    def takes(self) -> str:
        """The kind of object that this is made for, or "anything"."""
        if self.preprocess:
            return kind_of(self.preprocess)
        return (get_features(self.features) if self.features else get_measure(self.measure)).takes

    def check_suits(self, kind: str) -> None:
        """Refuse a kind of object that this representation cannot measure."""
        takes = self.takes
        if takes not in (kind, "anything", *KINDS[kind].measured_as):
            as_ink = ", or set kind to images" if (kind, takes) == ("photos", "images") else ""
            raise InputError(
                f"the representation {self.name} measures {takes}, but the data is {kind}: choose "
                f"another, such as {', '.join(KINDS[kind].representations) or 'your own'}{as_ink}"
            )

    @property
    def learns(self) -> bool:
        """Whether the distances depend on a training set."""
        return bool(self.scaling or (self.features and get_features(self.features).learn))

    def fit(self, objects: Objects, labels: Any = None, n_jobs: int | None = -1) -> Self:
        """A copy that has learned from training objects; itself if it has nothing to learn."""
        return self.fit_describe(objects, labels, n_jobs)[0] if self.learns else self

    def fit_describe(
        self, objects: Objects, labels: Any = None, n_jobs: int | None = -1
    ) -> tuple[Self, np.ndarray]:
        """A copy that has learned its features and their scaling, and the objects' vectors.

        They are centred even without a scaling, so that products lose less to cancellation.
        """
        assert self.features
        labels = None if labels is None else np.asarray(labels)
        objects, learn = self.apply(objects, n_jobs), get_features(self.features).learn
        state = learn(objects, labels) if learn else {}
        vectors = extract(self.features, objects, n_jobs, state=state)
        learned = learn_scaling(self.scaling, vectors, labels)._replace(state=state)
        return replace(self, learned=learned), learned.apply(vectors)

    def apply(self, objects: Objects, n_jobs: int | None = -1) -> Objects:
        """The objects after the preprocessing steps."""
        return preprocess(as_sequence(objects), self.preprocess, n_jobs)

    def describe(self, objects: Objects, n_jobs: int | None = -1, rotation: float = 0) -> Objects:
        """What the measure compares: the objects after the steps, features and learned scaling."""
        objects = self.apply(objects, n_jobs)
        if self.features:
            state = self.learned.state if self.learned else None
            objects = extract(self.features, objects, n_jobs, rotation, state)
        return self.learned.apply(objects) if self.learned else objects

    def pairwise(self, A: Objects, B: Objects | None = None, n_jobs: int | None = -1) -> np.ndarray:
        """The (len(A), len(B)) dissimilarities between raw objects. `B` defaults to `A`."""
        fitted = self._ready_for(A if B is None else B, n_jobs)
        measure = get_measure(self.measure)
        return distances(measure, preparer(measure, self.options, fitted.describe), A, B, n_jobs)

    def prepare(
        self, objects: Objects, n_jobs: int | None = -1, *, described: bool = False
    ) -> Prototypes:
        """Prepare prototypes once for many calls of `against`, from raw or `described` objects."""
        fitted = self if described else self._ready_for(objects, n_jobs)
        describe = None if described else fitted.describe
        prepare = preparer(get_measure(self.measure), self.options, describe)
        return Prototypes(prepare(objects, n_jobs), len(objects), fitted.learned)

    def against(
        self, objects: Objects, prototypes: Prototypes, n_jobs: int | None = -1
    ) -> np.ndarray:
        """The dissimilarities from raw objects to prepared prototypes, as `pairwise` gives them."""
        measure, fitted = get_measure(self.measure), replace(self, learned=prototypes.learned)
        prepare = preparer(measure, self.options, fitted.describe)
        return against(measure, prepare, objects, prototypes.prepared, prototypes.number, n_jobs)

    def _ready_for(self, prototypes: Objects, n_jobs: int | None) -> Self:
        return self if self.learned else self.fit(prototypes, n_jobs=n_jobs)


RepresentationLike = MeasureLike | Representation


def get_representation(
    name: RepresentationLike, definitions: Mapping[str, Mapping[str, Any]] | None = None
) -> Representation:
    """Find a representation in `definitions`, among the presets, or as a measure on its own.

    "pretrained:model", and a function of one argument, give features for the Euclidean distance.
    """
    if isinstance(name, Representation):
        return name
    if not isinstance(name, str):
        return _of_function(getattr(name, "__name__", "custom"), name, name)
    known = {**PRESETS, **(definitions or {})}
    if name in known:
        return Representation.from_dict({**known[name], "name": name})
    if name.startswith(PREFIX):
        model = Path(name.removeprefix(PREFIX))
        features = f"{PREFIX}{model.absolute()}" if model.is_dir() else name
        return Representation(name, "euclidean", features=features)
    if ":" in name:
        return _of_function(name, name, imported(name))
    if name not in MEASURES:
        names = ", ".join({**known, **MEASURES})
        raise InputError(
            f"unknown representation {name!r}: choose from {names}, or give module:function"
        )
    return Representation(name, name)


def _of_function(name: str, given: Any, function: Any) -> Representation:
    if takes_one_argument(function):
        return Representation(name, "euclidean", features=given)
    return Representation(name, given)


def get_representations(
    given: RepresentationLike | Sequence[RepresentationLike],
) -> list[Representation]:
    """One representation or a list of them, as an estimator's parameter gives them."""
    listed: Any = given if isinstance(given, list | tuple) else [given]
    if not listed:
        raise InputError("representations is empty: name at least one")
    return [get_representation(each) for each in listed]
