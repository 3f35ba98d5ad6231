"""What editing and selection did to the training sets, and the errors that follow from it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NotRequired, TypedDict

import numpy as np

from dissim.evaluation.curves import CurveOptions, evaluate_trial
from dissim.evaluation.design import Trial, nest
from dissim.evaluation.results import Curves, Measurement
from dissim.evaluation.statistics import mean_interval
from dissim.measures.sources import Distances

# These keep only the class borders, which make good prototypes but a misleading training set.
CONDENSERS = ("condense", "multiedit_condense")
FLIPPED = "flipped"


class EditingVariant(TypedDict):
    """A run's training set after an editor or a selector. Objects are given by index.

    The objects `flipped` got `new_labels` first. `orders` pairs some numbers of prototypes a class
    with the objects to take them from. An editor also says which of the `size` objects it
    `removed`, by which neighbours, and why it `stopped` early.
    """

    name: str
    representation: str
    run: int
    flipped: np.ndarray
    new_labels: np.ndarray
    train: np.ndarray
    orders: list[tuple[list[int], np.ndarray]]
    size: NotRequired[int]
    removed: NotRequired[np.ndarray]
    removed_by: NotRequired[np.ndarray]
    stopped: NotRequired[str | None]


def variant_name(name: str, flipped: int) -> str:
    """The `editing` of `errors.csv`: `none`, `wilson`, `flipped`, `flipped+wilson` and so on."""
    return f"{FLIPPED}+{name}".removesuffix("+none") if flipped else name


def evaluate_variant(
    matrices: Mapping[str, Distances],
    trial: Trial,
    variant: EditingVariant,
    methods: CurveOptions,
) -> list[Measurement]:
    """Measure the errors on a variant of the training set. The test labels stay true."""
    labels = trial.labels.copy()
    labels[variant["flipped"]] = variant["new_labels"]
    measured = []
    for counts, prototypes in variant["orders"]:
        # Flipping makes a class larger than the training size, which still means all of it.
        limits = [len(labels) if count == trial.train_size else count for count in counts]
        chosen, widths = nest(np.array(prototypes), labels, limits)
        edited = replace(
            trial,
            train=np.array(variant["train"]),
            labels=labels,
            prototypes=chosen,
            counts=counts,
            widths=widths,
        )
        measured += evaluate_trial(matrices, edited, trial.labels, methods)
    name = variant["name"]
    return [each._replace(method=each.method._replace(editing=name)) for each in measured]


def removal_rows(variants: Iterable[EditingVariant]) -> list[dict[str, Any]]:
    """For each editor: the shares of all objects and of flipped ones that it removed."""
    by_name = defaultdict(list)
    for variant in variants:
        if "removed" in variant:
            by_name[variant["representation"], variant["name"]].append(variant)
    rows = []
    for (representation, name), runs in by_name.items():
        caught = np.concatenate([np.isin(run["flipped"], run["removed"]) for run in runs])
        stops = [run["stopped"] for run in runs if run["stopped"]]
        rows.append(
            {
                "representation": representation,
                "editing": name,
                "runs": len(runs),
                "removed": np.mean([len(run["removed"]) / run["size"] for run in runs]),
                "flipped_removed": caught.mean() if len(caught) else None,
                "runs_stopped": len(stops),
                "reason": stops[0] if stops else "",
            }
        )
    return rows


def effect_rows(curves: Curves, selectors: Sequence[str], overlap: float) -> list[dict[str, Any]]:
    """Each variant's errors, and whether they differ from those without it.

    Editors are judged with everything that they kept as prototypes, and selectors in the middle
    of the curve, where there is most to choose.
    """
    several = len({name.representations for _, name in curves}) > 1
    rows: dict[Any, dict[str, Any]] = {}
    for (size, name), curve in curves.items():
        flipped = name.editing.startswith(FLIPPED)
        plain = name.editing.removeprefix(FLIPPED).removeprefix("+") or "none"
        baseline = curves[size, name._replace(editing=variant_name("none", flipped))]
        points = {"all kept": len(curve.prototypes) - 1} if plain not in selectors else {}
        if selectors and plain in ("none", *selectors):
            points["selected"] = (len(baseline.prototypes) - 1) // 2
        for kind, point in points.items():
            gain = mean_interval(baseline.error[:, point] - curve.error[:, point], overlap)
            count = int(curve.prototypes[point])
            key = name.representations, flipped, kind, plain != "none", plain
            row = rows.setdefault(key, {"name": plain, "flipped": flipped})
            row["representation"] = name.representations if several else None
            row["prototypes"] = "all kept" if count == size else count
            row[name.classifier] = {
                "error": curve.error[:, point].mean(),
                "verdict": "helps" if gain.low > 0 else "harms" if gain.high < 0 else None,
            }
    return [rows[key] for key in sorted(rows)]
