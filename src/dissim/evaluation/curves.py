"""Learning curves: every classifier and combination of one trial, trained and tested in blocks."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from dissim.base.threads import blocks, thread_map
from dissim.classifiers.combiners import combine, stack_members
from dissim.classifiers.fusion import FUSIONS, extend, fuse, scale_factors
from dissim.classifiers.lnc import LinearRules, Moments, MomentSums, fit_lnc
from dissim.classifiers.nearest import class_distances, nearest_log_posteriors
from dissim.evaluation.design import Trial
from dissim.evaluation.results import Measurement, Method, error_rates, method
from dissim.measures.sources import Distances

# Sums are taken block by block, so this, and not the size of a shard, decides their rounding.
BLOCK_ROWS = 4096

Block = Mapping[str, np.ndarray]
Fusion = Callable[[Block], np.ndarray]


@dataclass(frozen=True)
class CurveOptions:
    """What to try besides the LNC and the NN rule on each representation.

    The fields are the settings of the same names under `lnc` and `combining`.
    """

    regularisation: float = 0.01
    always_regularise: bool = False
    combinations: Sequence[Sequence[str]] = ()
    rules: Sequence[str] = ()
    fusions: Sequence[str] = ()
    more_fusions: Sequence[str] = ()
    weights: Mapping[str, float] = field(default_factory=dict)

    def fused(self) -> Iterator[tuple[Sequence[str], str]]:
        """Each set of representations with each way of making one out of them."""
        for index, names in enumerate(self.combinations):
            for fusion in dict.fromkeys([*self.fusions, *(() if index else self.more_fusions)]):
                yield names, fusion


class Blocks:
    """The distances from some objects to a trial's prototypes, as (objects, block) pairs."""

    def __init__(self, matrices: Mapping[str, Distances], rows: np.ndarray) -> None:
        self.matrices = matrices
        self.rows = [rows[part] for part in blocks(len(rows), BLOCK_ROWS)]
        self.only = self.read(rows, matrices) if len(self.rows) == 1 else None

    def read(self, rows: np.ndarray, names: Iterable[str]) -> Block:
        return {name: self.matrices[name].block(rows) for name in names}

    def of(self, names: Sequence[str]) -> Iterator[tuple[np.ndarray, Block]]:
        return ((rows, self.only or self.read(rows, names)) for rows in self.rows)


class LncFitter:
    """Fits LNCs on the training objects of a trial, the only ones that it can see.

    Where D_ext is wanted, its covariance holds that of each of its representations, and gives that
    of any sum of them. So the widest one is gathered first, as the `joint` moments.
    """

    def __init__(
        self,
        matrices: Mapping[str, Distances],
        trial: Trial,
        methods: CurveOptions,
        n_classes: int,
    ) -> None:
        to_prototypes = {name: each.to(trial.prototypes) for name, each in matrices.items()}
        self.blocks = Blocks(to_prototypes, trial.train)
        self.labels, self.widths, self.methods = trial.labels, trial.widths, methods
        self.counts = np.bincount(trial.labels[trial.train], minlength=n_classes)
        extended = [names for names, fusion in methods.fused() if fusion == "extended"]
        self.joined = max(extended, key=len) if extended else ()
        if self.joined:
            self.joint = self._gather(
                self.joined, lambda block: np.hstack([block[name] for name in self.joined])
            )

    @cached_property
    def ranges(self) -> dict[str, np.ndarray]:
        """The maximum and the mean of each prototype's column, (2, r) a representation."""
        ranges = {}
        for name in self.blocks.matrices:
            parts = [
                (block[name].max(axis=0), block[name].sum(axis=0, dtype=np.float64))
                for _, block in self.blocks.of([name])
            ]
            maxima, sums = np.swapaxes(parts, 0, 1)
            ranges[name] = np.array([maxima.max(axis=0), sums.sum(axis=0) / self.counts.sum()])
        return ranges

    def fit(self, names: Sequence[str], fusion: str) -> list[tuple[Fusion, LinearRules]]:
        """Classifiers for all the trial's widths, in order, each with the space it works in."""
        is_linear = fusion not in FUSIONS or FUSIONS[fusion][1] == "sum"
        fitted = []
        for space, widths in self._spaces(names, fusion):
            if is_linear and set(names) <= set(self.joined):
                moments = self._derive(names, space, widths[-1])
            else:
                moments = self._gather(names, space)
            rules = fit_lnc(
                moments,
                widths,
                regularisation=self.methods.regularisation,
                always=self.methods.always_regularise,
            )
            fitted.append((space, rules))
        return fitted

    def _gather(self, names: Sequence[str], space: Fusion) -> Moments:
        sums = MomentSums(self.counts)
        for rows, block in self.blocks.of(names):
            sums.add(space(block), self.labels[rows])
        return sums.moments()

    def _derive(self, names: Sequence[str], space: Fusion, width: int) -> Moments:
        """The moments in a linear `space`, from the joint ones of the first `width` prototypes."""
        count = self.joint.means.shape[1] // len(self.joined)
        starts = {name: self.joined.index(name) * count for name in names}
        own = {name: slice(start, start + min(width, count)) for name, start in starts.items()}

        def mapped(rows: np.ndarray) -> np.ndarray:
            return space({name: rows[:, own[name]] for name in names})

        # A covariance is mapped along both of its axes.
        half = {name: mapped(self.joint.pooled_covariance[own[name]]).T for name in names}
        return replace(self.joint, means=mapped(self.joint.means), pooled_covariance=space(half))

    def _spaces(self, names: Sequence[str], fusion: str) -> Iterator[tuple[Fusion, np.ndarray]]:
        if fusion in ("none", "extended"):
            yield (lambda block: extend([block[name] for name in names])), self.widths * len(names)
            return
        scaling, merge = FUSIONS[fusion]
        maxima, means = np.stack([self.ranges[name] for name in names], axis=1)
        weights = self.methods.weights if fusion == "weighted_sum" else {}
        weighting = np.array([[weights.get(name, 1)] for name in names])

        def factors(width: int) -> np.ndarray:
            return weighting * scale_factors(maxima[:, :width], means[:, :width], scaling)

        def summed(scales: np.ndarray) -> Fusion:
            return lambda block: fuse([block[name] for name in names], scales, merge)

        # Each R has its own factors. Where they stay the same as R grows, the spaces are nested.
        for _, same in groupby(self.widths, lambda width: factors(width)[:, 0].tolist()):
            widths = np.array(list(same))
            yield summed(factors(widths[-1])), widths


