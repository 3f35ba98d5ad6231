"""What every measure in the registry must do."""

import numpy as np
import pytest

from dissim import InputError, pairwise
from dissim.base.errors import ObjectError
from dissim.measures.registry import MEASURES, get_measure
from tests.measures.samples import objects

COUNT = 70
BY_KIND = [(name, get_measure(name).takes) for name in MEASURES]
BY_KIND += [(name, "long vectors") for name, kind in BY_KIND if kind == "vectors"]
ON_IMAGES = [name for name, kind in BY_KIND if kind == "images"]


@pytest.fixture(scope="module", params=BY_KIND, ids="-".join)
def measured(request):
    name, kind = request.param
    X = objects(kind, COUNT)
    return get_measure(name), X, pairwise(X, measure=name, n_jobs=1)


def test_equal_objects_and_only_they_are_at_zero(measured):
    _, _, D = measured
    assert D.shape == (COUNT, COUNT) and D.dtype == np.float64
    assert np.isfinite(D).all() and (D >= 0).all()
    assert not D.diagonal().any() and D[0, 1] == 0
    assert D[0, 2] > 0
    assert np.array_equal(D[0], D[1])


def test_symmetry_is_exact(measured):
    measure, X, D = measured
    if not measure.symmetric:
        pytest.skip("the measure is not declared symmetric")
    assert np.array_equal(D, D.T)
    assert np.array_equal(pairwise(X[:9], X[4:], measure), pairwise(X[4:], X[:9], measure).T)


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_no_bit_depends_on_company_or_threads(measured, n_jobs):
    measure, X, D = measured
    assert np.array_equal(pairwise(X, measure=measure, n_jobs=n_jobs), D)
    for rows, columns in [np.s_[5:6, :], np.s_[:, 7:8], np.s_[2:3, 0:1], np.s_[3:40, 33:0:-1]]:
        assert np.array_equal(pairwise(X[rows], X[columns], measure, n_jobs), D[rows, columns])


def test_single_distances_match_the_tiles(measured):
    measure, X, D = measured
    if measure.pair is None:
        pytest.skip("the measure has no compiled single distance")
    prepared = measure.prepare(X, 1)
    singles = np.array([[measure.pair(prepared, i, j) for j in range(12)] for i in range(12)])
    np.testing.assert_allclose(singles, D[:12, :12], rtol=1e-9, atol=0)
    if not hasattr(prepared, "squares") or prepared.values.shape[1] <= 64:
        assert np.array_equal(singles, D[:12, :12])


def test_declared_metrics_keep_the_triangle_inequality(measured):
    measure, _, D = measured
    if not measure.metric:
        pytest.skip("the measure is not declared a metric")
    assert (D[:, None, :] <= (D[:, :, None] + D) * (1 + 1e-9)).all()


def test_no_objects_give_an_empty_matrix(measured):
    measure, X, _ = measured
    assert pairwise(X[:0], X, measure).shape == (0, COUNT)
    assert pairwise(X, X[:0], measure).shape == (COUNT, 0)


def test_objects_of_another_kind_are_refused(measured):
    measure, _, _ = measured
    with pytest.raises(InputError):
        pairwise([[1.0, 2.0, 3.0]] if measure.takes == "strings" else ["ab", "c"], measure=measure)


def test_an_unknown_option_is_named(measured):
    measure, X, _ = measured
    with pytest.raises(InputError, match="no option 'sigmaa'"):
        pairwise(X, measure=measure, sigmaa=2)


@pytest.mark.parametrize("name", ON_IMAGES)
def test_every_form_of_an_image_gives_one_result(name):
    X = objects("images", 6)
    forms = [X > 0, X // 255, X / 255, X.astype(np.float32), X.astype(int), np.asfortranarray(X)]
    mixed = [form[index] for index, form in enumerate(forms)]
    expected = pairwise(X, measure=name)
    for form in [*forms, mixed, list(X), tuple(X), X.tolist()]:
        assert np.array_equal(pairwise(form, measure=name), expected)


@pytest.mark.parametrize("name", ON_IMAGES)
@pytest.mark.parametrize(
    ("value", "cause"), [(0, "no ink"), (np.nan, "NaN"), (-1, "outside 0 to 255"), (999, "outside")]
)
def test_a_bad_image_is_named(name, value, cause):
    X = objects("images", 40).astype(float)
    X[33] = value
    with pytest.raises(ObjectError, match=f"object 33 .*{cause}"):
        pairwise(X, X[:2], name, n_jobs=2)
