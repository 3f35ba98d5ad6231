"""The one way in which kernels are compiled. Importing this module imports numba."""

import atexit
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile `function` on first call, free of the GIL and cached on disk.

    Use as `@kernel`, or as `@kernel(inline="always")` with more of numba's options.
    """
    if function is None:
        return partial(kernel, **options)
    compile_cached = numba.njit(nogil=True, cache=True, error_model="numpy", **options)
    try:
        return compile_cached(function)
    except RuntimeError:
        # A read-only install with no home folder leaves numba nowhere to keep its cache.
        numba.config.CACHE_DIR = tempfile.mkdtemp(prefix="dissim-kernels-")
        atexit.register(shutil.rmtree, numba.config.CACHE_DIR, ignore_errors=True)
        return compile_cached(function)
