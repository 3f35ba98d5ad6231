"""Running pieces of work in processes, where threads would mostly wait for Python's lock."""

import errno
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_work: Any = None


def process_count(n_jobs: int, items: int) -> int:
    """How many processes `process_map` uses. Only on Linux is it safe to fork."""
    return max(1, min(n_jobs, items)) if sys.platform == "linux" else 1


def process_map(
    function: Callable[[Item], Result], items: Sequence[Item], n_jobs: int
) -> list[Result]:
    """Apply `function` to each item, in order of the items. No other thread may be at work.

    The processes are forks, so they repeat no imports, and only the results are pickled.
    """
    count = process_count(n_jobs, len(items))
    if count == 1:
        return [*map(function, items)]
    context = multiprocessing.get_context("fork")
    try:
        with ProcessPoolExecutor(count, context, _adopt, (function, items)) as pool:
            return list(pool.map(_call, range(len(items))))
    except BrokenProcessPool:
        cause = "a process was killed, perhaps for want of memory"
        raise ChildProcessError(errno.ECHILD, cause) from None


def _adopt(*work: Any) -> None:
    global _work
    _work = work
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent: Any = multiprocessing.parent_process()
    parent.join()
    os._exit(1)


def _call(index: int) -> Any:
    function, items = _work
    return function(items[index])
