"""Made-up photographs, whose classes differ in tint or in grain."""

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter


def photos(count, seed=0, shape=(40, 50), grey=False):
    rng, labels = np.random.default_rng(seed), np.arange(count) % 3

    def photo(label):
        field = gaussian_filter(rng.normal(size=shape), 0.8 * 2**label if grey else 2)
        tones = 128 + 35 * field / field.std()
        tinted = tones if grey else tones[..., None] + 30 * np.eye(3)[label]
        return tinted.clip(0, 255).astype(np.uint8)

    return [photo(label) for label in labels], labels


def saved(folder, images, labels, suffix="png"):
    for k, (image, label) in enumerate(zip(images, labels, strict=True)):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / str(label) / f"{k:03}.{suffix}")
    return folder
