import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from scipy import ndimage

from dissim import InputError
from dissim.measures.preprocessing import STEPS, preprocess
from tests.measures.samples import blobs

sides = st.integers(1, 40)
greys = arrays(np.uint8, st.tuples(sides, sides)).filter(lambda image: image.max() > 127)


def run(step, images, n_jobs=1, **options):
    return preprocess(images, [{"step": step, **options}], n_jobs)


def box(image):
    return ndimage.find_objects((image > 127).astype(int))[0]


@pytest.mark.parametrize("step", [step for step in STEPS if ".images." in STEPS[step]])
def test_a_step_treats_each_image_alone_and_leaves_its_input(step):
    images = [np.pad(image, 5) for image in [*blobs(20, (9, 30)), *blobs(20, (41, 17))]]
    before = [image.copy() for image in images]
    together = run(step, images, n_jobs=2)
    for index in 0, 19, 20, 39:
        assert together[index].dtype == np.uint8 and together[index].max() > 127
        assert np.array_equal(together[index], run(step, images[index][None] > 0)[0])
    assert all(map(np.array_equal, images, before))


@given(greys, st.integers(40, 45))
def test_centre_keeps_the_ink_and_evens_the_margins(image, size):
    frame = run("centre", [image], size=size)[0]
    assert np.array_equal(frame[box(frame)], image[box(image)])
    assert all(size - side.stop - side.start in (0, 1) for side in box(frame))


@given(greys)
def test_centre_by_mass(image):
    roomy = run("centre", [image], size=81, by="mass")[0]
    np.testing.assert_allclose(ndimage.center_of_mass(roomy), 40, atol=0.5001)
    tight = run("centre", [image], size=40, by="mass")[0]
    assert np.array_equal(tight[box(tight)], image[box(image)])


@pytest.mark.parametrize("step", ["fit", "stretch"])
@given(greys, st.integers(1, 70), st.integers(0, 3))
def test_scaling_matches_pillow(step, image, inner, margin):
    crop = image[box(image)]
    height, width = (max(int(side * inner / max(crop.shape) + 0.5), 1) for side in crop.shape)
    height, width = (height, width) if step == "fit" else (inner, inner)
    source = Image.fromarray(crop.astype(np.float32))
    scaled = np.asarray(source.resize((width, height), Image.Resampling.BILINEAR))
    size = inner + 2 * margin
    expected = np.zeros((size, size))
    expected[(size - height) // 2 :, (size - width) // 2 :][:height, :width] = scaled
    frame = run(step, [image], size=size, margin=margin)[0]
    np.testing.assert_allclose(frame, expected * 255 / expected.max(), atol=0.51)
    if height >= crop.shape[0] and width >= crop.shape[1]:
        binary = run(step, [image], size=size, margin=margin, binary=True)[0]
        clear = abs(expected - min(255, expected.max()) / 2) > 0.1
        assert np.array_equal(binary[clear], 255 * (expected > expected.max() / 2)[clear])


@pytest.mark.parametrize("side", [130, 257, 1000])
def test_shrinking_keeps_thin_strokes_beside_thick_ones(side):
    image = np.full((side, side), 40, np.uint8)
    image[:, : side // 4] = image[side // 2] = 255
    frame = run("fit", [image], binary=True)[0]
    assert frame.any(axis=0).all()
    assert (frame[:, 40:] > 0).sum(axis=0).max() <= 2


@given(st.integers(0, 1000), st.floats(0.1, 0.7), st.floats(0, 1))
def test_despeckle_matches_scipy(seed, density, share):
    generator = np.random.default_rng(seed)
    image = generator.integers(0, 128, (23, 17), np.uint8)
    image[generator.random(image.shape) < density] += 128
    pieces = ndimage.label(image > 127, np.ones((3, 3)))[0]
    areas = np.bincount(pieces.ravel())
    expected = np.where((pieces > 0) & (areas[pieces] < share * areas[1:].max()), 0, image)
    assert np.array_equal(run("despeckle", [image], share=share)[0], expected)


def test_jitter_shifts_within_its_reach_and_never_crops():
    images = np.pad(blobs(150, (10, 10)), ((0, 0), (3, 3), (6, 6)))
    moved = run("jitter", images, sideways=4)
    shifts = {
        (box(new)[0].start - box(old)[0].start, box(new)[1].start - box(old)[1].start)
        for new, old in zip(moved, images, strict=True)
    }
    assert shifts == {(0, across) for across in range(-4, 5)}
    assert not np.array_equal(moved, run("jitter", images, sideways=4, seed=1))
    far = run("jitter", images, sideways=50, upwards=50)
    assert np.array_equal(run("centre", far), run("centre", images))


def test_binarise_cuts_at_one_half():
    assert run("binarise", [[[0, 127, 128, 255]]]).tolist() == [[[0, 0, 255, 255]]]


@pytest.mark.parametrize(
    ("step", "options", "message"),
    [
        ("fit", {"size": 0}, "size must be"),
        ("fit", {"size": "128"}, "size must be"),
        ("fit", {"size": 10**6}, "size must be"),
        ("fit", {"size": 8, "margin": 4}, "margin must be"),
        ("fit", {"sise": 8}, "no option 'sise'"),
        ("centre", {"by": "weight"}, "one of box, mass"),
        ("despeckle", {"share": 2}, "share must be"),
    ],
)
def test_bad_options_are_explained(step, options, message):
    with pytest.raises(InputError, match=message):
        run(step, blobs(2), **options)
