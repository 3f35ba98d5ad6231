"""Learning the weights of a D_sum, with the kernel ridge classifier on it that validates them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypedDict

import numpy as np

from dissim.base.threads import thread_map
from dissim.classifiers.fusion import similarities, weighted_sum
from dissim.classifiers.kernel_ridge import Solution, solve_ridge
from dissim.classifiers.stacking import Stack, can_judge, clearly_better, fit_stack

# Kernel ridge keeps at least this weight, since a handful of held-out objects can mislead.
LEAST_WEIGHT = 1.0
# The weight where nothing can be held out; it is about what digits give.
UNVALIDATED_WEIGHT = 8.0
MOST_MOVES = 4
# The ridge from which the search starts, for a gamma of 1.
RIDGE = 0.02
# The standard errors by which other shares must win. There are many to try, so luck goes far.
OVERTURNING = 1.5
# The share with which a representation that is not in the sum tries to join it.
JOINING = 0.15
# On fewer objects, threads would mostly wait for each other.
FEWEST_THREADED = 400


@dataclass(frozen=True)
class Hyperparameters:
    """Similarity is exp(-gamma d^power), where d² sums the representations' by their `shares`."""

    shares: tuple[float, ...]
    gamma: float
    power: int
    ridge: float

    def similarities(self, squared: np.ndarray) -> np.ndarray:
        """The similarities at some squared distances, which they take the place of."""
        return similarities(squared, self.gamma, self.power)


class Candidate(TypedDict):
    """One setting that was compared, with its held-out error and log loss if it has them."""

    candidate: str
    error: float | None
    log_loss: float | None


class Validation(NamedTuple):
    """The combiner fitted to held-out scores, each object's loss under it, and its error."""

    stack: Stack
    losses: np.ndarray
    error: float | None

    @property
    def loss(self) -> float:
        return float(self.losses.mean()) if len(self.losses) else 0

    def beats(self, other: "Validation", errors: float = 1) -> bool:
        return clearly_better(self.losses, other.losses, errors)

    def row(self, candidate: str) -> Candidate:
        """A row of the summary's `candidates`."""
        loss = None if self.error is None else self.loss
        return {"candidate": candidate, "error": self.error, "log_loss": loss}


def validate(scores: np.ndarray, labels: np.ndarray) -> Validation:
    """Judge held-out scores (members, n, C), of which the first are kernel ridge's."""
    if not can_judge(labels):
        weights = UNVALIDATED_WEIGHT * np.eye(len(scores))[0]
        return Validation(Stack(weights, np.zeros(scores.shape[2])), np.empty(0), None)
    stack = fit_stack(scores, labels, LEAST_WEIGHT)
    error = float(np.mean(stack.log_posteriors(scores).argmax(axis=1) != labels))
    return Validation(stack, stack.losses(scores, labels), error)


