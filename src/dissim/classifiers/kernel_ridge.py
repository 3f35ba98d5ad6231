"""Kernel ridge: a linear least-squares classifier on similarities to the prototypes.

With similarities K = exp(-D) among the prototypes and class indicators Y, its weights solve
(K + ridge I) W = Y. Where the LNC inverts a covariance, which peaks and turns singular as the
prototypes approach the objects in number, this shrinks towards K and has no such point.

Reference: Rifkin and Klautau, "In defense of one-vs-all classification", JMLR 5 (2004).
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import get_lapack_funcs

from dissim.base.lapack import cholesky, invert_factor
from dissim.base.threads import blocks, thread_map

PANEL = 750


class Solution(NamedTuple):
    """`weights` (n, C), the `held_out` scores (n, C) if asked for, and the ridge really used."""

    weights: np.ndarray
    held_out: np.ndarray
    ridge: float


def _factor(matrix: np.ndarray, ridge: float) -> tuple[np.ndarray, float]:
    """The lower Cholesky factor of `matrix` + ridge I, with the ridge raised until it exists."""
    while True:
        factor, failed = cholesky(matrix, ridge)
        if not failed:
            return factor, ridge
        ridge *= 4


def solve_ridge(
    similarities: np.ndarray,
    targets: np.ndarray,
    ridge: float,
    groups: np.ndarray | None = None,
    *,
    definite: bool = True,
) -> Solution:
    """Fit the rule with all n training objects as prototypes.

    Parameters
    ----------
    similarities : (n, n) array
    targets : (n, C) array
    groups : (n,) array of group numbers, optional
        If given, each object also gets the exact scores of the rule fitted without its group,
        neither as training objects nor as prototypes.
    definite : bool
        Whether the similarities are known to be symmetric and positive semi-definite. If not,
        the ridge is raised to twice the size of their most negative eigenvalue or more.
    """
    targets = targets.astype(similarities.dtype)
    if not definite:
        ridge = _factor(similarities + similarities.T, ridge)[1]
    symmetric = definite or np.array_equal(similarities, similarities.T)
    if symmetric:
        rounding = 4 * len(targets) * float(np.finfo(similarities.dtype).eps)
        factor, ridge = _factor(similarities, max(ridge, rounding))
        (potrs,) = get_lapack_funcs(("potrs",), (factor,))
        weights = potrs(factor, targets, lower=True)[0]
        # The inverse is this times its transpose, of which only the groups' blocks are needed.
        inverse = None if groups is None else invert_factor(factor).T
    else:
        inverse = np.linalg.inv(similarities + ridge * np.eye(len(targets)))
        weights = inverse @ targets
    held_out = targets.astype(np.float64)
    if groups is not None and inverse is not None:
        order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)[groups]
        for size in np.unique(sizes):
            members = order[sizes[order] == size].reshape(-1, size)
            if not symmetric:
                own = inverse[members[:, :, None], members[:, None, :]]
            elif size == 1:
                own = np.einsum("ij,ij->i", inverse, inverse)[members, None]
            else:
                own = np.array([rows @ rows.T for rows in map(inverse.__getitem__, members)])
            held_out[members] -= np.linalg.solve(own, weights[members])
    return Solution(np.ascontiguousarray(weights), held_out, ridge)


class NormalEquations:
    """The same rule for more objects than prototypes, gathered block by block."""

    def __init__(self, n_prototypes: int, n_classes: int) -> None:
        self.products = np.zeros((n_prototypes, n_prototypes))
        self.sums = np.zeros((n_prototypes, n_classes))

    def add(self, similarities: np.ndarray, targets: np.ndarray, n_jobs: int) -> None:
        """Take in (m, r) float64 similarities with their (m, C) targets."""

        def add_tile(tile: tuple[slice, slice]) -> None:
            self.products[tile] += similarities[:, tile[0]].T @ similarities[:, tile[1]]

        # Only the upper triangle is filled, which is all that `_factor` reads.
        panels = blocks(len(self.sums), PANEL)
        thread_map(add_tile, [(a, b) for k, a in enumerate(panels) for b in panels[k:]], n_jobs)
        self.sums += similarities.T @ targets

    def solve(self, ridge: float, penalty: np.ndarray | None) -> np.ndarray:
        """Minimise the squared error plus ridge W' penalty W, the default penalty being I."""
        if penalty is None:
            factor = _factor(self.products, ridge)[0]
        else:
            # Equal prototypes leave even the penalised equations singular.
            rounding = 1e-13 * self.products.trace() + 1e-4 * ridge
            factor = _factor(self.products + ridge * penalty, rounding)[0]
        (potrs,) = get_lapack_funcs(("potrs",), (factor,))
        return np.ascontiguousarray(potrs(factor, self.sums, lower=True)[0])
