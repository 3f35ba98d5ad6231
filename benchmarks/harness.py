"""Timing dissim and its peers on the same input, each in a fresh process."""

import multiprocessing
import os
import resource
import tempfile
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

CASES: dict[str, Callable[[], "Case"]] = {}


class SkippedError(Exception):
    """A peer or a data set is not on this machine."""


def close(tolerance: float) -> Callable[[Any, Any], bool]:
    """Agreement of two arrays to a relative tolerance."""
    return lambda ours, theirs: np.allclose(ours, theirs, rtol=tolerance, atol=tolerance)


@dataclass
class Case:
    """One row of the table.

    `ours` and each of `peers` take no arguments, import what they need, and return their answer;
    the fastest peer counts. `agree(ours, theirs)` compares two answers. A peer too slow for the
    whole job does `1 / scale[name]` of it. `remark` may be a function of the two answers. With
    `compiles`, the time of a first call with an empty kernel cache is measured too.
    """

    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    agree: Callable[[Any, Any], bool] = np.array_equal
    target: float = 2
    scale: dict[str, float] | None = None
    remark: str | Callable[[Any, Any], str] = ""
    compiles: bool = False


@dataclass
class Timing:
    """Seconds of the first call and of the best, megabytes added at the peak, and the answer."""

    cold: float
    warm: float
    megabytes: float
    answer: Any


def case(name: str) -> Callable[[Callable[[], Case]], Callable[[], Case]]:
    """Register a function that builds the inputs, untimed, and returns a `Case`."""
    return lambda build: CASES.setdefault(name, build)


def real_data() -> Path:
    """The folder that `DISSIM_DATA` names."""
    if not os.environ.get("DISSIM_DATA"):
        raise SkippedError("DISSIM_DATA is not set")
    return Path(os.environ["DISSIM_DATA"]).resolve()


def in_fresh_process(function: Callable[[], Any]) -> Any:
    """Call `function` in a fork, so that its imports, threads and memory stay its own."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def call() -> None:
        try:
            sender.send(function())
        except SkippedError as error:
            sender.send(error)
        except Exception:
            sender.send(RuntimeError(traceback.format_exc()))
        # joblib keeps its workers for five minutes, and a normal exit would wait for them.
        for worker in multiprocessing.active_children():
            worker.terminate()
        os._exit(0)

    process = multiprocessing.get_context("fork").Process(target=call)
    process.start()
    sender.close()
    result = receiver.recv()
    process.join()
    if isinstance(result, Exception):
        raise result
    return result


def measure(work: Callable[[], Any]) -> Timing:
    """Time a first call, then repeat for a second or so. Work of over 5 s runs once."""

    def run() -> Timing:
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        seconds: list[float] = []
        while not seconds or (seconds[0] < 5 and sum(seconds[1:]) < 1 and len(seconds) < 30):
            answer = None
            start = time.perf_counter()
            answer = work()
            seconds.append(time.perf_counter() - start)
        own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
        children = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        return Timing(seconds[0], min(seconds), max(own, children) / 1024, answer)

    return in_fresh_process(run)


def measure_compilation(work: Callable[[], Any]) -> float:
    """Seconds of a first call with nothing in the kernel cache."""

    def run() -> float:
        import numba

        with tempfile.TemporaryDirectory() as empty:
            os.environ["NUMBA_CACHE_DIR"] = numba.config.CACHE_DIR = empty
            start = time.perf_counter()
            work()
            return time.perf_counter() - start

    return in_fresh_process(run)
