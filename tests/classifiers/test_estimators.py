import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from dissim import (
    DissimilarityClassifier,
    DissimilarityTransformer,
    FixedCombiner,
    InputError,
    LinearNormalClassifier,
    NearestPrototypeClassifier,
    NeighboursClassifier,
    ParzenClassifier,
    TrainedCombiner,
    load_builtin,
)
from dissim.classifiers.nearest import neighbour_votes

MEMBERS = [("lnc", LinearNormalClassifier(0.01)), ("nn", NearestPrototypeClassifier())]


def blobs(count, width=5, gap=2.0, seed=0):
    labels = np.arange(count) % 2
    vectors = np.random.default_rng(seed).normal(size=(count, width))
    vectors[:, 0] += gap * labels
    return vectors, labels


def on_matrix(**options):
    transformer = DissimilarityTransformer("precomputed", **options)
    return make_pipeline(transformer, LinearNormalClassifier(0.01))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        DissimilarityClassifier(),
        DissimilarityClassifier("precomputed"),
        DissimilarityTransformer(),
        DissimilarityTransformer("precomputed"),
        LinearNormalClassifier(),
        LinearNormalClassifier(0),
        NearestPrototypeClassifier(),
        NearestPrototypeClassifier("precomputed"),
        NeighboursClassifier(),
        ParzenClassifier(),
        FixedCombiner(MEMBERS),
        TrainedCombiner(MEMBERS),
    ],
    ids=lambda estimator: repr(estimator)[:45],
)
def test_scikit_learn_checks(estimator, monkeypatch):
    expected = {}
    if estimator.__sklearn_tags__().input_tags.pairwise:
        # Without this attribute the checks give a pairwise estimator inner products.
        monkeypatch.setattr(type(estimator), "metric", "precomputed", raising=False)
    if getattr(estimator, "representations", "") == "precomputed" and hasattr(estimator, "predict"):
        expected["check_nonsquare_error"] = "objects × prototypes is valid input"
    check_estimator(estimator, expected_failed_checks=expected)


@pytest.mark.parametrize(
    "rule", [NearestPrototypeClassifier, NeighboursClassifier, ParzenClassifier]
)
def test_cross_validation_on_a_matrix_equals_that_on_objects(rule):
    X, y = blobs(60)
    direct = cross_val_predict(rule(), X, y, method="predict_proba")
    given = cross_val_predict(rule("precomputed"), cdist(X, X), y, method="predict_proba")
    np.testing.assert_allclose(given, direct, atol=1e-9)


def test_grid_search_reaches_into_pipelines_and_members():
    X, y = load_iris(return_X_y=True)
    D = np.stack([cdist(X, X), cdist(X, X, "cityblock")], axis=-1)
    members = [("lnc", on_matrix(prototypes=3)), ("nn", ParzenClassifier("precomputed", width=1))]
    grid = {"lnc__dissimilaritytransformer__prototypes": [1, 10], "rule": ["mean", "product"]}
    combiner = FixedCombiner(members, precomputed=True)
    search = GridSearchCV(combiner, grid, cv=3, scoring="neg_log_loss").fit(D, y)
    assert search.best_score_ > -0.3
    assert len(set(search.cv_results_["mean_test_score"])) == 4
    for estimator in (
        TrainedCombiner(members, precomputed=True),
        DissimilarityClassifier("precomputed"),
        on_matrix(fusion="learned"),
    ):
        assert cross_val_score(estimator, D, y, cv=3).mean() > 0.93


def test_a_pipeline_takes_images():
    data = load_builtin("digits", classes=[3, 8], per_class=40)
    transformer = DissimilarityTransformer(["gradient"], prototypes=10, selection="farthest_first")
    pipeline = make_pipeline(transformer, LinearNormalClassifier())
    assert cross_val_score(pipeline, data.objects, data.labels, cv=2).mean() > 0.9


def test_fusions_follow_their_formulas():
    X, y = blobs(30)
    new, measures = blobs(7, seed=1)[0], ["euclidean", "manhattan"]
    first, second = cdist(new, X), cdist(new, X, "cityblock")
    extended = DissimilarityTransformer(measures).fit(X, y).transform(new)
    np.testing.assert_allclose(extended, np.stack([first, second], -1).reshape(7, -1))
    summed = DissimilarityTransformer(measures, fusion="sum").fit(X, y).transform(new)
    expected = first / cdist(X, X).max() + second / cdist(X, X, "cityblock").max()
    np.testing.assert_allclose(summed, expected)


