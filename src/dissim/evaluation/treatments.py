"""What editing and selection did to the training sets, and the errors that follow from it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dissim.evaluation.curves import Methods, evaluate_trial
from dissim.evaluation.design import Trial, nest
from dissim.evaluation.results import Curves, Measurement
from dissim.evaluation.shards import ShardedMatrix
from dissim.evaluation.statistics import mean_interval

# These keep only the class borders, which make good prototypes but a misleading training set.
CONDENSERS = ("condense", "multiedit_condense")
FLIPPED = "flipped"


def treatment_name(name: str, flipped: int) -> str:
    """The `editing` of `errors.csv`: `none`, `wilson`, `flipped`, `flipped+wilson` and so on."""
    return f"{FLIPPED}+{name}".removesuffix("+none") if flipped else name


def evaluate_treatment(
    matrices: Mapping[str, ShardedMatrix], trial: Trial, treatment: dict[str, Any], methods: Methods
) -> list[Measurement]:
    """Measure errors after a treatment that `editing.treat` made. The test labels stay true."""
    labels = trial.labels.copy()
    labels[treatment["flipped"]] = treatment["new_labels"]
    measured = []
    for counts, prototypes in treatment["orders"]:
        # Flipping makes a class larger than the training size, which still means all of it.
        limits = [len(labels) if count == trial.train_size else count for count in counts]
        chosen = nest(np.array(prototypes), labels, limits) | {"counts": counts}
        treated = replace(trial, train=np.array(treatment["train"]), labels=labels, **chosen)
        measured += evaluate_trial(matrices, treated, trial.labels, methods)
    name = treatment["name"]
    return [each._replace(method=each.method._replace(editing=name)) for each in measured]


def removal_rows(treatments: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """For each editor: the shares of all objects and of flipped ones that it removed."""
    by_name = defaultdict(list)
    for treatment in treatments:
        if "removed" in treatment:
            by_name[treatment["representation"], treatment["name"]].append(treatment)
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
    """Each treatment's errors, and whether they differ from those without it.

    Editors are judged with everything that they kept as prototypes, and selectors in the middle
    of the curve, where there is most to choose.
    """
    several = len({name.representations for _, name in curves}) > 1
    rows: dict[Any, dict[str, Any]] = {}
    for (size, name), curve in curves.items():
        flipped = name.editing.startswith(FLIPPED)
        plain = name.editing.removeprefix(FLIPPED).removeprefix("+") or "none"
        baseline = curves[size, name._replace(editing=treatment_name("none", flipped))]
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
