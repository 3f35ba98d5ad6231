"""Matching the columns and matrices of new data with those that a model was trained on."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from dissim.base.errors import InputError
from dissim.datasets.dataset import Dataset, numbered
from dissim.datasets.kinds import KINDS


def find_columns(trained: np.ndarray, needed: np.ndarray, dataset: Dataset) -> np.ndarray:
    """Where each of the `trained` columns is in `dataset`, which must have those `needed`."""
    given, count = column_names(dataset), len(trained)
    what = "prototypes" if dataset.kind == "matrices" else "features"
    unnamed = [np.array_equal(names, numbered(len(names))) for names in (given, trained)]
    # Names that are only positions cannot tell a missing or extra column from a shifted one.
    # A labelled matrix may be the very one that the model was trained on a part of.
    strict = any(unnamed) if what == "features" else all(unnamed) and dataset.labels is None
    if strict and len(given) != count:
        raise InputError(f"The model has {count} {what}, but the data has {len(given)} columns")
    found = _find(trained.tolist(), given.tolist())
    missing = trained[np.unique(needed[found[needed] < 0])]
    if not len(missing):
        return found
    if any(unnamed) and len(given) == count:
        return np.arange(count)
    listed = ", ".join(missing[:5]) + (", ..." if len(missing) > 5 else "")
    raise InputError(f"The data has no column for {len(missing)} of the model's {what}: {listed}")


def find_matrices(trained: tuple[str, ...], needed: Collection[int], dataset: Dataset) -> list[int]:
    """Where each of the `trained` matrices is in `dataset`, which must have those `needed`."""
    given = matrix_names(dataset)
    if len(given) == len(trained) == 1:
        return [0]
    used = {trained[matrix] for matrix in needed}
    if missing := sorted(used - set(given)):
        raise InputError(
            f"The model needs the matrices {', '.join(missing)}, but the data has "
            f"{', '.join(given)}. Name them as in training."
        )
    return [given.index(name) if name in used else 0 for name in trained]


def _find(wanted: list[str], given: list[str]) -> np.ndarray:
    """Each wanted name's place in `given`, or -1. Case is ignored where no two names then agree."""
    exact = {name: place for place, name in enumerate(given)}
    loose = {name.casefold(): place for place, name in enumerate(given)}
    for names in wanted, given:
        loose |= {key: -1 for key, count in Counter(map(str.casefold, names)).items() if count > 1}
    return np.array([exact.get(name, loose.get(name.casefold(), -1)) for name in wanted])


def column_names(dataset: Dataset) -> np.ndarray:
    """The names of the columns of vectors or matrices; none for other kinds."""
    if not KINDS[dataset.kind].has_columns:
        return np.array([], str)
    if dataset.columns is None:
        return np.array(numbered(dataset.objects.shape[1]))
    return np.asarray(dataset.columns, dtype=str)


def matrix_names(dataset: Dataset) -> tuple[str, ...]:
    """The names of a data set's matrices."""
    return dataset.matrices or tuple(numbered(np.atleast_3d(dataset.objects).shape[2]))
