"""Finding the objects that must stay on one side of every split: copies, and given groups."""

from collections.abc import Iterable
from pkgutil import resolve_name

import numpy as np

from dissim.datasets.dataset import Dataset
from dissim.datasets.kinds import KINDS

# More objects than this that are all alike are a common pattern, and no copies of one original.
MOST_COPIES = 12
# Equal rows are copies only if fewer than this many such rows are expected by chance.
CHANCE = 1e-3


def object_groups(dataset: Dataset, *, near: bool = True) -> np.ndarray:
    """Number the sets of objects that are linked by being copies or by sharing a group."""
    return linked_groups(copy_sets(dataset, near=near).tolist(), dataset.groups)


def copy_sets(dataset: Dataset, *, near: bool = True) -> np.ndarray:
    """Number the sets of copies: exact ones and, if asked and the kind has any, `near` ones."""
    kind = KINDS[dataset.kind]
    copies = linked_groups(kind.keys(dataset.objects), None)
    sizes = np.bincount(copies)[copies]
    # These numbers are in use nowhere, so each puts what takes it in a set of its own.
    unused = len(copies) + np.arange(len(copies))
    if kind.has_columns and sizes.max() > 1:
        merely_equal = sizes > MOST_COPIES
        if dataset.kind != "matrices":
            merely_equal |= _expected_equals(dataset.objects, sizes) > CHANCE
        return linked_groups(np.where(merely_equal, unused, copies).tolist(), None)
    if near and kind.near_copies:
        pairs = copies[resolve_name(kind.near_copies)(dataset.objects)]
        joined = _components(pairs[:, 0], pairs[:, 1], copies.max() + 1)
        is_common = np.bincount(joined)[joined] > MOST_COPIES
        joined = np.where(is_common, unused[: len(joined)], joined)
        return linked_groups(joined[copies].tolist(), None)
    return copies


def _expected_equals(rows: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """How many rows would equal each row if the columns were independent.

    A value's share is judged without the `sizes` rows that do equal that row.
    """
    logs = np.full(len(rows), np.log(len(rows)))
    for column in rows.T:
        values = column.astype(str) if column.dtype == object else column
        _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
        logs += np.log((counts[codes] - sizes + 0.1) / (len(rows) - sizes + 0.1))
    return np.exp(logs)


def linked_groups(keys: Iterable[object], groups: np.ndarray | None) -> np.ndarray:
    """Number the sets of objects linked by equal `keys` or `groups`, in order of appearance."""
    numbers: dict[object, int] = {}
    copies = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
    if groups is None:
        return copies
    # The nodes are the sets of copies and then the groups, and each object is an edge.
    group_nodes = len(numbers) + np.unique(groups, return_inverse=True)[1]
    return _components(copies, group_nodes, group_nodes.max() + 1)[copies]


def _components(first: np.ndarray, second: np.ndarray, size: int) -> np.ndarray:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(first), bool), (first, second)), shape=(size, size))
    return connected_components(graph, directed=False)[1].astype(np.intp)
