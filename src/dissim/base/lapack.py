"""Cholesky factors from SciPy's LAPACK, computed while other threads go on.

SciPy's Python wrappers of these routines hold the GIL, which would leave all cores but one idle.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np


def cholesky(matrix: np.ndarray, ridge: float = 0) -> tuple[np.ndarray, int]:
    """The lower factor of `matrix` + ridge I, which is read from its upper triangle.

    The second result is 0, or the size of the first leading block that is not positive definite.
    """
    # The transpose of a symmetric matrix is itself, already in LAPACK's memory order.
    source, size = np.asfortranarray(matrix.T), _integer(len(matrix))
    factor, failed = np.zeros(source.shape, source.dtype, order="F"), _integer(0)
    _routine("lacpy", factor.dtype)(b"L", size, size, source.ctypes, size, factor.ctypes, size)
    factor[np.diag_indices(len(factor))] += ridge
    _routine("potrf", factor.dtype)(b"L", size, factor.ctypes, size, failed)
    return factor, failed[0]


def invert_factor(factor: np.ndarray) -> np.ndarray:
    """The inverse of what `cholesky` gave, which takes its place in memory."""
    size = _integer(len(factor))
    _routine("trtri", factor.dtype)(b"L", b"N", size, factor.ctypes, size, _integer(0))
    return factor


def _integer(value: int) -> Any:
    # On a little-endian processor, this serves a LAPACK with 32-bit integers too.
    return ctypes.pointer(ctypes.c_int64(value))


@cache
def _routine(name: str, dtype: np.dtype) -> Any:
    """The function behind one of the pointers that SciPy publishes for compiled code."""
    from scipy.linalg import cython_lapack

    precision = {"float32": "s", "float64": "d"}[dtype.name]
    capsule = ctypes.py_object(cython_lapack.__pyx_capi__[precision + name])
    label = ctypes.PYFUNCTYPE(ctypes.c_char_p)(("PyCapsule_GetName", ctypes.pythonapi))
    address = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
    return ctypes.CFUNCTYPE(None)(address(capsule, label(capsule)))
