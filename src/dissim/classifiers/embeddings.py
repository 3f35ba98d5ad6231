"""Ways to turn objects into vectors whose Euclidean distances the default model compares.

They need NumPy alone. Saved models depend on each number here: a change needs a new file format.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from dissim.images.directions import direction_features
from dissim.images.moments import averaging_weights, cropped_batches, ink_moments, moment_frames
from dissim.images.reducing import reduced_frames

SIDE = 28
RINGS, SECTORS, HARMONICS = 10, 64, 12
BUCKETS = 509


def _interpolation(radii: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """The (SIDE², k) matrix that reads a frame at k points, given around its centre."""
    down, across = (
        averaging_weights(SIDE / 2 + (radii * wave(angles)).ravel(), 1, SIDE)
        for wave in (np.sin, np.cos)
    )
    return np.einsum("ky,kx->yxk", down, across).reshape(SIDE * SIDE, -1)


@cache
def _rotation(turn: float) -> np.ndarray:
    y, x = np.indices((SIDE, SIDE)) - (SIDE - 1) / 2
    return _interpolation(np.hypot(y, x), np.arctan2(y, x) + turn)


@cache
def _polar() -> np.ndarray:
    radii = np.arange(0.5, RINGS)[:, None] * SIDE / 2 / RINGS
    return _interpolation(radii, np.arange(SECTORS) * 2 * np.pi / SECTORS)


def _turned(frames: np.ndarray, turn: float) -> np.ndarray:
    if not turn:
        return frames
    return (frames.reshape(len(frames), -1) @ _rotation(turn)).reshape(frames.shape)


def _gradient(images: Sequence[np.ndarray], turn: float = 0) -> np.ndarray:
    return direction_features(_turned(moment_frames(images, size=SIDE), turn), bends=True)


def _slanted_gradient(images: Sequence[np.ndarray], turn: float = 0) -> np.ndarray:
    frames = moment_frames(images, size=SIDE, deslant=False, stretch=0)
    return direction_features(_turned(frames, turn))


def _rings(images: Sequence[np.ndarray]) -> np.ndarray:
    """The Fourier amplitudes along circles about the ink's centre, which no rotation changes."""
    frames = moment_frames(images, size=SIDE, deslant=False, stretch=0, round_spread=True)
    circles = (frames.reshape(len(frames), -1) @ _polar()).reshape(-1, RINGS, SECTORS)
    return np.abs(np.fft.rfft(circles)[:, :, :HARMONICS]).reshape(len(frames), -1)


def _pose(images: Sequence[np.ndarray]) -> np.ndarray:
    """What normalisation removes: size in pixels and in the frame, aspect, density and slant."""
    poses = np.empty((len(images), 5), np.float32)
    for indices, batch in cropped_batches(images):
        mass, _, _, yy, xx, xy = ink_moments(batch)
        area, frame = np.sqrt(xx * yy), [images[index].size for index in indices]
        logs = np.log([area, area / frame, xx / yy, mass / area])
        poses[indices] = np.transpose([*logs, xy / area])
    return poses


def _frame(images: Sequence[np.ndarray]) -> np.ndarray:
    """The whole frame, not normalised at all, blurred and reduced to 12×12."""
    return reduced_frames(images, 12).reshape(len(images), -1)


def _values(vectors: Any) -> np.ndarray:
    return np.asarray(vectors, dtype=np.float64)


def _unit(vectors: Any) -> np.ndarray:
    lengths = np.linalg.norm(_values(vectors), axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def _bigrams(strings: Sequence[str]) -> np.ndarray:
    """Hashed counts of characters and of adjacent pairs, square-rooted and of unit length."""
    counts = np.empty((len(strings), BUCKETS))
    for row, string in zip(counts, strings, strict=True):
        codes = np.array([0, *map(ord, string), 0])
        pairs = (codes[:-1] + 1) * 1_000_003 + codes[1:]
        row[:] = np.bincount(np.r_[codes[1:-1], pairs] % BUCKETS, minlength=BUCKETS)
    return _unit(np.sqrt(counts))


def _equal_spread(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    spread = vectors.std(axis=0)
    # Rounding gives a constant feature a tiny spread, which must not be blown up.
    varies = spread > 1e-12 * np.abs(vectors).max(axis=0)
    return np.divide(1, spread, out=np.zeros_like(spread), where=varies)


def _pose_spread(poses: np.ndarray, labels: np.ndarray) -> np.ndarray:
    scale = 1 / np.maximum(poses.std(axis=0), 0.05)
    # Where all frames are of one size, size counts within the frame, which a rescaled scan keeps.
    scale[int(np.ptp(poses[:, 0] - poses[:, 1]) > 2e-4)] = 0
    return scale


def _relevance(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Standardise, and weight by the share of variance that the classes explain beyond chance.

    Chance is what the luckiest of this many useless features would reach, so that choosing among
    them does not flatter the validation that follows.
    """
    scale = _equal_spread(vectors, labels)
    members = labels == np.unique(labels)[:, None]
    sums = members @ ((vectors - vectors.mean(axis=0)) * scale)
    explained = (sums**2 / members.sum(axis=1)[:, None]).sum(axis=0)
    freedom, luck = len(members) - 1, np.log(vectors.shape[1]) + 1
    chance = freedom + 2 * np.sqrt(freedom * luck) + 2 * luck
    return scale * np.sqrt(np.maximum(explained - chance, 0) / len(vectors))


class Embedding(NamedTuple):
    """`describe(objects)` gives vectors, and `learn_scale(vectors, labels)` a factor a feature.

    If it `turns`, `describe(images, turn)` gives the vectors of slightly rotated copies. If it
    is `framed`, the vectors depend on where or how large the ink is.
    """

    kind: str
    describe: Callable[..., np.ndarray]
    learn_scale: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
    turns: bool = False
    framed: bool = False


# The first of each kind is used unless the data favour another.
EMBEDDINGS = {
    "gradient": Embedding("images", _gradient, turns=True),
    "slanted_gradient": Embedding("images", _slanted_gradient, turns=True),
    "rings": Embedding("images", _rings),
    "frame": Embedding("images", _frame, framed=True),
    "pose": Embedding("images", _pose, _pose_spread, framed=True),
    "standardised": Embedding("vectors", _values, _equal_spread),
    "euclidean": Embedding("vectors", _values),
    "relevant": Embedding("vectors", _values, _relevance),
    "unit_length": Embedding("vectors", _unit),
    "bigrams": Embedding("strings", _bigrams),
    "profile": Embedding("matrices", _values),
}
