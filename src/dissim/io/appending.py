"""Adding a validation or test split to the training objects."""

from dataclasses import replace

import numpy as np

from dissim.base.errors import naming
from dissim.datasets.cells import as_numbers
from dissim.datasets.columns import column_names, find_columns, find_matrices
from dissim.datasets.dataset import Dataset, Objects, numbered
from dissim.datasets.kinds import KINDS
from dissim.datasets.series import as_series
from dissim.io.labels import same_words
from dissim.io.parsed import repeats


def append(data: Dataset, other: Dataset, split: str, *, is_test: bool) -> Dataset:
    """`data` followed by the objects of `other`, which is the `split` of that name."""
    assert data.labels is not None and other.labels is not None
    objects, kind = _joined(data, other), data.kind
    if kind == "vectors" and not is_test and np.isnan(objects).any():
        kind = "tables"
    names = other.names
    if repeats(names.tolist()):
        names = np.char.add(f"{split}/", numbered(len(names)))
    elif np.isin(names, data.names).any():
        names = np.char.add(f"{split}/", names)
    spellings = same_words([*np.unique(data.labels), *np.setdiff1d(other.labels, data.labels)])
    labels = np.array([spellings.get(label, label) for label in other.labels.tolist()])
    groups = data.groups
    if groups is not None:
        groups = np.append(groups, names if other.groups is None else other.groups)
    test = np.append(np.zeros(len(data), bool), np.full(len(other), is_test))
    notes = [note for note in other.notes if note.startswith("Left out")]
    if not is_test:
        notes.append(f"The {len(other):,} {split} objects join the training objects.")
    return replace(
        data,
        kind=kind,
        objects=objects,
        labels=np.append(data.labels, labels),
        names=np.append(data.names, names),
        groups=groups,
        notes=(*data.notes, *notes),
        checksums={f"{split}: {key}": each for key, each in other.checksums.items()}
        | data.checksums,
        reading=data.reading | {"kind": kind},
        test=test if is_test else None,
    )


def _joined(data: Dataset, other: Dataset) -> Objects:
    if not KINDS[data.kind].has_columns:
        joined = [*data.objects, *other.objects]
        with naming(np.char.add("The object ", np.append(data.names, other.names))):
            return as_series(joined) if data.kind == "series" else joined
    trained = column_names(data)
    rows = other.objects[:, find_columns(trained, np.arange(len(trained)), other)]
    if data.kind == "matrices":
        layers = find_matrices(data.matrices, range(len(data.matrices)), other)
        rows = np.atleast_3d(rows)[:, :, layers].reshape(len(rows), *data.objects.shape[1:])
    elif data.objects.dtype != object:
        with naming(np.char.add("The object ", other.names)):
            rows = as_numbers(rows)
    return np.concatenate([data.objects, rows])
