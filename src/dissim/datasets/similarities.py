"""Telling similarities from dissimilarities, whatever their diagonal holds."""

import numpy as np

from dissim.base.errors import InputError

SAMPLE = 300
FEWEST = 8
# Past this, the `clustering` of a matrix says for certain what it holds.
CERTAIN = 0.02


def clustering(square: np.ndarray) -> float:
    """From -1 to 1: positive for similarities, and negative for dissimilarities.

    Two objects that are near a third are near each other. So among similarities it is the large
    values that close triangles, and among dissimilarities the small ones. This is the third moment
    of the eigenvalues, once the diagonal and each object's mean are taken away. It is 0 where
    chance could give as much.
    """
    some = np.linspace(0, len(square) - 1, min(len(square), SAMPLE)).astype(int)
    count, apart = len(some), ~np.eye(len(some), dtype=bool)
    if count < FEWEST:
        return 0
    values = square[np.ix_(some, some)].astype(np.float64)
    values = (values + values.T) * apart
    values /= np.abs(values).max() or 1
    # These effects of single objects fit the values off the diagonal best, by least squares.
    effects = (values.sum(axis=1) - values.sum() / (2 * count - 2)) / (count - 2)
    centred = (values - effects - effects[:, None]) * apart
    size = np.linalg.norm(centred)
    if not size > 1e-9 * np.linalg.norm(values):
        return 0
    moment = float(np.sum(centred @ centred * centred) / size**3)
    return moment if abs(moment) > 8 / count**1.5 else 0


def scores_itself_highest(square: np.ndarray) -> bool:
    """Whether nearly every object has a larger value with itself than with others on average."""
    own = square.diagonal()
    return len(square) > 1 and bool(np.mean(own > square.mean(axis=1)) > 0.9)


def holds_similarities(square: np.ndarray) -> bool:
    """Whether a matrix of objects against themselves cannot be one of dissimilarities."""
    return scores_itself_highest(square) or clustering(square) > CERTAIN


def refuse_similarities(D: np.ndarray) -> None:
    """Raise if a square (n, n) or (n, n, p) array that was given as precomputed holds them."""
    if D.shape[0] == D.shape[1] and any(map(holds_similarities, np.atleast_3d(D).T)):
        raise InputError(
            "X holds similarities: objects that are alike have the larger values. Give "
            "dissimilarities, such as X.max() - X with zeros on the diagonal"
        )
