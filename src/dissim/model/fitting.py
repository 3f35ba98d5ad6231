"""Fitting a chosen setting to all the training objects, with held-out scores to calibrate it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dissim.base.sampling import partition, proportional_sample
from dissim.base.threads import blocks
from dissim.classifiers.kernel_ridge import NormalEquations, solve_ridge
from dissim.classifiers.stacking import Stack
from dissim.classifiers.weighting import (
    Hyperparameters,
    Validation,
    can_be_held_out,
    indicators,
    validate,
)
from dissim.measures.features import BLOCK
from dissim.model.distance import WeightedSum
from dissim.model.familiarity import remoteness
from dissim.model.model import Rule, nearest_scores

# Up to this many objects are all prototypes; of more, this many are chosen.
MOST_PROTOTYPES = 6000
BLOCK_ROWS = 6144
UNCALIBRATED = Stack(np.ones(1), np.zeros(1))


@dataclass(frozen=True)
class TrainingSet:
    """The distances among the training objects, and their classes and groups."""

    distance: WeightedSum
    labels: np.ndarray
    groups: np.ndarray
    n_jobs: int

    @property
    def n_classes(self) -> int:
        return int(self.labels.max()) + 1


class Fit(NamedTuple):
    """A rule not yet calibrated, and its members' held-out `scores` (2, m, C) at `rows` (m,).

    `prototypes` are the rows of its real prototypes, and `remote` the `remoteness` of held-out
    objects from them.
    """

    rule: Rule
    ridge: float
    scores: np.ndarray
    rows: np.ndarray
    prototypes: np.ndarray
    remote: np.ndarray

    def validation(self, labels: np.ndarray, members: int = 1) -> Validation:
        return validate(self.scores[:members], labels[self.rows])


def margins(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """By how much each object's own class outscores the best other one."""
    own = labels[:, None] == np.arange(scores.shape[1])
    return scores[own] - np.where(own, -np.inf, scores).max(axis=1)


def similarities_to(
    training: TrainingSet, distance: WeightedSum, rows: np.ndarray, setting: Hyperparameters
) -> np.ndarray:
    def transform(squared: np.ndarray, _: slice) -> np.ndarray:
        return setting.similarities(squared)

    return np.concatenate(distance.map_blocks(transform, rows, training.n_jobs))


def make_rule(
    distance: WeightedSum, setting: Hyperparameters, weights: np.ndarray, labels: np.ndarray
) -> Rule:
    return Rule(distance, setting.gamma, setting.power, weights, labels, UNCALIBRATED)


def _scores(training: TrainingSet, rule: Rule, rows: np.ndarray) -> np.ndarray:
    def score(squared: np.ndarray, _: slice) -> np.ndarray:
        return rule.scores(squared, 1)[0]

    return np.concatenate(rule.distance.map_blocks(score, rows, training.n_jobs))


def squares_to(distance: WeightedSum, rows: np.ndarray, n_jobs: int) -> np.ndarray:
    """The squared distances from the objects `rows`, which may be none, to the prototypes."""
    parts = distance.map_blocks(lambda squared, _: squared, rows, n_jobs)
    return np.concatenate(parts) if parts else np.empty((0, 0))


def held_out_fit(
    rule: Rule, ridge: float, prototypes: np.ndarray, held: np.ndarray, squared: np.ndarray
) -> Fit:
    """Judge a rule by the `squared` distances from the objects `held`, which it has not seen."""
    scores, remote = [np.empty((2, 0, rule.weights.shape[1]))], [np.empty((0, 2))]
    for part in blocks(len(held), BLOCK):
        remote.append(remoteness(squared[part]))
        scores.append(rule.scores(squared[part].copy(), 2))
    return Fit(
        rule, ridge, np.concatenate(scores, axis=1), held, prototypes, np.concatenate(remote)
    )


