"""The distances of a study: measured once for all runs, or anew for each training set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypedDict

import numpy as np

from dissim.base.errors import InputError, naming
from dissim.base.threads import blocks, thread_count
from dissim.datasets.dataset import Dataset, take
from dissim.evaluation.design import ObjectIndex, Trial
from dissim.evaluation.shards import Sharded
from dissim.measures.driver import ROW_BLOCK
from dissim.measures.representation import Definition, Representation, get_representation
from dissim.measures.sources import Computed, Distances, Stored

# Up to this many objects, one matrix of all pairs serves every run.
ALL_PAIRS_UP_TO = 4096


class MatrixDefinition(TypedDict):
    """A given matrix by its number. Its `profile` is the Euclidean distance between its rows."""

    matrix: int
    profile: bool


AnyDefinition = Definition | MatrixDefinition


def is_learned(definition: Mapping[str, object]) -> bool:
    """Whether a representation depends on the training set, so that runs cannot share it."""
    if "matrix" in definition:
        return bool(definition["profile"])
    return Representation.from_dict(definition).learns


def measure_shard(
    data: Dataset,
    index: ObjectIndex,
    definition: Mapping[str, Any],
    rows: np.ndarray,
    columns: np.ndarray,
    n_jobs: int,
) -> np.ndarray:
    """The distances from the objects `rows` to the objects `columns`, if they are not learned.

    Measured ones come as float32, whose seven digits are more than the image kernels promise.
    """
    if "matrix" in definition:
        return Stored(data.objects, index.places, definition["matrix"]).to(columns).block(rows)
    representation = Representation.from_dict(definition)
    representation.check_suits(data.kind)
    if np.array_equal(rows, columns):
        # Half of a square matrix is enough.
        with naming(data.names[rows]):
            square = representation.pairwise(take(data.objects, rows), n_jobs=n_jobs)
        return square.astype(np.float32)
    distances = np.empty((len(rows), len(columns)), np.float32)
    with naming(data.names):
        source = Computed(representation, data.objects).to(columns, n_jobs)
        for part in blocks(len(rows), 4 * ROW_BLOCK * thread_count(n_jobs)):
            distances[part] = source.block(rows[part], n_jobs)
    return distances


@dataclass(frozen=True)
class StudyDistances:
    """The representations of a study, by name, as sources of distances for a trial.

    `shards` lists the files of the representations that are not learned, one after another. They
    hold the distances from the objects `rows` to the objects `columns`.
    """

    data: Dataset
    index: ObjectIndex
    definitions: Mapping[str, AnyDefinition]
    shards: Sequence[str]
    rows: np.ndarray
    columns: np.ndarray
    _on_split: dict[str, Sharded] = field(default_factory=dict, init=False)

    def for_trial(self, trial: Trial) -> dict[str, Distances]:
        """Whatever a representation learns comes from the trial's training objects alone."""
        return {
            name: self._shared.get(name) or self._of_trial(name, trial) for name in self.definitions
        }

    def _of_trial(self, name: str, trial: Trial) -> Distances:
        """The runs that train on the whole of a given split learn alike, and share one matrix."""
        rows, definition = self.rows, self.definitions[name]
        is_whole = len(self.index.test) and len(trial.train) + len(trial.test) == len(rows)
        if not is_whole or len(rows) > ALL_PAIRS_UP_TO or not np.array_equal(rows, self.columns):
            return self._learn(name, definition, trial.train)
        if name not in self._on_split:
            source = self._learn(name, definition, trial.train)
            with naming(self.data.names[rows]):
                square = source.representation.pairwise(take(source.objects, rows), n_jobs=1)
            self._on_split[name] = Sharded([square], rows, rows)
        return self._on_split[name]

    @cached_property
    def _shared(self) -> dict[str, Sharded]:
        names = [name for name, each in self.definitions.items() if not is_learned(each)]
        files = np.reshape(self.shards, (len(names), -1)).tolist() if names else []
        pairs = zip(names, files, strict=True)
        return {name: Sharded(paths, self.rows, self.columns).kept_open() for name, paths in pairs}

    def _learn(self, name: str, definition: Mapping[str, Any], train: np.ndarray) -> Computed:
        data, index = self.data, self.index
        if "matrix" in definition:
            if len(index.outsiders):
                raise InputError(
                    f"the learning curves can use {name} only if every prototype is an object too: "
                    "name it in model.representations alone"
                )
            columns = index.places[np.intersect1d(train, index.columns)]
            profiles = np.atleast_3d(data.objects)[:, columns, definition["matrix"]]
            return Computed(get_representation("profile"), profiles)
        representation = Representation.from_dict(definition)
        representation.check_suits(data.kind)
        with naming(data.names[train]):
            fitted = representation.fit(take(data.objects, train), index.labels[train], n_jobs=1)
        return Computed(fitted, data.objects)