def evaluate_trial(
    matrices: Mapping[str, Distances],
    trial: Trial,
    truth: np.ndarray,
    methods: CurveOptions,
    n_jobs: int = 1,
) -> list[Measurement]:
    """Measure the test errors of all `methods`, against the class numbers `truth` (n,)."""
    n_classes = truth.max() + 1
    fitter = LncFitter(matrices, trial, methods, n_classes)
    wanted = [*methods.fused(), *(([name], "none") for name in matrices)]
    fitted = thread_map(lambda each: fitter.fit(*each), wanted, n_jobs)
    labelled = trial.prototypes.max() < len(truth)

    def scores(block: Block) -> Iterator[tuple[Method, np.ndarray]]:
        members: dict[str, dict[str, np.ndarray]] = {"lnc": {}, "nn": {}}
        for (names, fusion), parts in zip(wanted, fitted, strict=True):
            if fusion == "none":
                ((_, rules),) = parts
                result = members["lnc"][names[0]] = rules.log_posteriors(block[names[0]])
            else:
                result = np.concatenate([rules.scores(space(block)) for space, rules in parts])
            yield method("lnc", names, fusion), result
        teams = [["lnc"]]
        if labelled:
            teams += [["nn"], ["lnc", "nn"]]
            owners = trial.labels[trial.prototypes]
            for name in matrices:
                nearest = class_distances(block[name], owners, n_classes, trial.widths)
                members["nn"][name] = nearest_log_posteriors(nearest)
                yield method("nn", [name]), -nearest
        for names in methods.combinations:
            for kinds in teams:
                stack = stack_members([members[kind][name] for kind in kinds for name in names])
                for rule in methods.rules:
                    yield method("+".join(kinds), names, rule), combine(stack, rule)

    tests = Blocks(fitter.blocks.matrices, trial.test)

    def count_mistakes(rows: np.ndarray) -> dict[Method, np.ndarray]:
        classes = np.eye(n_classes)[truth[rows]]
        results = scores(tests.only or tests.read(rows, matrices))
        return {name: (each.argmax(axis=-1) != truth[rows]) @ classes for name, each in results}

    mistakes: dict[Method, np.ndarray] = defaultdict(lambda: np.zeros(1))
    for counted in thread_map(count_mistakes, tests.rows, n_jobs):
        for name, each in counted.items():
            mistakes[name] = mistakes[name] + each
    counts = np.bincount(truth[trial.test], minlength=n_classes)
    return [
        Measurement(trial.run, trial.train_size, name, trial.counts, *error_rates(each, counts))
        for name, each in mistakes.items()
    ]
