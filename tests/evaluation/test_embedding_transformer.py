import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from dissim import DissimilarityTransformer, InputError, PseudoEuclideanEmbedding, embed

SEEDS = st.integers(0, 10**6)
POINTS = np.random.default_rng(0).normal(size=(12, 3))
EUCLIDEAN = cdist(POINTS, POINTS)


def random_matrix(count, seed):
    points = np.random.default_rng(seed).random((count, 4))
    return cdist(points, points, "cityblock") ** 1.5


def plain_embedding(train, new, dimensions, axes):
    """The signs of the axes, and the points whose inner products with `train` fit best."""
    count = len(train)
    J = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-0.5 * J @ train**2 @ J)
    positive = [k for k in range(count) if values[k] > 1e-10 and axes != "negative"]
    negative = [k for k in range(count) if values[k] < -1e-10 and axes != "positive"]
    largest = sorted(positive + negative, key=lambda k: -abs(values[k]))[:dimensions]
    kept = [k for k in largest if k in positive] + [k for k in largest if k in negative]
    points, signs = vectors[:, kept] * np.sqrt(abs(values[kept])), np.sign(values[kept])
    products = [-0.5 * J @ (row**2 - (train**2).mean(axis=0)) for row in new]
    return signs, np.array([np.linalg.lstsq(points * signs, each)[0] for each in products])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("options", [{}, {"dimensions": 2, "axes": "positive", "sample": 8}])
def test_scikit_learn_checks(options):
    check_estimator(PseudoEuclideanEmbedding(**options))


@given(
    st.integers(10, 20),
    st.none() | st.integers(1, 25),
    st.sampled_from(["all", "positive", "negative"]),
    SEEDS,
)
def test_coordinates_equal_the_definition(count, dimensions, axes, seed):
    D = random_matrix(count + 5, seed)[:, :count]
    fitted = PseudoEuclideanEmbedding(dimensions, axes=axes).fit(D[:count])
    signs, expected = plain_embedding(D[:count], D, dimensions, axes)
    ours = fitted.transform(D)
    assert fitted.embedding_.signature == ((signs > 0).sum(), (signs < 0).sum())
    assert len(fitted.get_feature_names_out()) == len(signs)
    mirrored = np.sign((ours * expected).sum(axis=0))
    np.testing.assert_allclose(ours * mirrored, expected, rtol=1e-6, atol=1e-8)


@given(st.integers(3, 20), st.floats(1e-6, 1e6), SEEDS)
def test_coordinates_follow_the_unit_and_ignore_the_order_of_the_objects(count, unit, seed):
    D, order = random_matrix(count, seed), np.random.default_rng(seed).permutation(count)
    plain = PseudoEuclideanEmbedding().fit_transform(D)
    changed = PseudoEuclideanEmbedding().fit_transform(unit * D[np.ix_(order, order)])
    np.testing.assert_allclose(changed / unit, plain[order], atol=1e-7)


@pytest.mark.parametrize("sample", [None, 10])
def test_training_objects_lie_where_embed_puts_them(sample):
    D = random_matrix(30, 0)
    ours = PseudoEuclideanEmbedding(sample=sample, random_state=3).fit_transform(D)
    np.testing.assert_allclose(ours, embed(D, sample=sample, random_state=3).coordinates, atol=1e-9)


@given(st.integers(3, 20), SEEDS)
def test_prototypes_in_any_order_span_the_space(size, seed):
    # The last five objects are copies, so a column can have more than one zero.
    objects = np.arange(20) % 15
    D = random_matrix(15, seed)[np.ix_(objects, objects)]
    chosen = np.random.default_rng(seed).permutation(20)[:size]
    expected = embed(D[np.ix_(chosen, chosen)]).project(D[:, chosen])
    np.testing.assert_array_equal(PseudoEuclideanEmbedding().fit_transform(D[:, chosen]), expected)


