"""The claims of sections 3 to 5 of Pękalska and Duin's paper, each as checks on a study's results.

A check on errors is a difference between paired runs, in percentage points, averaged over a part
of the curve. Where the paper says "about the same" or "somewhat", the margin is `SLIGHT`; a
correlation matches the paper's when it is within `NEAR` of it.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from dissim.evaluation.correlations import Correlations
from dissim.evaluation.paper import (
    ALL_FOUR,
    BLURRED,
    COMBINED,
    HAUSDORFF_TRIPLE,
    TRIPLE,
    singles,
    three,
)
from dissim.evaluation.results import Curves, Method, method, training_sizes
from dissim.evaluation.statistics import mean_interval
from dissim.evaluation.verdicts import Check, JudgedClaim, judge
from dissim.evaluation.wording import method_words, representation_words

SLIGHT = 0.5
NEAR = 0.05
# Parts of a curve, as shares of the training set that serve as prototypes.
PARTS = {
    "small R": (0, 0.1),
    "middle R": (0.1, 0.2),
    "R near a third of T": (0.29, 0.35),
    "large R": (0.4, 1),
    "all R": (0, 1),
}
SMALL, LARGE, ENDS = ["small R"], ["large R"], ["small R", "large R"]
PEARSON = {
    ("blurred", "modified_hausdorff"): 0.39,
    ("blurred", "hamming"): 0.56,
    ("hamming", "modified_hausdorff"): 0.28,
    ("hausdorff", "modified_hausdorff"): 0.91,
}

Claim = tuple[str, str, str, Iterable[Check]]


class Evidence:
    """Paired comparisons between the curves of one study."""

    def __init__(self, curves: Curves, overlap: float) -> None:
        self.curves, self.overlap = curves, overlap
        self.sizes = training_sizes(curves)

    def error(self, name: Method, size: int, part: str) -> np.ndarray:
        """Each run's mean error in percent over a part of the curve, or at the nearest point."""
        curve = self.curves[size, name]
        share = curve.prototypes / size
        outside = np.abs(share - share.clip(*PARTS[part]))
        return 100 * curve.error[:, outside == outside.min()].mean(axis=1)

    def check(self, what: str, values: np.ndarray, **bounds: float) -> Check:
        return Check(what, mean_interval(values, self.overlap), **bounds)

    def beats(
        self,
        winners: Iterable[Method],
        losers: Iterable[Method],
        parts: Sequence[str] = ("all R",),
        sizes: Sequence[int] = (),
        **bounds: float,
    ) -> Iterator[Check]:
        """Check each loser's error minus each winner's, by default at every training size."""
        for winner, loser, part, size in product(winners, losers, parts, sizes or self.sizes):
            gain = self.error(loser, size, part) - self.error(winner, size, part)
            what = f"{_words(loser)} minus {_words(winner)}; T = {size}, {part}"
            yield self.check(what, gain, **bounds)

    def best_single(self, classifier: str, size: int, part: str) -> np.ndarray:
        """The errors of the single classifier that is best on average."""
        return min((self.error(name, size, part) for name in singles(classifier)), key=np.mean)


def _words(name: Method) -> str:
    notes = {HAUSDORFF_TRIPLE: " (Hausdorff triple)", ALL_FOUR: " (all four)"}
    joined = {"+".join(sorted(names)): note for names, note in notes.items()}
    return method_words(name) + joined.get(name.representations, "")


def paper_claims(
    curves: Curves, correlations: list[Correlations], overlap: float
) -> list[JudgedClaim]:
    """The rows of `claims.csv`. `overlap` is the ratio of test to design objects."""
    evidence = Evidence(curves, overlap)
    claims = [
        *_correlation_claims({tuple(each["pair"]): each for each in correlations}),
        *_classifier_claims(evidence),
        *_fusion_claims(evidence),
        *_hausdorff_claims(evidence),
    ]
    return [judge(*claim) for claim in sorted(claims, key=lambda claim: claim[0])]


