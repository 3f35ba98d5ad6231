"""The pseudo-Euclidean embedding of a matrix of dissimilarities."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dissim.base.checks import check_choice, check_number
from dissim.base.errors import InputError
from dissim.base.sampling import Seed, sample_indices
from dissim.base.threads import blocks, serial_blas

SAMPLE = 1000
# The signs of the eigenvalues that each choice of `axes` keeps.
SIGNS = {"all": (1, -1), "positive": (1,), "negative": (-1,)}


@dataclass(frozen=True, eq=False)
class Embedding:
    """Points whose squared distances, with the negative axes subtracted, are the matrix's.

    Attributes
    ----------
    spectrum : (m,) array
        All eigenvalues of the m objects that span the space, from largest to most negative.
    eigenvalues : (k,) array
        Those of the axes: the positive ones, then the negative ones, each by falling size.
    coordinates : (n, k) array
    basis : (m,) array
        The indices of the objects that span the space: all of them, or a sample.
    """

    spectrum: np.ndarray
    eigenvalues: np.ndarray
    coordinates: np.ndarray
    basis: np.ndarray
    _mean_squares: np.ndarray
    _projection: np.ndarray

    @property
    def signature(self) -> tuple[int, int]:
        """The numbers of positive and of negative axes."""
        return int((self.eigenvalues > 0).sum()), int((self.eigenvalues < 0).sum())

    @property
    def map(self) -> np.ndarray:
        """The (n, 2) coordinates on the two leading positive axes, zero where there is none."""
        leading = self.coordinates[:, : min(2, self.signature[0])]
        return np.pad(leading, ((0, 0), (0, 2 - leading.shape[1])))

    def project(self, D: ArrayLike) -> np.ndarray:
        """Place new objects, from their dissimilarities to the n objects or to `basis` alone.

        Parameters
        ----------
        D : (t, n) or (t, m) array

        Returns
        -------
        (t, k) array
        """
        D = np.atleast_2d(D)
        if D.ndim != 2 or D.shape[1] not in (len(self.coordinates), len(self.basis)):
            raise InputError(
                f"Expected dissimilarities to {len(self.coordinates)} objects, not an array of "
                f"shape {D.shape}"
            )
        squares = checked(D if D.shape[1] == len(self.basis) else D[:, self.basis]) ** 2
        squares -= self._mean_squares
        squares -= squares.mean(axis=1, keepdims=True)
        with serial_blas():
            return squares @ self._projection


def embed(
    D: ArrayLike,
    *,
    dimensions: int | None = None,
    axes: str = "all",
    sample: int | None = SAMPLE,
    random_state: Seed = 0,
) -> Embedding:
    """Embed objects as Q |Λ|^½, where Q Λ Qᵀ = −½ J D² J and J centres.

    For Euclidean distances this is classical scaling. An asymmetric matrix is averaged with its
    transpose, and its diagonal is taken as zero.

    Parameters
    ----------
    D : (n, n) array
    dimensions : int, optional
        Keep this many axes, those with the eigenvalues of largest size. By default all whose
        eigenvalues are not zero to rounding.
    axes : {"all", "positive", "negative"}
        Which axes to choose from, by the sign of their eigenvalues.
    sample : int or None
        Of more objects than this, a random sample spans the space and the rest are projected.
    random_state : int

    References
    ----------
    The routine `pe_em` of DisTools, by Duin and Pękalska.
    """
    D = as_square(D)
    check_choice("axes", axes, SIGNS)
    if dimensions is not None:
        check_number("dimensions", dimensions, 1)
    if sample is not None:
        check_number("sample", sample, 2)
    basis = sample_indices(len(D), sample, np.random.default_rng(random_state))
    squares = symmetric(checked(among(D, basis))) ** 2
    with serial_blas():
        values, vectors = np.linalg.eigh(inner_products(squares))
    values = without_rounding(values, D.dtype)
    order = np.argsort(-abs(values), kind="stable")
    order = order[np.isin(np.sign(values[order]), SIGNS[axes])][:dimensions]
    order = order[np.argsort(values[order] < 0, kind="stable")]
    kept, vectors = values[order], vectors[:, order]
    # An eigenvector's sign is arbitrary, and would mirror the map from one machine to the next.
    vectors *= np.sign(vectors[abs(vectors).argmax(axis=0), np.arange(len(kept))])
    lengths = np.sqrt(abs(kept))
    coordinates = np.empty((len(D), len(kept)))
    coordinates[basis] = vectors * lengths
    projection = vectors * (-0.5 * np.sign(kept) / lengths)
    embedding = Embedding(values[::-1], kept, coordinates, basis, squares.mean(axis=0), projection)
    others = np.delete(np.arange(len(D)), basis)
    for block in blocks(len(others), 1024):
        rows = others[block]
        there, back = checked(D[np.ix_(rows, basis)]), checked(D[np.ix_(basis, rows)])
        coordinates[rows] = embedding.project((there + back.T) / 2)
    return embedding


def as_square(D: ArrayLike) -> np.ndarray:
    """`D` as an array, uncopied, if it is a square matrix of at least two objects."""
    D = np.asarray(D)
    if D.ndim != 2 or D.shape[0] != D.shape[1] or len(D) < 2 or D.dtype.kind not in "biuf":
        raise InputError(
            f"Expected a square matrix of numbers for two objects or more, not {D.dtype} of "
            f"shape {D.shape}"
        )
    return D


def among(D: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The square block of the objects `rows`, uncopied if that is all of `D`."""
    return D if len(rows) == len(D) else D[np.ix_(rows, rows)]


def checked(D: np.ndarray) -> np.ndarray:
    """Dissimilarities in float64, if none is negative, infinite or NaN."""
    if D.size and not 0 <= D.min() <= D.max() < np.inf:
        raise InputError("Dissimilarities must be finite, and not negative")
    return D.astype(np.float64, copy=False)


def symmetric(D: np.ndarray) -> np.ndarray:
    """The mean of `D` and its transpose, with a zero diagonal."""
    mean = (D + D.T) / 2
    np.fill_diagonal(mean, 0)
    return mean


def inner_products(squares: np.ndarray) -> np.ndarray:
    """−½ J D² J, from the symmetric D²."""
    means = squares.mean(axis=0)
    return -0.5 * (squares - means - means[:, None] + means.mean())


def precision(dtype: np.dtype) -> float:
    """The relative error that a dissimilarity of this type may owe to rounding."""
    return 4 * float(np.finfo(dtype).eps) if dtype.kind == "f" and dtype.itemsize < 8 else 1e-12


def without_rounding(eigenvalues: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Zero the eigenvalues that rounding in a matrix of this type accounts for."""
    return np.where(abs(eigenvalues) > precision(dtype) * abs(eigenvalues).max(), eigenvalues, 0.0)
