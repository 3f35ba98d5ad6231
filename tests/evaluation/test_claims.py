"""The paper's claims, judged on curves in which each is planted to be true or false."""

from itertools import combinations

import numpy as np
import pytest

from dissim.evaluation.claims import paper_claims
from dissim.evaluation.paper import ALL_FOUR, BLURRED, HAUSDORFF_TRIPLE, singles, three
from dissim.evaluation.results import Curve, method

RUNS = 25
# A small R, a middle one, a third of T, and a large one.
SHARES = np.array([0.04, 0.15, 0.33, 0.5])
# Errors in percent with which all that the paper says is true.
AS_THE_PAPER_SAYS = {
    **{name: [22, 20, 19, 18] for name in singles("lnc", ALL_FOUR)},
    BLURRED: [20, 18, 17, 16],
    **{name: [30, 28, 26, 24] for name in singles("nn", ALL_FOUR)},
    **{three("nn", rule): [24, 18, 14, 10] for rule in ("mean", "product", "max")},
    three("lnc", "mean"): [16, 14, 13, 12],
    three("lnc", "product"): [14, 14, 20, 24],
    three("lnc", "max"): [14, 14, 20, 24],
    three("lnc+nn", "mean"): [17, 13, 12, 10],
    three("lnc", "sum"): [12, 10, 9, 8],
    three("lnc", "sum_equal_means"): [14, 12, 11, 10],
    three("lnc", "sum_per_prototype"): [14, 12, 11, 10],
    three("lnc", "extended"): [10, 9, 30, 6],
    method("lnc", HAUSDORFF_TRIPLE, "mean"): [23, 21, 20, 19],
    method("nn", HAUSDORFF_TRIPLE, "mean"): [25, 19, 15, 11],
    method("lnc", ALL_FOUR, "mean"): [17, 15, 14, 13],
    method("nn", ALL_FOUR, "mean"): [25, 19, 15, 11],
    method("lnc", ALL_FOUR, "sum"): [13, 11, 10, 9],
    method("lnc", ALL_FOUR, "extended"): [8, 7, 28, 4],
}
PAPERS_PEARSON = {
    ("blurred", "modified_hausdorff"): 0.39,
    ("blurred", "hamming"): 0.56,
    ("hamming", "modified_hausdorff"): 0.28,
    ("hausdorff", "modified_hausdorff"): 0.91,
}


def verdicts(errors, *, growth=3, noise=0.05, correlations_as_paper=True):
    """Each claim's verdict, where the smaller training size errs by `growth` points more."""
    rng, curves, correlations = np.random.default_rng(0), {}, []
    for size, extra in (100, growth), (500, 0):
        for name, means in errors.items():
            runs = (np.add(means, extra) + rng.normal(0, noise, (RUNS, len(SHARES)))) / 100
            curves[size, name] = Curve(list(range(RUNS)), np.rint(SHARES * size), runs, runs)
    for pair in combinations(sorted(ALL_FOUR), 2):
        pearson, spearman = PAPERS_PEARSON.get(pair, 0.5), 0.1
        if not correlations_as_paper:
            pearson, spearman = 0.7, 0.95 if "hausdorff" in pair else 0.7
        values = rng.normal([[pearson], [spearman]], 0.01, (2, 100))
        correlations.append({"pair": pair, "pearson": values[0], "spearman": values[1]})
    return {row["claim"]: row["verdict"] for row in paper_claims(curves, correlations, overlap=1)}


def test_every_claim_is_confirmed_where_it_is_true():
    found = verdicts(AS_THE_PAPER_SAYS)
    assert len(found) == 32
    assert set(found.values()) == {"confirmed"}


def test_every_claim_is_contradicted_where_winners_and_losers_change_places():
    mirrored = {name: np.subtract(60, means) for name, means in AS_THE_PAPER_SAYS.items()}
    mirrored[three("nn", "product")] += 2
    found = verdicts(mirrored, growth=-3, correlations_as_paper=False)
    assert set(found.values()) == {"contradicted"}


@pytest.mark.parametrize(
    ("changed", "claim"),
    [
        ({three("lnc", "extended"): [10, 9, 30, 9]}, "With small or large R, D_ext beats D_sum"),
        ({three("lnc", "max"): [18, 14, 20, 24]}, "With small R, product and max beat the mean"),
        ({three("lnc", "max"): [14, 14, 20, 11]}, "With large R, the mean of the LNCs beats"),
        ({method("nn", ["hamming"]): [21, 28, 26, 19]}, "The LNC beats the NN rule on each"),
        ({three("nn", "product"): [23, 17, 13, 9]}, "Mean and product give about the same"),
    ],
)
def test_one_planted_exception_contradicts_its_own_claim_only(changed, claim):
    found = verdicts(AS_THE_PAPER_SAYS | changed)
    (contradicted,) = [each for each, verdict in found.items() if verdict != "confirmed"]
    assert contradicted.startswith(claim)
    assert found[contradicted] == "contradicted"


def test_noise_that_hides_a_difference_leaves_it_inconclusive():
    found = verdicts(AS_THE_PAPER_SAYS, noise=20)
    assert found["With small or large R, D_ext beats D_sum"] == "inconclusive"
