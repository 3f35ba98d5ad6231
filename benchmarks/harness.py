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
from typing import Any, NamedTuple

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
    `compiles`, the time of a first call with an empty kernel cache is measured too. `commands`
    start processes of their own, so they are never warm.
    """

    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    agree: Callable[[Any, Any], bool] = np.array_equal
    scale: dict[str, float] | None = None
    remark: str | Callable[[Any, Any], str] = ""
    compiles: bool = False
    commands: bool = False


class SelfTimed(NamedTuple):
    """The answer of a peer in another language, with its seconds apart from starting up."""

    answer: Any
    seconds: float


@dataclass
class Timing:
    """Seconds of the first call and of the best later one, peak megabytes added, and the answer."""

    cold: float
    warm: float | None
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


def measure(work: Callable[[], Any], commands: bool = False) -> Timing:
    """Time a first call, then repeat for a second or so. Work of over 20 s runs once."""

    def run() -> Timing:
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        seconds: list[float] = []
        while not seconds or (seconds[0] < 20 and sum(seconds[1:]) < 1 and len(seconds) < 30):
            answer = None
            start = time.perf_counter()
            answer = work()
            seconds.append(time.perf_counter() - start)
        own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
        megabytes = max(own, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) / 1024
        if isinstance(answer, SelfTimed):
            return Timing(seconds[0], answer.seconds, megabytes, answer.answer)
        if commands:
            return Timing(min(seconds), None, megabytes, answer)
        return Timing(seconds[0], min(seconds[1:], default=None), megabytes, answer)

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
