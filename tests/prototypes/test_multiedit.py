import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from dissim import InputError, multiedit, pairwise
from dissim.datasets.builtin import load_builtin
from dissim.evaluation.search_costs import gaussians
from dissim.measures.registry import get_measure
from dissim.prototypes import ranked, searches
from dissim.prototypes.bounds import BASE_METHODS, ESTIMATORS, SPREADS
from dissim.prototypes.multiedit import ALGORITHMS
from tests.prototypes.cases import KINDS, matrices, plain_multiedit, problem, problems

pruning = st.fixed_dictionaries(
    {
        "base_prototypes": st.integers(1, 12),
        "base_method": st.sampled_from(BASE_METHODS),
        "spread": st.sampled_from(SPREADS),
        "estimator": st.sampled_from(ESTIMATORS),
        "rules": st.sets(st.sampled_from(searches.BOUND_RULES)),
    }
)


def single_distances(X):
    measure = get_measure("euclidean")
    prepared = measure.prepare(X, 1)
    return np.array([[measure.pair(prepared, i, j) for j in range(len(X))] for i in range(len(X))])


@settings(max_examples=120)
@given(problems, pruning, st.integers(2, 5), st.integers(1, 4), st.sampled_from([2, 9, 64]))
def test_every_algorithm_keeps_what_the_listing_keeps(data, options, blocks, patience, length):
    X, y = data
    kept, passes, calls = plain_multiedit(single_distances(X), y, blocks, patience)
    with pytest.MonkeyPatch.context() as patch:
        # Short lists run out often, and make `auto` prune on small sets too.
        patch.setattr(ranked, "LIST_LENGTH", length)
        for algorithm in ALGORITHMS:
            edit = multiedit(X, y, algorithm=algorithm, blocks=blocks, patience=patience, **options)
            assert (edit.kept.tolist(), edit.passes) == (kept, passes), algorithm
            assert algorithm != "M" or edit.distance_calls == calls
            removed = edit.removed_by >= 0
            assert np.flatnonzero(~removed).tolist() == kept
            assert (y[edit.removed_by[removed]] != y[removed]).all()


@given(matrices())
def test_any_matrix_is_edited_by_its_rows(data):
    D, y = data
    for algorithm in ("M", "ranked", "auto"):
        edit = multiedit(D, y, "precomputed", algorithm=algorithm)
        assert edit.kept.tolist() == plain_multiedit(D, y)[0]


@pytest.mark.parametrize("kind", KINDS)
def test_lists_of_bounds_are_exact_even_where_auto_would_not_choose_them(kind, monkeypatch):
    X, y = problem(kind, 700, 3, 1)
    monkeypatch.setattr(ranked, "_rivals", lambda *_: 20)
    edit = multiedit(X, y)
    assert edit.algorithm == ("ranked" if kind == "duplicates" else "ranked+M2")
    assert np.array_equal(edit.kept, multiedit(X, y, algorithm="M").kept)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("noise", [0, 0.02])
def test_lists_from_projections_are_exact(kind, noise, monkeypatch):
    X, y = problem(kind, 600, 3, 1)
    generator = np.random.default_rng(0)
    X = X @ generator.integers(2, size=(X.shape[1], 130)) + generator.normal(0, noise, (600, 130))
    monkeypatch.setattr(ranked, "_rivals", lambda *_: 0)
    edit, plain = (multiedit(X, y, algorithm=each, patience=2) for each in ("auto", "M"))
    assert edit.algorithm == (
        "ranked" if (kind, noise) == ("duplicates", 0) else "ranked+projection"
    )
    assert np.array_equal(edit.kept, plain.kept)


