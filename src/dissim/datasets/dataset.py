"""The one form that all data takes once it is read."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dissim.datasets.lazy import LazyImages

# An array, a list, or `LazyImages`. Each kind of object has its own form; see `Dataset`.
Objects = Any


@dataclass(frozen=True, eq=False)
class Dataset:
    """Objects with their labels, names and groups.

    Attributes
    ----------
    kind : str
        A name in `kinds.KINDS`, such as "images", "vectors", "strings" or "matrices".
    objects : sequence of length n
        Images are 2-D uint8 arrays of any sizes, with background 0 and full ink 255. Photos are
        uint8 too, with a last axis of red, green and blue unless they are grey. Vectors are one
        (n, d) array, and so is a mixed table, with text for categories and NaN for gaps. One matrix
        of dissimilarities is an (n, r) array, and p of them are an (n, r, p) array.
    labels : (n,) array of str, or None for unlabelled objects
    names : (n,) array of str
    groups : (n,) array of str, or None
        Writers, patients and the like, whose objects stay on one side of every split.
    matrices : tuple of str
        For matrices, their names.
    columns : (r,) array of str, or None
        For matrices, the names of the prototypes; for vectors, of the features. A prototype that
        is also an object has that object's name, and in a square matrix `columns` equals `names`.
    notes : tuple of str
        What the reader decided, such as what it took for ink, as sentences for the report.
    checksums : dict
        SHA-256 of what was read, by the name of the file or folder.
    reading : dict
        The options with which `dissim.load` reads new objects as it read these.
    test : (n,) array of bool, or None
        The objects of the test set, if the data came with one.
    faults : dict
        With `skip_faults`, why each object that could not be read could not, by its row.
    """

    kind: str
    objects: Objects
    labels: np.ndarray | None
    names: np.ndarray
    groups: np.ndarray | None = None
    matrices: tuple[str, ...] = ()
    columns: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    checksums: dict[str, str] = field(default_factory=dict)
    reading: dict[str, Any] = field(default_factory=dict)
    test: np.ndarray | None = None
    faults: dict[int, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.names)


def take(objects: Objects, indices: np.ndarray) -> Objects:
    """Return the objects at `indices`: an array from an array, else a list."""
    if isinstance(objects, np.ndarray):
        return objects[indices]
    if isinstance(objects, LazyImages):
        return list(objects[np.asarray(indices, dtype=np.intp)])
    return [objects[index] for index in indices]


def take_lazily(objects: Objects, rows: np.ndarray) -> Objects:
    """As `take`, but images that are read on demand stay so."""
    if isinstance(objects, LazyImages):
        return LazyImages(len(rows), lambda indices: objects[rows[indices]])
    return take(objects, rows)


def numbered(count: int) -> list[str]:
    """The names of objects or columns that have none: 1, 2, 3 and so on."""
    return [str(number) for number in range(1, count + 1)]
