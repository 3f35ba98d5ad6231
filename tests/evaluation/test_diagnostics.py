import json
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import dissim
from dissim import InputError, diagnose


def oracle(D, labels):
    n, S = len(D), (D + D.T) / 2
    pairs = list(permutations(range(n), 2))
    J = np.eye(n) - 1 / n
    values = np.linalg.eigvalsh(-J @ S**2 @ J / 2)
    squares = np.array([S[pair] ** 2 for pair in pairs])
    errors = []
    for i in range(n):
        least = min(D[i, j] for j in range(n) if j != i)
        errors.append(
            np.mean([labels[j] != labels[i] for j in range(n) if j != i and D[i, j] == least])
        )
    return {
        "objects": n,
        "sampled": n,
        "asymmetry": np.mean([abs(D[i, j] - D[j, i]) / (S[i, j] or 1) for i, j in pairs]),
        "non_metric_fraction": np.mean(
            [S[i, j] > S[i, k] + S[k, j] for i, j, k in permutations(range(n), 3)]
        ),
        "negative_eigenfraction": -values[values < 0].sum() / (abs(values).sum() or 1),
        "intrinsic_dimension": 2 * squares.mean() ** 2 / squares.var() if np.ptp(squares) else None,
        "nn_error": np.mean(errors),
    }


@given(st.integers(3, 12), st.integers(1, 9), st.integers(0, 10**6))
def test_agrees_with_the_definitions_on_asymmetric_matrices_full_of_ties(n, levels, seed):
    generator = np.random.default_rng(seed)
    D = generator.integers(0, levels, (n, n)) * (1 - np.eye(n, dtype=int))
    labels = generator.choice(list("abc"), n)
    assert diagnose(D, labels) == pytest.approx(oracle(D, labels), abs=1e-9)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("dimensions", [1, 6])
def test_euclidean_distances_show_no_defect_despite_rounding(dtype, dimensions):
    points = np.random.default_rng(0).normal(size=(300, dimensions))
    found = diagnose(cdist(points, points).astype(dtype))
    assert (
        found["asymmetry"] == found["non_metric_fraction"] == found["negative_eigenfraction"] == 0
    )
    assert found["intrinsic_dimension"] == pytest.approx(dimensions, rel=0.2)
    assert json.loads(json.dumps(found))["nn_error"] is None


def test_a_sample_estimates_the_whole_and_leaves_the_matrix_alone():
    points = np.random.default_rng(0).normal(size=(500, 3))
    D, labels = cdist(points, points) ** 1.5, points[:, 0] > 0
    D.flags.writeable = False
    whole, part = diagnose(D, labels, sample=None), diagnose(D, labels, sample=200)
    assert part == pytest.approx({**whole, "sampled": 200}, rel=0.15)
    assert part["nn_error"] == whole["nn_error"]
    assert (
        part == diagnose(D, labels, sample=200) != diagnose(D, labels, sample=200, random_state=1)
    )
    assert diagnose(D)["non_metric_fraction"] == pytest.approx(
        whole["non_metric_fraction"], rel=0.03
    )


def test_ties_do_not_favour_the_first_object():
    assert diagnose(1 - np.eye(4), list("aabb"))["nn_error"] == pytest.approx(2 / 3)


def test_proteins_have_four_errors(real_data):
    data = dissim.load(real_data / "matrices" / "protein.csv")
    assert diagnose(data.objects, data.labels)["nn_error"] * 213 == pytest.approx(4)


@pytest.mark.parametrize(
    ("D", "labels", "message"),
    [
        (np.ones((3, 2)), None, "square"),
        ([[0, np.nan], [1, 0]], None, "finite"),
        ([[0, -1], [1, 0]], None, "negative"),
        (np.ones((3, 3)), [1, 2], "3 labels"),
    ],
)
def test_bad_input(D, labels, message):
    with pytest.raises(InputError, match=message):
        diagnose(D, labels)
