from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from dissim import pairwise


def slow_one_sided(first, second, warp):
    def contexts(image):
        padded = np.pad(image / 255, warp + 1)
        planes = np.array([ndimage.sobel(padded, axis, mode="constant") for axis in (0, 1)])
        return sliding_window_view(planes, (2, 3, 3))[0]

    own, other, shifts = contexts(first), contexts(second), range(2 * warp + 1)
    return sum(
        min(
            np.square(own[y + warp, x + warp] - other[y + dy, x + dx]).sum()
            for dy, dx in product(shifts, shifts)
        )
        for y, x in np.ndindex(first.shape)
    )


def noise(seed, *shape):
    images = np.random.default_rng(seed).integers(0, 256, shape, np.uint8)
    images[:, 0, 0] = 255
    return images


@given(st.integers(0, 999), st.integers(1, 7), st.integers(1, 7), st.integers(0, 3))
def test_distances_equal_the_definition(seed, height, width, warp):
    a, b = noise(seed, 2, height, width)
    expected = np.sqrt((slow_one_sided(a, b, warp) + slow_one_sided(b, a, warp)) / 2)
    found = pairwise([a], [b], measure="distortion", warp=warp)
    np.testing.assert_allclose(found, expected, rtol=1e-5)


def test_each_lane_gives_the_bits_of_its_pair_in_either_order():
    rows, columns = noise(0, 3, 6, 5), noise(1, 37, 6, 5)
    singly = [[pairwise([b], [a], measure="distortion")[0, 0] for b in columns] for a in rows]
    np.testing.assert_array_equal(pairwise(rows, columns, measure="distortion"), singly)


def test_a_shift_within_the_warp_range_is_free():
    image = np.pad(noise(0, 1, 4, 4)[0], 6)
    found = pairwise([image], [np.roll(image, k, axis=1) for k in (2, 3)], measure="distortion")
    assert found[0, 0] == 0 < found[0, 1]
