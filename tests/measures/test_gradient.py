import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.distance import cdist

from dissim import pairwise


def gradients(image):
    return [ndimage.sobel(image, axis, mode="constant") for axis in (0, 1)]


def slow_features(image, bends):
    padded = np.pad(image.astype(float), 3)
    down, right = gradients(padded)
    planes = np.zeros((8, *padded.shape))
    for y, x in np.ndindex(padded.shape):
        sector = int(np.arctan2(down[y, x], right[y, x]) // (np.pi / 4))
        angles = np.array([sector, sector + 1]) * np.pi / 4
        steps = np.linalg.solve([np.cos(angles), np.sin(angles)], [right[y, x], down[y, x]])
        planes[[sector % 8, (sector + 1) % 8], y, x] = np.maximum(steps, 0)

    def pooled(stack, grid):
        y, x = ((np.arange(side + 6) - 2.5) * grid / side for side in image.shape)
        centres = np.indices((grid, grid)).reshape(2, -1).T + 0.5
        windows = [np.exp(-((y[:, None] - v) ** 2 + (x - u) ** 2) / 0.72) for v, u in centres]
        amounts = np.einsum("pyx,wyx->pw", stack, windows).ravel()
        return np.sqrt(amounts / amounts.sum())

    if not bends:
        return pooled(planes, 6)
    (yy, xy), xx = gradients(down), gradients(right)[1]
    steepness = down**2 + right**2
    steepness += 0.005 * steepness.max()
    bend = (yy * right**2 - 2 * xy * down * right + xx * down**2) / steepness**1.5 / 8 / 0.5
    curved = np.concatenate([planes * np.clip(bend, 0, 1), planes * np.clip(-bend, 0, 1)])
    return np.r_[pooled(planes, 6), 0.6 * pooled(curved, 5)]


@pytest.mark.parametrize("bends", [False, True])
@given(st.integers(0, 999), st.integers(2, 9), st.integers(2, 9))
def test_distances_equal_the_definition(bends, seed, height, width):
    images = np.random.default_rng(seed).integers(0, 256, (3, height, width), np.uint8)
    images[:, 0, 0] = 255
    features = [slow_features(image, bends) for image in images]
    found = pairwise(images, measure="gradient", bends=bends)
    np.testing.assert_allclose(found, cdist(features, features), atol=1e-4)
