"""The IDX format, in which MNIST comes."""

import gzip
import math
import struct
from typing import IO

import numpy as np

from dissim.datasets.limits import check_bytes

TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}


def read_idx(stream: IO[bytes], name: str) -> np.ndarray:
    """The array in an IDX file, which is gzipped if its `name` says so."""
    file = gzip.GzipFile(fileobj=stream) if name.lower().endswith(".gz") else stream
    zeros, code, axes = struct.unpack(">HBB", file.read(4))
    if zeros or code not in TYPES:
        raise ValueError("it does not start as IDX does")
    shape, dtype = struct.unpack(f">{axes}I", file.read(4 * axes)), np.dtype(TYPES[code])
    size = math.prod(shape) * dtype.itemsize
    check_bytes(name, size)
    content = file.read(size)
    if len(content) < size or file.read(1):
        raise ValueError(f"its length does not fit the shape {shape} in its header")
    return np.frombuffer(content, dtype).reshape(shape)
