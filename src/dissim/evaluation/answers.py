"""What the learning curves say: which measure, whether to combine, and how many prototypes."""

from typing import Literal, NotRequired, TypedDict

import numpy as np

from dissim.evaluation.paper import covers_paper
from dissim.evaluation.results import Curves, Method, method, standard_deviation, training_sizes
from dissim.evaluation.statistics import Estimate, mean_interval
from dissim.evaluation.verdicts import Check, JudgedClaim, judge
from dissim.evaluation.wording import method_words

Metric = Literal["error", "balanced_error"]
# Fixed beforehand, so that the verdict does not rest on the luckiest of dozens of combinations.
CONTENDERS = ("extended", "sum", "product", "mean")


class RankedMethod(TypedDict):
    """A method at one number of prototypes. A combination has a `gain` over the best single."""

    method: Method
    words: str
    prototypes: int
    error: float
    balanced_error: float
    sd: float
    enough: int
    gain: NotRequired[Estimate]
    verdict: NotRequired[str]


class Answers(TypedDict):
    """The methods at the largest training size, the best first.

    If the study covers the `paper`, its claims are the paper's; otherwise they are that each
    combination beats every single classifier.
    """

    train_size: int
    runs: int
    most_prototypes: int
    metric: Metric
    overlap: float
    combination: list[str]
    singles: list[RankedMethod]
    combined: list[RankedMethod]
    claims: list[JudgedClaim]
    paper: bool


def enough_prototypes(prototypes: np.ndarray, means: np.ndarray) -> int:
    """The fewest prototypes that err at most a tenth, plus 0.1 points, more than the best."""
    return int(prototypes[np.argmax(means <= 1.1 * means.min() + 0.001)])


def answer_questions(
    curves: Curves, combination: list[str], overlap: float, metric: Metric = "error"
) -> Answers:
    """Rank the methods at the largest training size, and test whether combining helps.

    Each contender among the combinations of the LNCs on `combination` takes the largest R, and is
    compared with the best single classifier at that one's best R. The intervals hold together at
    95% (Bonferroni). `metric` is `error` or `balanced_error`.
    """
    size = training_sizes(curves)[-1]
    errors = {name: getattr(curve, metric) for (at, name), curve in curves.items() if at == size}
    prototypes = curves[size, next(iter(errors))].prototypes

    def row(name: Method, point: int) -> RankedMethod:
        curve = curves[size, name]
        return {
            "method": name,
            "words": method_words(name),
            "prototypes": prototypes[point],
            "error": curve.error[:, point].mean(),
            "balanced_error": curve.balanced_error[:, point].mean(),
            "sd": float(standard_deviation(errors[name][:, point])),
            "enough": enough_prototypes(prototypes, errors[name].mean(axis=0)),
        }

    best_points = {name: each.mean(axis=0).argmin() for name, each in errors.items()}
    singles = [row(name, best_points[name]) for name in errors if name.combiner == "none"]
    singles.sort(key=lambda each: each[metric])
    rival = singles[0]["method"]
    contenders = [method("lnc", combination, combiner) for combiner in CONTENDERS]
    contenders = [name for name in contenders if name in errors]
    combined: list[RankedMethod] = []
    claims = []
    for name in contenders:
        gains = 100 * (errors[rival][:, best_points[rival]] - errors[name][:, -1])
        gain = mean_interval(gains, overlap, level=1 - 0.05 / len(contenders))
        check = Check(f"{method_words(rival)} minus {method_words(name)}; T = {size}", gain)
        claims.append(judge("", f"{method_words(name)} beats every single classifier", "", [check]))
        combined.append(row(name, -1) | {"gain": gain, "verdict": claims[-1]["verdict"]})
    combined.sort(key=lambda each: (each["verdict"] != "confirmed", each[metric]))
    return {
        "train_size": size,
        "runs": len(errors[rival]),
        "most_prototypes": int(prototypes[-1]),
        "metric": metric,
        "overlap": overlap,
        "combination": combination,
        "singles": singles,
        "combined": combined,
        "claims": claims,
        "paper": covers_paper(curves),
    }
