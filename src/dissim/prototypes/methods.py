"""Every editor and selector by name."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dissim.base.checks import check_choice, check_number, check_options, is_precomputed
from dissim.base.errors import InputError, renumbering
from dissim.base.sampling import Seed
from dissim.base.threads import thread_map
from dissim.datasets.dataset import Objects
from dissim.measures.representation import RepresentationLike
from dissim.prototypes import selection
from dissim.prototypes.condensing import condense, multiedit_condense
from dissim.prototypes.distances import MOST_HELD, CountedDistances, checked_matrix, fitted, subset
from dissim.prototypes.multiedit import multiedit
from dissim.prototypes.result import Edit, encode
from dissim.prototypes.wilson import all_knn, repeated_wilson, tomek, wilson

EDITORS: dict[str, Callable[..., Edit]] = {
    "multiedit": multiedit,
    "wilson": wilson,
    "repeated_wilson": repeated_wilson,
    "all_knn": all_knn,
    "tomek": tomek,
    "condense": condense,
    "multiedit_condense": multiedit_condense,
}
RANDOMISED = {"multiedit", "condense", "multiedit_condense"}
SELECTORS = ("random", "farthest_first", "k_centres", "k_medoids", "mode_seeking", "forward")
# For these, the first k of each class are the selection of size k.
NESTED = {"random", "farthest_first", "mode_seeking", "forward"}
# The most objects whose whole matrix a selector may hold: 1.8 GB, and twice that while it works.
MOST_IN_MATRIX = 15_000


def edit(
    name: str,
    X: Objects,
    y: ArrayLike,
    *,
    measure: RepresentationLike = "euclidean",
    random_state: Seed = 0,
    n_jobs: int = -1,
    **options: Any,
) -> Edit:
    """Apply the editor `name`, one of `EDITORS`, with its own `options`.

    The other parameters and the result are those of `multiedit`.
    """
    check_choice("the editor", name, EDITORS)
    check_options(EDITORS[name], options, f"the editor {name}")
    if name in RANDOMISED:
        options["random_state"] = random_state
    return EDITORS[name](X, y, measure, n_jobs=n_jobs, **options)


def select(
    name: str,
    X: Objects,
    y: ArrayLike,
    per_class: int,
    *,
    measure: RepresentationLike = "euclidean",
    random_state: Seed = 0,
    n_jobs: int = -1,
) -> np.ndarray:
    """Select `per_class` prototypes from each class, or all of a smaller class.

    `name` is one of `SELECTORS`; the other parameters are those of `multiedit`.

    Returns
    -------
    int array
        Indices, class after class, each class's in order of selection.
    """
    check_choice("the selector", name, SELECTORS)
    check_number("per_class", per_class, 1)
    classes, labels = encode(X, y)
    at_once = len(labels) if name == "forward" else np.bincount(labels).max()
    if name not in ("random", "farthest_first") and at_once > MOST_IN_MATRIX:
        raise InputError(
            f"{name} would hold all distances among {at_once:,} objects, and the limit is "
            f"{MOST_IN_MATRIX:,}: select from a sample, or use farthest_first"
        )
    if name == "forward":
        chosen = selection.forward(
            CountedDistances(X, measure, n_jobs, labels=labels), labels, per_class
        )
        return chosen[np.argsort(labels[chosen], kind="stable")]
    if is_precomputed(measure):
        X = checked_matrix(X)
    elif name != "random":
        measure = fitted(measure, X, labels, n_jobs)
    # A stream for each class keeps its picks apart from how many the others took.
    seeds = np.random.default_rng(random_state).integers(2**63, size=len(classes))
    # Each thread takes a class of its own, unless their matrices would be large.
    apart = name != "random" and len(classes) > 1 and at_once <= MOST_HELD
    outer, inner = (n_jobs, 1) if apart else (1, n_jobs)

    def pick(label: int) -> np.ndarray:
        members, generator = np.flatnonzero(labels == label), np.random.default_rng(seeds[label])
        if name == "random":
            return generator.permutation(members)[:per_class]
        with renumbering(members):
            distances = CountedDistances(subset(X, members, measure), measure, inner)
        return members[getattr(selection, name)(distances, min(per_class, len(members)), generator)]

    return np.concatenate(thread_map(pick, range(len(classes)), outer))
