"""Finding the objects that must stay on one side of every split: copies, and given groups."""

from collections.abc import Iterable

import numpy as np

from dissim.datasets.dataset import Dataset
from dissim.datasets.kinds import KINDS


def object_groups(dataset: Dataset) -> np.ndarray:
    """Number the sets of objects that are linked by being equal or by sharing a group."""
    return linked_groups(KINDS[dataset.kind].keys(dataset.objects), dataset.groups)


def linked_groups(keys: Iterable[object], groups: np.ndarray | None) -> np.ndarray:
    """Number the sets of objects linked by equal `keys` or `groups`, in order of appearance."""
    numbers: dict[object, int] = {}
    copies = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
    if groups is None:
        return copies
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # The nodes are the sets of copies and then the groups, and each object is an edge.
    group_nodes = len(numbers) + np.unique(groups, return_inverse=True)[1]
    size = group_nodes.max() + 1
    graph = coo_array((np.ones(len(copies), bool), (copies, group_nodes)), shape=(size, size))
    return connected_components(graph, directed=False)[1][copies].astype(np.intp)
