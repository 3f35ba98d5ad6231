"""Each measure against SciPy, scikit-image or its definition written out."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage
from scipy.spatial.distance import cdist
from skimage.metrics import hausdorff_distance

from dissim import InputError, pairwise
from dissim.measures.registry import get_measure
from tests.measures.samples import blobs, objects

SHAPES = [(1, 1), (1, 40), (7, 3), (16, 16), (33, 50), (130, 150)]
HAUSDORFFS = [("hausdorff", np.max), ("modified_hausdorff", np.mean)]


def flat(images):
    return images.reshape(len(images), -1)


def contour(image):
    return (image > 127) & ~ndimage.binary_erosion(image > 127)


def by_definition(A, B, reduce):
    def distance(a, b):
        between = cdist(a, b)
        return max(reduce(between.min(axis=0)), reduce(between.min(axis=1)))

    return np.array([[distance(a, b) for b in B] for a in A])


@pytest.mark.parametrize("shape", SHAPES)
def test_hamming_and_jaccard_match_scipy(shape):
    X = blobs(37, shape)
    ink = flat(X) > 0
    assert np.array_equal(pairwise(X, measure="hamming"), cdist(ink, ink, "cityblock"))
    np.testing.assert_allclose(pairwise(X, measure="jaccard"), cdist(ink, ink, "jaccard"), 1e-15)


def test_ink_begins_at_one_half():
    levels = np.array([[[255, 127]], [[255, 128]], [[255, 0]]], np.uint8)
    for form in levels, np.array([[[1, 0.499]], [[1, 0.5]], [[1, 0]]]):
        assert pairwise(form, measure="hamming")[2].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("shape", "sigma"), [((128, 128), 8), ((40, 75), 3), ((9, 12), 8), ((16, 16), 0.5)]
)
def test_blurred_matches_scipy_on_binary_grey_and_nearly_equal_images(shape, sigma):
    X = blobs(8, shape) / 255
    X[1:3] = X[0]
    X[1, 0, 0], X[2, 5, 5] = 1 - X[1, 0, 0], 1 - X[2, 5, 5]
    X[3:5] = np.random.default_rng(0).random((2, *shape))
    smooth = flat(ndimage.gaussian_filter(X, (0, sigma, sigma), mode="constant"))
    np.testing.assert_allclose(
        pairwise(X, None, "blurred", sigma=sigma), cdist(smooth, smooth), 1e-6
    )


def test_blurred_keeps_its_bound_between_fine_stripes():
    y, x = np.indices((128, 128))
    X = np.array(
        [(a + s) // p % 2 for a in (x, y, x + y) for p in (1, 2, 3) for s in (0, p)], float
    )
    smooth = flat(ndimage.gaussian_filter(X, (0, 8, 8), mode="constant"))
    lost = cdist(smooth, smooth, "sqeuclidean") - pairwise(X, None, "blurred") ** 2
    assert (lost >= -1e-9).all() and (lost <= 1e-8 * cdist(flat(X), flat(X), "sqeuclidean")).all()


@pytest.mark.parametrize(
    ("name", "method"), [("hausdorff", "standard"), ("modified_hausdorff", "modified")]
)
def test_hausdorff_matches_scikit_image(name, method):
    X = blobs(40, (30, 45))
    expected = [[hausdorff_distance(contour(a), contour(b), method) for b in X] for a in X[:3]]
    np.testing.assert_allclose(pairwise(X, measure=name)[:3], expected, rtol=1e-7)


@pytest.mark.parametrize(("name", "reduce"), HAUSDORFFS)
@given(
    st.lists(
        arrays(bool, st.tuples(st.integers(1, 40), st.integers(1, 40))), min_size=1, max_size=4
    ),
    st.sampled_from(["contour", "ink"]),
)
def test_hausdorff_on_images_of_any_sizes(name, reduce, masks, points):
    for mask in masks:
        mask[-1, -1] |= not mask.any()
    sets = [np.argwhere(contour(mask * 255) if points == "contour" else mask) for mask in masks]
    D = pairwise(masks, measure=name, points=points)
    np.testing.assert_allclose(D, by_definition(sets, sets, reduce), rtol=1e-7)
    # Many copies make distance transforms worth their cost.
    many = pairwise(masks * 40, measure=name, points=points, n_jobs=1)
    assert np.array_equal(many, np.tile(D, (40, 40)))


@pytest.mark.parametrize(("name", "reduce"), HAUSDORFFS)
@given(st.integers(0, 1000), st.sampled_from([1e-6, 1, 1e6]))
def test_hausdorff_on_point_sets(name, reduce, seed, scale):
    generator = np.random.default_rng(seed)
    sets = [generator.normal(generator.normal(size=2), 1, (k, 2)) * scale for k in (1, 5, 16, 150)]
    sets += [sets[-1] * (1 + 1e-9), np.round(sets[-1] / scale)]
    D = pairwise(sets, measure=name)
    np.testing.assert_allclose(D, by_definition(sets, sets, reduce), rtol=1e-12)
    measure = get_measure(name)
    assert measure.pair(measure.prepare(sets), 3, 5) == D[3, 5] == D[5, 3]


def test_hausdorff_between_images_and_points_and_in_long_frames():
    images = np.zeros((2, 3, 9000), bool)
    images[0, 0, 0] = images[1, 2, 8999] = True
    assert pairwise(images, measure="hausdorff")[0, 1] == pytest.approx(np.hypot(2, 8999))
    assert pairwise(images[:1], [np.array([[3.0, 4.0]])], "hausdorff")[0, 0] == 5


@pytest.mark.parametrize(
    ("bad", "cause"),
    [(np.empty((0, 2)), "no points"), ([[0, np.nan]], "NaN"), (np.ones((4, 3)), "point set")],
)
def test_a_bad_point_set_is_named(bad, cause):
    with pytest.raises(InputError, match=f"object 1 .*{cause}"):
        pairwise([np.ones((3, 2)), bad], measure="hausdorff")


def test_tangent_matches_least_squares():
    X = blobs(6, (14, 19))
    X[5] = 255
    smooth = ndimage.gaussian_filter(X / 255, (0, 0.75, 0.75), mode="constant")
    v, u = np.indices(X.shape[1:])
    squared = np.empty((6, 6))
    for i, image in enumerate(smooth):
        dy, dx = (slope[1:-1, 1:-1] for slope in np.gradient(np.pad(image, 1)))
        tangents = flat(np.array([dx, dy, u * dx, u * dy, v * dx, v * dy, np.hypot(dx, dy)])).T
        differences = flat(smooth - image).T
        rest = differences - tangents @ np.linalg.lstsq(tangents, differences)[0]
        squared[i] = (rest**2).sum(axis=0)
    expected = np.sqrt((squared + squared.T) / 2)
    np.testing.assert_allclose(pairwise(X, measure="tangent"), expected, rtol=1e-5)


def test_tangent_forgives_a_small_shift():
    image = ndimage.gaussian_filter(np.pad(blobs(1, (12, 12))[0] / 255, 8), 1)
    both = np.array([image, ndimage.shift(image, (0.5, -0.5), order=1)]) / image.max()
    plain = pairwise(both, measure="blurred", sigma=0.75)[0, 1]
    assert pairwise(both, measure="tangent")[0, 1] < plain / 2


@pytest.mark.parametrize("features", [1, 16, 64, 65, 700])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_vectors_match_scipy_also_far_from_the_origin(features, offset):
    X = np.random.default_rng(0).normal(offset, 1, (45, features))
    X[1] = X[0] + 1e-7
    for name, metric in ("euclidean", "euclidean"), ("manhattan", "cityblock"):
        np.testing.assert_allclose(pairwise(X, measure=name), cdist(X, X, metric), rtol=1e-9)
    np.testing.assert_allclose(pairwise(X, measure="cosine"), cdist(X, X, "cosine"), atol=1e-13)


@pytest.mark.parametrize("features", [9, 200])
def test_bray_curtis_and_tanimoto_match_scipy(features):
    counts = np.random.default_rng(0).poisson(2, (30, features))
    expected = cdist(counts, counts, "braycurtis")
    np.testing.assert_allclose(pairwise(counts, measure="bray_curtis"), expected, atol=1e-13)
    bits = counts > 1
    expected = cdist(bits, bits, "jaccard")
    np.testing.assert_allclose(pairwise(bits, measure="tanimoto"), expected, atol=1e-13)
    assert pairwise([[1, 2], [3, 1]], measure="tanimoto")[0, 1] == pytest.approx(1 - 5 / 10)


@pytest.mark.parametrize("name", ["cosine", "bray_curtis", "tanimoto"])
def test_rows_of_zeros_are_alike_and_unlike_all_others(name):
    found = pairwise([[0, 0], [0, 0], [3, 4]], measure=name)
    np.testing.assert_allclose(found, [[0, 0, 1], [0, 0, 1], [1, 1, 0]])


@pytest.mark.parametrize("features", [65, 426, 1500])
def test_matrix_products_do_not_depend_on_the_tiling(features):
    X = np.random.default_rng(0).normal(size=(500, features))
    D = pairwise(X, measure="euclidean")
    for rows, columns in [np.s_[499:, :], np.s_[:, 3:4], np.s_[7:, 11:450], np.s_[1:3, 5:8]]:
        assert np.array_equal(pairwise(X[rows], X[columns], "euclidean"), D[rows, columns])


@pytest.mark.parametrize(
    ("name", "bad", "cause"),
    [
        ("euclidean", [1, np.inf], "infinity"),
        ("euclidean", [1], "shape"),
        ("bray_curtis", [0, -1], "negative"),
    ],
)
def test_a_bad_vector_is_named(name, bad, cause):
    with pytest.raises(InputError, match=f"object 1 .*{cause}"):
        pairwise([[1, 2], bad], measure=name)


def test_levenshtein_matches_its_recurrence():
    def edits(a, b):
        row = list(range(len(b) + 1))
        for i, x in enumerate(a):
            previous, row = row, [i + 1]
            for j, y in enumerate(b):
                row.append(min(previous[j] + (x != y), previous[j + 1] + 1, row[j] + 1))
        return row[-1]

    words = [*objects("strings", 12), "", "ab" * 50]
    expected = [[edits(a, b) for b in words] for a in words]
    assert pairwise(np.array(words), measure="levenshtein").tolist() == expected
