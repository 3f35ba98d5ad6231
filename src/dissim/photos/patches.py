"""How strongly each region of a photograph answers to whitened patches of the training set.

From Coates, Lee and Ng, "An analysis of single-layer networks in unsupervised feature learning"
(2011). Saved models depend on every number here, so a change needs a new name.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dissim.base.errors import renumbering
from dissim.datasets.dataset import take
from dissim.datasets.photos import as_photos, resized

SIDE, PATCH, GRID = 32, 6, 3
FILTERS, EXAMPLES, PATCHES_EACH = 256, 400, 50
# A variance of tones, from 0 to 255, which keeps the noise of a flat patch from being blown up.
FLAT = 10
WHITENING, THRESHOLD = 0.01, 0.5


def _patches(photo: np.ndarray) -> np.ndarray:
    """All patches, a row each, without their brightness and contrast."""
    rows = resized(photo, SIDE, "RGB").reshape(SIDE, -1).astype(np.float32)
    windows = sliding_window_view(rows, (PATCH, 3 * PATCH))[:, ::3]
    patches = windows.reshape(-1, 3 * PATCH**2)
    patches -= patches.mean(axis=1, keepdims=True)
    variances = np.einsum("ij,ij->i", patches, patches) / patches.shape[1]
    return patches / np.sqrt(variances + FLAT)[:, None]


def learn(photos: Sequence[np.ndarray], labels: np.ndarray | None) -> dict[str, np.ndarray]:
    """Draw patches, whiten them, and keep some as filters with the whitening built in."""
    rng = np.random.default_rng(0)
    rows = np.arange(0, len(photos), 1 + len(photos) // EXAMPLES)
    with renumbering(rows):
        some = as_photos(take(photos, rows))
    count = max(PATCHES_EACH, FILTERS // len(some) + 1)
    patches = np.concatenate([rng.choice(_patches(photo), count) for photo in some]).astype(float)
    mean = patches.mean(axis=0)
    values, axes = np.linalg.eigh(np.cov(patches.T))
    whitening = (axes / np.sqrt(values + WHITENING)) @ axes.T
    chosen = (rng.choice(patches, FILTERS, replace=False) - mean) @ whitening
    filters = whitening @ chosen.T / np.maximum(np.linalg.norm(chosen, axis=1), 1e-6)
    return {"filters": filters.astype(np.float32), "offsets": (mean @ filters).astype(np.float32)}


def describe(photos: Sequence[np.ndarray], state: Mapping[str, np.ndarray]) -> np.ndarray:
    """The roots of each filter's mean answers past a threshold, either way, on a grid."""
    cell = (SIDE - PATCH + 1) // GRID
    cells = np.eye(GRID, dtype=np.float32).repeat(cell, axis=1)
    pooling = np.kron(cells, cells) / cell**2
    high, low = state["offsets"] + THRESHOLD, state["offsets"] - THRESHOLD
    vectors = np.empty((len(photos), 2, GRID**2, FILTERS), np.float32)
    for (above, below), photo in zip(vectors, photos, strict=True):
        answers = _patches(photo) @ state["filters"]
        above[:] = pooling @ np.maximum(answers, high) - high
        below[:] = pooling @ np.minimum(answers, low) - low
    return np.sqrt(np.abs(vectors)).reshape(len(photos), -1)
