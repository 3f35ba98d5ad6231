"""Making a large data set from a small one, by perturbing its images."""

from dataclasses import replace
from itertools import groupby

import numpy as np
from PIL import Image

from dissim.datasets.dataset import Dataset
from dissim.datasets.lazy import LazyImages

FRAME = 128
SHIFT, DEGREES, SCALING = 4, 10, 0.1
# Copies are sampled from an outline drawn this much finer, which keeps their edges smooth.
FINER = 2


def perturbed_copies(dataset: Dataset, copies: int, seed: int) -> Dataset:
    """Replace each image by `copies` binary versions in 128×128 frames, made when asked for.

    Each is shifted by up to 4 pixels each way, rotated by up to 10° and scaled by up to 10%, all
    uniformly. Copies keep their original's group, or have the original as their group.
    """
    count = len(dataset) * copies
    draws = np.random.default_rng([seed, copies]).uniform(-1, 1, (count, 4))
    shifts = FRAME / 2 + SHIFT * draws[:, :2]
    angles, scales = np.radians(DEGREES * draws[:, 2]), FINER / (1 + SCALING * draws[:, 3])
    cos, sin = scales * np.cos(angles), scales * np.sin(angles)
    # Each row maps a place in the frame to its offset from the centre of the original.
    maps = np.column_stack(
        [
            *(cos, sin, -cos * shifts[:, 0] - sin * shifts[:, 1]),
            *(-sin, cos, sin * shifts[:, 0] - cos * shifts[:, 1]),
        ]
    )

    def read(indices: np.ndarray) -> np.ndarray:
        frames = np.empty((len(indices), FRAME, FRAME), np.uint8)
        for original, places in groupby(range(len(indices)), lambda i: indices[i] // copies):
            image = Image.fromarray(dataset.objects[original])
            fine = image.resize(
                (FINER * image.width, FINER * image.height), Image.Resampling.BILINEAR
            )
            fine = Image.fromarray((np.asarray(fine) > 127) * np.uint8(255))
            centre = np.array([0, 0, fine.width / 2, 0, 0, fine.height / 2])
            for place in places:
                affine = (maps[indices[place]] + centre).tolist()
                frame = fine.transform((FRAME, FRAME), Image.Transform.AFFINE, affine)
                frames[place] = np.ndarray((FRAME, FRAME), np.uint8, frame.tobytes())
        return frames

    assert dataset.labels is not None
    return replace(
        dataset,
        objects=LazyImages(count, read),
        labels=np.repeat(dataset.labels, copies),
        names=np.array([f"{name}#{k}" for name in dataset.names.tolist() for k in range(copies)]),
        groups=np.repeat(dataset.names if dataset.groups is None else dataset.groups, copies),
        notes=(
            *dataset.notes,
            f"Each image was replaced by {copies} randomly shifted, rotated and scaled copies, "
            "which stay on one side of every split.",
        ),
    )
