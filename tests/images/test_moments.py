import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dissim import InputError
from dissim.images.moments import SPAN, moment_frames
from dissim.measures.preprocessing import preprocess


def blot(seed, height, width):
    image = np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8)
    image = np.triu(image, -height // 3)
    image[0, 0] = 255
    return image


def spread(image):
    """The centre and the covariance of (y, x), with pixels as points."""
    places, weights = np.indices(image.shape).reshape(2, -1) + 0.5, image.ravel().astype(float)
    return np.average(places, axis=1, weights=weights), np.cov(places, aweights=weights, bias=True)


def slow_frame(image, size, deslant, stretch):
    (y, x), covariance = spread(image)
    (yy, xy), (_, xx) = covariance + np.eye(2) / 12
    slant = xy / yy if deslant else 0
    sides = np.sqrt([yy, xx - slant * xy])
    down, across = SPAN / size * sides.max() * (sides / sides.max()) ** stretch

    def overlaps(centre, step, length):
        half, edges = max(step, 1) / 2, np.arange(length)
        inside = np.minimum(edges + 1, centre + half) - np.maximum(edges, centre - half)
        return np.maximum(inside, 0) / (2 * half)

    frame = np.empty((size, size))
    for i, j in np.ndindex(size, size):
        v, u = down * (i - (size - 1) / 2), across * (j - (size - 1) / 2)
        row = overlaps(y + v, down, len(image)) @ image
        frame[i, j] = row @ overlaps(x + slant * v + u, across, len(row))
    return frame


@given(st.integers(0, 99), st.integers(1, 60), st.integers(1, 60), st.booleans(), st.floats(0, 1))
def test_frames_equal_the_definition(seed, height, width, deslant, stretch):
    image = blot(seed, height, width)
    fast = moment_frames([image], size=9, deslant=deslant, stretch=stretch)[0]
    np.testing.assert_allclose(fast, slow_frame(image, 9, deslant, stretch), atol=0.02)


def test_the_result_is_centred_upright_and_of_standard_spread():
    y, x = np.indices((300, 400))
    leaning = 255 * (((y - 140) / 100) ** 2 + ((x - 220 + 0.6 * (y - 140)) / 30) ** 2 < 1)
    step = {"step": "moments", "size": 48, "stretch": 1}
    centre, covariance = spread(preprocess([leaning], [step])[0])
    np.testing.assert_allclose(centre, 24, atol=0.02)
    np.testing.assert_allclose(covariance / (48 / SPAN) ** 2, np.eye(2), atol=0.01)


def test_margins_and_company_change_no_bit():
    images = [blot(seed, 5 + 7 * seed, 50 - 3 * seed) for seed in range(12)]
    alone = [moment_frames([np.pad(image, ((3, 9), (40, 0)))])[0] for image in images]
    np.testing.assert_array_equal(moment_frames(images), alone)


def test_a_hairline_keeps_full_ink():
    assert preprocess([np.eye(500)], [{"step": "moments", "deslant": False}]).max() == 255


def test_bad_input_is_named():
    with pytest.raises(InputError, match="object 1 has no ink"):
        moment_frames([np.ones((2, 2)), np.zeros((2, 2))])
    with pytest.raises(InputError, match="stretch"):
        preprocess([np.eye(3)], [{"step": "moments", "stretch": 2}])


def test_reducing_keeps_the_place_of_the_ink():
    image = np.zeros((120, 240))
    image[30:50, 100:180] = 1
    centre = spread(preprocess([image], [{"step": "reduce"}])[0])[0]
    np.testing.assert_allclose(centre, [4, 7])
