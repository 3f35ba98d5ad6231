"""Editing and the selection of prototypes."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.harness import Case, SelfTimed, SkippedError, case
from benchmarks.inputs import mnist

Data = tuple[np.ndarray, np.ndarray]


def gaussians(count: int, dimension: int) -> Data:
    """Two classes with unit covariance and means 2 apart."""
    y = np.arange(count) * 2 // count
    means = np.eye(2, dimension) * 2**0.5
    return np.random.default_rng(7).normal(size=(count, dimension)) + means[y], y


def pixels(count: int) -> Data:
    images, labels = mnist()
    return images[:count].reshape(count, -1).astype(np.float32), labels[:count]


def kept_by(name: str, *data: Any, **options: Any) -> np.ndarray:
    import dissim

    return dissim.edit(name, *data, **options).kept


def overlap(least: float) -> Callable[[Any, Any], bool]:
    return lambda ours, theirs: len(np.intersect1d(ours, theirs)) >= least * len({*ours, *theirs})


@case("Editing: Multiedit, 10,000 vectors in 16 dimensions")
def against_r() -> Case:
    if not shutil.which("Rscript"):
        raise SkippedError("R is not installed")
    X, y = gaussians(10_000, 16)

    def in_r() -> SelfTimed:
        with tempfile.NamedTemporaryFile() as file:
            np.column_stack([y, X]).tofile(file.name)
            script = (
                "x <- matrix(readBin(commandArgs(TRUE), 'double', 170000), ncol=17, byrow=TRUE);"
                "library(class); set.seed(0);"
                "time <- system.time(kept <- multiedit(x[, -1], factor(x[, 1]), trace=FALSE));"
                "cat(time[['elapsed']], kept - 1)"
            )
            seconds, *kept = subprocess.check_output(["Rscript", "-e", script, file.name]).split()
        return SelfTimed(np.array(kept, int), float(seconds))

    return Case(
        partial(kept_by, "multiedit", X, y),
        {"R class::multiedit": in_r},
        # Two runs of either, with other shuffles, share about 70% of what they keep.
        lambda ours, theirs: overlap(0.6)(ours, theirs) and abs(len(ours) / len(theirs) - 1) < 0.05,
        remark=lambda ours, theirs: f"{len(ours):,} and {len(theirs):,} kept, by other shuffles",
        compiles=True,
    )


def plain_multiedit(y: np.ndarray, nearest: Callable[[np.ndarray, np.ndarray], Any]) -> np.ndarray:
    """Multiedit with dissim's shuffles, around a library's search within a block."""
    generator, kept, clean = np.random.default_rng(0), np.arange(len(y)), 0
    while clean < 5:
        parts = [np.sort(part) for part in np.array_split(generator.permutation(kept), 3)]
        left = [a[y[a] == y[b[nearest(a, b)]]] for a, b in pairwise([*parts, parts[0]])]
        left = np.sort(np.concatenate(left))
        if len(np.unique(y[left])) < len(np.unique(y)):
            break
        kept, clean = left, clean + 1 if len(left) == len(kept) else 0
    return kept


def multiedit_by_scikit_learn(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    from sklearn.metrics import pairwise_distances_argmin

    return plain_multiedit(y, lambda a, b: pairwise_distances_argmin(X[a], X[b]))


def multiedit_by_tree(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    from scipy.spatial import KDTree

    return plain_multiedit(y, lambda a, b: KDTree(X[b]).query(X[a], workers=-1)[1])


@case("Editing: Multiedit, 3,000 MNIST digits")
def digits() -> Case:
    X, y = pixels(3000)
    peer = {"a loop around scikit-learn's search": partial(multiedit_by_scikit_learn, X, y)}
    return Case(partial(kept_by, "multiedit", X, y), peer)


@case("Editing: Multiedit, 100,000 vectors in 2 dimensions")
def plane() -> Case:
    X, y = gaussians(100_000, 2)
    peer = {"a loop around SciPy's k-d tree": partial(multiedit_by_tree, X, y)}
    return Case(partial(kept_by, "multiedit", X, y), peer)


@case("Editing: Wilson, 20,000 MNIST digits")
def wilson() -> Case:
    X, y = pixels(20_000)
    # With more classes, the libraries break tied votes differently.
    y = y % 2

    def peer() -> np.ndarray:
        from imblearn.under_sampling import EditedNearestNeighbours

        sampler = EditedNearestNeighbours(sampling_strategy="all", kind_sel="mode", n_jobs=-1)
        sampler.fit_resample(X, y)
        return np.sort(sampler.sample_indices_)

    return Case(partial(kept_by, "wilson", X, y), {"imbalanced-learn": peer}, overlap(0.999))


@case("Editing: k-medoids, 200 of 16,000 vectors")
def medoids() -> Case:
    X, y = gaussians(16_000, 64)

    def ours() -> np.ndarray:
        import dissim

        return dissim.select("k_medoids", X, y, 100)

    def peer() -> np.ndarray:
        from kmedoids import fasterpam
        from sklearn.metrics import euclidean_distances

        classes = [np.flatnonzero(y == label) for label in (0, 1)]
        found = (fasterpam(euclidean_distances(X[each]), 100, random_state=0) for each in classes)
        return np.hstack([each[one.medoids] for each, one in zip(classes, found, strict=True)])

    def agree(*answers: np.ndarray) -> bool:
        # The random starts differ, so what is compared is the criterion reached.
        ours, theirs = (cdist(X, X[chosen]).min(axis=1).mean() for chosen in answers)
        return abs(ours / theirs - 1) < 0.01

    return Case(ours, {"scikit-learn, then kmedoids": peer}, agree)
