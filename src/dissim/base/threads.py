"""Running pieces of work on threads, with results that do not depend on how many there are."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from dissim.base.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_lock = threading.Lock()
_limits: list[Any] = []


def thread_count(n_jobs: int | None) -> int:
    """Resolve `n_jobs` as joblib does: None is 1, -1 every usable core, -2 all but one."""
    if n_jobs == 0:
        raise InputError("n_jobs cannot be 0: give a number of threads, or -1 for all cores")
    if n_jobs is None or n_jobs > 0:
        return n_jobs or 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) + 1 + n_jobs)


@lru_cache(maxsize=1)
def _pools(scipy_loaded: bool) -> ThreadpoolController:
    # Finding the pools takes milliseconds, so it is repeated only when SciPy brings its own BLAS.
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS to one thread, since its rounding varies with its thread count."""
    with _lock:
        _limits.append(_pools("scipy.linalg" in sys.modules).limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            _limits.pop().restore_original_limits()


def blocks(count: int, size: int) -> list[slice]:
    """Cut `range(count)` into slices of `size`, the last one shorter."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def thread_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    n_jobs: int | None = -1,
    progress: str | None = None,
) -> list[Result]:
    """Apply `function` to each item, in order of the items.

    With `progress`, a terminal shows a bar of that name. Of several failures, that of the earliest
    item is raised, as it would be on one thread.
    """
    items = list(items)
    threads = min(thread_count(n_jobs), len(items))
    with serial_blas(), ThreadPoolExecutor(max(threads, 1)) as pool:
        results = pool.map(function, items) if threads > 1 else map(function, items)
        if progress and len(items) > 1 and sys.stderr.isatty():
            from tqdm import tqdm

            return list(tqdm(results, desc=progress, total=len(items), leave=False, delay=1))
        return list(results)
