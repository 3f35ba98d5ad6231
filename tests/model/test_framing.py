from dataclasses import replace

import numpy as np
import pytest

from dissim import Dataset, DissimilarityClassifier, load_model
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
    return train(placed(0))


@pytest.mark.parametrize("change", [np.asarray, doubled])
def test_place_counts_in_whole_frames_of_any_resolution(model, change):
    new = changed(placed(1), change)
    assert "relies on where and how large the ink is" in model.summary["description"]
    assert np.mean(model.posteriors(new).argmax(axis=1) == new.labels) > 0.95


@pytest.mark.parametrize("change", [cropped, lambda image: np.roll(image, 20, axis=0)])
def test_other_framings_keep_the_shape_and_doubt_the_place(model, change):
    new = placed(1)
    posteriors = model.posteriors(changed(new, change))
    blind = replace(model, rule=model.fallback.rule, fallback=None)
    np.testing.assert_allclose(posteriors, blind.posteriors(new), atol=1e-3)
    assert np.mean(posteriors.argmax(axis=1) % 2 == new.labels % 2) > 0.95
    assert posteriors.max(axis=1).mean() < 0.75


def test_each_image_is_judged_alone_and_after_saving(model, tmp_path):
    new = placed(1)
    new.objects[::3] = map(cropped, new.objects[::3])
    together = model.posteriors(new)
    alone = [model.posteriors(new, [row])[0] for row in range(6)]
    np.testing.assert_allclose(alone, together[:6], atol=1e-3)
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(load_model(tmp_path / "model").posteriors(new), together)


@pytest.mark.parametrize(("before", "after"), [(np.asarray, doubled), (cropped, cropped)])
def test_size_counts_within_equal_frames_and_in_pixels_otherwise(before, after):
    (images, labels), (new, truth) = (silhouettes(2, 20, seed, vary="size") for seed in (0, 1))
    model = DissimilarityClassifier().fit(list(map(before, images)), labels)
    assert model.score(list(map(after, new)), truth) >= 0.95
