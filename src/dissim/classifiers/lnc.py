"""The linear normal-density classifier (LNC), for every number of leading columns at once.

Reference: Pękalska and Duin, "Is combining useful for dissimilarity representations?".
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dissim.base.lapack import cholesky
from dissim.classifiers.combiners import normalise

# A column counts as dependent when those before it explain all but this share of its variance.
SINGULAR = 1e-10


@dataclass(frozen=True)
class Moments:
    """All that the LNC learns from: class priors (C,), means (C, d), and the pooled covariance.

    `pooled_covariance` (G in the paper) has shape (d, d), and a rank of at most `rank`.
    """

    priors: np.ndarray
    means: np.ndarray
    pooled_covariance: np.ndarray
    rank: int


class MomentSums:
    """Gathers `Moments` from blocks of training rows, in memory that does not grow with them.

    `counts` (C,) is the number of objects of each class in all the blocks together.
    """

    def __init__(self, counts: np.ndarray) -> None:
        self.counts = counts
        self.priors = counts / counts.sum()
        self.weights = self.priors / np.maximum(counts - 1, 1)
        self.seen = np.zeros_like(counts)
        self.means = self.scatter = np.empty(0)

    def add(self, block: np.ndarray, labels: np.ndarray) -> None:
        """Take in an (m, d) block with its class numbers."""
        added = np.bincount(labels, minlength=len(self.counts))
        members = labels == np.arange(len(added))[:, None]
        centred = np.array(block, dtype=np.float64, order="C")
        means = (members / np.maximum(added, 1)[:, None]) @ centred
        centred -= means[labels]
        centred *= np.sqrt(self.weights)[labels, None]
        if not self.seen.any():
            self.means, self.scatter = means, centred.T @ centred
        else:
            # Chan's update: sums of raw squares would cancel, as distances lie far from zero.
            share = added / np.maximum(self.seen + added, 1)
            shift = means - self.means
            between = shift * np.sqrt(self.weights * self.seen * share)[:, None]
            self.scatter += centred.T @ centred
            self.scatter += between.T @ between
            self.means += shift * share[:, None]
        self.seen += added

    def moments(self) -> Moments:
        """The moments of all the blocks."""
        rank = int(self.counts.sum() - np.count_nonzero(self.counts))
        return Moments(self.priors, self.means, self.scatter, rank)


def class_moments(features: np.ndarray, labels: np.ndarray, n_classes: int) -> Moments:
    """The `Moments` of an (n, d) array whose rows have class numbers `labels`."""
    sums = MomentSums(np.bincount(labels, minlength=n_classes))
    sums.add(features, labels)
    return sums.moments()


@dataclass(frozen=True)
class LinearRules:
    """K linear classifiers on the same columns: `weights` (d, K, C) and `offsets` (K, C)."""

    weights: np.ndarray
    offsets: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Discriminants (K, n, C) of the rows of `features`, of which d leading columns count."""
        width = len(self.weights)
        products = features[:, :width] @ self.weights.reshape(width, -1)
        return (products.reshape(-1, *self.offsets.shape) + self.offsets).swapaxes(0, 1)

    def log_posteriors(self, features: np.ndarray) -> np.ndarray:
        """The normalised `scores`."""
        return normalise(self.scores(features))


def fit_lnc(
    moments: Moments,
    widths: Sequence[int] | np.ndarray | None = None,
    *,
    regularisation: float = 0.01,
    always: bool = False,
) -> LinearRules:
    """Fit one LNC on the first k columns, for each k in `widths` (default: all columns).

    Each covariance is a leading block of the largest, so one Cholesky factor serves them all.

    Parameters
    ----------
    regularisation : float
        The r of (1 - r) G + r diag(G). With 0, the pseudo-inverse of a singular G is used.
    always : bool
        Whether to regularise every classifier, or only those whose covariance is singular.
    """
    from scipy.linalg import solve_triangular

    widths = np.asarray([moments.means.shape[1]] if widths is None else widths)
    width = widths.max()
    centre = moments.priors @ moments.means[:, :width]
    means = (moments.means[:, :width] - centre).T
    covariance = moments.pooled_covariance[:width, :width]

    weights = np.zeros((width, len(widths), means.shape[1]))
    offsets = np.zeros(weights.shape[1:])
    # Rounding leaves a constant column a tiny variance, which must not pass for information.
    floor = 1e-20 * (moments.means[:, :width] ** 2).max(axis=0) + 1e-200
    variances = np.maximum(covariance.diagonal(), floor)
    regular = 0 if always and regularisation else widths[widths <= moments.rank].max(initial=0)
    factors = [_regular_factor(covariance[:regular, :regular], variances)]
    singular = widths > len(factors[0])
    if not regularisation:
        varying = covariance.diagonal() >= floor
        for index, size in zip(np.flatnonzero(singular), widths[singular], strict=True):
            kept = np.flatnonzero(varying[:size])
            solved = _pseudo_solve(covariance[np.ix_(kept, kept)], means[kept], moments.rank)
            weights[kept, index] = solved
            offsets[index] = -0.5 * (means[kept] * solved).sum(axis=0)
    elif singular.any():
        shrunk = (1 - regularisation) * covariance
        np.fill_diagonal(shrunk, variances)
        factors.append(cholesky(shrunk)[0])

    for factor, chosen in zip(factors, (~singular, singular), strict=False):
        if not chosen.any():
            continue
        size = len(factor)
        whitened = solve_triangular(factor, means[:size], lower=True, check_finite=False)
        leading = whitened[:, None, :] * (np.arange(size)[:, None] < widths[chosen])[:, :, None]
        solved = solve_triangular(
            factor, leading.reshape(size, -1), lower=True, trans="T", check_finite=False
        )
        weights[:size, chosen] = solved.reshape(leading.shape)
        offsets[chosen] = -0.5 * (leading**2).sum(axis=0)
    with np.errstate(divide="ignore"):
        offsets += np.log(moments.priors) - np.tensordot(centre, weights, 1)
    return LinearRules(weights, offsets)


def _pseudo_solve(covariance: np.ndarray, means: np.ndarray, rank: int) -> np.ndarray:
    """The pseudo-inverse of a covariance of at most this rank, times `means`."""
    values, vectors = np.linalg.eigh(covariance)
    kept = values > len(values) * np.spacing(values.max(initial=0))
    # Rounding can lift an eigenvalue that must be zero over that tolerance.
    kept[: max(0, len(values) - rank)] = False
    return (vectors[:, kept] / values[kept]) @ (vectors[:, kept].T @ means)


def _regular_factor(covariance: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The Cholesky factor of the largest leading block that is not singular."""
    if not covariance.size:
        return covariance
    factor, failed = cholesky(covariance)
    if failed:
        return _regular_factor(covariance[: failed - 1, : failed - 1], variances)
    own = covariance.diagonal()
    sound = (factor.diagonal() ** 2 > SINGULAR * own) & (own >= variances[: len(own)])
    size = len(sound) if sound.all() else sound.argmin()
    return factor[:size, :size]