def _correlation_claims(pairs: dict[tuple[str, ...], Any]) -> Iterator[Claim]:
    def pooled(kind: str) -> np.ndarray:
        return np.array([pairs[pair][kind] for pair in combinations(sorted(TRIPLE), 2)])

    for kind, limit in ("spearman", 0.2), ("pearson", 0.6):
        share = mean_interval((pooled(kind) < limit).mean(axis=0))
        claim = f"Most {kind.title()} coefficients between the three measures are under {limit}"
        yield "3", claim, "over 0.5", [Check(f"share under {limit}", share, above=0.5)]
    excess = mean_interval((pooled("pearson") - pooled("spearman")).mean(axis=0))
    claim = "Pearson's coefficients are clearly higher than Spearman's"
    yield "3", claim, "", [Check("Pearson minus Spearman", excess, above=NEAR)]
    for pair, value in PEARSON.items():
        between = " and ".join(map(representation_words, pair))
        check = Check(
            "mean over the prototypes",
            mean_interval(pairs[pair]["pearson"]),
            value - NEAR,
            value + NEAR,
        )
        claim = f"The mean Pearson correlation of {between} is {value}"
        yield "4.1" if "hausdorff" in pair else "3", claim, str(value), [check]
    excess = mean_interval(
        pairs["hausdorff", "modified_hausdorff"]["spearman"] - pooled("spearman").mean(axis=0)
    )
    claim = "Spearman's coefficients for the two Hausdorff measures are like the other pairs'"
    yield "4.1", claim, "", [Check("excess over the other pairs", excess, -2 * NEAR, 2 * NEAR)]


def _classifier_claims(evidence: Evidence) -> Iterator[Claim]:
    beats, error = evidence.beats, evidence.error
    first, last = evidence.sizes[0], evidence.sizes[-1]
    lncs, nns = singles("lnc"), singles("nn")
    mean, product_rule, both = (
        three("lnc", "mean"),
        three("lnc", "product"),
        three("lnc+nn", "mean"),
    )
    nn_rules = [three("nn", "mean"), three("nn", "product")]

    checks = [each for lnc, nn in zip(lncs, nns, strict=True) for each in beats([lnc], [nn], ENDS)]
    yield "4", "The LNC beats the NN rule on each measure", "", checks
    yield "4", "Blurred gives the best single LNC", "", beats([BLURRED], lncs[1:], ENDS)
    claim = "NN rules combined by the mean or product beat each NN rule"
    yield "4", claim, "", beats(nn_rules, nns)
    gains = [
        evidence.best_single("nn", size, part) - error(nn_rules[0], size, part)
        for size, part in ((last, "large R"), (first, "small R"))
    ]
    check = evidence.check("gain at the largest sizes minus at the smallest", gains[0] - gains[1])
    yield "4", "The gain from combining NN rules grows with T and R", "", [check]
    claim = "Mean and product give about the same on NN rules"
    yield "4", claim, "", beats(nn_rules[:1], nn_rules[1:], above=-SLIGHT, below=SLIGHT)
    claim = "With small R, product and max beat the mean of the LNCs"
    yield "4", claim, "", beats([product_rule, three("lnc", "max")], [mean], SMALL)
    claim = "With large R, the mean of the LNCs beats product and max"
    yield "4", claim, "", beats([mean], [product_rule, three("lnc", "max")], LARGE)
    claim = "With large R, the product of the LNCs is worse than the single LNCs"
    yield "4", claim, "", beats(lncs, [product_rule], LARGE)
    yield (
        "4",
        "With large R, adding the NN rules improves the mean",
        "",
        beats([both], [mean], LARGE),
    )
    claim = "With small R, adding the NN rules does not improve the mean"
    yield "4", claim, "", beats([both], [mean], SMALL, above=-np.inf, below=SLIGHT)

    growth = {
        "smallest minus largest T, large R": ((first, "large R"), (last, "large R")),
        f"small minus large R, T = {last}": ((last, "small R"), (last, "large R")),
    }
    checks = [
        evidence.check(f"{_words(name)}: {what}", error(name, *before) - error(name, *after))
        for name in (*lncs, *nns, mean, both)
        for what, (before, after) in growth.items()
    ]
    yield "4", "Errors fall as T and R grow", "", checks
    checks = []
    for size in evidence.sizes:
        best = evidence.best_single("lnc", size, "all R")
        share = np.mean([error(name, size, "all R") < best for name in COMBINED], axis=0)
        checks.append(evidence.check(f"share of the combinations; T = {size}", share, above=0.5))
    yield "4", "Most ways of combining beat the best single classifier", "over 0.5", checks
    claim = "The mean of the LNCs, with or without the NN rules, beats each single LNC"
    yield "5", claim, "", beats([mean, both], lncs, LARGE)


