"""Sources of distances: the one protocol by which classifiers read them, wherever they are."""

from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from dissim.base.errors import renumbering
from dissim.datasets.dataset import Objects, take
from dissim.measures.representation import Prototypes, Representation


class Distances(Protocol):
    """The distances from some objects to prototypes among them. Objects are given by index.

    `source.to(columns).block(rows)` is a matrix. What is done once for a set of prototypes happens
    in `to`, so that its result serves any number of blocks.
    """

    def to(self, columns: np.ndarray, n_jobs: int = 1) -> Self:
        """The same source, with the objects `columns` as its prototypes."""

    def block(self, rows: np.ndarray, n_jobs: int = 1) -> np.ndarray:
        """The (len(rows), r) distances from the objects `rows` to the r prototypes."""


@dataclass(frozen=True, eq=False)
class Computed:
    """Distances that a fitted representation measures when they are asked for.

    Replacing `objects` gives the distances from other objects to the same prototypes, which are
    kept as `Representation.describe` gives them.
    """

    representation: Representation
    objects: Objects
    prototypes: Objects = None
    prepared: Prototypes | None = None

    def to(self, columns: np.ndarray, n_jobs: int = 1) -> Self:
        with renumbering(columns):
            described = self.representation.describe(take(self.objects, columns), n_jobs)
            return self.with_prototypes(described, n_jobs)

    def with_prototypes(self, described: Objects, n_jobs: int = 1) -> Self:
        prepared = self.representation.prepare(described, n_jobs, described=True)
        return replace(self, prototypes=described, prepared=prepared)

    def block(self, rows: np.ndarray, n_jobs: int = 1) -> np.ndarray:
        assert self.prepared is not None
        with renumbering(rows):
            return self.representation.against(take(self.objects, rows), self.prepared, n_jobs)


@dataclass(frozen=True, eq=False)
class Stored:
    """Distances that were given: matrix number `matrix` of the (n, r) or (n, r, p) `objects`.

    `columns` holds the column of each prototype. Before `to`, every object is one.
    """

    objects: Objects
    columns: np.ndarray
    matrix: int = 0
    euclidean: bool = False

    def to(self, columns: np.ndarray, n_jobs: int = 1) -> Self:
        return replace(self, columns=self.columns[columns])

    def block(self, rows: np.ndarray, n_jobs: int = 1) -> np.ndarray:
        return np.atleast_3d(self.objects)[rows, :, self.matrix].take(self.columns, axis=1)
