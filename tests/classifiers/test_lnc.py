import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from dissim.classifiers.lnc import MomentSums, class_moments, fit_lnc


def sample(counts, width, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    return rng.normal(size=(len(labels), width)) + rng.normal(size=(len(counts), width))[
        labels
    ], labels


def plain_lnc(features, labels, test, r=0.0, invert=np.linalg.inv):
    classes = [features[labels == label] for label in np.unique(labels)]
    priors = np.array([len(members) / len(labels) for members in classes])
    pooled = sum(p * np.atleast_2d(np.cov(x.T)) for p, x in zip(priors, classes, strict=True))
    inverse = invert((1 - r) * pooled + r * np.diag(np.diag(pooled)))
    offsets = [test - members.mean(axis=0) for members in classes]
    squares = np.array([np.einsum("ij,jk,ik->i", each, inverse, each) for each in offsets])
    return log_softmax(np.log(priors) - squares.T / 2, axis=1)


@given(st.lists(st.integers(3, 12), min_size=2, max_size=4), st.integers(0, 99))
def test_every_width_equals_a_fresh_fit_regularised_only_when_singular(counts, seed):
    rank = sum(counts) - len(counts)
    features, labels = sample(counts, rank + 4, seed)
    test = np.random.default_rng(seed).normal(size=(7, rank + 4))
    widths = [1, rank - 2, rank + 1, rank + 4]
    curve = fit_lnc(class_moments(features, labels, len(counts)), widths).log_posteriors(test)
    for k, ours in zip(widths, curve, strict=True):
        expected = plain_lnc(features[:, :k], labels, test[:, :k], 0.01 * (k > rank))
        np.testing.assert_allclose(ours, expected, rtol=1e-6, atol=1e-7)


def pseudo_inverse(covariance):
    return np.linalg.pinv(covariance, 1e-12)


@given(st.lists(st.integers(3, 12), min_size=2, max_size=4), st.integers(0, 99), st.booleans())
def test_without_regularisation_every_width_uses_the_pseudo_inverse(counts, seed, always):
    rank = sum(counts) - len(counts)
    features, labels = sample(counts, rank + 9, seed)
    test = np.random.default_rng(seed).normal(size=(7, rank + 9))
    widths = [1, rank - 2, rank + 1, rank + 9]
    moments = class_moments(features, labels, len(counts))
    curve = fit_lnc(moments, widths, regularisation=0, always=always).log_posteriors(test)
    for k, ours in zip(widths, curve, strict=True):
        expected = plain_lnc(features[:, :k], labels, test[:, :k], invert=pseudo_inverse)
        np.testing.assert_allclose(ours, expected, rtol=1e-6, atol=1e-7)


@given(st.integers(0, 99))
def test_without_regularisation_redundant_columns_add_nothing(seed):
    features, labels = sample([30, 21], 4, seed)
    redundant = [np.full(51, 12345.678), features[:, 1], features[:, 0] + features[:, 2]]
    padded = np.column_stack([*redundant, features])
    rules = fit_lnc(class_moments(padded, labels, 2), [1, 7], regularisation=0)
    constant, whole = rules.log_posteriors(padded)
    np.testing.assert_allclose(np.exp(constant), [[30 / 51, 21 / 51]] * 51)
    np.testing.assert_allclose(whole, plain_lnc(features, labels, features), atol=1e-8)


def test_agrees_with_scikit_learn():
    features, labels = sample([40, 40, 40], 9)
    ours = fit_lnc(class_moments(features, labels, 3)).scores(features)[0]
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(features, labels)
    # scikit-learn divides each class's scatter by n, not n - 1.
    np.testing.assert_allclose(
        log_softmax(ours * 40 / 39, axis=1), theirs.predict_log_proba(features), atol=1e-8
    )


def test_blocks_give_the_moments_of_the_whole_far_from_the_origin():
    features, labels = sample([50, 9, 30], 6)
    features += 1e7
    sums = MomentSums(np.bincount(labels))
    for rows in np.array_split(np.argsort(labels), 8):
        sums.add(features[rows], labels[rows])
    whole = class_moments(features, labels, 3)
    np.testing.assert_allclose(sums.moments().pooled_covariance, whole.pooled_covariance, atol=1e-7)
    np.testing.assert_allclose(sums.moments().means, whole.means, rtol=1e-14)


def test_a_duplicate_prototype_is_regularised_from_there_on():
    features, labels = sample([30, 30], 5)
    features[:, 3] = features[:, 1]
    before, after = fit_lnc(class_moments(features, labels, 2), [3, 5]).log_posteriors(features)
    np.testing.assert_allclose(before, plain_lnc(features[:, :3], labels, features[:, :3]), 1e-6)
    np.testing.assert_allclose(after, plain_lnc(features, labels, features, 0.01), 1e-6)


@pytest.mark.parametrize("constant", [0, 0.1, 12345.678])
def test_a_constant_column_adds_nothing(constant):
    features, labels = sample([30, 21], 4)
    padded = np.column_stack([np.full(51, constant), features])
    ours = fit_lnc(class_moments(padded, labels, 2)).log_posteriors(padded)[0]
    np.testing.assert_allclose(ours, plain_lnc(features, labels, features, 0.01), atol=1e-3)


def test_scaling_columns_changes_nothing_even_when_regularised():
    features, labels = sample([6, 6], 20)
    results = [
        fit_lnc(class_moments(x, labels, 2)).log_posteriors(x)
        for x in (features, features * np.logspace(-4, 6, 20))
    ]
    np.testing.assert_allclose(*results, rtol=1e-6, atol=1e-12)


def test_a_class_with_no_training_objects_is_never_predicted():
    features, labels = sample([10, 0, 10], 3)
    posteriors = np.exp(fit_lnc(class_moments(features, labels, 3)).log_posteriors(features)[0])
    assert not posteriors[:, 1].any()
    np.testing.assert_allclose(posteriors.sum(axis=1), 1)
