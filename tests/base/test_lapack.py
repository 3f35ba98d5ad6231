import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dissim.base.lapack import cholesky, invert_factor


@given(st.integers(1, 70), st.sampled_from([np.float32, np.float64]), st.floats(0.5, 2))
def test_the_factor_and_its_inverse_are_numpys(size, dtype, ridge):
    points = np.random.default_rng(size).normal(size=(size + 3, 5))
    whole = (points @ points.T).astype(dtype)
    expected = np.linalg.cholesky(whole[:size, :size] + ridge * np.eye(size))
    # A corner of a larger array is not contiguous, and only the upper triangle may count.
    given = np.triu(whole)
    factor, failed = cholesky(given[:size, :size], ridge)
    assert not failed and factor.dtype == dtype and np.array_equal(given, np.triu(whole))
    assert factor == pytest.approx(expected, abs=1e-4)
    assert invert_factor(factor) == pytest.approx(np.linalg.inv(expected), abs=1e-4)


def test_a_failure_names_the_first_block_that_is_not_definite():
    assert cholesky(np.diag([1.0, 2, -1, 3]))[1] == 3