def fit_whole(
    training: TrainingSet, setting: Hyperparameters, n_real: int, known: np.ndarray | None = None
) -> Fit:
    """Make every object a prototype, and leave out each group of the first `n_real` in turn.

    The squared distances among the objects are used up, if they are `known` already.
    """
    rows = np.arange(len(training.labels))
    distance = training.distance.to(rows, training.n_jobs)

    def transform(squared: np.ndarray, part: slice) -> tuple[np.ndarray, ...]:
        others = np.where(training.groups[part, None] == training.groups, np.inf, squared)
        nearest = nearest_scores(others, training.labels, training.n_classes)
        return (
            setting.similarities(squared),
            nearest,
            remoteness(others[:, :n_real]),
        )

    if known is None:
        parts = distance.map_blocks(transform, rows, training.n_jobs)
    else:
        parts = [transform(known, slice(None))]
    square, nearest, remote = map(np.concatenate, zip(*parts, strict=True))
    targets = indicators(training.labels, training.n_classes)
    solution = solve_ridge(
        square, targets, setting.ridge, training.groups, definite=distance.euclidean
    )
    valid = np.flatnonzero(can_be_held_out(training.labels, training.groups)[:n_real])
    scores = np.stack([solution.held_out[valid], nearest[valid]])
    return Fit(
        make_rule(distance, setting, solution.weights, training.labels),
        solution.ridge,
        scores,
        valid,
        rows[:n_real],
        remote[:n_real],
    )


def hold_out(labels: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A mask of a tenth to a quarter of the objects, in whole groups, leaving every class."""
    parts = min(9, max(3, len(labels) / 2000 - 1)), 1
    held = partition(labels, groups, parts, rng) == 1
    return held & ~np.isin(groups, groups[~np.isin(labels, labels[~held])])


def border_prototypes(
    training: TrainingSet, setting: Hyperparameters, rows: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Choose prototypes among `rows`: a third at random, then twice those classified worst.

    Returns them, and the margins of `rows` under the random third.
    """
    step, found = MOST_PROTOTYPES // 3, []
    chosen = rows[proportional_sample(training.labels[rows], step, rng)]
    for _ in range(2):
        distance, labels = training.distance.to(chosen, training.n_jobs), training.labels[chosen]
        square = similarities_to(training, distance, chosen, setting)
        targets = indicators(labels, training.n_classes)
        weights = solve_ridge(square, targets, setting.ridge, definite=distance.euclidean).weights
        scores = _scores(training, make_rule(distance, setting, weights, labels), rows)
        found.append(margins(scores, training.labels[rows]))
        worst = rows[np.argsort(found[-1], kind="stable")]
        chosen = np.r_[chosen, worst[~np.isin(worst, chosen)][:step]]
    return chosen, found[0]


def fit_streamed(
    training: TrainingSet, setting: Hyperparameters, prototypes: np.ndarray, held: np.ndarray
) -> Fit:
    """Train on all objects, in memory that follows the prototypes.

    The objects at `held` first choose the ridge and give the held-out scores, then join the rest.
    """
    distance, labels = (
        training.distance.to(prototypes, training.n_jobs),
        training.labels[prototypes],
    )
    penalty = (
        similarities_to(training, distance, prototypes, setting) if distance.euclidean else None
    )
    equations = NormalEquations(len(prototypes), training.n_classes)
    buffer = np.empty((BLOCK_ROWS, len(prototypes)))

    def gather(rows: np.ndarray) -> None:
        def fill(squared: np.ndarray, part: slice) -> None:
            buffer[part] = setting.similarities(squared)

        for some in (rows[part] for part in blocks(len(rows), BLOCK_ROWS)):
            distance.map_blocks(fill, some, training.n_jobs)
            targets = indicators(training.labels[some], training.n_classes)
            equations.add(buffer[: len(some)], targets, training.n_jobs)

    def solve(ridge: float) -> Rule:
        weights = equations.solve(ridge, penalty)
        precision = weights.dtype if penalty is None else penalty.dtype
        return make_rule(distance, setting, weights.astype(precision), labels)

    def attempt(ridge: float) -> Fit:
        return held_out_fit(solve(ridge), ridge, prototypes, held, squared)

    gather(np.setdiff1d(np.arange(len(training.labels)), held))
    squared = squares_to(distance, held, training.n_jobs)
    first, second = attempt(setting.ridge), attempt(setting.ridge / 8)
    best = (
        second
        if second.validation(training.labels).beats(first.validation(training.labels))
        else first
    )
    gather(held)
    return best._replace(rule=solve(best.ridge))
