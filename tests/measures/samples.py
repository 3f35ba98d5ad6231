"""Small made-up objects of each kind."""

import numpy as np
from scipy.ndimage import gaussian_filter


def blobs(count, shape=(20, 20), seed=0):
    """Smooth random shapes, with ink 255."""
    field = gaussian_filter(np.random.default_rng(seed).normal(size=(count, *shape)), (0, 1.5, 1.5))
    return (field >= np.quantile(field, 0.7, axis=(1, 2), keepdims=True)) * np.uint8(255)


def objects(kind, count):
    """Objects whose first two are equal, and whose third is very near them."""
    generator = np.random.default_rng(1)
    if kind == "strings":
        words = [
            "".join(generator.choice(list("abé字"), generator.integers(9))) for _ in range(count)
        ]
        return [words[0], words[0], words[0] + "a", *words[3:]]
    if kind == "images":
        made = blobs(count)
        made[1:3] = made[0]
        made[2, 9, 9] ^= 255
        return made
    if kind == "series":
        made = [generator.normal(size=(2, generator.integers(5, 20))) for _ in range(count)]
        return [made[0], made[0], made[0] + 1e-3, *made[3:]]
    made = generator.exponential(size=(count, 5 if kind == "vectors" else 333))
    made[1:3] = made[0]
    made[2, 0] += 1e-4
    return made
