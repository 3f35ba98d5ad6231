"""Editors that judge each object by its nearest neighbours among all the others."""

import numpy as np
from numpy.typing import ArrayLike

from dissim.base.checks import check_number
from dissim.base.threads import thread_map
from dissim.datasets.dataset import Objects
from dissim.measures.representation import RepresentationLike
from dissim.prototypes.distances import CountedDistances
from dissim.prototypes.neighbours import k_nearest
from dissim.prototypes.result import Edit, Editing


def wilson(
    X: Objects,
    y: ArrayLike,
    measure: RepresentationLike = "euclidean",
    *,
    neighbours: int = 3,
    n_jobs: int = -1,
) -> Edit:
    """Remove each object that its nearest `neighbours` outvote (Wilson, 1972).

    Of classes with equally many votes, the one with the nearest voter wins. The other parameters
    and the result are those of `multiedit`.
    """
    return _by_votes("wilson", X, y, measure, neighbours, n_jobs)


def all_knn(
    X: Objects,
    y: ArrayLike,
    measure: RepresentationLike = "euclidean",
    *,
    neighbours: int = 3,
    n_jobs: int = -1,
) -> Edit:
    """Remove each object that is outvoted for any k from 1 to `neighbours` (Tomek, 1976)."""
    return _by_votes("all_knn", X, y, measure, neighbours, n_jobs)


def repeated_wilson(
    X: Objects,
    y: ArrayLike,
    measure: RepresentationLike = "euclidean",
    *,
    neighbours: int = 3,
    n_jobs: int = -1,
) -> Edit:
    """Repeat `wilson` on the objects that it keeps, until it removes none (Tomek, 1976)."""
    check_number("neighbours", neighbours, 1)
    editing = Editing(X, y)
    distances = CountedDistances(X, measure, n_jobs, labels=editing.labels)
    if editing.has_enough(neighbours + 1):
        # Spare neighbours stand in for those removed, so that few rows are ever computed again.
        lists = k_nearest(distances, min(2 * neighbours + 6, len(distances) - 1))
        while True:
            voters = _nearest_kept(distances, lists, editing.kept, neighbours)
            winners = _vote(editing.labels, voters)
            outvoted = editing.labels[winners] != editing.labels[editing.kept]
            if not editing.apply(outvoted, winners, neighbours + 1):
                break
    return editing.result(distances.calls, "repeated_wilson")


def tomek(
    X: Objects, y: ArrayLike, measure: RepresentationLike = "euclidean", *, n_jobs: int = -1
) -> Edit:
    """Remove both ends of each Tomek link: two objects of different classes, mutually nearest."""
    editing = Editing(X, y)
    distances = CountedDistances(X, measure, n_jobs, labels=editing.labels)
    if editing.has_enough(2):
        nearest = k_nearest(distances, 1).ravel()
        mutual = nearest[nearest] == editing.kept
        editing.apply(mutual & (editing.labels[nearest] != editing.labels), nearest)
    return editing.result(distances.calls, "tomek")


def _by_votes(
    name: str, X: Objects, y: ArrayLike, measure: RepresentationLike, neighbours: int, n_jobs: int
) -> Edit:
    check_number("neighbours", neighbours, 1)
    editing = Editing(X, y)
    distances = CountedDistances(X, measure, n_jobs, labels=editing.labels)
    labels = editing.labels
    if editing.has_enough(neighbours + 1):
        voters = k_nearest(distances, neighbours)
        winners = _vote(labels, voters)
        if name == "all_knn":
            for fewer in range(1, neighbours):
                others = _vote(labels, voters[:, :fewer])
                winners = np.where(labels[winners] == labels, others, winners)
        editing.apply(labels[winners] != labels, winners)
    return editing.result(distances.calls, name)


def _vote(labels: np.ndarray, voters: np.ndarray) -> np.ndarray:
    """In each row of `voters`, the first of the class that has most of them."""
    votes = labels[voters.T]
    support = np.array([(votes == vote).sum(axis=0) for vote in votes])
    return voters[np.arange(len(voters)), support.argmax(axis=0)]


def _nearest_kept(
    distances: CountedDistances, lists: np.ndarray, kept: np.ndarray, count: int
) -> np.ndarray:
    """The nearest `count` of `kept` to each of them. Lists that have too few are made anew."""
    alive = np.zeros(len(distances), bool)
    alive[kept] = True

    def renew(x: int) -> None:
        row = distances.tile(slice(x, x + 1), slice(0, len(distances))).ravel()
        row = np.where(alive, row, np.inf)
        row[x] = np.inf
        length = min(lists.shape[1], len(kept) - 1)
        lists[x] = np.flatnonzero(~alive)[0]
        lists[x, :length] = np.argsort(row, kind="stable")[:length]

    thread_map(renew, kept[alive[lists[kept]].sum(axis=1) < count], distances.n_jobs)
    listed = alive[lists[kept]]
    return lists[kept][listed & (listed.cumsum(axis=1) <= count)].reshape(-1, count)