@pytest.mark.parametrize("algorithm", ["M1", "M2"])
def test_a_declared_metric_may_be_asymmetric_by_rounding(algorithm):
    X, y = problem("lattice", 200, 3, 0)
    D = cdist(X, X) * (1 + 1e-7 * np.random.default_rng(0).random((200, 200)))
    edit = multiedit(D, y, "precomputed", algorithm=algorithm, metric=True, base_prototypes=60)
    assert edit.kept.tolist() == plain_multiedit(D, y)[0]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_counts_are_the_calls_that_a_function_receives(algorithm, monkeypatch):
    monkeypatch.setattr(ranked, "LIST_LENGTH", 9)
    X, y = problem("gaussian", 90, 2, 0)
    calls = []

    def city_block(a, b):
        calls.append(1)
        return abs(a - b).sum()

    edit = multiedit(X, y, city_block, algorithm=algorithm, metric=True, base_prototypes=4)
    assert edit.distance_calls == len(calls)
    assert edit.kept.tolist() == plain_multiedit(cdist(X, X, "cityblock"), y)[0]


@pytest.mark.parametrize("algorithm", ["M", "ranked"])
def test_a_function_may_be_asymmetric(algorithm):
    X, y = problem("gaussian", 150, 2, 0)

    def uphill(a, b):
        return np.maximum(b - a, 0.2 * (a - b)).sum()

    edit = multiedit(X, y, uphill, algorithm=algorithm, patience=1)
    assert edit.kept.tolist() == plain_multiedit(cdist(X, X, uphill), y, patience=1)[0]


def test_a_declared_function_is_asked_for_each_pair_one_way_and_rounding_still_counts():
    X, y = problem("lattice", 120, 3, 0)
    D = cdist(X, X) * (1 + 1e-7 * np.random.default_rng(0).random((120, 120)))
    edit = multiedit(range(120), y, lambda i, j: D[i, j], algorithm="ranked", metric=True)
    assert edit.kept.tolist() == plain_multiedit(D, y)[0]
    assert edit.distance_calls < D.size


def test_an_error_in_a_function_reaches_the_caller():
    def broken(a, b):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        multiedit(*problem("gaussian", 20, 2, 0), broken, algorithm="M")


def test_strings_under_edit_distance():
    generator = np.random.default_rng(0)
    y = np.arange(90) % 2
    words = ["".join(generator.choice(list(["aab", "bbc"][label]), 6)) for label in y]
    kept = plain_multiedit(pairwise(words, measure="levenshtein"), y)[0]
    assert 0 < len(kept) < len(y)
    for algorithm in ALGORITHMS:
        assert multiedit(words, y, "levenshtein", algorithm=algorithm).kept.tolist() == kept


def test_digits_under_hamming_with_its_ties():
    digits = load_builtin("digits", classes=[3, 8], per_class=100)
    kept = plain_multiedit(pairwise(digits.objects, measure="hamming"), digits.labels)[0]
    for algorithm in ("M", "M2", "ranked"):
        edit = multiedit(digits.objects, digits.labels, "hamming", algorithm=algorithm)
        assert edit.kept.tolist() == kept


@pytest.mark.parametrize("algorithm", ["M1", "M2"])
@pytest.mark.parametrize("rule", searches.BOUND_RULES)
def test_each_rule_saves_distances(algorithm, rule):
    X, y = gaussians(300, 2, 0)
    X[y == 1, 0] += 6
    calls = [
        multiedit(X, y, algorithm=algorithm, rules=rules, base_prototypes=6).distance_calls
        for rules in ([rule], [])
    ]
    assert calls[0] < calls[1]


@pytest.mark.parametrize(
    ("dimension", "search", "share"),
    [(2, "ranked+M2", 0.01), (6, "ranked+M2", 0.01), (16, "ranked", 0.1)],
)
def test_auto_prunes_in_few_dimensions_and_ranks_in_many(dimension, search, share):
    X, y = gaussians(2000, dimension, 0)
    edit, plain = multiedit(X, y), multiedit(X, y, algorithm="M")
    assert edit.algorithm == search
    assert edit.distance_calls < share * plain.distance_calls
    assert np.array_equal(edit.kept, plain.kept)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_threads_change_nothing(algorithm, monkeypatch):
    monkeypatch.setattr(searches, "PAIRS_A_TASK", 10_000)
    X, y = problem("tenths", 600, 2, 0)
    one, two = (multiedit(X, y, algorithm=algorithm, patience=1, n_jobs=n) for n in (1, 2))
    assert np.array_equal(one.removed_by, two.removed_by)
    assert one.distance_calls == two.distance_calls


