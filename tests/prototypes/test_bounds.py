import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from dissim.prototypes.bounds import (
    BASE_METHODS,
    ESTIMATORS,
    SPREADS,
    choose_bases,
    class_bounds,
    estimate,
    estimator_spans,
    project,
)
from dissim.prototypes.distances import CountedDistances
from dissim.prototypes.ranked import _lowered
from tests.prototypes.cases import problems

choices = st.tuples(st.integers(1, 12), st.sampled_from(BASE_METHODS), st.sampled_from(SPREADS))


def bases_of(X, y, *choice, precision=float):
    D = cdist(X, X).astype(precision)
    return D.astype(float), choose_bases(CountedDistances(D, "precomputed"), y, *choice)


@given(problems, choices, st.sampled_from(ESTIMATORS), st.sampled_from([np.float32, np.float64]))
def test_estimators_follow_the_paper_and_never_exceed_the_distance(data, choice, name, precision):
    X, y = data
    D, bases = bases_of(X, y, *choice, precision=precision)
    U, spans = bases.indices, estimator_spans(bases, y, name)
    g = np.array([[estimate(bases.table, spans, a, b) for b in range(len(y))] for a in range(6)])
    assert (g <= D[:6]).all()
    brings = {
        "g1": np.ones((len(y), len(U)), bool),
        "g2": y[:, None] == y[U],
        "g3": np.eye(len(U), dtype=bool)[D[:, U].argmin(axis=1)],
    }[name]
    gaps = abs(D[:6, None, U] - D[None, :, U]) * (brings[:6, None] | brings)
    np.testing.assert_allclose(g, gaps.max(axis=2), atol=1e-4 * D.max())


@given(problems, choices)
def test_class_estimators_follow_the_paper_and_never_exceed_the_distance(data, choice):
    X, y = data
    D, bases = bases_of(X, y, *choice)
    outside, inside = class_bounds(bases, y)
    plain = np.setdiff1d(np.arange(len(y)), bases.indices)
    assert (outside[:, y] <= D).all()
    assert (inside[:, y[plain]] <= D[:, plain]).all()
    expected = np.zeros((2, *outside.shape))
    for u in bases.indices:
        rest = [D[u, x] for x in range(len(y)) if y[x] == y[u] and x != u]
        if rest:
            own = expected[:, :, y[u]]
            np.maximum(own, [D[:, u] - max(rest), min(rest) - D[:, u]], out=own)
    np.testing.assert_allclose([outside, inside], expected, atol=1e-4 * D.max())


@given(problems, st.sampled_from([0, 1]), st.integers(2, 8))
def test_a_projection_never_lengthens_a_distance(data, noise, dimensions):
    generator = np.random.default_rng(0)
    X = data[0] @ generator.normal(size=(data[0].shape[1], 40))
    X += generator.normal(0, noise, X.shape)
    points = project(X, dimensions)
    assert (_lowered(cdist(points, points), points, 2) <= cdist(X, X)).all()
    if not noise and dimensions > 4:
        np.testing.assert_allclose(cdist(points, points), cdist(X, X), atol=1e-4)


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ((3, "BP", "minimum"), {0, 100, 45}),
        ((3, "BP", "sum"), {0, 100, 2}),
        ((1, "BP-1", "minimum"), {0, 99}),
        ((3, "BP-1", "minimum"), {0, 99, 45}),
        ((5, "BP-n", "minimum"), {0, 100, 2, 97}),
        ((99, "BP", "minimum"), {0, 2, 20, 45, 97, 99, 100}),
    ],
)
def test_choice_of_base_prototypes(choice, expected):
    line, y = np.array([0, 2, 20, 45, 97, 99, 100]), np.array([0, 1, 0, 0, 1, 1, 0])
    D, bases = bases_of(line[:, None], y, *choice)
    assert set(line[bases.indices]) == expected
    assert np.array_equal(bases.table, D[:, bases.indices])
