"""The little that the workflow's graph needs to know about a data set."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from dissim.base.errors import InputError
from dissim.base.files import read_json, write_json
from dissim.datasets.dataset import Dataset
from dissim.datasets.description import describe
from dissim.datasets.kinds import KINDS
from dissim.model.candidates import default_representations
from dissim.study.settings import Settings

# The built-in data sets that have this many objects in each class.
PER_CLASS = {"digits": 1000, "nist": 1000}


@dataclass(frozen=True)
class DatasetSummary:
    """`counts` holds the objects of each class, in the order of their names.

    `tested` says how many of them are in a given test set, and is empty if there is none.
    `representations` are the defaults for these objects, if they are known.

    For matrices, `matrices` names them and `square` says whether every training object is also a
    prototype. `megabytes` is the size of matrices or vectors. `description` tells the user what was
    read.
    """

    kind: str
    counts: list[int]
    matrices: list[str]
    megabytes: float = 0
    square: bool = True
    description: Sequence[str] = ()
    tested: Sequence[int] = ()
    representations: Sequence[str] = ()

    @property
    def strata(self) -> list[int]:
        """The sizes of the classes or, with a test set, of their training and then test parts."""
        if not self.tested:
            return self.counts
        pairs = zip(self.counts, self.tested, strict=True)
        return [*(count - tested for count, tested in pairs), *self.tested]

    def save(self, path: str | Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return cls(**read_json(path))


def summarise(data: Dataset) -> DatasetSummary:
    """The summary of data that has been read."""
    assert data.labels is not None
    labels = np.unique(data.labels, return_inverse=True)[1]
    counts = np.bincount(labels).tolist()
    tested = [] if data.test is None else np.bincount(labels, data.test).astype(int).tolist()
    names = data.names if data.test is None else data.names[~data.test]
    megabytes = 8e-6 * data.objects.size if KINDS[data.kind].has_columns else 0
    columns = data.columns if data.kind == "matrices" else None
    square = columns is None or set(names) <= set(columns)
    return DatasetSummary(
        data.kind,
        counts,
        list(data.matrices),
        megabytes,
        square,
        describe(data),
        tested,
        default_representations(data),
    )


def expected_summary(data: Settings) -> DatasetSummary | None:
    """The summary that the settings under `data` imply, if they do, before anything is read."""
    name, per_class = data["builtin"], data["per_class"]
    if data["path"] is not None or per_class is None:
        return None
    if per_class > PER_CLASS.get(name, per_class):
        raise InputError(f"data.per_class: {name} has only {PER_CLASS[name]} objects a class")
    count = per_class * data["options"].get("copies", 1)
    return DatasetSummary("images", [count] * len(data["classes"]), [])
