"""What comes with a label: familiarity, neighbours, and what becomes of a bad object."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import load_breast_cancer

import dissim
from dissim import DissimilarityClassifier, load_builtin
from dissim.model.familiarity import Familiarity
from dissim.model.reduction import select_forward


@pytest.fixture(scope="module")
def threes_and_eights():
    known = load_builtin("digits", classes=[3, 8], per_class=60)
    return DissimilarityClassifier().fit(known.objects, known.labels)


def test_ordinary_objects_are_familiar_and_others_are_not_confident(threes_and_eights):
    new = load_builtin("digits", classes=[3, 8], per_class=200, seed=1)
    assert threes_and_eights.familiar(new.objects).mean() > 0.94
    assert threes_and_eights.predict_proba(new.objects).max(axis=1).mean() > 0.97
    static = np.random.default_rng(0).integers(0, 256, (20, 63, 63), np.uint8)
    assert not threes_and_eights.familiar(static).any()
    assert threes_and_eights.predict_proba(static).max() < 0.55
    others = load_builtin("digits", classes=[0, 1, 2, 4, 5, 6, 7, 9], per_class=20).objects
    assert np.mean(threes_and_eights.predict_proba(others).max(axis=1) > 0.9) < 0.1


def test_other_units_and_similarities_are_unfamiliar():
    X, y = load_breast_cancer(return_X_y=True)
    model = DissimilarityClassifier().fit(X[::2], y[::2])
    assert not model.familiar(X[1::2] * np.r_[10, np.ones(29)]).any()
    D = cdist(X[:, :2], X[::2, :2])
    model = DissimilarityClassifier("precomputed").fit(D[::2], y[::2])
    assert model.familiar(D[1::2]).mean() > 0.9
    assert not model.familiar(1 - D[1::2] / D.max()).any()


@given(st.integers(0, 1000), st.floats(0, 1))
def test_tempering_moves_towards_the_priors_and_keeps_the_label(seed, trust):
    priors, *posteriors = np.random.default_rng(seed).dirichlet(np.ones(4), 6)
    posteriors = np.array(posteriors)
    found = Familiarity(1, 1, 0, priors).temper(posteriors, np.full(5, trust))
    assert np.allclose(found.sum(axis=1), 1)
    assert np.array_equal(found.argmax(axis=1), posteriors.argmax(axis=1))
    assert (abs(found - priors) <= abs(posteriors - priors) + 1e-12).all()


def test_neighbours_follow_the_learned_distance():
    X = np.random.default_rng(0).normal(size=(60, 3)) * [1, 1000, 1]
    model = DissimilarityClassifier(["standardised"]).fit(X[:40], X[:40, 0] > 0)
    distances, rows = model.kneighbors(X[40:], 4)
    expected = cdist(X[40:], X[:40], "seuclidean", V=X[:40].var(axis=0))
    assert np.array_equal(rows, expected.argsort(axis=1)[:, :4])
    ratios = distances / np.sort(expected, axis=1)[:, :4]
    assert np.allclose(ratios, ratios[0, 0])
    with pytest.raises(dissim.InputError, match="n_neighbors must be a whole number from 1 to 40"):
        model.kneighbors(X, 41)


def test_a_rotated_copy_is_no_neighbour(threes_and_eights):
    known = load_builtin("digits", classes=[3, 8], per_class=60)
    rows = threes_and_eights.kneighbors(known.objects, 120, return_distance=False)
    assert threes_and_eights.summary_["virtual_objects"] > 0
    assert np.array_equal(rows[:, 0], np.arange(120))
    assert (np.sort(rows, axis=1) == np.arange(120)).all()


@pytest.mark.parametrize("labels", ["abab", "baba"])
@pytest.mark.parametrize(
    "rule",
    [
        dissim.NearestPrototypeClassifier("levenshtein"),
        dissim.NearestPrototypeClassifier("levenshtein", prototypes=2),
        dissim.NeighboursClassifier("levenshtein", k=2),
        dissim.ParzenClassifier("levenshtein"),
        DissimilarityClassifier(["levenshtein"]),
    ],
)
def test_the_earlier_object_wins_an_exact_tie(rule, labels):
    rule.fit(["cat", "cut", "horse", "horde"], list(labels))
    assert rule.predict(["cot"])[0] == labels[0]


def test_forward_selection_matches_trying_every_column():
    rng = np.random.default_rng(0)
    columns, targets, chosen = rng.normal(size=(40, 15)), rng.normal(size=(40, 3)), []
    for _ in range(8):
        rest = [k for k in range(15) if k not in chosen]
        errors = [np.linalg.lstsq(columns[:, [*chosen, k]], targets)[1].sum() for k in rest]
        chosen.append(rest[np.argmin(errors)])
    products, sums = columns.T @ columns, columns.T @ targets
    assert select_forward(products, sums, np.zeros(15), 8).tolist() == chosen
    assert set(select_forward(products, sums, np.arange(15) // 3, 5) // 3) == set(range(5))


def test_a_selected_tenth_beats_a_random_tenth(tmp_path):
    data = load_builtin("digits", per_class=100)
    X, y = data.objects[::2], data.labels[::2]
    small = DissimilarityClassifier(["gradient"], max_prototypes=50).fit(X, y)
    random = DissimilarityClassifier(["gradient"]).fit(X[::10], y[::10])
    errors = [1 - each.score(data.objects[1::2], data.labels[1::2]) for each in (small, random)]
    assert small.summary_["prototypes"] == 50
    assert errors[0] < 0.7 * errors[1]
    kept = small.model_.prototype_rows
    assert np.array_equal(small.kneighbors([X[row] for row in kept], 1)[1][:, 0], kept)


def test_a_small_model_measures_few_distances():
    calls = []

    def measure(a, b):
        calls.append(1)
        return abs(a - b).sum()

    X = np.random.default_rng(0).normal(size=(60, 2))
    model = DissimilarityClassifier([measure], max_prototypes=6).fit(X, X[:, 0] > 0)
    calls.clear()
    assert model.score(X[:10], X[:10, 0] > 0) >= 0.9
    assert len(calls) == 60
