import numpy as np
import pytest
from scipy.signal import correlate

from dissim import DissimilarityClassifier, InputError, get_representation, load, load_model
from dissim.datasets.photos import resized
from dissim.photos import features, patches
from tests.photos.samples import photos, saved


def mean_colours(images):
    return [image.mean(axis=(0, 1)) for image in images]


def test_the_histogram_shares_each_pixel_so_that_its_mean_is_the_mean_colour():
    image = photos(1, shape=(48, 48))[0][0]
    shares = features.colour([image]).reshape(8, 8, 8) ** 2
    means = (shares * np.indices(shares.shape)).sum(axis=(1, 2, 3)) * 255 / 7
    assert shares.sum() == pytest.approx(1)
    assert means == pytest.approx(image.mean(axis=(0, 1)), abs=0.01)


def test_patches_match_a_plain_correlation():
    images = photos(4)[0]
    state = patches.learn(images, None)
    found = patches.describe(images[:1], state).reshape(2, 9, -1)[:, :, 7]
    image, box = resized(images[0], 32, "RGB").astype(float), np.full((6, 6, 3), 1 / 108)
    mean, square = (correlate(each, box, "valid") for each in (image, image**2))
    weights = state["filters"][:, 7].reshape(6, 6, 3)
    answers = correlate(image, weights, "valid") - mean * weights.sum()
    answers = answers / np.sqrt(square - mean**2 + patches.FLAT) - state["offsets"][7]
    for own, sign in zip(found, (1, -1), strict=True):
        past = np.maximum(sign * answers - patches.THRESHOLD, 0)
        assert own**2 == pytest.approx(past.reshape(3, 9, 3, 9).mean(axis=(1, 3)).ravel(), abs=1e-4)


@pytest.mark.parametrize("name", ["patches", "colour", "texture", "edges", "thumbnail"])
def test_flat_tiny_and_grey_photographs_have_distances(name):
    grey = photos(1, grey=True)[0][0]
    odd = [grey, np.dstack([grey] * 3), np.zeros((1, 1), "u1"), np.full((3, 90, 3), 200, "u1")]
    found = get_representation(name).pairwise(odd)
    assert np.isfinite(found).all() and found[0, 1] == 0 < found[0, 2]
    assert not get_representation(name).pairwise([odd[2]] * 2).any()


@pytest.mark.parametrize("grey", [False, True])
def test_the_model_learns_from_arrays_and_predicts_from_files(tmp_path, grey):
    model = DissimilarityClassifier().fit(*photos(24, grey=grey))
    new, labels = photos(12, seed=1, grey=grey)
    assert (model.kind_, model.score(new, labels)) == ("photos", 1)
    model.save(tmp_path / "m.dissim")
    stored = load_model(tmp_path / "m.dissim")
    data = load(
        saved(tmp_path / "new", new, [0] * 12), labelled=False, **stored.reading_options({})
    )
    assert np.allclose(stored.posteriors(data), model.predict_proba(new), atol=1e-6)


def test_floats_and_colours_first_give_the_same_model():
    images, labels = photos(12)
    forms = np.array(images), np.array(images) / 255, np.moveaxis(images, 3, 1)
    first, *others = (DissimilarityClassifier().fit(X, labels).predict_proba(X) for X in forms)
    assert all(np.array_equal(first, other) for other in others)


def test_a_function_of_objects_gives_features_and_must_be_trusted(tmp_path):
    images, labels = photos(12)
    name = f"{__name__}:mean_colours"
    expected = np.linalg.norm(np.subtract(*mean_colours(images[:2])))
    assert get_representation(mean_colours).pairwise(images)[0, 1] == pytest.approx(expected)
    DissimilarityClassifier(name).fit(images, labels).save(tmp_path / "m.dissim")
    with pytest.raises(InputError, match="would run the code"):
        load_model(tmp_path / "m.dissim")
    data = load(saved(tmp_path / "new", *photos(6, seed=1)))
    posteriors = load_model(tmp_path / "m.dissim", measure=name).posteriors(data)
    assert posteriors.argmax(axis=1).tolist() == [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda images: images[1:], "one vector of numbers for each object"),
        (lambda images: [[np.nan]] * len(images), "object 0 gets NaN"),
        (lambda images: 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_a_faulty_function_is_named(function, cause):
    with pytest.raises(InputError, match=cause):
        get_representation(function).pairwise(photos(3)[0])
