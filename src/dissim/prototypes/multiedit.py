"""Multiedit, by any of several searches that keep the same objects."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dissim.base.checks import check_choice, check_number, is_precomputed
from dissim.base.errors import InputError
from dissim.base.sampling import Seed
from dissim.datasets.dataset import Objects
from dissim.measures.representation import RepresentationLike
from dissim.prototypes.bounds import BASE_METHODS, ESTIMATORS, SPREADS, choose_bases
from dissim.prototypes.distances import CountedDistances, as_representation
from dissim.prototypes.ranked import RankedSearch, cheapest_search, rank_by_distance
from dissim.prototypes.result import Edit, Editing
from dissim.prototypes.searches import BOUND_RULES, BlockSearch, PrunedSearch

ALGORITHMS = ("auto", "M", "M1", "M2", "ranked")


def multiedit(
    X: Objects,
    y: ArrayLike,
    measure: RepresentationLike = "euclidean",
    *,
    algorithm: str = "auto",
    blocks: int = 3,
    patience: int = 5,
    random_state: Seed = 0,
    shuffle: Callable[[np.ndarray, int], Any] | None = None,
    metric: bool | None = None,
    base_prototypes: int = 30,
    base_method: str = "BP-1",
    spread: str = "minimum",
    estimator: str = "g1",
    rules: Collection[str] = BOUND_RULES,
    n_jobs: int = -1,
) -> Edit:
    """Remove the objects that their neighbours misclassify, until the classes are apart.

    A pass shuffles the objects into blocks, classifies each block by its nearest neighbours in the
    next, and removes the errors. One that would erase a class or leave too few objects to fill the
    blocks is not applied, and ends the run.

    Parameters
    ----------
    X : sequence of n objects, or (n, n) array whose rows are the objects to classify
    y : (n,) array of labels
    measure : str, callable, Measure or Representation
        As in `pairwise`, or "precomputed". A representation adds preprocessing and options.
    algorithm : {"auto", "M", "M1", "M2", "ranked"}
        All keep the same objects. M1 and M2 need a metric.
    blocks : int
        N_B in the paper.
    patience : int
        The run ends after this many passes in a row that remove nothing; I in the paper.
    random_state : int, Generator or None
    shuffle : callable (indices, blocks) -> list of index arrays, optional
        Replaces the random division into blocks of equal size.
    metric : bool, optional
        Declares that a matrix or function obeys the triangle inequality, or forbids relying on it.
    base_prototypes : int
        For M1 and M2, as are the next four: |U| in the paper.
    base_method : {"BP", "BP-1", "BP-n"}
        Whether base prototypes are from any class, at least one from each, or equally from all.
    spread : {"minimum", "sum"}
        What the next base prototype maximises, of its distances to those chosen.
    estimator : {"g1", "g2", "g3"}
    rules : collection of {"prototype", "class", "definitive"}
    n_jobs : int

    Returns
    -------
    Edit
        With `kept`, `removed_by`, `passes`, `distance_calls`, `algorithm` and `stopped`.

    References
    ----------
    P. Aibar and J. Bataller, "An improvement of the Multiedit algorithm using metric space
    properties".
    """
    check_choice("algorithm", algorithm, ALGORITHMS)
    check_choice("base_method", base_method, BASE_METHODS)
    check_choice("spread", spread, SPREADS)
    check_choice("estimator", estimator, ESTIMATORS)
    rules = [rules] if isinstance(rules, str) else rules
    for rule in rules:
        check_choice("each of rules", rule, BOUND_RULES)
    check_number("blocks", blocks, 2)
    check_number("patience", patience, 1)
    check_number("base_prototypes", base_prototypes, 1)
    editing = Editing(X, y)
    labels = editing.labels
    distances = CountedDistances(X, measure, n_jobs, metric, labels)
    if algorithm in ("M1", "M2") and not distances.metric:
        name = "a matrix" if is_precomputed(measure) else as_representation(measure).name
        raise InputError(
            f"{algorithm} prunes by the triangle inequality, which "
            f"{name} is not known to obey: use "
            'algorithm="ranked" or "auto", or pass metric=True if it is a metric'
        )
    if not editing.has_enough(blocks):
        return editing.result(0, algorithm)

    search: BlockSearch | RankedSearch
    if algorithm == "auto":
        search = cheapest_search(distances, labels, blocks)
    elif algorithm == "ranked":
        search = rank_by_distance(distances, labels, blocks)
    elif algorithm == "M":
        search = BlockSearch(distances)
    else:
        bases = choose_bases(distances, labels, base_prototypes, base_method, spread)
        search = PrunedSearch(distances, labels, bases, algorithm, estimator, rules)

    generator = np.random.default_rng(random_state)
    clean_passes = 0
    while clean_passes < patience and not editing.stopped:
        kept = editing.kept
        if shuffle is None:
            parts = np.array_split(generator.permutation(kept), blocks)
        else:
            parts = _checked_parts(shuffle(kept.copy(), blocks), kept, blocks)
        if not all(map(len, parts)):
            editing.stopped = f"Pass {editing.passes + 1} was not made: a block was empty."
            break
        neighbours = search.classify(parts)[kept]
        removed = editing.apply(labels[neighbours] != labels[kept], neighbours, blocks)
        clean_passes = 0 if removed else clean_passes + 1
    return editing.result(distances.calls, search.name)


def _checked_parts(shuffled: Any, kept: np.ndarray, blocks: int) -> list[np.ndarray]:
    parts = [np.array(part, np.int64).ravel() for part in shuffled]
    if len(parts) != blocks or not np.array_equal(np.sort(np.concatenate(parts)), kept):
        raise InputError(f"shuffle must divide the indices that it is given into {blocks} blocks")
    return parts
