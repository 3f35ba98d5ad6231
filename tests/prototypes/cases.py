"""Awkward data, and plain transcriptions of the published algorithms."""

from collections import Counter

import numpy as np
from hypothesis import strategies as st
from scipy.spatial.distance import cdist


def points(kind, count, generator):
    if kind == "lattice":
        return generator.integers(4, size=(count, 3)).astype(float)
    if kind == "tenths":
        # CountedDistances that are equal on paper, and differ in their last bits.
        return 100 + generator.integers(12, size=(count, 2)) * 0.1
    if kind == "line":
        # Every triangle is flat, so that every bound is tight.
        return generator.integers(60, size=(count, 1)) * np.array([0.1, 0.7])
    if kind == "duplicates":
        return generator.normal(size=(7, 2))[generator.integers(7, size=count)]
    return generator.normal(size=(count, 3))


KINDS = ("lattice", "tenths", "line", "duplicates", "gaussian")


def problem(kind, count, classes, seed):
    """Classes in stripes, with a tenth of the labels drawn at random."""
    generator = np.random.default_rng(seed)
    X = points(kind, count, generator)
    y = np.argsort(np.argsort(X[:, 0], kind="stable")) * classes // count
    noisy = generator.random(count) < 0.1
    y[noisy] = generator.integers(classes, size=noisy.sum())
    return X, np.unique(y, return_inverse=True)[1]


problems = st.builds(
    problem, st.sampled_from(KINDS), st.integers(6, 150), st.integers(1, 5), st.integers(0, 999)
)


@st.composite
def matrices(draw):
    """A matrix full of ties, symmetric or not, and its labels."""
    X, y = draw(problems)
    D = np.round(10 * cdist(X, X))
    if draw(st.booleans()):
        D += np.random.default_rng(0).integers(-1, 3, size=D.shape)
    return D, y


def nearest(D, x, candidates):
    return min(candidates, key=lambda other: (D[x, other], other))


def plain_multiedit(D, y, blocks=3, patience=5, seed=0):
    """The listing of M. Returns the objects kept, the passes and the distances read."""
    generator = np.random.default_rng(seed)
    kept, clean, passes, calls = list(range(len(y))), 0, 0, 0
    while clean < patience:
        parts = [part.tolist() for part in np.array_split(generator.permutation(kept), blocks)]
        left = set(kept)
        for b, part in enumerate(parts):
            following = parts[(b + 1) % blocks]
            for x in part:
                calls += len(following)
                if y[nearest(D, x, following)] != y[x]:
                    left.remove(x)
        passes += 1
        if len(left) < blocks or {y[x] for x in left} != set(y):
            break
        clean = clean + 1 if len(left) == len(kept) else 0
        kept = sorted(left)
    return kept, passes, calls


def outvoted(D, y, x, objects, k):
    voters = sorted((o for o in objects if o != x), key=lambda other: (D[x, other], other))[:k]
    return Counter(y[voters]).most_common(1)[0][0] != y[x]
