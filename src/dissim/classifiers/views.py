"""Views of the objects, each giving squared distances to prototypes, and their weighted sum.

A view turns raw objects into `items` once (`describe`), keeps some items as its prototypes
(`keeping`), and measures items against them (`squared`).
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dissim.base.errors import ObjectError
from dissim.base.threads import blocks, thread_map
from dissim.classifiers.embeddings import EMBEDDINGS
from dissim.datasets.dataset import take
from dissim.datasets.lazy import LazyImages

BLOCK = 256


@contextmanager
def renumbering(indices: Sequence[int] | np.ndarray) -> Iterator[None]:
    """Report a bad object of a selection by its index in the whole."""
    try:
        yield
    except ObjectError as error:
        raise ObjectError(int(indices[error.index]), error.cause) from None


@dataclass(frozen=True, eq=False)
class Embedded:
    """Euclidean distances between the vectors of an embedding, centred and scaled.

    For matrices, the vector is an object's row of matrix number `matrix`, at `columns`.
    """

    name: str
    embedding: str
    centre: Any = None
    scale: Any = None
    prototypes: Any = None
    matrix: int = 0
    columns: Any = None

    @property
    def turns(self) -> bool:
        return EMBEDDINGS[self.embedding].turns

    def describe(self, objects: Any, turn: float = 0) -> np.ndarray:
        options = {"turn": turn} if self.turns else {}
        if self.columns is not None:
            objects = objects[:, self.columns, self.matrix]
        vectors = EMBEDDINGS[self.embedding].describe(objects, **options)
        return vectors if self.centre is None else (vectors - self.centre) * self.scale

    def adapted(self, vectors: np.ndarray, labels: np.ndarray) -> tuple["Embedded", np.ndarray]:
        """Learn the centre and scale from raw `vectors`, and apply them."""
        learn = EMBEDDINGS[self.embedding].learn_scale
        # The median leaves a constant feature exactly zero, and does not follow an outlier.
        centre = np.median(vectors[:: 1 + len(vectors) // 100], axis=0)
        scale = learn(vectors, labels) if learn else np.ones_like(centre)
        return replace(self, centre=centre, scale=scale), (vectors - centre) * scale

    def keeping(self, items: np.ndarray, indices: np.ndarray, n_jobs: int) -> "Embedded":
        return replace(self, prototypes=items[indices])

    @cached_property
    def _lengths(self) -> np.ndarray:
        return np.einsum("ij,ij->i", self.prototypes, self.prototypes)

    def squared(self, items: np.ndarray, n_jobs: int) -> np.ndarray:
        squared = (-2 * items) @ self.prototypes.T
        squared += self._lengths
        squared += np.einsum("ij,ij->i", items, items)[:, None]
        return np.abs(squared, out=squared)


@dataclass(frozen=True, eq=False)
class Measured:
    """Any `Representation`. Its prototypes are kept preprocessed."""

    name: str
    representation: Any
    prototypes: Any = None

    def describe(self, objects: Any) -> Any:
        return objects

    def keeping(self, items: Any, indices: np.ndarray, n_jobs: int) -> "Measured":
        with renumbering(indices):
            kept = replace(self, prototypes=self.representation.apply(take(items, indices), n_jobs))
            # Prepared later, a bad prototype would be taken for one of the objects being measured.
            _ = kept._prepared
        return kept

    @cached_property
    def _prepared(self) -> Any:
        return self.representation.prepare(self.prototypes, 1, preprocessed=True)

    def squared(self, items: Any, n_jobs: int) -> np.ndarray:
        distances = self.representation.against(items, self._prepared, n_jobs)
        return np.square(distances, out=distances)


@dataclass(frozen=True, eq=False)
class Given:
    """Matrix number `matrix` as it is. In training, object i has column `columns[i]`."""

    name: str
    matrix: int
    columns: np.ndarray

    def describe(self, objects: np.ndarray) -> np.ndarray:
        return objects[:, :, self.matrix]

    def keeping(self, items: np.ndarray, indices: np.ndarray, n_jobs: int) -> "Given":
        return replace(self, columns=self.columns[indices])

    def squared(self, items: np.ndarray, n_jobs: int) -> np.ndarray:
        return np.square(items.take(self.columns, axis=1), dtype=np.float64)


View = Embedded | Measured | Given


def subset(objects: Any, rows: np.ndarray) -> Any:
    """As `take`, but images that are read on demand stay so."""
    if isinstance(objects, LazyImages):
        return LazyImages(len(rows), lambda indices: objects[rows[indices]])
    return take(objects, rows)


def map_objects(
    function: Callable[[Any], np.ndarray], objects: Any, rows: np.ndarray, n_jobs: int
) -> np.ndarray:
    """`function(objects[rows])`, a block at a time."""

    def run(part: slice) -> np.ndarray:
        with renumbering(rows[part]):
            return function(take(objects, rows[part]))

    return np.concatenate(thread_map(run, blocks(len(rows), BLOCK), n_jobs))


def describe_rows(view: View, objects: Any, rows: np.ndarray, n_jobs: int, turn: float = 0) -> Any:
    """The items of `objects[rows]`."""
    if not isinstance(view, Embedded):
        return subset(view.describe(objects), rows)
    return map_objects(lambda some: view.describe(some, turn), objects, rows, n_jobs)


def is_framed(view: View) -> bool:
    """Whether `view` is one of the model's own that see where or how large the ink is."""
    return isinstance(view, Embedded) and EMBEDDINGS[view.embedding].framed


def weighted_sum(squares: Iterator[np.ndarray], factors: Sequence[float]) -> np.ndarray:
    """Add up squared distances, each times its factor, leaving them unchanged."""
    total = next(squares) * float(factors[0])
    for squared, factor in zip(squares, factors[1:], strict=True):
        total += squared * float(factor)
    return total


@dataclass(frozen=True, eq=False)
class Space:
    """A weighted D_sum: its squared distance is the sum of the views', each times its factor."""

    views: Sequence[View]
    factors: Sequence[float]

    @property
    def euclidean(self) -> bool:
        return all(isinstance(view, Embedded) for view in self.views)

    def keeping(self, items: Sequence[Any], indices: np.ndarray, n_jobs: int) -> "Space":
        """The space whose prototypes are the objects at `indices`. `items` has one entry a view."""
        pairs = zip(self.views, items, strict=True)
        return replace(self, views=[view.keeping(own, indices, n_jobs) for view, own in pairs])

    def map_blocks(
        self,
        function: Callable[[np.ndarray, slice], Any],
        items_of: Callable[[np.ndarray], Sequence[Any]],
        rows: np.ndarray,
        n_jobs: int,
    ) -> list[Any]:
        """Call `function(squared distances, part)` for each block `rows[part]` of objects."""
        parts = blocks(len(rows), BLOCK)
        inner = n_jobs if len(parts) == 1 else 1

        def run(part: slice) -> Any:
            with renumbering(rows[part]):
                pairs = zip(self.views, items_of(rows[part]), strict=True)
                squares = (view.squared(own, inner) for view, own in pairs)
                return function(weighted_sum(squares, self.factors), part)

        return thread_map(run, parts, n_jobs)
