"""Matching the columns and matrices of new data with those that a model was trained on."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from dissim.base.errors import InputError
from dissim.datasets.dataset import Dataset, numbered
from dissim.datasets.kinds import KINDS


def is_counting(names: list[str]) -> bool:
    """Whether names are only positions: from 1 as in R and dissim, or from 0 as in pandas."""
    start = int(names[:1] == ["1"])
    return bool(names) and all(name == str(number) for number, name in enumerate(names, start))


def find_columns(trained: np.ndarray, needed: np.ndarray, dataset: Dataset) -> np.ndarray:
    """Where each of the `trained` columns is in `dataset`, which must have those `needed`."""
    given, known, count = column_names(dataset).tolist(), trained.tolist(), len(trained)
    what = "prototypes" if dataset.kind == "matrices" else "features"
    # Positions are no names, unless the reader has found them in the training data's header.
    unnamed = is_counting(given) and not set(given) <= set(dataset.reading.get("header", ()))
    if unnamed or (what == "features" and known == numbered(count)):
        if len(given) != count:
            raise InputError(f"The model has {count} {what}, but the data has {len(given)} columns")
        return np.arange(count)
    found = _find(known, given)
    missing = trained[np.unique(needed[found[needed] < 0])]
    if not len(missing):
        return found
    # R calls the columns of a matrix V1, V2 and so on, or X1, X2.
    either = [[name.lstrip("VX") for name in names] for names in (given, known)]
    was_unnamed = what == "features" and all(map(str.isdigit, known))
    if len(given) == count and (was_unnamed or any(map(is_counting, either))):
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
