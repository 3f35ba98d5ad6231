"""The one way in which kernels are compiled. Importing this module imports numba."""

import atexit
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile `function` on first call, free of the GIL and cached on disk.

    Use as `@kernel`, or as `@kernel(inline="always")` with more of numba's options.
    """
    if function is None:
        return partial(kernel, **options)
    compiled: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    # The cache builds on numba's internals. If they differ, a kernel is compiled in every process.
    with suppress(AttributeError, ImportError, TypeError):
        compiled._cache = _open_cache(function)
    return compiled


def _open_cache(function: Callable[..., Any]) -> Any:
    from dissim.base.kernel_cache import KernelCache

    try:
        return KernelCache(function)
    except RuntimeError:
        # A read-only install with no home folder leaves numba nowhere to keep its cache.
        folder = tempfile.mkdtemp(prefix="dissim-kernels-")
        numba.config.CACHE_DIR = folder  # type: ignore[attr-defined]
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        return KernelCache(function)
