"""The little that planning needs to know about a data set."""

from collections import Counter
from dataclasses import dataclass

from dissim.datasets.dataset import Dataset
from dissim.study.settings import Settings


@dataclass(frozen=True)
class Facts:
    """`counts` holds the objects of each class, in the order of their names.

    For matrices, `matrices` names them and `square` says whether every object is also a
    prototype. `megabytes` is the size of matrices or vectors.
    """

    kind: str
    counts: list[int]
    matrices: list[str]
    megabytes: float = 0
    square: bool = True


def facts_of(data: Dataset) -> Facts:
    """The facts of data that has been read."""
    assert data.labels is not None
    counts = [count for _, count in sorted(Counter(data.labels.tolist()).items())]
    megabytes = 8e-6 * data.objects.size if data.kind in ("matrices", "vectors") else 0
    columns = data.columns if data.kind == "matrices" else None
    square = columns is None or set(data.names) <= set(columns)
    return Facts(data.kind, counts, list(data.matrices), megabytes, square)


def expected_facts(data: Settings) -> Facts | None:
    """The facts that the settings under `data` imply, if they do, before anything is read."""
    if data["path"] is not None or data["per_class"] is None:
        return None
    count = data["per_class"] * data["options"].get("copies", 1)
    return Facts("images", [count] * len(data["classes"]), [])
