"""How far a matrix of dissimilarities is from Euclidean, and how well it separates classes."""

from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from dissim.base.errors import InputError
from dissim.base.sampling import sample_indices
from dissim.base.threads import blocks, serial_blas
from dissim.classifiers.nearest import neighbour_votes
from dissim.evaluation.embedding import (
    SAMPLE,
    among,
    as_square,
    checked,
    inner_products,
    precision,
    symmetric,
    without_rounding,
)

TRIANGLES = 20_000_000
# Triangles are tested in float32, whose rounding stays within this.
TRIANGLE_MARGIN = 1e-6
# Finding a row's neighbour is cheap, so this many times more rows are tried than are sampled.
QUERIES_PER_SAMPLE = 10


class Diagnosis(TypedDict):
    """What `diagnose` finds."""

    objects: int
    sampled: int
    asymmetry: float
    non_metric_fraction: float
    negative_eigenfraction: float
    intrinsic_dimension: float | None
    nn_error: float | None


def diagnose(
    D: ArrayLike,
    labels: ArrayLike | None = None,
    *,
    sample: int | None = SAMPLE,
    random_state: int = 0,
) -> Diagnosis:
    """Describe a square matrix of dissimilarities.

    Parameters
    ----------
    D : (n, n) array
        It may be memory-mapped: only the sampled parts are read.
    labels : (n,) array, optional
    sample : int or None
        Of more objects than this, a random sample is described. None uses every object and every
        triangle, in time that grows as n³.
    random_state : int

    Returns
    -------
    dict of plain numbers
        `objects` and `sampled` count objects. `asymmetry`, `non_metric_fraction`,
        `negative_eigenfraction`, `intrinsic_dimension` and `nn_error` are defined in
        docs/diagnostics.md. The last is None without labels, and the dimension is None when all
        dissimilarities are equal.

    References
    ----------
    The routines `nmf`, `nef`, `intrdim` and `nne` of DisTools, by Duin and Pękalska.
    """
    D = as_square(D)
    generator = np.random.default_rng(random_state)
    rows = sample_indices(len(D), sample, generator)
    part = checked(among(D, rows))
    mean = symmetric(part)
    squares = mean**2
    with serial_blas():
        spectrum = without_rounding(np.linalg.eigvalsh(inner_products(squares)), D.dtype)
    above = ~np.tri(len(rows), dtype=bool)
    sizes, pairs = mean[above], squares[above]
    differences = np.divide(abs(part - part.T)[above], sizes, np.zeros_like(sizes), where=sizes > 0)
    triangles = None if sample is None else TRIANGLES
    margin = max(TRIANGLE_MARGIN, precision(D.dtype))
    queries = sample_indices(len(D), sample and QUERIES_PER_SAMPLE * sample, generator)
    return {
        "objects": len(D),
        "sampled": len(rows),
        "asymmetry": float(differences.mean()),
        "non_metric_fraction": _non_metric_fraction(mean, margin, triangles, generator),
        "negative_eigenfraction": float(
            abs(spectrum[spectrum < 0]).sum() / (abs(spectrum).sum() or 1)
        ),
        "intrinsic_dimension": float(2 / (pairs / pairs.mean()).var()) if np.ptp(pairs) else None,
        "nn_error": None if labels is None else float(_nn_errors(D, labels, queries).mean()),
    }


def _non_metric_fraction(
    D: np.ndarray, margin: float, triangles: int | None, generator: np.random.Generator
) -> float:
    """The share of inequalities d(i, j) ≤ d(i, k) + d(k, j) that fail, over pairs and all k."""
    count, order = len(D), generator.permutation(len(D))
    D = (D[np.ix_(order, order)] / (D.max() or 1)).astype(np.float32)
    # Pairing each i with i + shift, around the circle, lines the rows up without gathering them.
    twice, objects, detours = np.vstack([D, D]), np.arange(count), np.empty_like(D)
    failed = pairs = 0.0
    for shift in 1 + sample_indices(
        count // 2, triangles and max(2, triangles // count**2), generator
    ):
        others = twice[shift : shift + count]
        direct = others[objects, objects] * np.float32(1 - margin)
        # Half way round, every pair comes up from both ends.
        weight = 0.5 if 2 * shift == count else 1
        failed += weight * np.count_nonzero(np.add(D, others, out=detours) < direct[:, None])
        pairs += weight * count
    return float(failed / max(1, pairs * (count - 2)))


def _nn_errors(D: np.ndarray, labels: ArrayLike, queries: np.ndarray) -> np.ndarray:
    """For each query, the share of its equally near nearest neighbours that have another label."""
    if np.shape(labels) != (len(D),):
        raise InputError(f"Expected {len(D)} labels, not an array of shape {np.shape(labels)}")
    classes = np.unique(labels, return_inverse=True)[1]
    errors = np.empty(len(queries))
    for block in blocks(len(queries), 1 + 131072 // len(D)):
        rows = queries[block]
        distances = checked(D[rows])
        distances[np.arange(len(rows)), rows] = np.inf
        votes = neighbour_votes(distances, classes, classes.max() + 1, [1])[0]
        errors[block] = 1 - votes[np.arange(len(rows)), classes[rows]]
    return errors
