"""Aibar and Bataller's comparison: what each search costs Multiedit, in distances and in time."""

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from dissim.base.errors import InputError
from dissim.datasets.dataset import take
from dissim.measures.registry import get_measure
from dissim.prototypes.distances import CountedDistances, as_representation
from dissim.prototypes.multiedit import multiedit
from dissim.prototypes.result import Edit
from dissim.prototypes.searches import BOUND_RULES

PRUNING = ("M1", "M2")
# The grid's lists, and the column of the table that each one varies.
FACTORS = {
    "objects": "objects",
    "dimensions": "dimension",
    "base_prototypes": "base_prototypes",
    "estimators": "estimator",
    "base_methods": "base_method",
    "spreads": "spread",
    "rules_off": "rule_off",
}


def gaussians(count: int, dimension: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Two equal classes with unit covariance and means 2 apart, so a Bayes error of 16%."""
    labels = np.arange(count) % 2
    points = np.random.default_rng([seed, dimension]).normal(size=(count, dimension))
    points[:, 0] += 2 * labels
    return points, labels


def compare_searches(
    source: str,
    grid: Mapping[str, Sequence[Any]],
    seed: int,
    objects: Any = None,
    labels: Any = None,
    measure: Any = "euclidean",
) -> list[dict[str, Any]]:
    """Run Multiedit by every search, varying one factor at a time.

    Parameters
    ----------
    source : str
        The name that the rows carry.
    grid : dict of lists
        Under the keys of `FACTORS`. The first value of each list makes the base setting. Dimensions
        are compared at the largest number of objects; `rules_off` holds "none" or names of rules.
        For a source named in the optional list `replayed`, whose single distances are too slow to
        wait for, M, M1 and M2 read them from a matrix. Their counts are exact and their times
        `estimated`, by adding the sampled time of one distance for each.
    seed : int
    objects, labels, measure
        The data, as `multiedit` takes it, from which samples are drawn; by default `gaussians`.
        M1 and M2 are left out unless the measure is a metric.

    Returns
    -------
    list of dict
        A row for each algorithm and each value of each `factor`. `share` is of M's `distances`, and
        `seconds` are processor time on one thread, with the preparation of the objects and without
        compilation.
    """
    measure = as_representation(measure)
    metric = get_measure(measure.measure).metric
    algorithms = ["M", *(PRUNING if metric else ()), "ranked", "auto"]
    replayed = ("M", *PRUNING) if source in grid.get("replayed", ()) else ()
    values = {column: list(grid[key]) for key, column in FACTORS.items()}
    if objects is not None:
        values["objects"] = [min(count, len(objects)) for count in values["objects"]]
        values["dimension"] = [None]
    if not all(values.values()):
        raise InputError("each list of the grid needs a value: its first makes the base setting")

    @cache
    def sample(count: int, dimension: int) -> tuple[Any, np.ndarray]:
        if objects is None:
            return gaussians(count, dimension, seed)
        drawn = np.random.default_rng(seed).permutation(len(objects))[:count]
        return take(objects, drawn), np.asarray(labels)[drawn]

    def timed(*data: Any, **options: Any) -> tuple[Edit, float]:
        start = time.thread_time()
        edit = multiedit(*data, random_state=seed, n_jobs=1, **options)
        return edit, time.thread_time() - start

    @cache
    def recording(count: int, dimension: int) -> tuple[np.ndarray, float]:
        X, y = sample(count, dimension)
        return _matrix_and_cost(CountedDistances(X, measure, 1, labels=y))

    @cache
    def run(algorithm: str, count: int, dimension: int, **options: Any) -> tuple[Edit, float]:
        X, y = sample(count, dimension)
        if algorithm not in replayed:
            return timed(X, y, measure, algorithm=algorithm, **options)
        matrix, cost = recording(count, dimension)
        edit, seconds = timed(
            matrix, y, "precomputed", algorithm=algorithm, metric=metric, **options
        )
        return edit, seconds + cost * edit.distance_calls

    # Neither compilation nor the import that `auto` makes belongs in a timing.
    import scipy.spatial  # noqa: F401

    for algorithm in algorithms:
        run.__wrapped__(algorithm, 40, values["dimension"][0])
    # Only `auto` on many objects measures short projections, which may need a kernel of their own.
    timed(*gaussians(40, 2, seed), algorithm="ranked")

    rows = []
    for factor, setting in _settings(values):
        data = setting["objects"], setting["dimension"]
        pruning = {key: setting[key] for key in ("base_prototypes", "estimator", "base_method")}
        pruning["spread"] = setting["spread"]
        pruning["rules"] = _rules_without(setting["rule_off"])
        for algorithm in algorithms:
            if algorithm in PRUNING or factor in ("objects", "dimension"):
                edit, seconds = run(algorithm, *data, **(pruning if algorithm in PRUNING else {}))
                plain = run("M", *data)[0]
                rows.append(
                    {"source": source, "factor": factor, **setting}
                    | {
                        "algorithm": algorithm,
                        "search": edit.algorithm,
                        "distances": edit.distance_calls,
                        "share": edit.distance_calls / max(plain.distance_calls, 1),
                        "seconds": seconds,
                        "estimated": algorithm in replayed,
                        "passes": edit.passes,
                        "kept": len(edit.kept),
                        "withheld": edit.stopped is not None,
                        "same_as_M": np.array_equal(edit.kept, plain.kept),
                    }
                )
    return rows


def _matrix_and_cost(distances: CountedDistances) -> tuple[np.ndarray, float]:
    """All the distances, and the seconds that one takes when it is asked for singly."""
    everything = np.arange(len(distances))
    distances.to(0, everything[:2])
    start, before = time.thread_time(), distances.calls
    for prototype in everything[:16]:
        distances.to(prototype, everything)
    cost = (time.thread_time() - start) / max(distances.calls - before, 1)
    return distances.matrix(), cost


def _rules_without(rule: str) -> tuple[str, ...]:
    if rule not in ("none", *BOUND_RULES):
        raise InputError(f"rules_off must hold none, {', '.join(BOUND_RULES)}, not {rule!r}")
    return tuple(each for each in BOUND_RULES if each != rule)


def _settings(values: dict[str, list[Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
    base = {factor: each[0] for factor, each in values.items()}
    for factor, each in values.items():
        if len(set(each)) > 1 or factor == "objects":
            size = {"objects": max(values["objects"])} if factor == "dimension" else {}
            for value in dict.fromkeys(each):
                yield factor, base | size | {factor: value}
