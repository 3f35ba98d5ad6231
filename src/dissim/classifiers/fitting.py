"""Fitting a chosen setting to all the training objects, with held-out scores to calibrate it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from dissim.base.threads import blocks
from dissim.classifiers.model import Rule, nearest_scores, similarities
from dissim.classifiers.partition import partition
from dissim.classifiers.ridge import NormalEquations, solve_ridge
from dissim.classifiers.search import Setting, Validation, can_be_held_out, indicators, validate
from dissim.classifiers.stacking import Stack
from dissim.classifiers.views import Space
from dissim.datasets.dataset import take

# Up to this many objects are all prototypes; of more, this many are chosen.
MOST_PROTOTYPES = 6000
BLOCK_ROWS = 6144
UNCALIBRATED = Stack(np.ones(1), np.zeros(1))


@dataclass(frozen=True)
class Pool:
    """Training objects: their items for each view of `space`, their classes and their groups."""

    space: Space
    items: Sequence[Any]
    labels: np.ndarray
    groups: np.ndarray
    n_jobs: int

    @property
    def n_classes(self) -> int:
        return int(self.labels.max()) + 1

    def keeping(self, indices: np.ndarray) -> Space:
        return self.space.keeping(self.items, indices, self.n_jobs)

    def measure(
        self, space: Space, rows: np.ndarray, function: Callable[[np.ndarray, slice], Any]
    ) -> list[Any]:
        """`Space.map_blocks` over the objects at `rows`."""
        return space.map_blocks(
            function, lambda some: [take(own, some) for own in self.items], rows, self.n_jobs
        )

    def with_copies(self, originals: np.ndarray, items: Sequence[list[np.ndarray]]) -> "Pool":
        """Add virtual objects, each in the class and the group of its original."""
        return replace(
            self,
            items=[np.concatenate([old, *new]) for old, new in zip(self.items, items, strict=True)],
            labels=np.r_[self.labels, self.labels[originals]],
            groups=np.r_[self.groups, self.groups[originals]],
        )


class Fit(NamedTuple):
    """A rule not yet calibrated, and its members' held-out `scores` (2, m, C) at `rows` (m,)."""

    rule: Rule
    ridge: float
    scores: np.ndarray
    rows: np.ndarray

    def validation(self, labels: np.ndarray, members: int = 1) -> Validation:
        return validate(self.scores[:members], labels[self.rows])


