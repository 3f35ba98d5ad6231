import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, squareform
from sklearn.decomposition import PCA

from dissim import InputError, embed


def squared_distances(A, B, signs):
    return (A[:, None] - B) ** 2 @ signs


@given(st.integers(2, 15), st.integers(0, 10**6))
def test_any_symmetric_matrix_is_reproduced(n, seed):
    D = squareform(np.random.default_rng(seed).integers(0, 5, n * (n - 1) // 2))
    found = embed(D)
    points = found.coordinates
    signs = np.repeat([1, -1], found.signature)
    assert squared_distances(points, points, signs) == pytest.approx(D**2, abs=1e-8)
    assert found.project(D) == pytest.approx(points, abs=1e-6)
    assert found.map.shape == (n, 2)
    assert (np.diff(found.spectrum) <= 0).all()


def test_euclidean_distances_give_the_principal_components():
    points, new = np.split(np.random.default_rng(0).normal(size=(60, 4)) * [4, 3, 2, 1], [50])
    found, pca = embed(cdist(points, points)), PCA().fit(points)
    assert found.signature == (4, 0)
    assert found.eigenvalues == pytest.approx(49 * pca.explained_variance_)
    assert abs(found.project(cdist(new, points))) == pytest.approx(abs(pca.transform(new)))
    assert embed(cdist(points, points), dimensions=2).coordinates == pytest.approx(found.map)


@pytest.mark.parametrize("sample", [None, 20])
def test_projected_objects_keep_their_pseudo_euclidean_distances(sample):
    generator = np.random.default_rng(1)
    points = generator.normal(size=(80, 3))
    points = np.column_stack([points, 0.5 * np.sin(points[:, 0])])
    signs = np.array([1, 1, 1, -1])
    D = np.sqrt(squared_distances(points, points, signs))
    found = embed(D[:60, :60], sample=sample)
    assert (found.signature, len(found.basis)) == ((3, 1), sample or 60)
    placed = np.vstack([found.coordinates, found.project(D[60:, :60])])
    assert squared_distances(placed, placed, signs) == pytest.approx(D**2, abs=1e-7)
    assert found.project(D[60:, found.basis]) == pytest.approx(placed[60:])


def test_an_asymmetric_matrix_is_averaged():
    D = np.random.default_rng(2).random((30, 30))
    assert embed(D, sample=10).map == pytest.approx(embed((D + D.T) / 2, sample=10).map)


def test_projection_needs_a_column_for_each_object():
    with pytest.raises(InputError, match="to 3 objects"):
        embed(1 - np.eye(3)).project(np.ones((2, 4)))
