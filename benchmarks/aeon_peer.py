"""The peers for time series. aeon caps numba's version, so this runs in an environment of its own.

It takes a pickled job on standard input, and returns the answer and its warm seconds.
"""

import pickle
import sys
import time
import warnings
from typing import Any

import numpy as np


def aeon_dtw(first: np.ndarray, second: np.ndarray | None, window: float | None) -> np.ndarray:
    from aeon.distances import dtw_pairwise_distance

    # aeon shares out the rows, so the larger set goes first.
    sets = [first] if second is None else [second, first]
    return np.sqrt(dtw_pairwise_distance(*sets, window=window, n_jobs=-1)).T


def dtaidistance_dtw(first: np.ndarray, second: np.ndarray | None, window: float | None) -> Any:
    from dtaidistance.dtw import distance_matrix_fast

    band = window and int(window * first.shape[1]) + 1
    if second is None:
        return distance_matrix_fast(first, window=band)
    block = (0, len(first)), (len(first), len(first) + len(second))
    found = distance_matrix_fast(np.vstack([first, second]), window=band, block=block, compact=True)
    return np.reshape(found, (len(first), -1))


def errors(method: str, *sets: tuple) -> list[float]:
    """The test error on each set, given its training and test series and labels."""
    from aeon.classification.convolution_based import (
        MiniRocketClassifier,
        MultiRocketHydraClassifier,
    )
    from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier

    def classifier() -> Any:
        if method == "dtw":
            return KNeighborsTimeSeriesClassifier(n_jobs=-1)
        rocket = MiniRocketClassifier if method == "minirocket" else MultiRocketHydraClassifier
        return rocket(n_jobs=-1, random_state=0)

    return [np.mean(classifier().fit(X, y).predict(new) != truth) for X, y, new, truth in sets]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    name, warm_up, arguments = pickle.load(sys.stdin.buffer)
    globals()[name](*warm_up)
    start = time.perf_counter()
    answer = globals()[name](*arguments)
    pickle.dump((np.asarray(answer).tolist(), time.perf_counter() - start), sys.stdout.buffer)
