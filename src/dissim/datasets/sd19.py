"""NIST Special Database 19, read straight from `by_class.zip`."""

import io
import re
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from dissim.base.errors import InputError, reading
from dissim.datasets.dataset import Dataset
from dissim.datasets.lazy import LazyImages

PARTITIONS = ("hsf_0", "hsf_1", "hsf_2", "hsf_3", "hsf_4", "hsf_6", "hsf_7")
# A line of a partition's `.mit` file: an image, then the form that it was cut from.
ORIGIN = re.compile(r"^(\S+\.png)\s+(f\d+)", re.MULTILINE)
BLOCK = 4096


def partition_names(partitions: Sequence[int | str] | None) -> list[str]:
    """Check partitions given as 0 or "hsf_0". None stands for all."""
    if partitions is None:
        return list(PARTITIONS)
    names = sorted({f"hsf_{str(partition).removeprefix('hsf_')}" for partition in partitions})
    if not names or not set(names) <= set(PARTITIONS):
        raise InputError(f"partitions must be among {', '.join(PARTITIONS)}, not {partitions}")
    return names


def read_sd19(
    path: Path,
    classes: Sequence[str],
    partitions: Sequence[str],
    choose: Callable[[np.ndarray], np.ndarray],
) -> Dataset:
    """List the digits and their writers. An image is decoded each time that it is asked for.

    The `train_*` folders repeat the partitions, and are never read.
    """
    members, labels, writers = [], [], []
    with reading(path, "NIST's by_class.zip"):
        archive = zipfile.ZipFile(path)
        for label in classes:
            for partition in partitions:
                folder = f"by_class/{ord(label):x}/{partition}"
                for file, writer in ORIGIN.findall(archive.read(f"{folder}.mit").decode()):
                    members.append(f"{folder}/{file}")
                    labels.append(label)
                    writers.append(writer)
    rows = choose(np.array(labels))
    chosen = [members[row] for row in rows]

    def read(indices: np.ndarray) -> list[np.ndarray]:
        return [_ink(archive, chosen[index]) for index in indices]

    return Dataset(
        "images",
        LazyImages(len(chosen), read, BLOCK),
        np.array(labels)[rows],
        np.array([member.removeprefix("by_class/") for member in chosen]),
        np.array(writers)[rows],
        notes=(
            "The digits are uncropped frames from NIST Special Database 19 (Grother and Hanaoka), "
            f"partitions {', '.join(partitions)}, grouped by writer.",
        ),
    )


def _ink(archive: zipfile.ZipFile, member: str) -> np.ndarray:
    """The archive's images are black on white."""
    with reading(f"{member} in {archive.filename}", "an image"):
        image = Image.open(io.BytesIO(archive.read(member)), formats=["PNG"])
        return np.invert(np.asarray(image.convert("L")))
