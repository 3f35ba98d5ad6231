import json

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from dissim import DissimilarityClassifier, NeighboursClassifier, load, load_builtin
from dissim.io.ink import to_ink
from tests.io.test_images import INK, read, saved


def test_tight_crops_are_judged_by_their_shape_either_way_round():
    for image in load_builtin("digits", per_class=40).objects:
        crop = image[image.any(axis=1)][:, image.any(axis=0)]
        inks, votes = to_ink([crop, 255 - crop], "mixed")
        assert votes[0] == -votes[1] < 0
        assert np.array_equal(inks, [crop, crop])


def bold_shapes():
    """Tight crops: a block L, U, i and bar, which mislead, and discs, which do not."""
    corner, notched, dotted, bar = np.full((4, 20, 12), 255, np.uint8)
    corner[:14, 5:] = notched[:12, 4:8] = dotted[4:6] = 0
    discs = [Image.new("L", (side, 30)) for side in range(20, 40)]
    for disc in discs:
        ImageDraw.Draw(disc).ellipse((0, 0, disc.width - 1, 29), 255)
    return [corner, notched, dotted, bar, *map(np.asarray, discs)]


@pytest.mark.parametrize(("flip", "ink"), [(0, "mostly_light"), (255, "mostly_dark")])
def test_unclear_images_follow_the_majority_and_clear_ones_do_not(tmp_path, flip, ink):
    shapes = bold_shapes()
    paths = [saved(tmp_path / f"{k:02d}.png", shape ^ flip) for k, shape in enumerate(shapes)]
    paths.append(saved(tmp_path / "other way.png", ~INK ^ flip))
    data = load(tmp_path, labelled=False)
    assert json.loads(json.dumps(data.reading)) == {"kind": "images", "ink": ink, "max_side": 512}
    for path, image, expected in zip(paths, data.objects, [*shapes, INK], strict=True):
        assert np.array_equal(image, expected)
        assert np.array_equal(read(path, **data.reading), expected)
    assert not any(map(np.array_equal, map(read, paths[:4]), shapes))


def test_empty_images_stay_empty_whatever_the_majority(tmp_path):
    for image in (np.full((5, 5), 255, np.uint8), np.zeros((5, 5, 4), np.uint8)):
        assert not read(saved(tmp_path / "f.png", image), ink="mostly_dark").any()


def test_without_a_majority_each_image_is_judged_alone(tmp_path):
    discs = bold_shapes()[4:]
    for k, disc in enumerate(discs):
        saved(tmp_path / f"{k:02d}.png", ~disc if k % 2 else disc)
    data = load(tmp_path, labelled=False)
    assert data.reading["ink"] == "mixed"
    assert all(map(np.array_equal, data.objects, discs))


def test_the_grain_of_paper_is_taken_away():
    grain = np.random.default_rng(0).integers(195, 206, INK.shape)
    page = np.where(INK, 60, grain).astype(np.uint8)
    [image], _ = to_ink([page], "mixed")
    assert np.array_equal(image == 255, INK > 0)
    assert np.mean(image[INK == 0] == 0) > 0.4
    assert np.array_equal(to_ink([INK.T, 255 - page], "mixed")[0][1], image)


@pytest.mark.parametrize("tone", [0, 200, 255])
def test_a_blank_image_has_no_ink(tmp_path, tone):
    assert not read(saved(tmp_path / "f.png", np.full((5, 5), tone, np.uint8))).any()


@pytest.mark.parametrize("every", [2, 10])
def test_bold_crops_of_mixed_polarity_follow_those_that_they_are_like(tmp_path, every):
    crops = []
    for k in range(120):
        image, font = Image.new("L", (99, 99)), ImageFont.load_default(30 + k % 37)
        ImageDraw.Draw(image).text((9, 5), "DEHKNPW"[k % 7], 255, font, stroke_width=k // 30)
        crops.append(np.array(image.crop(image.point(lambda tone: tone > 127).getbbox())))
        saved(tmp_path / f"{k:03d}.png", ~crops[-1] if k % every else crops[-1])
    assert (to_ink(crops, "mixed")[1] > 0).sum() > 10
    for image, crop in zip(load(tmp_path, labelled=False).objects, crops, strict=True):
        assert np.corrcoef(image.ravel(), crop.ravel())[0, 1] > 0.9


@pytest.mark.parametrize("estimator", [DissimilarityClassifier(), NeighboursClassifier("gradient")])
def test_arrays_give_the_same_model_either_way_round(estimator):
    data = load_builtin("digits", classes=[3, 8], per_class=10, enlarge=False)
    light, labels = np.array(data.objects), data.labels
    expected = estimator.fit(light[::2], labels[::2]).predict_proba(light[1::2])
    for dark in 255 - light, 1 - light / 255:
        assert np.allclose(estimator.predict_proba(dark[1::2]), expected, atol=1e-3)
        found = estimator.fit(dark[::2], labels[::2]).predict_proba(dark[1::2])
        assert np.allclose(found, expected, atol=1e-3)
