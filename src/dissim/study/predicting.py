"""The work of `dissim predict`: reading new objects, writing predictions, and summing them up."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dissim.base.errors import InputError
from dissim.base.files import write_csv
from dissim.datasets.dataset import Dataset
from dissim.io.labels import plain_number, same_words
from dissim.io.loading import load
from dissim.model.model import Model, Prediction
from dissim.study.messages import plain_text

COLUMNS = "object", "label", "confidence", "familiar", "nearest"
SHOWN_FAULTS = 10
# Far more unfamiliar objects than ordinary data has.
MANY = 0.25


def check_output(output: Path, data: Sequence[str]) -> None:
    """Refuse to write anything but a CSV file, or over any input but earlier predictions."""
    if output.suffix.lower() != ".csv" or (output.exists() and not output.is_file()):
        raise InputError(f"--output {output} must name a file that ends in .csv")
    inputs = [Path(path).resolve() for path in data]
    if output.exists() and any(map(output.resolve().is_relative_to, inputs)):
        with output.open("rb") as file:
            earlier = file.readline().startswith(",".join(COLUMNS[:3]).encode())
        if not earlier or output.resolve() in inputs:
            raise InputError(f"--output {output} would overwrite an input")


def read_new(model: Model, data: Sequence[str], changes: dict[str, Any], n_jobs: int) -> Dataset:
    """Read objects as the training objects were read, with their labels if they have any."""
    options = model.reading_options(changes) | {"skip_faults": True, "n_jobs": n_jobs}
    try:
        return load(list(data), labelled="auto", **options)
    except InputError:
        # Labels that nobody asked for must not stand in the way of the predictions.
        if "labels" in changes:
            raise
        return load(list(data), labelled=False, **options)


def write_predictions(
    model: Model, data: Dataset, output: str, neighbours: int, n_jobs: int
) -> Prediction:
    """Classify `data`. An object that cannot be used gets a row with only its name."""
    count = min(neighbours, model.real_prototypes)
    found = model.predict(data, n_neighbors=count, skip_faults=True, n_jobs=n_jobs)
    if len(found.faults) == len(data):
        raise InputError(found.faults[0])
    columns = [model.classes[found.posteriors.argmax(axis=1)], found.posteriors.max(axis=1)]
    # A model of format 1 knows neither what is familiar nor its prototypes' names.
    if model.prototype_names is not None:
        columns += [
            np.where(found.familiar, "true", "false"),
            *model.prototype_names[found.neighbours.T],
        ]
    header = [*COLUMNS, *(f"nearest_{rank}" for rank in range(2, count + 1))]
    answers = zip(*(column.tolist() for column in columns), strict=True)
    rows = (
        [name, *(() if row in found.faults else answer)]
        for row, (name, answer) in enumerate(zip(data.names.tolist(), answers, strict=True))
    )
    write_csv(output, header, (row + [""] * (len(header) - len(row)) for row in rows))
    return found


def cautions(model: Model, found: Prediction) -> Iterator[str]:
    """Lines on the objects that could not be used, and on those that are unfamiliar."""
    for row in sorted(found.faults)[:SHOWN_FAULTS]:
        yield plain_text(f"Not classified: {found.faults[row]}")
    if len(found.faults) > SHOWN_FAULTS:
        yield f"In all, {len(found.faults):,} objects were not classified, and have empty rows."
    count = len(found.familiar) - len(found.faults)
    if model.familiarity and (unfamiliar := count - found.familiar.sum()):
        advice = " Check that they are framed, scaled and measured as in training."
        yield (
            f"Unfamiliar objects: {unfamiliar:,} of {count:,}. They are unlike the training data, "
            f"so their confidences were lowered.{advice if unfamiliar > MANY * count else ''}"
        )


def score(model: Model, data: Dataset, found: Prediction) -> str | None:
    """The error in words, if the objects have labels that are the model's classes."""
    if data.labels is None:
        return None
    classes = [plain_number(str(name)) for name in model.classes.tolist()]
    spellings = same_words([*classes, *np.setdiff1d(data.labels, classes).tolist()])
    best = found.posteriors.argmax(axis=1).tolist()
    pairs = [
        (label if label in classes else spellings.get(label, label), classes[best[row]])
        for row, label in enumerate(data.labels.tolist())
        if label and row not in found.faults
    ]
    counts = Counter(label for label, _ in pairs)
    # Folders of new images need not be classes.
    if counts.keys().isdisjoint(classes):
        return None
    wrong = sum(label != predicted for label, predicted in pairs)
    unknown = sum(count for label, count in counts.items() if label not in classes)
    return (
        f"The error is {wrong / len(pairs):.1%}: {wrong:,} of {len(pairs):,} labelled objects"
        + (f", {unknown:,} of them of classes that the model does not know." if unknown else ".")
    )