def can_be_held_out(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Which objects' classes occur in another group too."""
    return np.bincount(np.unique([labels, groups], axis=1)[0])[labels] > 1


def indicators(labels: np.ndarray, n_classes: int) -> np.ndarray:
    """The (n, C) targets of kernel ridge, each row summing to zero."""
    return (labels[:, None] == np.arange(n_classes)) - 1 / n_classes


class Search:
    """Compares settings by leaving out each group of a sample in turn.

    Parameters
    ----------
    names : sequence of p str
    squares : sequence of p (n, n) arrays
        Each representation's squared distances within the sample.
    euclidean : sequence of p bool
    labels, groups : (n,) arrays of numbers
    gamma : where the search starts
    """

    def __init__(
        self,
        names: Sequence[str],
        squares: Sequence[np.ndarray],
        euclidean: Sequence[bool],
        labels: np.ndarray,
        groups: np.ndarray,
        gamma: float = 1,
        n_jobs: int | None = 1,
    ) -> None:
        self.names, self.squares, self.euclidean = names, squares, np.array(euclidean)
        self.labels, self.groups, self.gamma = labels, groups, float(gamma)
        self.scales = np.array([_typical(squared) for squared in squares])
        self.valid = can_be_held_out(labels, groups)
        self.n_jobs = n_jobs if len(labels) >= FEWEST_THREADED else 1
        self.tried: dict[Hyperparameters, Validation] = {}

    def joined(self, other: "Search") -> "Search":
        """A search among the representations of both."""
        names, squares = [*self.names, *other.names], [*self.squares, *other.squares]
        euclidean = [*self.euclidean, *other.euclidean]
        return Search(names, squares, euclidean, self.labels, self.groups, self.gamma, self.n_jobs)

    def factors(self, setting: Hyperparameters) -> tuple[np.ndarray, list[float]]:
        """The representations that `setting` uses, and the factors of their squared distances."""
        used = np.flatnonzero(setting.shares)
        return used, (np.array(setting.shares) / self.scales)[used].tolist()

    def is_euclidean(self, setting: Hyperparameters) -> bool:
        return bool(self.euclidean[np.flatnonzero(setting.shares)].all())

    def sum(self, setting: Hyperparameters, squares: Sequence[np.ndarray] = ()) -> np.ndarray:
        """The weighted sum of the squared distances within the sample, or from others to it."""
        used, factors = self.factors(setting)
        return weighted_sum(((squares or self.squares)[term] for term in used), factors)

    def solve(self, setting: Hyperparameters) -> Solution:
        return solve_ridge(
            setting.similarities(self.sum(setting)),
            indicators(self.labels, self.labels.max() + 1),
            setting.ridge,
            self.groups,
            definite=self.is_euclidean(setting),
        )

    def judge(self, setting: Hyperparameters) -> Validation:
        if setting not in self.tried:
            scores = self.solve(setting).held_out[None, self.valid]
            self.tried[setting] = validate(scores, self.labels[self.valid])
        return self.tried[setting]

    def better(
        self, current: Hyperparameters, others: Sequence[Hyperparameters], errors: float = 1
    ) -> Hyperparameters:
        """The best of `others` that clearly beats `current`, else `current`."""
        untried = [each for each in dict.fromkeys([current, *others]) if each not in self.tried]
        thread_map(self.judge, untried, self.n_jobs)
        winners = [
            other for other in others if self.judge(other).beats(self.judge(current), errors)
        ]
        return min(winners, key=lambda other: self.judge(other).loss, default=current)

    def climb(
        self,
        setting: Hyperparameters,
        moves: Callable[[Hyperparameters], list[Hyperparameters]],
        errors: float = 1,
    ) -> Hyperparameters:
        """Take the best of the `moves` from a setting, for as long as that clearly helps."""
        for _ in range(MOST_MOVES):
            moved = self.better(setting, moves(setting), errors)
            if moved == setting:
                break
            setting = moved
        return setting

    def tune(self, setting: Hyperparameters) -> Hyperparameters:
        """Climb to a better transform and ridge."""
        return self.climb(setting, _other_transforms)

    def untuned(self, weights: np.ndarray) -> Hyperparameters:
        """The setting whose shares are in proportion to `weights`."""
        # exp(-d) stays nearer to positive definite than exp(-d²) where d is not Euclidean.
        power = 2 if self.euclidean[weights > 0].all() else 1
        return Hyperparameters(
            tuple((weights / weights.sum()).tolist()), self.gamma, power, RIDGE * self.gamma
        )

    def other_shares(self, setting: Hyperparameters) -> list[Hyperparameters]:
        """The settings that drop, favour or add one representation."""
        shares, moves = np.array(setting.shares), []
        for share, alone in zip(shares, np.eye(len(shares)), strict=True):
            if share == 0:
                moves.append((1 - JOINING) * shares + JOINING * alone)
            elif share < 1:
                moves += [shares * (1 - alone), shares + alone]
        return [replace(setting, shares=self.untuned(move).shares) for move in moves]

    def choose(
        self, start: Mapping[str, float] | None = None
    ) -> tuple[Hyperparameters, list[Candidate]]:
        """The chosen setting, and rows that tell what was compared.

        The search leaves the equal sum only on evidence. `start` gives some names other weights.
        """
        weights = np.array([(start or {}).get(name, 1) for name in self.names], float)
        weights += not weights.any()
        plain, singles = self.untuned(weights), [*map(self.untuned, np.eye(len(weights)))]
        best = self.better(plain, singles, OVERTURNING)
        if best != plain:
            # The best of several is often lucky, so the others keep half unless it is far ahead.
            halfway = self.untuned(np.add(plain.shares, best.shares))
            best = self.better(halfway, [best], 2 * OVERTURNING)
        tuned = self.tune(best)
        setting = self.climb(tuned, self.other_shares, OVERTURNING)
        if setting != tuned:
            setting = self.tune(setting)
        compared = [
            *zip(self.names, singles, strict=True),
            ("equal sum", plain),
            ("tuned weighted sum", setting),
        ]
        return setting, [self.judge(each).row(name) for name, each in compared]


def _other_transforms(setting: Hyperparameters) -> list[Hyperparameters]:
    # A flatter similarity has smaller eigenvalues, so it needs a smaller ridge.
    steps = (4, 1), (1 / 4, 1 / 4), (1, 8), (1, 1 / 8)
    moves = [
        replace(setting, gamma=setting.gamma * sharper, ridge=setting.ridge * more)
        for sharper, more in steps
    ]
    return [*moves, replace(setting, power=3 - setting.power)]


def _typical(squared: np.ndarray) -> float:
    """The median squared distance between objects that differ."""
    some = squared[:: 1 + len(squared) // 50]
    apart = some[some > 1e-6 * np.quantile(some, 0.9)]
    return float(np.median(apart)) if len(apart) else float(squared.max()) or 1.0
