"""The distances between some objects of a data set, measured or taken from a given matrix."""

from typing import Any

import numpy as np

from dissim.base.errors import InputError, naming
from dissim.base.threads import blocks, thread_count
from dissim.datasets.dataset import Dataset, take
from dissim.evaluation.design import ObjectIndex
from dissim.measures.driver import ROW_BLOCK
from dissim.measures.registry import get_measure
from dissim.measures.representation import Representation


def distance_block(
    data: Dataset,
    index: ObjectIndex,
    definition: dict[str, Any],
    rows: np.ndarray,
    columns: np.ndarray,
    n_jobs: int,
) -> np.ndarray:
    """The distances from the objects `rows` to the objects `columns`.

    Measured ones come as float32, whose seven digits are more than the image kernels promise.
    """
    if "matrix" in definition:
        matrix = np.atleast_3d(data.objects)[:, :, definition["matrix"]]
        order = np.argsort(index.columns)
        return matrix[np.ix_(rows, order[np.searchsorted(index.columns, columns, sorter=order)])]
    representation = Representation.from_dict(definition)
    takes = get_measure(representation.measure).takes
    if takes not in (data.kind, "anything") and (takes, data.kind) != ("vectors", "images"):
        raise InputError(
            f"representations: {representation.name} measures {takes}, but the data is {data.kind}"
        )
    with naming(data.names[columns]):
        objects = take(data.objects, columns)
        if np.array_equal(rows, columns):
            return representation.pairwise(objects, n_jobs=n_jobs).astype(np.float32)
        prototypes = representation.prepare(objects, n_jobs)
    distances = np.empty((len(rows), len(columns)), np.float32)
    for part in blocks(len(rows), 4 * ROW_BLOCK * thread_count(n_jobs)):
        with naming(data.names[rows[part]]):
            objects = take(data.objects, rows[part])
            distances[part] = representation.against(objects, prototypes, n_jobs)
    return distances
