"""Features of images: each function turns n images of any sizes into n float32 vectors.

They need NumPy alone, so that a prediction starts quickly. Saved models depend on every number
here, so a change needs a new name. A `rotation` is in radians.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from dissim.images.directions import direction_features
from dissim.images.moments import averaging_weights, cropped_batches, ink_moments, moment_frames
from dissim.images.reducing import reduced_frames

SIDE = 28
RINGS, SECTORS, HARMONICS = 10, 64, 12


def _interpolation(radii: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """The (SIDE², k) matrix that reads a frame at k points, given around its centre."""
    down, across = (
        averaging_weights(SIDE / 2 + (radii * wave(angles)).ravel(), 1, SIDE)
        for wave in (np.sin, np.cos)
    )
    return np.einsum("ky,kx->yxk", down, across).reshape(SIDE * SIDE, -1)


@cache
def _rotation_matrix(angle: float) -> np.ndarray:
    y, x = np.indices((SIDE, SIDE)) - (SIDE - 1) / 2
    return _interpolation(np.hypot(y, x), np.arctan2(y, x) + angle)


@cache
def _polar() -> np.ndarray:
    radii = np.arange(0.5, RINGS)[:, None] * SIDE / 2 / RINGS
    return _interpolation(radii, np.arange(SECTORS) * 2 * np.pi / SECTORS)


def _rotated(frames: np.ndarray, rotation: float) -> np.ndarray:
    if not rotation:
        return frames
    return (frames.reshape(len(frames), -1) @ _rotation_matrix(rotation)).reshape(frames.shape)


def gradient(images: Sequence[np.ndarray], rotation: float = 0) -> np.ndarray:
    """Gradient directions and edge curvature, after moment normalisation with slant removed."""
    return direction_features(_rotated(moment_frames(images, size=SIDE), rotation), bends=True)


def slanted_gradient(images: Sequence[np.ndarray], rotation: float = 0) -> np.ndarray:
    """Gradient directions, with the slant and the aspect of the ink kept."""
    frames = moment_frames(images, size=SIDE, deslant=False, stretch=0)
    return direction_features(_rotated(frames, rotation))


def rings(images: Sequence[np.ndarray]) -> np.ndarray:
    """The Fourier amplitudes along circles about the ink's centre, which no rotation changes."""
    frames = moment_frames(images, size=SIDE, deslant=False, stretch=0, round_spread=True)
    circles = (frames.reshape(len(frames), -1) @ _polar()).reshape(-1, RINGS, SECTORS)
    return np.abs(np.fft.rfft(circles)[:, :, :HARMONICS]).reshape(len(frames), -1)


def pose(images: Sequence[np.ndarray]) -> np.ndarray:
    """What normalisation removes: size in pixels and in the frame, aspect, density and slant."""
    poses = np.empty((len(images), 5), np.float32)
    for indices, batch in cropped_batches(images):
        mass, _, _, yy, xx, xy = ink_moments(batch)
        area, frame = np.sqrt(xx * yy), [images[index].size for index in indices]
        logs = np.log([area, area / frame, xx / yy, mass / area])
        poses[indices] = np.transpose([*logs, xy / area])
    return poses


def proportions(images: Sequence[np.ndarray]) -> np.ndarray:
    """The ink's aspect, density and slant, which do not change with its size or its place."""
    return pose(images)[:, 2:]


def size(images: Sequence[np.ndarray]) -> np.ndarray:
    """The logarithm of the ink's size as a share of its frame."""
    return pose(images)[:, 1:2]


def frame(images: Sequence[np.ndarray]) -> np.ndarray:
    """The whole frame, not normalised at all, blurred and reduced to 12×12."""
    return reduced_frames(images, 12).reshape(len(images), -1)
