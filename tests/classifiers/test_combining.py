import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dissim.base.sampling import partition
from dissim.classifiers.combiners import combine, normalise
from dissim.classifiers.fusion import extend, fuse, scale_factors
from dissim.classifiers.nearest import class_distances, nearest_log_posteriors
from dissim.datasets.groups import linked_groups

PLAIN = {"mean": np.mean, "product": np.prod, "max": np.max, "min": np.min, "median": np.median}


@pytest.mark.parametrize("rule", PLAIN)
@given(members=st.integers(1, 8), classes=st.integers(2, 5))
def test_rules_equal_their_definitions(rule, members, classes):
    posteriors = np.random.default_rng(members).dirichlet(np.ones(classes), (members, 11))
    expected = PLAIN[rule](posteriors, axis=0)
    ours = np.exp(normalise(combine(np.log(posteriors), rule)))
    np.testing.assert_allclose(ours, expected / expected.sum(axis=1, keepdims=True))


def test_the_majority_wins_a_vote_and_the_mean_settles_a_tie():
    weak, strong = [0.51, 0.49], [0.01, 0.99]
    assert combine(np.log([weak, weak, strong]), "vote").argmax() == 0
    assert combine(np.log([weak, strong]), "vote").argmax() == 1


@pytest.mark.parametrize("rule", ["product", "max", "min"])
def test_the_surer_of_two_saturated_classifiers_wins(rule):
    assert combine(normalise(np.array([[100.0, 0], [0, 200]])), rule).argmax() == 1


@given(st.integers(0, 99), st.integers(2, 5))
def test_nearest_distances_equal_a_plain_search(seed, classes):
    rng = np.random.default_rng(seed)
    distances, labels, widths = rng.random((6, 12)), rng.integers(classes, size=12), [1, 5, 5, 12]
    expected = [
        [
            [min(row[:k][labels[:k] == c], default=np.inf) for c in range(classes)]
            for row in distances
        ]
        for k in widths
    ]
    np.testing.assert_array_equal(class_distances(distances, labels, classes, widths), expected)


def test_nearest_posteriors():
    nearest = np.array([[1, 3, 4], [0, 0, 0], [1, np.inf, 3], [np.inf, 2, np.inf]])
    expected = [[7 / 16, 5 / 16, 4 / 16], [1 / 3] * 3, [0.75, 0, 0.25], [0, 1, 0]]
    np.testing.assert_allclose(np.exp(nearest_log_posteriors(nearest)), expected)


@pytest.mark.parametrize("merge", ["sum", "max", "median"])
@pytest.mark.parametrize("scaling", ["max", "mean", "prototype"])
def test_fusions_equal_their_definitions(scaling, merge):
    matrices = np.random.default_rng(0).random((3, 9, 4)) * [[[1]], [[50]], [[900]]]
    size = {"max": np.max, "mean": np.mean, "prototype": lambda each: each.max(axis=0)}[scaling]
    expected = getattr(np, merge)([each / size(each) for each in matrices], axis=0)
    factors = scale_factors(matrices.max(axis=1), matrices.mean(axis=1), scaling)
    np.testing.assert_allclose(fuse(matrices, factors, merge), expected)


def test_extended_columns_go_prototype_by_prototype():
    assert extend([np.array([[1, 2]]), np.array([[10, 20]])]).tolist() == [[1, 10, 2, 20]]


@given(st.lists(st.integers(2, 40), min_size=2, max_size=5), st.integers(2, 5), st.integers(0, 9))
def test_parts_share_each_class_equally(counts, folds, seed):
    labels = np.repeat(np.arange(len(counts)), counts)
    parts = partition(labels, None, [1] * folds, np.random.default_rng(seed))
    for label in range(len(counts)):
        assert np.ptp(np.bincount(parts[labels == label], minlength=folds)) <= 1
    assert np.ptp(np.bincount(parts, minlength=folds)) <= 1


@given(st.integers(0, 99))
def test_linked_objects_stay_in_one_part(seed):
    rng = np.random.default_rng(seed)
    labels, writers, copies = (
        rng.integers(3, size=200),
        *rng.integers([[90], [2000]], size=(2, 200)),
    )
    parts = partition(labels, linked_groups(copies, writers), [1, 1], rng)
    for grouping in (writers, copies):
        assert not set(grouping[parts == 0]) & set(grouping[parts == 1])
    assert 70 < parts.sum() < 130
