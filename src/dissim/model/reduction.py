"""Small models: choosing the few prototypes that lower kernel ridge's squared error most.

All training objects still fit the weights, so only prediction is cheaper.

Reference: Chen, Cowan and Grant, "Orthogonal least squares learning algorithm for radial basis
function networks", IEEE Transactions on Neural Networks 2 (1991).
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dissim.base.sampling import proportional_sample
from dissim.base.threads import blocks
from dissim.classifiers.kernel_ridge import NormalEquations
from dissim.classifiers.weighting import Hyperparameters, indicators
from dissim.model import fitting
from dissim.model.distance import WeightedSum
from dissim.model.fitting import Fit, TrainingSet, squares_to

# The prototypes are chosen among this many objects, or twice their own number.
CANDIDATES = 3000


def select_forward(
    products: np.ndarray, sums: np.ndarray, labels: np.ndarray, count: int
) -> np.ndarray:
    """Up to `count` columns of a least-squares problem, each the best to add to those before.

    `products` (r, r) and `sums` (r, C) are its normal equations. The first columns chosen are one
    from each class in `labels`.
    """
    factor = np.zeros((count, len(labels)))
    lengths, residuals = products.diagonal().copy(), sums.copy()
    least = 1e-10 * lengths
    chosen: list[int] = []
    lacking = np.ones(len(labels), bool)
    for step in range(count):
        usable = lengths > least
        if not usable.any():
            break
        allowed = usable & lacking if (usable & lacking).any() else usable
        gains = np.square(residuals).sum(axis=1) / np.where(allowed, lengths, np.inf)
        best = int(np.where(allowed, gains, -1).argmax())
        chosen.append(best)
        lacking &= labels != labels[best]
        # One step of a pivoted Cholesky factorisation takes that column out of all the others.
        root = np.sqrt(lengths[best])
        factor[step] = (products[best] - factor[:step, best] @ factor[:step]) / root
        residuals -= np.outer(factor[step], residuals[best] / root)
        lengths -= np.square(factor[step])
        lengths[best] = 0
    return np.array(chosen)


def fit_reduced(
    training: TrainingSet, setting: Hyperparameters, counts: Sequence[int], rng: np.random.Generator
) -> list[tuple[Fit, Hyperparameters]]:
    """For each count, a rule with at most that many prototypes, and the setting that suits it."""
    held = np.flatnonzero(fitting.hold_out(training.labels, training.groups, rng))
    rest = np.setdiff1d(np.arange(len(training.labels)), held)
    size = min(max(CANDIDATES, 2 * max(counts)), fitting.MOST_PROTOTYPES)
    pool = rest[proportional_sample(training.labels[rest], size, rng)]
    distance, labels = training.distance.to(pool, training.n_jobs), training.labels[pool]
    # Few prototypes must each reach further.
    settings = [setting, replace(setting, gamma=setting.gamma / 4, ridge=setting.ridge / 16)]
    before = _equations(training, distance, rest, settings, len(pool))
    added = _equations(training, distance, held, settings, len(pool))
    squared = squares_to(distance, held, training.n_jobs)

    fits = []
    for each, (products, sums), (more_products, more_sums) in zip(
        settings, before, added, strict=True
    ):
        penalty = np.eye(len(pool))
        if distance.euclidean:
            penalty = 1e-4 * penalty + fitting.similarities_to(training, distance, pool, each)
        products += each.ridge * penalty
        order = select_forward(products, sums, labels, min(max(counts), len(pool)))
        for count in counts:
            chosen = np.sort(order[:count])
            square = np.ix_(chosen, chosen)
            weights = np.linalg.solve(products[square], sums[chosen])
            rule = fitting.make_rule(distance, each, weights, labels[chosen])
            near = squared[:, chosen] if len(held) else squared
            fit = fitting.held_out_fit(rule, each.ridge, pool[chosen], held, near)
            weights = np.linalg.solve(
                products[square] + more_products[square], sums[chosen] + more_sums[chosen]
            )
            fits.append((fit._replace(rule=replace(rule, weights=weights)), each))

    found = []
    for rivals in zip(fits[: len(counts)], fits[len(counts) :], strict=True):
        fit, each = min(rivals, key=lambda rival: rival[0].validation(training.labels).loss)
        small = training.distance.to(fit.prototypes, training.n_jobs)
        found.append((fit._replace(rule=replace(fit.rule, distance=small)), each))
    return found


def _equations(
    training: TrainingSet,
    distance: WeightedSum,
    rows: np.ndarray,
    settings: Sequence[Hyperparameters],
    width: int,
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each setting, both sides of the normal equations of the objects `rows`."""
    gathered = [NormalEquations(width, training.n_classes) for _ in settings]
    for part in blocks(len(rows), fitting.BLOCK_ROWS):
        squared = squares_to(distance, rows[part], training.n_jobs)
        targets = indicators(training.labels[rows[part]], training.n_classes)
        for equations, setting in zip(gathered, settings, strict=True):
            block = setting.similarities(squared.astype(np.float64))
            equations.add(block, targets, training.n_jobs)
    return [(np.triu(each.products) + np.triu(each.products, 1).T, each.sums) for each in gathered]
