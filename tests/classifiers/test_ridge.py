import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import softmax

from dissim.classifiers import kernel_ridge as ridge
from dissim.classifiers import stacking


@pytest.mark.parametrize("form", ["euclidean", "indefinite", "asymmetric"])
@given(st.integers(0, 999), st.integers(2, 20))
def test_held_out_scores_equal_refitting_without_the_group(form, seed, count):
    rng = np.random.default_rng(seed)
    points, noise = rng.integers(0, 3, (count, 2)), rng.random((count, count))
    distances = {"euclidean": cdist(points, points), "indefinite": noise + noise.T}.get(form, noise)
    square, targets, groups = np.exp(-distances), rng.random((count, 3)), rng.integers(0, 9, count)
    found = ridge.solve_ridge(square, targets, 0.01, groups, definite=form == "euclidean")
    shifted = square + found.ridge * np.eye(count)
    assert np.linalg.svd(shifted)[1].min() > found.ridge / 2.001
    np.testing.assert_allclose(shifted @ found.weights, targets, atol=1e-9)
    for group in set(groups):
        out, rest = groups == group, groups != group
        expected = square[out][:, rest] @ np.linalg.solve(shifted[rest][:, rest], targets[rest])
        np.testing.assert_allclose(found.held_out[out], expected, atol=1e-8)


def test_streaming_all_prototypes_gives_the_whole_solution(monkeypatch):
    monkeypatch.setattr(ridge, "PANEL", 7)
    rng = np.random.default_rng(0)
    points, targets = rng.random((30, 4)), rng.random((30, 2))
    square, equations = np.exp(-cdist(points, points)), ridge.NormalEquations(30, 2)
    for part in slice(0, 11), slice(11, 30):
        equations.add(square[part], targets[part], n_jobs=2)
    whole = ridge.solve_ridge(square, targets, 0.1).weights
    np.testing.assert_allclose(equations.solve(0.1, square), whole, atol=2e-3)


@pytest.mark.parametrize("seed", range(4))
def test_the_stack_reaches_the_bounded_optimum(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 3, 80)
    scores = rng.normal(size=(3, 80, 3)) + np.multiply.outer([seed, 1, -1], np.eye(3)[labels])
    smoothed = np.where(np.eye(3)[labels], 81 / 82, 1 / 164)

    def loss(point):
        posteriors = softmax(np.tensordot(point[:3], scores, 1) + point[3:], axis=1)
        prior = 1e-3 * (point[:3] ** 2).sum() + 0.5 * (point[3:] ** 2).sum()
        return prior / 2 - (smoothed * np.log(posteriors)).sum()

    best = minimize(
        loss, np.ones(6), bounds=[(0.5, None), (0, None), (0, None)] + [(None, None)] * 3
    )
    stack = stacking.fit_stack(scores, labels, least=0.5)
    assert loss(np.r_[stack.weights, stack.offsets]) == pytest.approx(best.fun, abs=1e-3)
    assert stack.weights[2] == 0
