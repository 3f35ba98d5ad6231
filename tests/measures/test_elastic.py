import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dissim import InputError, Representation, edit, pairwise, select
from dissim.measures.elastic import warping_path


def recurrence(x, y, window, step):
    """The least cost, where `step(i, j)` prices a cell from its diagonal, above and left."""
    n, m = x.shape[-1], y.shape[-1]
    radius = int((1 if window is None else window) * max(n, m))
    costs = np.full((n + 1, m + 1), np.inf)
    costs[0, 0] = 0
    for i in range(n):
        for j in range(m):
            if min(0, m - n) - radius <= j - i <= max(0, m - n) + radius:
                costs[i + 1, j + 1] = min(
                    np.add([costs[i, j], costs[i, j + 1], costs[i + 1, j]], step(i, j))
                )
    return costs[n, m]


def adtw(x, y, window, penalty=0, absolute=False):
    def step(i, j):
        return (abs(x[:, i] - y[:, j]) ** (2 - absolute)).sum() + np.array([0, penalty, penalty])

    return recurrence(x, y, window, step) ** 0.5


def msm(x, y, window, cost):
    def split(new, first, second):
        between = min(first, second) <= new <= max(first, second)
        return cost + (0 if between else min(abs(new - first), abs(new - second)))

    def one(a, b):
        def step(i, j):
            return abs(a[i] - b[j]), split(a[i], a[i - 1], b[j]), split(b[j], a[i], b[j - 1])

        return recurrence(a, b, window, step)

    return sum(map(one, x, y))


@pytest.mark.parametrize(
    ("name", "oracle", "options"),
    [
        ("dtw", adtw, {}),
        ("adtw", adtw, {"penalty": 0.3}),
        ("adtw", adtw, {"penalty": 0.3, "absolute": True}),
        ("msm", msm, {"cost": 0.4}),
    ],
)
@given(
    st.lists(st.integers(1, 12), min_size=1, max_size=3),
    st.integers(1, 2),
    st.sampled_from([None, 0, 0.1, 0.3]),
    st.sampled_from([0, 1e6]),
)
def test_the_kernel_matches_the_plain_recurrence(
    name, oracle, options, lengths, channels, window, offset
):
    rng = np.random.default_rng(lengths)
    series = [rng.normal(offset, 1, (channels, length)) for length in lengths * 2]
    expected = [[oracle(x, y, window, **options) for y in series] for x in series[:2]]
    found = pairwise(series[:2], series, name, window=window, **options)
    np.testing.assert_allclose(found, expected, rtol=1e-5)


# From aeon 1.6.0's dtw, adtw (warp_penalty=0.5) and msm (c=0.5), with roots of the first two.
AEON = {
    ("dtw", None, 1): 3.648132,
    ("adtw", None, 1): 5.236082,
    ("msm", None, 1): 24.257757,
    ("dtw", 0.1, 1): 3.880268,
    ("adtw", 0.1, 1): 5.236082,
    ("msm", 0.1, 1): 24.257757,
    ("dtw", 0.2, 3): 8.982476,
    ("adtw", 0.2, 3): 9.202439,
    ("msm", 0.2, 3): 75.033816,
}


@pytest.mark.parametrize(("name", "window", "channels"), AEON)
def test_the_values_are_those_of_aeon(name, window, channels):
    X = np.sin(np.arange(2 * channels * 37) ** 2 / 90).reshape(2, channels, 37)
    options = {"adtw": {"penalty": 0.5}, "msm": {"cost": 0.5}}.get(name, {})
    found = pairwise(X, measure=name, window=window, **options)[0, 1]
    assert found == pytest.approx(AEON[name, window, channels], rel=1e-5)


def test_the_path_costs_what_dtw_says():
    x, y = (np.random.default_rng(length).normal(size=(1, length)) for length in (30, 41))
    i, j = np.transpose(warping_path(x, y, 0.2))
    assert np.linalg.norm(x[0, i] - y[0, j]) == pytest.approx(
        pairwise([x], [y], "dtw", window=0.2)[0, 0], 1e-5
    )


def test_padding_is_cut_and_gaps_are_interpolated():
    padded = [[np.nan, 1, np.nan, 3, np.nan], [0, 2, 5, 1, 0]]
    assert pairwise(padded, [[1, 1, 2, 3]], "dtw", window=0)[0, 0] == 0


def test_steps_take_away_level_scale_and_trend():
    x = np.sin(np.arange(50) / 3)
    steps = [{"step": "derivative"}, {"step": "znormalise"}]
    found = Representation("slope", "dtw", steps).pairwise([x, 7 * x + np.arange(50), 0 * x, -x])
    assert found[0, 1] < 1e-5 < 1 < min(found[0, 2:])
    shortened = Representation("short", "dtw", [{"step": "shorten", "length": 25}]).apply([x])
    assert np.allclose(shortened[0, 0], x.reshape(25, 2).mean(axis=1))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ([], "is an empty series"),
        ([np.nan] * 3, "is an empty series"),
        ([1, np.inf], "holds infinity"),
        (np.zeros(100_001), "over the limit of 100,000"),
        (np.zeros((2, 3)), "has 2 channels"),
    ],
)
def test_a_bad_series_is_named(bad, cause):
    with pytest.raises(InputError, match=f"object 1 .*{cause}"):
        pairwise([[1, 2, 3], bad], measure="dtw")


def test_editing_and_selection_give_what_the_matrix_gives():
    rng, labels = np.random.default_rng(0), np.arange(60) % 2
    X = [rng.normal(label / 2, 1, rng.integers(15, 25)) for label in labels]
    D = pairwise(X, measure="msm")
    for editor in "multiedit", "wilson":
        kept = edit(editor, X, labels, measure="msm").kept
        assert 0 < len(kept) < 60
        assert np.array_equal(kept, edit(editor, D, labels, measure="precomputed").kept)
    expected = select("k_medoids", D, labels, 3, measure="precomputed")
    assert np.array_equal(select("k_medoids", X, labels, 3, measure="msm"), expected)