def test_learned_weights_drop_noise_and_keep_what_complements():
    X = np.random.default_rng(0).normal(size=(200, 3))
    y = X[:, 0] * X[:, 1] + X[:, 0] > 0
    D = np.abs(X[:, None] - X)
    factors = DissimilarityTransformer("precomputed", fusion="learned").fit(D, y).factors_[:, 0]
    assert factors[:2].min() > 0 == factors[2]


def test_lnc_with_little_regularisation_is_scikit_learns():
    X, y = blobs(400)
    theirs = LinearDiscriminantAnalysis().fit(X, y).predict_proba(X)
    np.testing.assert_allclose(
        LinearNormalClassifier(1e-9).fit(X, y).predict_proba(X), theirs, atol=5e-3
    )


@pytest.mark.parametrize("width", [5, 60])
def test_lnc_without_regularisation_is_scikit_learns_least_squares(width):
    (X, y), new = blobs(40, width), blobs(50, width, seed=1)[0]
    ours = LinearNormalClassifier(0).fit(X, y).predict_log_proba(new)
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y)
    inverse = np.linalg.pinv(theirs.covariance_, 1e-10)
    odds = (new - theirs.means_.mean(axis=0)) @ inverse @ (theirs.means_[1] - theirs.means_[0])
    if width < len(X):
        np.testing.assert_allclose(odds, theirs.decision_function(new))
    # scikit-learn divides each class's scatter by n, not n - 1.
    np.testing.assert_allclose((ours[:, 1] - ours[:, 0]) * 20 / 19, odds)


def test_the_default_lnc_has_no_peak():
    (X, y), (new, truth) = blobs(60, 58, gap=4), blobs(2000, 58, gap=4, seed=1)
    assert LinearNormalClassifier(1e-9).fit(X, y).score(new, truth) < 0.8
    assert LinearNormalClassifier().fit(X, y).score(new, truth) > 0.9


def test_neighbours_and_parzen_equal_their_definitions():
    (X, y), new = blobs(80), blobs(50, seed=1)[0]
    theirs = KNeighborsClassifier(5).fit(X, y).predict_proba(new)
    np.testing.assert_allclose(
        NeighboursClassifier(k=5).fit(X, y).predict_proba(new), theirs, atol=1e-8
    )
    weights = np.exp(-cdist(new, X, "sqeuclidean") / (2 * 0.7**2))
    ours = ParzenClassifier(width=0.7).fit(X, y).predict_proba(new)
    np.testing.assert_allclose(ours[:, 1], weights @ y / weights.sum(axis=1))


def test_tied_neighbours_share_the_last_place():
    votes = neighbour_votes(np.array([[1.0, 2, 2, 2, 3]]), np.array([0, 0, 1, 1, 1]), 2, [2])
    np.testing.assert_allclose(votes[0, 0], [2 / 3, 1 / 3], atol=1e-8)


def test_duplicates_do_not_pull_the_choice_to_one_neighbour():
    X, y = blobs(100, 2, gap=1)
    X, y = np.tile(X, (3, 1)), np.tile(y, 3)
    assert NeighboursClassifier().fit(X, y).k_ > 10
    assert ParzenClassifier().fit(X, y).width_ > 0.2


def test_the_trained_combiner_ignores_a_member_that_only_memorises():
    (X, y), (new, truth) = blobs(300, gap=1.5), blobs(3000, gap=1.5, seed=1)
    members = [("lnc", LinearNormalClassifier(0.1)), ("nn", NeighboursClassifier(k=1))]
    trained = TrainedCombiner(members).fit(X, y)
    score = trained.score(new, truth)
    assert score > FixedCombiner(members, rule="product").fit(X, y).score(new, truth) + 0.04
    assert abs(trained.predict_proba(new).max(axis=1).mean() - score) < 0.04


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (LinearNormalClassifier(-0.1), "regularisation"),
        (NeighboursClassifier(k=99), "k must be"),
        (ParzenClassifier(width=0), "width must be"),
        (DissimilarityTransformer(fusion="add"), "fusion must be"),
        (FixedCombiner(MEMBERS, rule="sum"), "rule must be"),
        (FixedCombiner([LinearNormalClassifier()]), "pairs"),
        (DissimilarityClassifier(["eucldean"]), "eucldean"),
    ],
)
def test_bad_parameters_are_named(estimator, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(*blobs(20))
