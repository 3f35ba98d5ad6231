"""The little that planning needs to know about a data set."""

from collections import Counter
from dataclasses import dataclass

from dissim.datasets.dataset import Dataset
from dissim.study.settings import Settings


@dataclass(frozen=True)
class Facts:
    """`counts` holds the objects of each class, in the order of their names.

    For matrices, `matrices` names them, `width` is their number of columns, and `square` says
    whether every object is also a prototype. For vectors, `width` is their length.
    """

    kind: str
    counts: list[int]
    matrices: list[str]
    width: int = 0
    square: bool = True


def facts_of(data: Dataset) -> Facts:
    """The facts of data that has been read."""
    assert data.labels is not None
    counts = [count for _, count in sorted(Counter(data.labels.tolist()).items())]
    width = data.objects.shape[1] if data.kind in ("matrices", "vectors") else 0
    columns = data.columns if data.kind == "matrices" else None
    square = columns is None or set(data.names) <= set(columns)
    return Facts(data.kind, counts, list(data.matrices), width, square)


def expected_facts(data: Settings) -> Facts | None:
    """The facts that the settings under `data` imply, if they do, before anything is read."""
    if data["path"] is not None or data["per_class"] is None:
        return None
    count = data["per_class"] * data["options"].get("copies", 1)
    return Facts("images", [count] * len(data["classes"]), [])
