import numpy as np
import pytest
from scipy import stats

from dissim.evaluation.answers import answer_questions
from dissim.evaluation.correlations import correlate
from dissim.evaluation.predictions import Predictions
from dissim.evaluation.results import Curve, method
from dissim.evaluation.statistics import Estimate, mean_interval, proportion_interval
from dissim.evaluation.verdicts import Check, judge


def test_intervals_agree_with_scipy_and_widen_with_overlap():
    values = np.random.default_rng(0).normal(size=25)
    plain, corrected = mean_interval(values), mean_interval(values, overlap=1)
    assert plain[1:] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert (corrected.high - corrected.low) / (plain.high - plain.low) == pytest.approx(26**0.5)
    for errors in (0, 7, 50):
        expected = stats.binomtest(errors, 50).proportion_ci()
        assert proportion_interval(errors, 50)[1:] == pytest.approx(expected)


def test_correlations_agree_with_scipy_on_tied_distances():
    first, second = np.random.default_rng(0).integers(6, size=(2, 40, 3))
    (found,) = correlate({"a": first, "b": first + second})
    for column, pair in enumerate(zip(first.T, (first + second).T, strict=True)):
        assert found["pearson"][column] == pytest.approx(stats.pearsonr(*pair)[0])
        assert found["spearman"][column] == pytest.approx(stats.spearmanr(*pair)[0])


@pytest.mark.parametrize(
    ("centres", "verdict"),
    [
        ([2, 3], "confirmed"),
        ([2, 0.5], "likely"),
        ([2, -0.5], "mixed"),
        ([0.5, -0.5], "inconclusive"),
        ([2, -2], "contradicted"),
    ],
)
def test_verdicts_follow_the_intervals(centres, verdict):
    row = judge("4", "claim", "", [Check("", Estimate(c, c - 1, c + 1)) for c in centres])
    assert (row["verdict"], row["ours"]) == (verdict, min(centres))


@pytest.mark.parametrize(
    ("combined", "verdict"), [(0.02, "confirmed"), (0.099, "inconclusive"), (0.2, "contradicted")]
)
def test_combining_is_compared_with_the_best_single_classifier_at_its_best(combined, verdict):
    rng = np.random.default_rng(0)

    def curve(*means):
        errors = np.array(means) + rng.normal(0, 0.003, (20, 3))
        return Curve(list(range(20)), np.array([5, 10, 20]), errors, errors)

    curves = {
        (40, method("lnc", "a")): curve(0.3, 0.3, 0.25),
        (40, method("nn", "b")): curve(0.4, 0.1, 0.3),
        (40, method("lnc", "ab", "sum")): curve(0.5, combined, combined),
    }
    answers = answer_questions(curves, ["a", "b"], overlap=1)
    assert (answers["singles"][0]["words"], answers["singles"][0]["prototypes"]) == ("NN on b", 10)
    assert (answers["combined"][0]["verdict"], answers["combined"][0]["enough"]) == (verdict, 10)


def test_held_out_predictions_are_summed_up():
    split = {
        "rows": [0, 1, 2, 3],
        "predicted": [0, 0, 1, 0],
        "confidence": [0.9, 0.9, 0.6, 0.95],
        "own_posterior": [0.9, 0.9, 0.4, 0.05],
    }
    split |= {key: [0] * 4 for key in ("familiar", "neighbours", "plain")}
    predictions = Predictions.join([split], np.array([0, 0, 0, 1]))
    assert predictions.errors() == pytest.approx((1 / 2, 2 / 3))
    assert predictions.confusion(2).tolist() == [[2, 1], [1, 0]]
    np.testing.assert_allclose(
        predictions.rejection_curve(), [[0, 1 / 4, 3 / 4], [1 / 2, 1 / 3, 1]]
    )
