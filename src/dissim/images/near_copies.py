"""Finding images that are copies of one another, in another format, size or quality."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dissim.base.threads import blocks
from dissim.datasets.dataset import Objects
from dissim.datasets.groups import MOST_COPIES
from dissim.datasets.photos import resized
from dissim.images.reducing import reduced_frames

SIDE, AXES, NEIGHBOURS, SAMPLE = 16, 10, 5, 2000
# The thumbnails of copies differ by a little for compression, and by more the fewer their pixels.
COMPRESSION, RESAMPLING, MOST = 0.01, 3, 0.15
# Copies are also this much nearer to each other than to the images that are merely similar.
RATIO = 0.3


def of_ink(images: Objects) -> np.ndarray:
    """The (k, 2) pairs of images whose blurred thumbnails are all but equal."""
    return _near_copies(images, lambda some: reduced_frames(some, SIDE))


def of_photos(photos: Objects) -> np.ndarray:
    """The same for photographs, whose colours must agree too."""
    return _near_copies(photos, lambda some: [resized(each, SIDE, "RGB") for each in some])


def _near_copies(images: Objects, reduce: Callable[[Objects], Any]) -> np.ndarray:
    from scipy.spatial import KDTree

    parts = [_thumbnails(images[part], reduce) for part in blocks(len(images), 512)]
    thumbnails, tolerances = map(np.concatenate, zip(*parts, strict=True))
    sample = thumbnails[:: 1 + len(thumbnails) // SAMPLE]
    axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1]
    # Two copies may have had different tones taken for ink.
    thumbnails *= np.where(thumbnails @ axes[:, :1] < 0, -1, 1)
    # Distances along the main axes are no larger than the true ones, and a tree can search them.
    points = thumbnails @ axes[:, :AXES]
    found = KDTree(points).query(points, NEIGHBOURS, 1, distance_upper_bound=tolerances.max())[1]
    first, rank = np.nonzero((found < len(points)) & (found != np.arange(len(points))[:, None]))
    pairs = np.column_stack([first, found[first, rank]])

    def are_copies(some: np.ndarray) -> np.ndarray:
        gaps = np.linalg.norm(thumbnails[some[:, 0]] - thumbnails[some[:, 1]], axis=1)
        close = gaps < tolerances[some].max(axis=1)
        likeness = thumbnails[some[close, 0]] @ sample.T
        similar = np.sort(likeness, axis=1)[:, -min(MOST_COPIES + 1, len(sample))]
        close[close] = gaps[close] ** 2 <= RATIO**2 * (2 - 2 * similar)
        return close

    kept = [pairs[part][are_copies(pairs[part])] for part in blocks(len(pairs), 8192)]
    return np.concatenate([pairs[:0], *kept])


def _thumbnails(images: Objects, reduce: Callable[[Objects], Any]) -> tuple[np.ndarray, np.ndarray]:
    """Unit vectors with mean zero, and how far a copy's may lie from each."""
    small = np.asarray(reduce(images), np.float32).reshape(len(images), -1)
    small -= small.mean(axis=1, keepdims=True)
    small /= np.maximum(np.linalg.norm(small, axis=1, keepdims=True), 1e-9)
    sides = np.sqrt([image.shape[0] * image.shape[1] for image in images])
    return small, np.minimum(COMPRESSION + RESAMPLING / sides, MOST)
