from dataclasses import replace

import numpy as np
import pytest

from dissim import Dataset, DissimilarityClassifier, load_model
from dissim.images.cleaning import dust
from dissim.model.training import train
from tests.model.shapes import silhouettes


def placed(seed):
    """Two shapes, each at the left (classes 0 and 1) or the right (2 and 3) of a wide frame."""
    images, shapes = silhouettes(2, 40, seed, side=40)
    right = np.arange(80) // 40
    pads = [((30, 30), (10 + 40 * side, 50 - 40 * side)) for side in right]
    images = list(map(np.pad, images, pads))
    return Dataset("images", images, shapes + 2 * right, np.arange(80).astype(str))


def changed(data, change):
    return replace(data, objects=[change(image) for image in data.objects])


def cropped(image):
    y, x = image.nonzero()
    return np.pad(image[y.min() : y.max() + 1, x.min() : x.max() + 1], 4)


def doubled(image):
    return image.repeat(2, axis=0).repeat(2, axis=1)


@pytest.fixture(scope="module")
def model():
    return train(placed(0), representations=["gradient", "frame"])


def test_by_default_neither_place_nor_pixels_count():
    model, new = train(placed(0)), placed(1)
    expected = model.posteriors(new)
    assert np.mean(expected.argmax(axis=1) % 2 == new.labels % 2) > 0.95
    assert expected.max(axis=1).mean() < 0.75
    for change in cropped, lambda image: np.roll(image, 2, axis=1):
        np.testing.assert_allclose(model.posteriors(changed(new, change)), expected, atol=1e-3)
    assert np.abs(model.posteriors(changed(new, doubled)) - expected).mean() < 0.05


@pytest.mark.parametrize("change", [np.asarray, doubled])
def test_once_named_place_counts_in_whole_frames_of_any_resolution(model, change):
    new = changed(placed(1), change)
    assert "relies on where and how large the ink is" in model.summary["description"]
    assert np.mean(model.posteriors(new).argmax(axis=1) == new.labels) > 0.95


@pytest.mark.parametrize("change", [cropped, lambda image: np.roll(image, 20, axis=0)])
def test_other_framings_are_then_unfamiliar(model, change):
    found = model.predict(changed(placed(1), change))
    assert not found.familiar.any()
    assert found.posteriors.max() < 0.3


def test_each_image_is_judged_alone_and_after_saving(model, tmp_path):
    new = placed(1)
    new.objects[::3] = map(cropped, new.objects[::3])
    together = model.posteriors(new)
    alone = [model.posteriors(new, [row])[0] for row in range(6)]
    np.testing.assert_allclose(alone, together[:6], atol=1e-3)
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(load_model(tmp_path / "model").posteriors(new), together)


def test_size_counts_as_a_share_of_a_fixed_frame_only():
    (images, labels), (new, truth) = (silhouettes(2, 20, seed, vary="size") for seed in (0, 1))
    model = DissimilarityClassifier().fit(images, labels)
    assert model.score(list(map(doubled, new)), truth) >= 0.95
    assert not model.familiar([np.pad(image, 30) for image in new]).any()
    model.fit(list(map(cropped, images)), labels)
    assert model.score(list(map(cropped, new)), truth) < 0.75


def test_dust_changes_nothing_and_the_dot_of_an_i_stays(model):
    def dusty(image):
        image = image.copy()
        image[1:4, 1:4] = image[-3, -5] = image[50, -1] = 255
        return image

    new = placed(1)
    np.testing.assert_array_equal(model.posteriors(changed(new, dusty)), model.posteriors(new))
    letter = np.zeros((60, 30), np.uint8)
    letter[25:55, 13:17] = letter[12:16, 13:17] = 255
    assert np.array_equal(dust([letter])[0], letter)
