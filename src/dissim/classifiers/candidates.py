"""The views among which the default model chooses, for each kind of data."""

from typing import Any

import numpy as np

from dissim.base.errors import InputError
from dissim.classifiers.embeddings import EMBEDDINGS
from dissim.classifiers.model import column_names
from dissim.classifiers.views import Embedded, Given, Measured, View
from dissim.datasets.dataset import Dataset
from dissim.images.batches import is_point_set
from dissim.measures.representation import Representation, get_representation

LONGEST_PROFILE = 2000
# Fewer vectors say too little of their features' spreads for standardising to be the default.
FEW_OBJECTS = 10


def candidate_views(data: Dataset, representations: Any, rng: np.random.Generator) -> list[View]:
    """The views that `representations` (see `train`) stands for, the default first."""
    if not isinstance(representations, list | tuple):
        representations = [representations]
    if not representations:
        raise InputError("representations is empty: name at least one, or give 'auto'")
    automatic = list(representations) == ["auto"]
    if data.kind == "matrices":
        every = automatic or list(representations) == ["precomputed"]
        return _matrix_views(data, data.matrices if every else representations, rng)
    own = [name for name, embedding in EMBEDDINGS.items() if embedding.kind == data.kind]
    if len(data) < FEW_OBJECTS:
        own.sort(key=lambda name: name != "euclidean")
    if automatic and own:
        representations = ["levenshtein", *own] if data.kind == "strings" else own
    elif automatic and all(map(is_point_set, data.objects)):
        representations = [Representation("modified_hausdorff", "modified_hausdorff")]
    elif automatic:
        raise InputError("Series of unequal length need a measure: name it in representations")
    views = [Embedded(each, each) if each in own else _measured(each) for each in representations]
    if len({view.name for view in views}) < len(views):
        raise InputError("representations must have different names")
    return views


def _measured(given: Any) -> View:
    representation = get_representation(given)
    return Measured(representation.name, representation)


def _matrix_views(data: Dataset, names: Any, rng: np.random.Generator) -> list[View]:
    """Each matrix as given, if every object has a column, and the distances between its rows."""
    for name in names:
        if name not in data.matrices:
            raise InputError(f"There is no matrix {name!r}, only {', '.join(data.matrices)}")
    matrices = {name: data.matrices.index(name) for name in names}
    positions = {name: position for position, name in enumerate(column_names(data).tolist())}
    own = np.array([positions.get(name, -1) for name in data.names.tolist()])
    profile = np.sort(rng.permutation(data.objects.shape[1])[:LONGEST_PROFILE])
    views: list[View] = []
    if own.min() >= 0:
        views += [Given(name, matrix, own) for name, matrix in matrices.items()]
    return views + [
        Embedded(f"{name} profile", "profile", matrix=matrix, columns=profile)
        for name, matrix in matrices.items()
    ]
