"""The content of the report's sections, where a template cannot show a result as it is."""

from typing import Any

import numpy as np

from dissim.datasets.dataset import Dataset, take
from dissim.datasets.description import describe
from dissim.datasets.kinds import KINDS
from dissim.evaluation.assessment import Assessment
from dissim.evaluation.correlations import Correlations
from dissim.evaluation.design import ObjectIndex
from dissim.evaluation.editing_variants import EditingVariant
from dissim.evaluation.predictions import Predictions
from dissim.evaluation.results import Curves, standard_deviation, training_sizes
from dissim.evaluation.wording import method_words
from dissim.reporting.alignments import draw_matching, draw_warping
from dissim.reporting.thumbnails import preview, samples, thumbnail

SHOWN, MISTAKES = 24, 8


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
        "given_test": len(index.test),
        "sampled": len(index.sample),
        "samples": samples(data, index.labels, representations),
    }


def mean_correlations(correlations: list[Correlations]) -> list[tuple[Any, ...]]:
    """Each pair of representations, with its mean Pearson and Spearman coefficients."""
    return [(c["pair"], np.mean(c["pearson"]), np.mean(c["spearman"])) for c in correlations]


def model_section(data: Dataset, index: ObjectIndex, assessment: Assessment) -> dict[str, Any]:
    """The held-out errors of the default model, its mistakes, and the labels that it doubts."""
    splits = assessment["splits"]
    predictions = Predictions.join(splits, index.labels)
    wrong, classes = predictions.wrong, index.classes.tolist()
    confusion = predictions.confusion(len(classes))
    mistakes = confusion * (1 - np.eye(len(classes), dtype=int))
    worst = np.argsort(-mistakes, axis=None, kind="stable")[: min(10, np.count_nonzero(mistakes))]
    doubtful = assessment["doubtful"]
    # The mistakes are shown from the most confident to the least, each object once.
    errors = np.flatnonzero(wrong)[np.unique(predictions.rows[wrong], return_index=True)[1]]
    errors = errors[np.argsort(-predictions.confidence[errors], kind="stable")]
    shown = errors[np.linspace(0, len(errors) - 1, min(len(errors), MISTAKES)).astype(int)]

    def judged(entry: int) -> dict[str, Any]:
        return preview(data, predictions.rows[entry]) | {
            "predicted": classes[predictions.predicted[entry]],
            "confidence": predictions.confidence[entry],
            "familiar": predictions.familiar[entry],
        }

    def neighbours(entry: int) -> list[dict[str, Any]]:
        return [preview(data, row) for row in dict.fromkeys(predictions.neighbours[entry])]

    def matched(entry: int) -> str | None:
        pair = take(
            data.objects, np.array([predictions.rows[entry], predictions.neighbours[entry, 0]])
        )
        if data.kind == "series":
            return thumbnail(draw_warping(*pair))
        return thumbnail(draw_matching(*pair)) if "shape_context" in assessment["used"] else None

    tested_groups = index.groups[index.test]
    return {
        "performance": assessment["performance"],
        "plain": assessment["plain"],
        "variations": assessment["variations"],
        "offered": KINDS[data.kind].offered,
        "given_test": len(index.test),
        "copied": [str(name) for name in data.names[index.copied]],
        "sharing_groups": np.isin(tested_groups, np.delete(index.groups, index.test)).sum(),
        "mistake_count": len(errors),
        "mistakes": [(judged(entry), neighbours(entry), matched(entry)) for entry in shown],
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
        "doubtful": [judged(entry) for entry in doubtful[:SHOWN]],
    }


def best_on_runs(curves: Curves, runs: int) -> dict[str, Any]:
    """The method and number of prototypes that err least in the first `runs`, at the largest T."""
    size = training_sizes(curves)[-1]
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
