import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from scipy.sparse.csgraph import shortest_path

from dissim import DissimilarityClassifier, load_builtin, load_model, pairwise
from dissim.datasets.dataset import Dataset
from dissim.images.contours import outline
from dissim.images.scaling import fit
from dissim.images.shape_contexts import inner_paths, shape_contexts
from dissim.measures import shape_context as matching
from dissim.model.candidates import default_representations
from tests.model.shapes import silhouettes

SHAPES, LABELS = silhouettes(4, 2, side=150)


def distances(first, second=None):
    return pairwise(first, second, "shape_context")


def contexts_of(image):
    return shape_contexts(*outline(fit([image], binary=True)[0]))


def plain_alignment(costs):
    size = len(costs)
    total = np.full((size + 1, size + 1), np.inf)
    total[0, 0] = 0
    for i in range(size):
        for j in range(max(0, i - matching.BAND), min(size, i + matching.BAND + 1)):
            warped = min(total[i, j + 1], total[i + 1, j]) + matching.PENALTY
            total[i + 1, j + 1] = costs[i, j] + min(total[i, j], warped)
    return total[-1, -1] / size


def plain_distance(first, second):
    count, least = len(first), np.inf
    steps = np.arange(count + 1)
    for own in first, first[-steps[:-1], :, ::-1]:
        costs = np.minimum(1 - np.einsum("irs,jrs->ij", own, second), matching.CAP)
        for start in range(-count // 4, count // 4 + 1, 2):
            closed = costs[np.ix_((steps + start) % count, (steps - start) % count)]
            least = min(least, plain_alignment(closed))
    variety = sum(each.var(axis=0).sum() for each in (first, second))
    return np.sqrt(least / (0.1 + variety))


def test_the_measure_matches_a_plain_search_over_starts_and_mirror_images():
    images = [SHAPES[0], SHAPES[1], SHAPES[4][::-1]]
    first, *others = map(contexts_of, images)
    expected = [plain_distance(first, each) for each in others]
    assert distances(images[:1], images[1:])[0] == pytest.approx(expected, abs=1e-3)


def test_inner_paths_go_round_a_bend_and_are_the_shortest():
    bent = np.zeros((128, 128), np.uint8)
    bent[:, :20] = bent[:, -20:] = bent[-20:] = 255
    points, inside = outline(bent)
    lengths, first = inner_paths(points, inside)
    left, right = (abs(points - tip).argmin() for tip in (14 + 4j, 122 + 4j))
    assert lengths[left, right] == pytest.approx(2 * 108 + 88, rel=0.03)
    straight, is_direct = abs(points - points[:, None]), first == np.arange(len(points))
    assert np.allclose(lengths, shortest_path(straight * is_direct), rtol=1e-4)


@pytest.mark.parametrize(
    "change",
    [
        lambda image: np.pad(image, [(3, 40), (70, 0)]),
        np.fliplr,
        np.rot90,
        lambda image: np.asarray(Image.fromarray(image).resize((400, 400))),
        lambda image: np.asarray(Image.fromarray(image[::-1]).rotate(37, expand=True)),
    ],
    ids=["place", "mirror", "quarter turn", "size", "any turn"],
)
def test_a_moved_copy_is_nearer_than_any_other_class(change):
    found = distances(SHAPES, [change(image) for image in SHAPES])
    assert found.diagonal().max() < found[LABELS[:, None] != LABELS].min()


def test_holes_pieces_and_thin_strokes_count():
    y, x = np.indices((600, 600)) - 300
    disc = np.hypot(y, x) < 100
    ring, pair = disc & (np.hypot(y, x) > 70), disc | (np.hypot(y, x - 220) < 60)
    shapes = [disc, ring, pair, disc | (y == 0), y == x, (y == x) | (y == -x)]
    found = distances(shapes, [np.rot90(shape) for shape in shapes])
    assert found.diagonal().max() < 0.1 < found[~np.eye(len(shapes), dtype=bool)].min()


@given(arrays(bool, st.tuples(st.integers(1, 9), st.integers(1, 9))).filter(np.any))
def test_any_ink_has_a_distance(ink):
    found = distances([ink, SHAPES[0]], [ink])
    assert found[0, 0] == 0 < found[1, 0] < 3


def test_matched_points_of_a_mirrored_copy_are_mirror_images():
    first, second = matching.matched_points(SHAPES[0], SHAPES[0][:, ::-1])
    assert np.ptp(first.real + second.real) < 2 and np.ptp(first.imag - second.imag) < 2


def test_the_default_model_takes_contours_for_silhouettes_and_not_for_digits(tmp_path):
    assert "shape_context" not in default_representations(load_builtin("digits", per_class=50))
    model = DissimilarityClassifier().fit(*silhouettes(5, 3, side=100))
    new, labels = silhouettes(5, 6, seed=1, side=100, vary="turned")
    assert model.score(new, labels) >= 0.9
    model.save(tmp_path / "m.dissim")
    data = Dataset("images", new, None, np.arange(30).astype(str))
    assert np.allclose(load_model(tmp_path / "m.dissim").posteriors(data), model.predict_proba(new))