def stratified_sample(labels: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """About `size` rising indices: classes in proportion, but a few of even the rarest."""
    chosen, classes = [], np.unique(labels)
    few = np.clip(size // len(classes), 2, 5)
    for label in classes:
        members = rng.permutation(np.flatnonzero(labels == label))
        chosen.append(members[: max(few, round(len(members) * size / len(labels)))])
    return np.sort(np.concatenate(chosen))


def margins(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """By how much each object's own class outscores the best other one."""
    own = labels[:, None] == np.arange(scores.shape[1])
    return scores[own] - np.where(own, -np.inf, scores).max(axis=1)


def _similarities(pool: Pool, space: Space, rows: np.ndarray, setting: Setting) -> np.ndarray:
    def transform(squared: np.ndarray, _: slice) -> np.ndarray:
        return similarities(squared, setting.sharpness, setting.power)

    return np.concatenate(pool.measure(space, rows, transform))


def _rule(space: Space, setting: Setting, weights: np.ndarray, labels: np.ndarray) -> Rule:
    return Rule(space, setting.sharpness, setting.power, weights, labels, UNCALIBRATED)


def _scores(pool: Pool, rule: Rule, rows: np.ndarray, members: int) -> np.ndarray:
    parts = pool.measure(rule.space, rows, lambda squared, _: rule.scores(squared, members))
    return np.concatenate([np.empty((members, 0, pool.n_classes)), *parts], axis=1)


def fit_whole(pool: Pool, setting: Setting, n_real: int) -> Fit:
    """Make every object a prototype, and leave out each group of the first `n_real` in turn."""
    rows = np.arange(len(pool.labels))
    space = pool.keeping(rows)

    def transform(squared: np.ndarray, part: slice) -> tuple[np.ndarray, np.ndarray]:
        others = np.where(pool.groups[part, None] == pool.groups, np.inf, squared)
        nearest = nearest_scores(others, pool.labels, pool.n_classes)
        return similarities(squared, setting.sharpness, setting.power), nearest

    square, nearest = map(np.concatenate, zip(*pool.measure(space, rows, transform), strict=True))
    targets = indicators(pool.labels, pool.n_classes)
    solution = solve_ridge(square, targets, setting.ridge, pool.groups, definite=space.euclidean)
    valid = np.flatnonzero(can_be_held_out(pool.labels, pool.groups)[:n_real])
    scores = np.stack([solution.held_out[valid], nearest[valid]])
    return Fit(_rule(space, setting, solution.weights, pool.labels), solution.ridge, scores, valid)


def hold_out(labels: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A mask of a tenth to a quarter of the objects, in whole groups, leaving every class."""
    parts = min(9, max(3, len(labels) / 2000 - 1)), 1
    held = partition(labels, groups, parts, rng) == 1
    return held & ~np.isin(groups, groups[~np.isin(labels, labels[~held])])


def border_prototypes(
    pool: Pool, setting: Setting, rows: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Choose prototypes among `rows`: a third at random, then twice those classified worst.

    Returns them, and the margins of `rows` under the random third.
    """
    step, found = MOST_PROTOTYPES // 3, []
    chosen = rows[stratified_sample(pool.labels[rows], step, rng)]
    for _ in range(2):
        space, labels = pool.keeping(chosen), pool.labels[chosen]
        square = _similarities(pool, space, chosen, setting)
        targets = indicators(labels, pool.n_classes)
        weights = solve_ridge(square, targets, setting.ridge, definite=space.euclidean).weights
        scores = _scores(pool, _rule(space, setting, weights, labels), rows, 1)[0]
        found.append(margins(scores, pool.labels[rows]))
        worst = rows[np.argsort(found[-1], kind="stable")]
        chosen = np.r_[chosen, worst[~np.isin(worst, chosen)][:step]]
    return chosen, found[0]


def fit_streamed(pool: Pool, setting: Setting, prototypes: np.ndarray, held: np.ndarray) -> Fit:
    """Train on all objects, in memory that follows the prototypes.

    The objects at `held` first choose the ridge and give the held-out scores, then join the rest.
    """
    space, labels = pool.keeping(prototypes), pool.labels[prototypes]
    penalty = _similarities(pool, space, prototypes, setting) if space.euclidean else None
    equations = NormalEquations(len(prototypes), pool.n_classes)
    buffer = np.empty((BLOCK_ROWS, len(prototypes)))

    def gather(rows: np.ndarray) -> None:
        def fill(squared: np.ndarray, part: slice) -> None:
            buffer[part] = similarities(squared, setting.sharpness, setting.power)

        for some in (rows[part] for part in blocks(len(rows), BLOCK_ROWS)):
            pool.measure(space, some, fill)
            targets = indicators(pool.labels[some], pool.n_classes)
            equations.add(buffer[: len(some)], targets, pool.n_jobs)

    def solve(ridge: float) -> Rule:
        weights = equations.solve(ridge, penalty)
        precision = weights.dtype if penalty is None else penalty.dtype
        return _rule(space, setting, weights.astype(precision), labels)

    def attempt(ridge: float) -> Fit:
        rule = solve(ridge)
        return Fit(rule, ridge, _scores(pool, rule, held, 2), held)

    gather(np.setdiff1d(np.arange(len(pool.labels)), held))
    first, second = attempt(setting.ridge), attempt(setting.ridge / 8)
    best = second if second.validation(pool.labels).beats(first.validation(pool.labels)) else first
    gather(held)
    return best._replace(rule=solve(best.ridge))
