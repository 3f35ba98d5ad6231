"""The content of the report's sections, where a template cannot show a result as it is."""

from typing import Any

import numpy as np

from dissim.datasets.dataset import Dataset
from dissim.datasets.description import describe
from dissim.evaluation.correlations import Correlations
from dissim.evaluation.design import ObjectIndex
from dissim.evaluation.editing_variants import EditingVariant
from dissim.evaluation.predictions import HeldOut, Predictions
from dissim.evaluation.results import Curves, standard_deviation
from dissim.evaluation.statistics import proportion_interval
from dissim.evaluation.wording import method_words
from dissim.reporting.thumbnails import preview, samples

SHOWN = 24


def data_section(
    data: Dataset, index: ObjectIndex, representations: dict[str, Any], source: dict[str, Any]
) -> dict[str, Any]:
    """What was read, given the settings under `data` as `source`."""
    return {
        "kind": data.kind,
        "count": len(data),
        "description": describe(data),
        "stand_in": source["path"] is None and source["builtin"] in ("digits", "mnist"),
        "classes": list(
            zip(index.classes.tolist(), np.bincount(index.labels).tolist(), strict=True)
        ),
        "groups": index.groups.max() + 1,
        "sampled": len(index.sample),
        "samples": samples(data, index.labels, representations),
    }


def mean_correlations(correlations: list[Correlations]) -> list[tuple[Any, ...]]:
    """Each pair of representations, with its mean Pearson and Spearman coefficients."""
    return [(c["pair"], np.mean(c["pearson"]), np.mean(c["spearman"])) for c in correlations]


def model_section(data: Dataset, index: ObjectIndex, splits: list[HeldOut]) -> dict[str, Any]:
    """The held-out errors of the default model, its confusions, and the labels that it doubts."""
    predictions = Predictions.join(splits, index.labels)
    wrong, classes = predictions.wrong, index.classes.tolist()
    confusion = predictions.confusion(len(classes))
    mistakes = confusion * (1 - np.eye(len(classes), dtype=int))
    worst = np.argsort(-mistakes, axis=None, kind="stable")[: min(10, np.count_nonzero(mistakes))]
    doubtful = predictions.doubtful()
    return {
        "errors": predictions.errors(),
        "interval": proportion_interval(int(wrong.sum()), len(wrong)),
        "sd": standard_deviation(
            np.bincount(predictions.split, wrong) / np.bincount(predictions.split)
        ),
        "splits": len(splits),
        "description": splits[0]["description"],
        "confusion": confusion.tolist(),
        "confused": [
            (classes[row], classes[column], mistakes[row, column])
            for row, column in zip(*np.unravel_index(worst, mistakes.shape), strict=True)
        ],
        "doubtful_count": len(doubtful),
        "doubtful": [
            preview(data, predictions.rows[entry])
            | {
                "predicted": classes[predictions.predicted[entry]],
                "confidence": predictions.confidence[entry],
            }
            for entry in doubtful[:SHOWN]
        ],
    }


def best_on_runs(curves: Curves, runs: int) -> dict[str, Any]:
    """The method and number of prototypes that err least in the first `runs`, at the largest T."""
    size = max(size for size, _ in curves)
    errors = {name: curve.error[:runs] for (at, name), curve in curves.items() if at == size}
    name = min(errors, key=lambda each: errors[each].mean(axis=0).min())
    point = errors[name].mean(axis=0).argmin()
    return {
        "words": method_words(name),
        "representations": name.representations.split("+"),
        "prototypes": curves[size, name].prototypes[point],
        "error": errors[name][:, point].mean(),
        "sd": standard_deviation(errors[name][:, point]),
    }


def gallery(data: Dataset, variants: list[EditingVariant]) -> dict[str, Any] | None:
    """What the first editor removed in the first run, each with the neighbour that removed it."""
    first = next((each for each in variants if "removed" in each), None)
    if first is None or not len(first["removed"]):
        return None
    pairs = list(zip(first["removed"], first["removed_by"], strict=True))
    shown = pairs[:: max(1, len(pairs) // SHOWN)][:SHOWN]
    return {
        "editor": first["name"],
        "count": len(pairs),
        "size": first["size"],
        "pairs": [[preview(data, row) for row in pair] for pair in shown],
    }
