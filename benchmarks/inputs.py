"""Inputs that several benchmarks share, built without dissim's kernels."""

import gzip

import numpy as np
from scipy.io import loadmat

from benchmarks.harness import real_data


def nist_digits(classes: tuple[int, ...] = (3, 8)) -> tuple[list[np.ndarray], np.ndarray]:
    """Delft's cropped digits, 1,000 a class, with ink 255."""
    folder = real_data() / "delft-nist"
    files = [folder / f"file_{5 * digit + k:04d}.mat" for digit in classes for k in range(1, 6)]
    cells = [cell for file in files for cell in loadmat(file)["imcells"].ravel()]
    return [np.ascontiguousarray(cell) * 255 for cell in cells], np.repeat(classes, 1000)


def mnist(part: str = "train") -> tuple[np.ndarray, np.ndarray]:
    """The images and labels of MNIST's `train` or `t10k` part."""
    folder = real_data() / "mnist"
    images = gzip.decompress((folder / f"{part}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((folder / f"{part}-labels-idx1-ubyte.gz").read_bytes())
    return (
        np.frombuffer(images, np.uint8, offset=16).reshape(-1, 28, 28),
        np.frombuffer(labels, np.uint8, offset=8),
    )
