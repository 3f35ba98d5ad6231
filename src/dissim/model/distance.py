"""The model's distance: a weighted sum of the squared distances of some representations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from dissim.base.arrays import refuse
from dissim.base.errors import renumbering
from dissim.base.threads import blocks, thread_map
from dissim.classifiers.fusion import weighted_sum
from dissim.datasets.dataset import Objects, take
from dissim.measures.features import BLOCK, get_features
from dissim.measures.products import squared_distances, squared_lengths
from dissim.measures.representation import Representation
from dissim.measures.sources import Computed, Stored

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Products:
    """The Euclidean `Distances` between features, by plain products in the features' precision.

    `Computed` is exact for near pairs too, but takes twice as long on images and needs numba.

    Attributes
    ----------
    vectors : the features of all `objects`, where they are kept for training
    matrix, columns : for the profile of a matrix, its number and the columns that make a vector
    """

    representation: Representation
    objects: Objects
    vectors: np.ndarray | None = None
    prototypes: np.ndarray | None = None
    lengths: np.ndarray | None = None
    matrix: int = 0
    columns: np.ndarray | None = None

    def describe(self, rows: np.ndarray, n_jobs: int = 1, rotation: float = 0) -> np.ndarray:
        """The features of the objects `rows`."""
        is_rotated = rotation and get_features(self.representation.features or "").rotatable
        if self.vectors is not None and not is_rotated:
            return self.vectors[rows]

        def run(part: slice) -> np.ndarray:
            with renumbering(rows[part]):
                objects = self._taken(rows[part])
                if self.columns is not None:
                    refuse(np.isnan(objects).any(axis=1), "has a distance that is no number")
                return self.representation.describe(objects, 1, rotation)

        return np.concatenate(thread_map(run, blocks(len(rows), BLOCK), n_jobs))

    def fitted(self, labels: np.ndarray, n_jobs: int) -> Self:
        """Learn the features and their scaling from all objects, and keep their vectors."""
        objects = self.objects if self.columns is None else self._taken(np.arange(len(labels)))
        representation, vectors = self.representation.fit_describe(objects, labels, n_jobs)
        return replace(self, representation=representation, vectors=vectors)

    def _taken(self, rows: np.ndarray) -> Objects:
        objects = take(self.objects, rows)
        return (
            objects
            if self.columns is None
            else np.atleast_3d(objects)[:, self.columns, self.matrix]
        )

    def to(self, columns: np.ndarray, n_jobs: int = 1) -> Self:
        return self.with_prototypes(self.describe(columns, n_jobs))

    def with_prototypes(self, described: np.ndarray) -> Self:
        return replace(self, prototypes=described, lengths=squared_lengths(described))

    def squares(self, rows: np.ndarray) -> np.ndarray:
        assert self.prototypes is not None and self.lengths is not None
        vectors = self.describe(rows)
        lengths = self.lengths, squared_lengths(vectors)[:, None]
        squared = squared_distances(vectors, self.prototypes, *lengths)
        return np.abs(squared, out=squared)

    def block(self, rows: np.ndarray, n_jobs: int = 1) -> np.ndarray:
        return np.sqrt(self.squares(rows))


Source = Products | Computed | Stored


def squares(source: Source, rows: np.ndarray, n_jobs: int) -> np.ndarray:
    """The squares of `source.block(rows)`."""
    if isinstance(source, Products):
        return source.squares(rows)
    return np.square(source.block(rows, n_jobs), dtype=np.float64)


def all_squares(source: Source, count: int, n_jobs: int) -> np.ndarray:
    """The squared distances among all `count` objects of a source."""
    if isinstance(source, Computed):
        # Half of the pairs are enough, for most measures.
        return np.square(source.representation.pairwise(source.objects[:], n_jobs=n_jobs))
    every = np.arange(count)
    return squares(source.to(every, n_jobs), every, n_jobs)


def is_euclidean(source: Source) -> bool:
    """Whether a source's distances are known to be Euclidean."""
    return isinstance(source, Products) or (isinstance(source, Stored) and source.euclidean)


def with_objects(source: Source, objects: Objects) -> Source:
    """The distances from other objects to the same prototypes."""
    if isinstance(source, Products):
        return replace(source, objects=objects, vectors=None)
    return replace(source, objects=objects)


@dataclass(frozen=True, eq=False)
class WeightedSum:
    """A weighted D_sum. Its square is the sum of the sources' squares, each times its factor."""

    names: Sequence[str]
    sources: Sequence[Source]
    factors: Sequence[float]

    @property
    def euclidean(self) -> bool:
        return all(map(is_euclidean, self.sources))

    def to(self, columns: np.ndarray, n_jobs: int) -> Self:
        """The same distance, with the objects `columns` as its prototypes."""
        return replace(self, sources=[source.to(columns, n_jobs) for source in self.sources])

    def with_objects(self, objects: Objects) -> Self:
        """The distances from other objects to the same prototypes."""
        return replace(self, sources=[with_objects(source, objects) for source in self.sources])

    def squares(self, rows: np.ndarray, n_jobs: int) -> np.ndarray:
        """The squared distances from one block of objects to the prototypes."""
        return weighted_sum((squares(each, rows, n_jobs) for each in self.sources), self.factors)

    def map_blocks(
        self, function: Callable[[np.ndarray, slice], Result], rows: np.ndarray, n_jobs: int
    ) -> list[Result]:
        """Call `function(squared distances, part)` for each block `rows[part]` of objects."""
        parts = blocks(len(rows), BLOCK)
        inner = n_jobs if len(parts) == 1 else 1

        def run(part: slice) -> Result:
            return function(self.squares(rows[part], inner), part)

        return thread_map(run, parts, n_jobs, progress="Training")
