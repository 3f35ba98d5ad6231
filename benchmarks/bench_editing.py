"""Editors against R and imbalanced-learn, and selectors against plain SciPy."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.harness import Case, SkippedError, case
from benchmarks.inputs import mnist

Data = tuple[np.ndarray, np.ndarray]


def gaussians(count: int, dimension: int, classes: int = 2) -> Data:
    """Classes in turn, with unit covariance. Two have means 2 apart; more lie at random."""
    generator = np.random.default_rng(7)
    y = np.arange(count) * classes // count
    means = (
        generator.normal(size=(classes, dimension))
        if classes > 2
        else np.eye(2, dimension) * 2**0.5
    )
    return generator.normal(size=(count, dimension)) + means[y], y


def pixels(count: int) -> Data:
    images, labels = mnist()
    return images[:count].reshape(count, -1).astype(np.float32), labels[:count]


def kept_by(name: str, *data: Any, **options: Any) -> np.ndarray:
    import dissim

    return dissim.edit(name, *data, **options).kept


def kept_by_peer(name: str, X: np.ndarray, y: np.ndarray, **options: Any) -> np.ndarray:
    from imblearn import under_sampling

    sampler = getattr(under_sampling, name)(**{"sampling_strategy": "all"} | options)
    sampler.fit_resample(X, y)
    return np.sort(sampler.sample_indices_)


def overlap(least: float) -> Callable[[Any, Any], bool]:
    return lambda ours, theirs: len(np.intersect1d(ours, theirs)) >= least * len({*ours, *theirs})


def against_r(apart: float) -> Case:
    if not shutil.which("Rscript"):
        raise SkippedError("R is not installed")
    X, y = gaussians(10_000, 16)
    X[:, :2] += (apart - 2) / 2**0.5 * np.eye(2)[y]

    def in_r() -> np.ndarray:
        with tempfile.NamedTemporaryFile() as file:
            np.column_stack([y, X]).tofile(file.name)
            script = (
                "x <- matrix(readBin(commandArgs(TRUE), 'double', 170000), ncol=17, byrow=TRUE);"
                "set.seed(0); cat(class::multiedit(x[, -1], factor(x[, 1]), trace=FALSE) - 1)"
            )
            return np.array(
                subprocess.check_output(["Rscript", "-e", script, file.name]).split(), int
            )

    return Case(
        partial(kept_by, "multiedit", X, y),
        {"R class::multiedit": in_r},
        # Two runs of either, with other shuffles, share about 70% of what they keep.
        lambda ours, theirs: overlap(0.6)(ours, theirs) and abs(len(ours) / len(theirs) - 1) < 0.05,
        target=100,
        remark=lambda ours, theirs: (
            f"other shuffles: {len(ours):,} and {len(theirs):,} kept; ours spends over half of its "
            "time listing neighbours from all pairs, and the rest in passes on one thread"
        ),
        compiles=True,
    )


for apart in 2, 4:
    case(f"Editing: Multiedit, 10,000 vectors in 16 dimensions, class means {apart} apart")(
        partial(against_r, apart)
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


def multiedit_case(data: Callable[[], Data], peer: str, search: Callable[..., Any]) -> Case:
    X, y = data()

    def passes(*_: Any) -> str:
        import dissim

        edit = dissim.multiedit(X, y)
        limit = "; ours builds its lists in that tree too, and makes its passes on one thread"
        return f"{edit.passes} passes" + limit * (edit.algorithm == "ranked+M2")

    return Case(partial(kept_by, "multiedit", X, y), {peer: partial(search, X, y)}, remark=passes)


BRUTE = ("a loop around scikit-learn's search", multiedit_by_scikit_learn)
TREE = ("a loop around SciPy's k-d tree", multiedit_by_tree)
for title, data, peer in [
    ("200 vectors in 5 dimensions", partial(gaussians, 200, 5), TREE),
    ("20,000 vectors in 2 dimensions", partial(gaussians, 20_000, 2), TREE),
    ("5,000 vectors of 100 classes", partial(gaussians, 5000, 32, 100), BRUTE),
    ("3,000 MNIST digits", partial(pixels, 3000), BRUTE),
]:
    case(f"Editing: Multiedit, {title}")(partial(multiedit_case, data, *peer))


@case("Editing: Multiedit, 2,000 strings of 200 letters")
def strings() -> Case:
    generator, y = np.random.default_rng(0), np.arange(2000) % 2
    shares = [[0.28, 0.22, 0.25, 0.25], [0.22, 0.28, 0.25, 0.25]]
    words = ["".join(generator.choice(list("ACGT"), 200, p=shares[label])) for label in y]

    def peer() -> np.ndarray:
        from rapidfuzz import distance, process

        D = process.cdist(words, words, scorer=distance.Levenshtein.distance, workers=-1)
        return plain_multiedit(y, lambda a, b: D[np.ix_(a, b)].argmin(axis=1))

    return Case(
        partial(kept_by, "multiedit", words, y, measure="levenshtein"),
        {"RapidFuzz's matrix, then NumPy": peer},
        remark="both spend their time in RapidFuzz, on each pair once",
    )


def wilson_by_peer(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return kept_by_peer("EditedNearestNeighbours", X, y, kind_sel="mode", n_jobs=-1)


def repeated_by_peer(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    # Its own repeating class has further reasons to stop.
    kept = np.arange(len(y))
    while len(left := wilson_by_peer(X[kept], y[kept])) < len(kept):
        kept = kept[left]
    return kept


def all_knn_by_peer(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    from sklearn.neighbors import NearestNeighbors

    agrees = y[NearestNeighbors(n_neighbors=3, n_jobs=-1).fit(X).kneighbors()[1]] == y[:, None]
    return np.flatnonzero(agrees[:, 0] & (agrees[:, 1] | agrees[:, 2]))


def editor_case(name: str, data: Callable[[], Data], peer: str, work: Callable[..., Any]) -> Case:
    X, y = data()
    y = y % 2  # With more classes, the libraries break tied votes differently.
    limit = "both spend their time in BLAS, dissim in float32 and on half of the pairs"
    remark = limit if X.shape[1] > 64 else ""
    return Case(partial(kept_by, name, X, y), {peer: partial(work, X, y)}, remark=remark)


WILSON = ("imbalanced-learn", wilson_by_peer)
TOMEK = ("imbalanced-learn", partial(kept_by_peer, "TomekLinks", n_jobs=-1))
USUAL = ("10,000 vectors in 16 dimensions", partial(gaussians, 10_000, 16))
for title, name, (size, data), peer in [
    ("Wilson", "wilson", USUAL, WILSON),
    ("Wilson", "wilson", ("200 vectors in 5 dimensions", partial(gaussians, 200, 5)), WILSON),
    ("Wilson", "wilson", ("20,000 vectors in 3 dimensions", partial(gaussians, 20_000, 3)), WILSON),
    ("Wilson", "wilson", ("10,000 MNIST digits", partial(pixels, 10_000)), WILSON),
    ("repeated Wilson", "repeated_wilson", USUAL, ("imbalanced-learn, looped", repeated_by_peer)),
    ("all-kNN", "all_knn", USUAL, ("scikit-learn's neighbours", all_knn_by_peer)),
    ("Tomek links", "tomek", USUAL, TOMEK),
]:
    case(f"Editing: {title}, {size}")(partial(editor_case, name, data, *peer))


def condense_by_peer(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return kept_by_peer("CondensedNearestNeighbour", X, y, sampling_strategy=[0], random_state=0)


@case("Editing: condensing, 2,000 vectors in 16 dimensions")
def condensing() -> Case:
    X, y = (part[:2000] for part in gaussians(3000, 16))
    seed = np.random.RandomState(0).randint(1500)
    rule = {"store": [seed, *np.flatnonzero(y)], "shuffle": False, "max_passes": 1}
    return Case(
        partial(kept_by, "condense", X, y, **rule),
        {"imbalanced-learn": partial(condense_by_peer, X, y)},
        target=20,
        remark="by its rule: one pass, from a store of the smaller class",
    )


@case("Editing: Multiedit then condensing, 3,000 vectors in 16 dimensions")
def edited_and_condensed() -> Case:
    X, y = gaussians(3000, 16)

    def peer() -> np.ndarray:
        kept = multiedit_by_scikit_learn(X, y)
        order = kept[np.random.default_rng(0).permutation(len(kept))]
        store, size = [order[0]], 0
        while size < len(store):
            size = len(store)
            for x in order:
                if y[store[cdist(X[[x]], X[store]).argmin()]] != y[x]:
                    store.append(x)
        return np.sort(store)

    return Case(partial(kept_by, "multiedit_condense", X, y), {BRUTE[0]: peer})


def plain_farthest_first(X: np.ndarray, count: int, start: int) -> np.ndarray:
    chosen, remoteness = [start], np.inf
    while len(chosen) < count:
        remoteness = np.minimum(remoteness, cdist(X[chosen[-1:]], X)[0])
        chosen.append(remoteness.argmax())
    return np.array(chosen)


def plain_k_centres(X: np.ndarray, count: int, start: int) -> np.ndarray:
    centres, before = plain_farthest_first(X, count, start), None
    while not np.array_equal(centres, before):
        cluster = cdist(X, X[centres]).argmin(axis=1)
        # A centre comes first in its group, so that it stays unless another is better.
        groups = [np.r_[centres[each], np.flatnonzero(cluster == each)] for each in range(count)]
        before = centres
        centres = np.array([each[cdist(X[each], X[each]).max(axis=0).argmin()] for each in groups])
    return centres


def plain_k_medoids(X: np.ndarray, count: int, start: int) -> np.ndarray:
    from kmedoids import fasterpam
    from sklearn.metrics import euclidean_distances

    return fasterpam(euclidean_distances(X), count, random_state=start).medoids


def plain_mode_seeking(X: np.ndarray, count: int, _: int) -> np.ndarray:
    from sklearn.metrics import euclidean_distances

    D = euclidean_distances(X)
    order = D.argsort(axis=1)
    sparseness = np.sort(D, axis=1)[:, int(len(X) ** 0.5)]
    denser = sparseness[order] < sparseness[:, None]
    reign = np.where(denser.any(axis=1), denser.argmax(axis=1), len(X))
    return np.lexsort((sparseness, -reign))[:count]


def selected_by(name: str, X: np.ndarray, y: np.ndarray, count: int) -> np.ndarray:
    import dissim

    return dissim.select(name, X, y, count)


def selector_case(name: str, peer: str, plain: Callable[..., Any], cost: Any) -> Case:
    X, y = gaussians(4000, 64)

    def by_class() -> np.ndarray:
        # The objects from which dissim starts.
        seeds = np.random.default_rng(0).integers(2**63, size=2)
        starts = [int(np.random.default_rng(seed).integers(2000)) for seed in seeds]
        return np.hstack([np.flatnonzero(y == c)[plain(X[y == c], 100, starts[c])] for c in (0, 1)])

    def agree(*answers: np.ndarray) -> bool:
        if cost is None:
            return overlap(0.95)(*answers)
        # The random starts differ, so what is compared is the criterion reached.
        ours, theirs = (cost(cdist(X, X[chosen]).min(axis=1)) for chosen in answers)
        return abs(ours / theirs - 1) < 0.01

    limit = "ours computes each class's whole matrix, and the peer only the parts it needs"
    remark = limit if name == "k_centres" else ""
    return Case(partial(selected_by, name, X, y, 100), {peer: by_class}, agree, remark=remark)


for title, *arguments in [
    ("farthest-first", "farthest_first", "a loop around SciPy", plain_farthest_first, None),
    ("k-centres", "k_centres", "a loop around SciPy", plain_k_centres, None),
    ("k-medoids", "k_medoids", "scikit-learn, then kmedoids", plain_k_medoids, np.mean),
    ("mode seeking", "mode_seeking", "scikit-learn, then NumPy", plain_mode_seeking, None),
]:
    case(f"Selection: {title}, 200 of 4,000 vectors")(partial(selector_case, *arguments))


@case("Selection: forward, 100 of 2,000 vectors")
def forward() -> Case:
    X, y = gaussians(2000, 16)

    def peer() -> np.ndarray:
        D = cdist(X, X)
        best, right = np.full(len(y), 2 * D.max()), np.zeros(len(y), bool)
        np.fill_diagonal(D, np.inf)
        chosen: list[int] = []
        for label in [0, 1] * 50:
            free = np.setdiff1d(np.flatnonzero(y == label), chosen)
            rows = D[free]
            gains = (rows < best).astype(np.float32) @ ((y == label) - right.astype(np.float32))
            tied = gains == gains.max()
            chosen.append(free[tied][np.minimum(rows[tied], best).sum(axis=1).argmin()])
            right = np.where(D[chosen[-1]] < best, y == label, right)
            best = np.minimum(best, D[chosen[-1]])
        return np.array(chosen)

    return Case(partial(selected_by, "forward", X, y, 50), {"SciPy, then NumPy": peer}, overlap(1))


@case("Selection: random, 2,000 of 20,000 vectors")
def at_random() -> Case:
    X, y = gaussians(20_000, 16, 100)
    sizes = dict.fromkeys(range(100), 20)
    peer = partial(kept_by_peer, "RandomUnderSampler", X, y, sampling_strategy=sizes)
    return Case(
        partial(selected_by, "random", X, y, 20),
        {"imbalanced-learn": peer},
        lambda *answers: all((np.bincount(y[np.unique(each)]) == 20).all() for each in answers),
    )
