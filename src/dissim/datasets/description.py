"""What was read, in a few sentences for the terminal and the report."""

from collections import Counter

from dissim.datasets.dataset import Dataset

SHOWN_CLASSES = 12


def describe(data: Dataset) -> list[str]:
    """The objects, their kind and classes, what the reader decided, and the test set."""
    assert data.labels is not None
    counts = sorted(Counter(data.labels.tolist()).items())
    classes = ", ".join(f"{label} ({count:,})" for label, count in counts[:SHOWN_CLASSES])
    more = f" and {len(counts) - SHOWN_CLASSES:,} more" if counts[SHOWN_CLASSES:] else ""
    lines = [
        f"Read {len(data):,} objects of the kind {data.kind}, in {len(counts):,} classes: "
        f"{classes}{more}.",
        *data.notes,
    ]
    if data.kind == "matrices":
        lines.append(f"Matrices: {', '.join(data.matrices)}; {data.objects.shape[1]:,} prototypes.")
    if data.groups is None:
        lines.append("Groups: none.")
    else:
        lines.append(f"Groups: {len(set(data.groups.tolist())):,}, each kept whole in every fold.")
    if data.test is None:
        return [*lines, "Test set: none was given."]
    first = str(data.names[data.test.argmax()])
    return [*lines, f"Test set: {data.test.sum():,} of the objects, such as {first!r}."]