def test_cross_validation_on_euclidean_distances_equals_that_on_principal_components():
    X = np.random.default_rng(0).normal(size=(90, 4)) * [4, 3, 2, 1]
    y, rule = X.sum(axis=1) > 0, KNeighborsClassifier(weights="distance")

    def posteriors(data, *steps):
        return cross_val_predict(make_pipeline(*steps, rule), data, y, method="predict_proba")

    embedding, expected = PseudoEuclideanEmbedding(2), posteriors(X, PCA(2))
    np.testing.assert_allclose(posteriors(cdist(X, X), embedding), expected)
    np.testing.assert_allclose(posteriors(X, DissimilarityTransformer(), embedding), expected)
    # Any five objects in general position span all four dimensions.
    few = DissimilarityTransformer(prototypes=5)
    np.testing.assert_allclose(posteriors(X, few, PseudoEuclideanEmbedding()), posteriors(X))


def test_grid_search_finds_the_axis_that_holds_the_classes():
    generator = np.random.default_rng(0)
    along, y = np.arange(60.0), generator.integers(2, size=60)
    D = np.sqrt(np.subtract.outer(along, along) ** 2 - 0.8 * np.subtract.outer(y, y) ** 2)
    pipeline = make_pipeline(PseudoEuclideanEmbedding(), LogisticRegression())
    grid = {"pseudoeuclideanembedding__axes": ["positive", "negative"]}
    positive, negative = GridSearchCV(pipeline, grid).fit(D, y).cv_results_["mean_test_score"]
    assert positive < 0.7
    assert negative == 1


def test_it_follows_a_sum_of_representations_but_not_their_extension():
    X, y = load_iris(return_X_y=True)
    measures = DissimilarityTransformer(["euclidean", "cosine"], prototypes=10, fusion="sum")
    pipeline = make_pipeline(measures, PseudoEuclideanEmbedding(4), KNeighborsClassifier())
    assert pipeline.fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9
    for prototypes in 10, None:
        measures.set_params(fusion="extended", prototypes=prototypes)
        with pytest.raises(InputError, match="fusion='sum'"):
            pipeline.fit(X[::2], y[::2])


def test_rounding_in_float32_makes_no_axes():
    fitted = PseudoEuclideanEmbedding().fit(EUCLIDEAN.astype(np.float32))
    assert fitted.embedding_.signature == (3, 0)


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({"dimensions": 0}, EUCLIDEAN, "dimensions must be"),
        ({"dimensions": 0.9}, EUCLIDEAN, "dimensions must be a whole number"),
        ({"sample": 2.5}, EUCLIDEAN, "sample must be"),
        ({"axes": "both"}, EUCLIDEAN, "axes must be one of"),
        ({"axes": "negative"}, EUCLIDEAN, "are Euclidean"),
        ({}, np.zeros((4, 4)), "all zero"),
        ({}, [[0]], "two objects"),
        ({}, abs(POINTS), "holds features"),
        ({}, EUCLIDEAN + 1, "zeros on its diagonal"),
        ({}, np.exp(-EUCLIDEAN), "similarities"),
        ({}, -EUCLIDEAN, "Negative"),
        ({}, EUCLIDEAN * np.nan, "NaN"),
        ({}, np.dstack([EUCLIDEAN, EUCLIDEAN]), "one matrix"),
    ],
)
def test_bad_input_is_named(options, X, message):
    with pytest.raises(InputError, match=message):
        PseudoEuclideanEmbedding(**options).fit(X)


def test_new_objects_need_the_columns_of_training():
    with pytest.raises(InputError, match="expecting 12"):
        PseudoEuclideanEmbedding(sample=5).fit(EUCLIDEAN).transform(EUCLIDEAN[:, :5])


def test_the_diagnostics_do_not_import_scikit_learn():
    program = (
        "import sys, dissim, dissim.evaluation.description;"
        "dissim.embed([[0, 1], [1, 0]]); dissim.diagnose([[0, 1], [1, 0]], [0, 1]);"
        "assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