def _fusion_claims(evidence: Evidence) -> Iterator[Claim]:
    beats, error = evidence.beats, evidence.error
    summed, extended = three("lnc", "sum"), three("lnc", "extended")

    yield "4", "The LNC on D_sum beats each single LNC", "", beats([summed], singles("lnc"))
    checks = [
        evidence.check(
            f"error near a third of T minus at {part}; T = {size}",
            error(extended, size, "R near a third of T") - error(extended, size, part),
        )
        for size, part in product(evidence.sizes, ("middle R", "large R"))
    ]
    yield "4", "The error of the LNC on D_ext peaks where R is a third of T", "", checks
    claim = "With large R, the LNC on D_sum beats the mean of the LNCs and NN rules"
    yield "4", claim, "", beats([summed], [three("lnc+nn", "mean")], LARGE)
    yield "5", "With small or large R, D_ext beats D_sum", "", beats([extended], [summed], ENDS)
    scalings = [three("lnc", "sum_equal_means"), three("lnc", "sum_per_prototype")]
    if measured := [name for name in scalings if (evidence.sizes[0], name) in evidence.curves]:
        claim = "Scaling to equal maxima beats equal means and equal maxima per prototype"
        yield "5", claim, "", beats([summed], measured)


def _hausdorff_claims(evidence: Evidence) -> Iterator[Claim]:
    beats, error = evidence.beats, evidence.error
    ends = sorted({evidence.sizes[0], evidence.sizes[-1]})
    lncs, nns = (method(kind, HAUSDORFF_TRIPLE, "mean") for kind in ("lnc", "nn"))

    claim = "With Hausdorff in place of Hamming, the combined LNCs are worse"
    yield "4.1", claim, "", beats([three("lnc", "mean")], [lncs], sizes=ends)
    claim = "With the smallest T, those LNCs are worse than the LNC on blurred"
    yield "4.1", claim, "", beats([BLURRED], [lncs], sizes=ends[:1])
    claim = "With Hausdorff in place of Hamming, combining NN rules still beats each of them"
    yield "4.1", claim, "", beats([nns], singles("nn", HAUSDORFF_TRIPLE), sizes=ends)
    checks = []
    for size in ends:
        losses = [
            error(name, size, "all R") - error(three(name.classifier, "mean"), size, "all R")
            for name in (lncs, nns)
        ]
        what = f"loss of the LNCs minus loss of the NN rules; T = {size}"
        checks.append(evidence.check(what, losses[0] - losses[1]))
    yield "4.1", "That exchange harms the combined NN rules less than the LNCs", "", checks
    checks = [
        check
        for kind, way in (("lnc", "mean"), ("nn", "mean"), ("lnc", "sum"))
        for check in beats(
            [method(kind, ALL_FOUR, way)], [three(kind, way)], above=-np.inf, below=SLIGHT
        )
    ]
    yield "4.1", "Hausdorff as a fourth measure barely helps the mean rule or D_sum", "", checks
    # Four measures peak at a quarter of T and three at a third, so only the ends compare.
    four = beats([method("lnc", ALL_FOUR, "extended")], [three("lnc", "extended")], ENDS)
    yield "4.1", "Hausdorff as a fourth measure improves D_ext", "", four