def test_a_pass_that_erases_a_class_is_withheld():
    edit = multiedit(np.arange(30.0)[:, None], ["common"] * 29 + ["rare"])
    assert edit.stopped == "Pass 1 was not applied: it would have erased class rare."
    assert len(edit.kept) == 30


def test_a_pass_that_leaves_a_block_empty_is_withheld():
    X = np.array([[0.0], [9], [1], [20], [8], [21]])
    parts = [[0], [2], [1], [4], [3], [5]]
    edit = multiedit(X, [0, 1, 0, 0, 1, 1], blocks=6, shuffle=lambda *_: parts)
    assert "left 2 objects" in edit.stopped
    assert len(edit.kept) == 6
    assert "needs 3 objects" in multiedit(X[:2], [0, 1]).stopped
    assert "empty" in multiedit(X, [0] * 6, blocks=2, shuffle=lambda each, _: [each, []]).stopped


def test_a_shuffle_decides_the_blocks():
    X, y = np.array([[0.0], [1], [5], [0.1], [1.1], [5.1], [4]]), [0, 0, 1, 0, 0, 1, 0]

    def halves(indices, blocks):
        return [indices[indices < 3], indices[indices >= 3]]

    edit = multiedit(X, y, blocks=2, patience=2, shuffle=halves)
    assert (edit.removed_by.tolist(), edit.passes) == ([-1] * 6 + [2], 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "M2"}, 'triangle inequality.*"ranked"'),
        ({"algorithm": "M1", "measure": lambda a, b: 1.0}, "metric=True"),
        ({"algorithm": "M1", "measure": "euclidean", "metric": False}, "triangle"),
        ({"algorithm": "M1", "measure": "modified_hausdorff", "X": np.ones((6, 3, 3))}, "triangle"),
        ({"algorithm": "m3"}, "algorithm must be one of"),
        ({"rules": ["class", "g"]}, "not 'g'"),
        ({"blocks": 1}, "blocks"),
        ({"patience": 0}, "patience"),
        ({"y": [0, 1]}, "one label each"),
        ({"y": [0, 1, np.nan, 0, 1, 0]}, "object 2 has no label"),
        ({"y": ["a", "b", "a", None, "b", "a"]}, "object 3 has no label"),
        ({"X": np.ones((6, 5))}, "square"),
        ({"X": np.diag([0, 0, np.nan, 0, 0, 0])}, "nan in row 2, column 2"),
        ({"X": np.tri(6), "metric": True}, "asymmetric"),
        ({"shuffle": lambda indices, blocks: [indices] * blocks}, "shuffle must divide"),
        ({"measure": lambda a, b: np.nan, "algorithm": "M"}, "nan|finite"),
        ({"measure": lambda a, b: np.nan}, "nan|finite"),
    ],
)
def test_refusals(options, message):
    usual = {"X": 1 - np.eye(6), "y": [0, 1] * 3, "measure": "precomputed"}
    with pytest.raises(InputError, match=message):
        multiedit(**usual | options)


def test_a_second_process_compiles_nothing():
    script = """
import numpy as np, dissim
X = np.random.default_rng(0).normal(size=(600, 2))
for algorithm in "M", "M2", "ranked", "auto":
    dissim.multiedit(X, X[:, 0] > 0, algorithm=algorithm)
dissim.multiedit(X[:9], X[:9, 0] > 0, lambda a, b: abs(a - b).sum(), algorithm="M")
"""
    exec(script, {})
    watch = "from numba.core import event\nwith event.install_recorder('numba:compile') as seen:"
    check = f"{watch} exec({script!r})\nassert not seen.buffer"
    subprocess.run([sys.executable, "-c", check], check=True)
