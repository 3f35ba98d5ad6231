"""Making a large data set from a small one, by perturbing its images."""

from dataclasses import replace

import numpy as np
from PIL import Image

from dissim.base.compiled import kernel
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
        frames = np.zeros((len(indices), FRAME, FRAME), np.uint8)
        starts = np.flatnonzero(np.diff(indices // copies, prepend=-1))
        for part in map(slice, starts, [*starts[1:], None]):
            image = Image.fromarray(dataset.objects[indices[part][0] // copies])
            fine = image.resize(
                (FINER * image.width, FINER * image.height), Image.Resampling.BILINEAR
            )
            _draw(np.array(fine), maps[indices[part]], frames[part])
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


@kernel
def _draw(original: np.ndarray, maps: np.ndarray, frames: np.ndarray) -> None:
    height, width = original.shape
    for k in range(len(maps)):
        a, b, c, d, e, f = maps[k]
        for y in range(FRAME):
            across, down = (
                a / 2 + b * (y + 0.5) + c + width / 2,
                d / 2 + e * (y + 0.5) + f + height / 2,
            )
            # Rotations are small, so a > 0, and only this stretch of the row can hold ink.
            for x in range(max(0, int(-across / a)), min(FRAME, int((width - across) / a) + 1)):
                column, row = across + a * x, down + d * x
                if 0 <= column < width and 0 <= row < height:
                    frames[k, y, x] = 255 * (original[int(row), int(column)] > 127)
