"""The cache of compiled kernels. This is the one module that builds on numba's private cache."""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from dissim.base.files import atomic


class KernelCache(FunctionCache):
    """numba's cache, with one self-describing file for each signature and processor.

    numba numbers its files in an index. Two jobs that compile at once take the same number, and
    one then loads the other's code. It also misses changes to kernels called from other modules.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba calls `load`, `save` and `flush` of its `_cache_file`, which are those below.
        self._cache_file, self._module = self, function.__module__
        self._stem = Path(self.cache_path, self._impl.filename_base)
        _source_digest(self._module)

    def load(self, key: Any) -> Any:
        try:
            identity, content = pickle.loads(self._path(key).read_bytes())
            return content if identity == self._identity(key) else None
        except Exception:  # A missing, damaged or foreign file only costs a compilation.
            return None

    def save(self, key: Any, content: Any) -> None:
        with atomic(self._path(key)) as scratch:
            scratch.write_bytes(dumps((self._identity(key), content)))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):
            return super().load_overload(sig, target_context)
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        # A full disk, or a numba whose internals differ, only costs a compilation next time.
        with suppress(Exception):
            super().save_overload(sig, data)

    def flush(self) -> None:
        for file in self._stem.parent.glob(f"{self._stem.name}.*.nbc"):
            file.unlink(missing_ok=True)

    def _path(self, key: Any) -> Path:
        name = hashlib.sha256(repr(key[:2]).encode()).hexdigest()[:16]
        return Path(f"{self._stem}.{name}.nbc")

    def _identity(self, key: Any) -> Any:
        return key, numba.__version__, _sources(self._module)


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
