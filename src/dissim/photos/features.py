"""Colour, texture, gradients and a thumbnail: each turns n photographs into n float32 vectors.

Each works on a copy of a fixed size, so that resolution does not count. Saved models depend on
every number here, so a change needs a new name.
"""

from collections.abc import Sequence

import numpy as np

from dissim.datasets.photos import resized

LEVELS = 8
TEXTURE_SIDES = 96, 48, 24
# Eight neighbours make 58 uniform patterns, and all others share one bin.
PATTERNS = 59


def colour(photos: Sequence[np.ndarray]) -> np.ndarray:
    """The roots of a histogram of colours, in which each pixel is shared among the nearest bins."""
    histograms = np.empty((len(photos), LEVELS**3), np.float32)
    places = np.linspace(0, LEVELS - 1, 256, dtype=np.float32)
    shares = np.maximum(1 - abs(places[:, None] - np.arange(LEVELS, dtype=np.float32)), 0)
    for histogram, photo in zip(histograms, photos, strict=True):
        red, green, blue = shares[resized(photo, 48, "RGB").reshape(-1, 3).T]
        pairs = (red[:, :, None] * green[:, None]).reshape(len(red), -1)
        histogram[:] = (pairs.T @ blue).ravel() / len(red)
    return np.sqrt(histograms)


def texture(photos: Sequence[np.ndarray]) -> np.ndarray:
    """The roots of histograms of uniform local binary patterns, at three scales."""
    from skimage.feature import local_binary_pattern

    def histogram(photo: np.ndarray, side: int) -> np.ndarray:
        found = local_binary_pattern(resized(photo, side, "L"), 8, 1, "nri_uniform")[1:-1, 1:-1]
        return np.bincount(found.astype(int).ravel(), minlength=PATTERNS) / found.size

    histograms = [[histogram(photo, side) for side in TEXTURE_SIDES] for photo in photos]
    return np.sqrt(histograms, dtype=np.float32).reshape(len(photos), -1)


def edges(photos: Sequence[np.ndarray]) -> np.ndarray:
    """Histograms of oriented gradients on a 4×4 grid."""
    from skimage.feature import hog

    grid = {"pixels_per_cell": (16, 16), "cells_per_block": (4, 4)}
    return np.array([hog(resized(photo, 64, "L"), **grid) for photo in photos], np.float32)


def thumbnail(photos: Sequence[np.ndarray]) -> np.ndarray:
    """The colours of a 12×12 copy."""
    return np.array([resized(photo, 12, "RGB").ravel() for photo in photos], np.float32) / 255
