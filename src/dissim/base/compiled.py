"""The one way in which kernels are compiled. Importing this module imports numba."""

import atexit
import hashlib
import pickle
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from dissim.base.files import atomic


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile `function` on first call, free of the GIL and cached on disk.

    Use as `@kernel`, or as `@kernel(inline="always")` with more of numba's options.
    """
    if function is None:
        return partial(kernel, **options)
    compiled: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    _source_digest(function.__module__)
    try:
        compiled._cache = _KernelCache(function)
    except RuntimeError:
        # A read-only install with no home folder leaves numba nowhere to keep its cache.
        folder = tempfile.mkdtemp(prefix="dissim-kernels-")
        numba.config.CACHE_DIR = folder  # type: ignore[attr-defined]
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        compiled._cache = _KernelCache(function)
    return compiled


class _KernelCache(FunctionCache):
    """numba's cache, with one self-describing file for each signature and processor.

    numba numbers its files in an index. Two jobs that compile at once take the same number, and
    one then loads the other's code. It also misses changes to kernels called from other modules.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = self

    def load(self, key: Any) -> Any:
        try:
            identity, content = pickle.loads(self._path(key).read_bytes())
            return content if identity == self._identity(key) else None
        except Exception:  # A missing, damaged or foreign file only costs a compilation.
            return None

    def save(self, key: Any, content: Any) -> None:
        with atomic(self._path(key)) as scratch:
            scratch.write_bytes(dumps((self._identity(key), content)))

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)

    def flush(self) -> None:
        for file in Path(self.cache_path).glob(f"{self._impl.filename_base}.*.nbc"):
            file.unlink(missing_ok=True)

    def _path(self, key: Any) -> Path:
        name = hashlib.sha256(repr(key[:2]).encode()).hexdigest()[:16]
        return Path(self.cache_path, f"{self._impl.filename_base}.{name}.nbc")

    def _identity(self, key: Any) -> Any:
        return key, numba.__version__, _sources(self._py_func.__module__)


@cache
def _sources(module: str) -> list[str]:
    """Digests of a module, and of those of its package that it takes names from, at any depth."""
    package, waiting, seen = module.partition(".")[0], [module], set()
    while waiting:
        if (name := waiting.pop()) not in seen and name.partition(".")[0] == package:
            seen.add(name)
            for value in list(vars(sys.modules[name]).values()):
                home = value.__name__ if type(value) is type(sys) else _module_of(value)
                waiting += [home] if home in sys.modules else []
    return sorted(map(_source_digest, seen))


def _module_of(value: Any) -> str | None:
    return getattr(value, "__module__", None) if callable(value) else None


@cache
def _source_digest(module: str) -> str:
    # Taken when a module's first kernel is defined, so that it is of the code that was imported.
    file = getattr(sys.modules.get(module), "__file__", None)
    return hashlib.sha256(Path(file).read_bytes()).hexdigest() if file else ""
