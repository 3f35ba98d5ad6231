"""Time series, against aeon and dtaidistance in the Python that `AEON_PYTHON` names."""

import os
import pickle
import subprocess
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import dissim
from benchmarks.harness import Case, SelfTimed, SkippedError, case, close, real_data


def peer(function: str, warm_up: tuple, arguments: tuple) -> SelfTimed:
    """Call a function of `aeon_peer`, once it has compiled itself on `warm_up`."""
    if not os.environ.get("AEON_PYTHON"):
        raise SkippedError("AEON_PYTHON is not set")
    command = [os.environ["AEON_PYTHON"], Path(__file__).with_name("aeon_peer.py")]
    job = pickle.dumps((function, warm_up, arguments))
    done = subprocess.run(command, input=job, stdout=subprocess.PIPE, check=True)
    return SelfTimed(*pickle.loads(done.stdout))


def walks(count: int, length: int) -> np.ndarray:
    return np.random.default_rng(count).normal(size=(count, length)).cumsum(axis=1)


def dtw(first: np.ndarray, second: np.ndarray | None, window: float | None) -> Case:
    small = first[:2, :20].copy(), None if second is None else second[:2, :20].copy(), window
    peers = {
        name: partial(peer, f"{name}_dtw", small, (first, second, window))
        for name in ("aeon", "dtaidistance")
    }
    return Case(lambda: dissim.pairwise(first, second, "dtw", window=window), peers, close(1e-4))


case("Series: DTW, all pairs of 250 series of 300 points")(lambda: dtw(walks(250, 300), None, None))
case("Series: DTW with a window of 0.1, all pairs of 500 of 300")(
    lambda: dtw(walks(500, 300), None, 0.1)
)
case("Series: DTW, one query against 5,000 of 300")(
    lambda: dtw(walks(1, 300), walks(5000, 300), None)
)
case("Series: DTW, all pairs of 12 series of 5,000 points")(
    lambda: dtw(walks(12, 5000), None, None)
)


def split_sets(folder: Path) -> dict[str, tuple[Any, ...]]:
    """By name, the training series and labels and the test series and labels of each set."""
    from dissim.datasets.dataset import take
    from dissim.evaluation.archive import find_sets

    sets = {}
    for name, (train, test) in find_sets(folder).items():
        data = dissim.load(train, test=test, kind="series")
        sides = np.flatnonzero(~data.test), np.flatnonzero(data.test)
        sets[name] = tuple(
            take(each, rows) for rows in sides for each in (data.objects, data.labels)
        )
    return sets


@case("Series: Fitting and predicting 32 UCR sets")
def archive() -> Case:
    sets = list(split_sets(real_data() / "series" / "ucr").values())

    def ours() -> list[float]:
        model = dissim.DissimilarityClassifier()
        return [1 - model.fit(X, y).score(new, truth) for X, y, new, truth in sets]

    theirs = partial(peer, "errors", ("hydra", sets[2]), ("hydra", *sets))
    return Case(
        ours,
        {"aeon's MultiRocket-Hydra": theirs},
        lambda first, second: np.mean(first) < np.mean(second) + 0.01,
        remark=lambda first, second: f"mean errors {np.mean(first):.2%} and {np.mean(second):.2%}",
    )


def many(count: int, max_prototypes: int | None) -> Case:
    labels = np.arange(count) % 4
    bumps = np.sinc(
        (np.arange(500) - np.random.default_rng(1).uniform(100, 400, (count, 1)))
        / (8 + 4 * labels[:, None])
    )
    series = walks(count, 500) / 8 + 2 * bumps

    def ours() -> float:
        model = dissim.DissimilarityClassifier(kind="series", max_prototypes=max_prototypes)
        return model.fit(series, labels).summary_["validation_error"]

    return Case(ours, {}, remark=lambda error, _: f"held-out error {error:.1%}")


case("Series: Training on 20,000 of 500 points")(lambda: many(20_000, None))
case("Series: Training on 20,000 of 500 points, 500 prototypes")(lambda: many(20_000, 500))
case("Series: Training on 10,000 of 500 points, 500 prototypes")(lambda: many(10_000, 500))
