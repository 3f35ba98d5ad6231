"""The distances within one set of objects, from a measure, a matrix or a Python function."""

import ctypes
import threading
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
from numba import typeof, types

from dissim.base.checks import is_precomputed
from dissim.base.compiled import kernel
from dissim.base.errors import InputError
from dissim.base.threads import blocks
from dissim.datasets.dataset import Objects, take
from dissim.measures.driver import as_sequence
from dissim.measures.driver import distances as tiled
from dissim.measures.measure import Measure
from dissim.measures.registry import get_measure
from dissim.measures.representation import Representation, RepresentationLike
from dissim.measures.vector_kernels import sum_squares_in_lanes
from dissim.measures.vectors import euclidean_tile

# A computed distance is trusted to this relative error; every bound is widened by it.
ROUNDING = 2e-5
# The most objects whose matrix is held merely to save time: 200 MB.
MOST_HELD = 5_000


class CountedDistances:
    """Distances on demand, with a count of those asked for in `calls`.

    The first object of a pair is the one to classify, the second its possible neighbour.

    Attributes
    ----------
    measure : Measure
    metric, symmetric : bool
        Whether the measure is known or declared to be so.
    vectors : (n, d) array or None
        The objects' coordinates, if the measure comes down to a Euclidean distance.
    compiled : bool
        Whether single distances are computed without Python.
    tile_error : float
        How far a tile may be from the single distances, relatively. Those are the ones that count.
    """

    def __init__(
        self,
        X: Objects,
        measure: RepresentationLike,
        n_jobs: int = -1,
        metric: bool | None = None,
        labels: np.ndarray | None = None,
    ) -> None:
        self.n_jobs, self.calls = n_jobs, 0
        self._lock = threading.Lock()
        self._failure: BaseException | None = None
        self._pair: Any = None
        self._prepared: Any
        if is_precomputed(measure):
            self.measure, self._prepared = MATRIX, checked_matrix(X, bool(metric))
        else:
            representation = fitted(measure, X, labels, n_jobs)
            self.measure = get_measure(representation.measure)
            self._prepared = representation.prepare(X, n_jobs).prepared
        self.vectors: Any = self._prepared.values if self.measure.tile is euclidean_tile else None
        self.count, self.compiled = len(X), self.measure.pair is not None
        self.metric = self.measure.metric if metric is None else metric
        self.symmetric = self.measure.symmetric or (self.metric and self.measure is not MATRIX)
        mirrored = self.symmetric and not self.measure.symmetric
        computed = self.compiled and self.measure is not MATRIX
        self.tile_error = ROUNDING if computed or mirrored else 0.0

    def __len__(self) -> int:
        return self.count

    def tile(self, rows: slice, columns: slice) -> np.ndarray:
        """The distances from one run of objects to another, on one thread."""
        values = self.measure.tile(self._prepared, rows, self._prepared, columns)
        return self.counted(np.ascontiguousarray(values, np.float64))

    def counted(self, values: np.ndarray) -> np.ndarray:
        """`values`, each counted as a call."""
        self._add(values.size)
        return values

    def column(self, prototype: int) -> np.ndarray:
        """The distances from every object to one."""
        if self.vectors is not None:
            self._add(self.count)
            values = np.empty(self.count)
            _euclidean_column(self.vectors, prototype, values)
            return values
        # For images, a few dozen single columns take as long as the whole matrix.
        if self.measure.takes == "images" and self.count <= MOST_HELD:
            return self._held[:, prototype]
        return self.tile(slice(0, self.count), slice(prototype, prototype + 1)).ravel()

    @cached_property
    def _held(self) -> np.ndarray:
        self._add(self.count * (self.count + 1) // 2 if self.symmetric else self.count**2)
        return self.matrix()

    def to(self, prototype: int, objects: np.ndarray) -> np.ndarray:
        """The single distances from `objects` to one, under a metric."""
        values = np.empty(len(objects))
        self.run(_measure_to, objects, prototype, values)
        return values

    def matrix(self) -> np.ndarray:
        """All the distances, in a new array. They are not counted."""
        if self.measure is MATRIX:
            return self._prepared.astype(np.float64)
        return tiled(self.measure, lambda *_: self._prepared, range(self.count), None, self.n_jobs)

    def run(self, search: Callable[..., int], objects: np.ndarray, *arguments: Any) -> None:
        """Call `search(pair, prepared, objects, *arguments)`, which returns its count of calls.

        `pair(prepared, i, j)` arrives as an address, so that one cached kernel serves all measures
        whose prepared objects have the same type, and Python functions too.
        """
        if self._pair is None:
            self._pair = self._address()
        prepared = self._prepared if self.compiled else 0
        calls = search(self._pair, prepared, objects, *arguments)
        self._add(calls)
        if self._failure is not None:
            raise self._failure

    def _add(self, calls: int) -> None:
        with self._lock:
            self.calls += calls

    def _address(self) -> Any:
        if self.compiled:
            return _compiled_address(self.measure.pair, typeof(self._prepared))
        prototype = ctypes.CFUNCTYPE(ctypes.c_double, *[ctypes.c_int64] * 3)
        callback = prototype(self._python_pair)
        address = ctypes.cast(callback, ctypes.c_void_p).value
        return _Address(address, types.int64, callback)

    def _python_pair(self, _: int, i: int, j: int) -> float:
        # An exception cannot cross compiled code, so it waits until the search returns.
        if self._failure is None:
            try:
                prepared, tile = self._prepared, self.measure.tile
                return float(tile(prepared, slice(i, i + 1), prepared, slice(j, j + 1))[0, 0])
            except BaseException as error:
                self._failure = error
        return 0.0


class _Address(types.WrapperAddressProtocol):
    """A C function (prepared, i, j) -> float, as numba takes one. `owner` keeps it alive."""

    def __init__(self, address: Any, prepared: Any, owner: Any) -> None:
        self._address, self._owner = address, owner
        self._signature = types.float64(prepared, types.int64, types.int64)
        self._numba_type_ = types.FunctionType(self._signature)

    def __wrapper_address__(self) -> int:
        return self._address

    def signature(self) -> Any:
        return self._signature


@cache
def _compiled_address(pair: Any, prepared: Any) -> _Address:
    arguments = (prepared, types.int64, types.int64)
    pair.compile(arguments)
    compiled = types.CompileResultWAP(pair.overloads[arguments])
    if compiled.signature().return_type != types.float64:
        raise TypeError(f"{pair.__name__} must return a float64")
    return _Address(compiled.__wrapper_address__(), prepared, compiled)


def subset(X: Objects, indices: np.ndarray, measure: RepresentationLike) -> Objects:
    """Some of the objects; of a precomputed matrix, their rows and columns."""
    if is_precomputed(measure):
        return np.asarray(X)[np.ix_(indices, indices)]
    return take(as_sequence(X), indices)


def as_representation(measure: RepresentationLike) -> Representation:
    """A measure as a representation with no preprocessing, even if a preset has its name."""
    if isinstance(measure, Representation):
        return measure
    return Representation(getattr(measure, "__name__", str(measure)), measure)


def fitted(
    measure: RepresentationLike, X: Objects, labels: np.ndarray | None, n_jobs: int
) -> Representation:
    """The measure as a representation, which learns any scaling from `X` unless it has one."""
    representation = as_representation(measure)
    return representation if representation.learned else representation.fit(X, labels, n_jobs)


def checked_matrix(X: Any, metric: bool = False) -> np.ndarray:
    """`X` as a read-only square matrix of finite floats, not copied if it is one already."""
    matrix: Any = np.asarray(X)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"a precomputed matrix must be square and numeric, not {matrix.shape} of {matrix.dtype}"
        )
    precision = np.float32 if matrix.dtype == np.float32 else np.float64
    matrix = np.ascontiguousarray(matrix, precision).view()
    matrix.flags.writeable = False
    for rows in blocks(len(matrix), MATRIX.tile_size):
        part = matrix[rows]
        if not np.isfinite(part).all():
            row, column = np.argwhere(~np.isfinite(part))[0]
            raise InputError(
                f"the matrix holds {part[row, column]} in row {rows.start + row}, column {column}"
            )
        if metric and (abs(part - matrix[:, rows].T) > ROUNDING / 2 * part).any():
            raise InputError("metric=True, but the matrix is asymmetric or has negative entries")
    return matrix


def _matrix_tile(matrix: np.ndarray, rows: slice, _: np.ndarray, columns: slice) -> np.ndarray:
    return matrix[rows, columns].astype(np.float64)


@kernel
def _matrix_entry(matrix: np.ndarray, i: int, j: int) -> float:
    return np.float64(matrix[i, j])


@kernel
def _euclidean_column(vectors: np.ndarray, prototype: int, values: np.ndarray) -> None:
    # A tile keeps its columns in the vector lanes, so that one column would leave them idle.
    for x in range(len(vectors)):
        values[x] = np.sqrt(sum_squares_in_lanes(vectors, x, prototype))


@kernel
def _measure_to(
    pair: Any, prepared: Any, objects: np.ndarray, prototype: int, values: np.ndarray
) -> int:
    calls = 0
    for place, x in enumerate(objects):
        values[place] = 0.0 if x == prototype else pair(prepared, x, prototype)
        calls += x != prototype
    return calls


MATRIX = Measure(
    "anything", False, checked_matrix, _matrix_tile, _matrix_entry, symmetric=False, tile_size=512
)
