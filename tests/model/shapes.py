"""Silhouettes drawn at random, for testing the default model on other things than digits."""

import numpy as np
from PIL import Image, ImageDraw


def outline(seed):
    """A closed curve about the origin, another for each seed."""
    rng, angles = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 60, endpoint=False)
    waves = np.cos(np.arange(2, 7)[:, None] * angles + rng.uniform(0, 7, (5, 1)))
    return (1 + rng.uniform(0, 0.16, 5) @ waves) * np.array([np.cos(angles), np.sin(angles)])


def draw(points, rng, side=64, *, size=1.0, aspect=1.0, slant=0.0, turn=0.0):
    """Fill a slightly deformed copy of an outline."""
    rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    warp = np.array([[aspect, slant], [0, 1]]) + rng.normal(0, 0.03, (2, 2))
    bent = points + 0.06 * np.sin(2 * points[::-1] + rng.uniform(0, 7, (2, 1)))
    placed = side * (0.5 + rng.normal(0, 0.03, (2, 1)) + 0.22 * size * rotation @ warp @ bent)
    image = Image.new("L", (side, side))
    ImageDraw.Draw(image).polygon(placed.T.ravel().tolist(), fill=255)
    return np.asarray(image)


def silhouettes(classes, per_class, seed=0, side=64, vary="shape"):
    """Images and labels. The classes differ in `shape`, in `turned` shape, or in one parameter."""
    rng, labels = np.random.default_rng(seed), np.tile(np.arange(classes), per_class)

    def image(label):
        if vary in ("shape", "turned"):
            return draw(outline(label), rng, side, turn=rng.uniform(0, 7) * (vary == "turned"))
        return draw(outline(0), rng, side, **{vary: (vary != "slant") + 0.25 * label})

    return [image(label) for label in labels], labels
