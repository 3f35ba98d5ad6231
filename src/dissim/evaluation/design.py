"""Which objects take part in an experiment, and in which role in each run."""

import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from dissim.base.errors import InputError
from dissim.base.files import atomic
from dissim.base.sampling import class_ranks, generator, stratified_sample
from dissim.datasets.dataset import Dataset
from dissim.datasets.groups import copy_sets, linked_groups
from dissim.evaluation.splits import draw, interleave, split_run

# More numbers than this, some of them rare, are no codes for classes.
MOST_CODES = 20


@dataclass(frozen=True)
class ObjectIndex:
    """The objects of a study, in numbers.

    Attributes
    ----------
    classes : (C,) array of str
    labels, groups : (n,) arrays of numbers. Copies share a group.
    sample : sorted indices of the objects that the learning curves use
    columns : the objects that can be prototypes. For a given matrix, the object of each column;
        a prototype that is not among the n objects has a number from n on.
    test : the sorted indices of a given test set
    copied : those of them that are copies of training objects
    """

    classes: np.ndarray
    labels: np.ndarray
    groups: np.ndarray
    sample: np.ndarray
    columns: np.ndarray
    test: np.ndarray = field(default_factory=lambda: np.arange(0))
    copied: np.ndarray = field(default_factory=lambda: np.arange(0))

    @property
    def outsiders(self) -> np.ndarray:
        """The prototypes that are not objects, and so have no label."""
        return self.columns[self.columns >= len(self.labels)]

    @property
    def places(self) -> np.ndarray:
        """For each object or outsider, its column in a given matrix; 0 if it has none."""
        places = np.zeros(max(len(self.labels), self.columns.max() + 1), np.intp)
        places[self.columns] = np.arange(len(self.columns))
        return places

    def save(self, path: str | Path) -> None:
        with atomic(path) as scratch:
            np.savez(scratch, **asdict(self))

    @classmethod
    def load(cls, path: str | Path) -> "ObjectIndex":
        with np.load(path) as arrays:
            return cls(**arrays)


def index_objects(data: Dataset, sizes: list[int], seed: int, *, near: bool = True) -> ObjectIndex:
    """Number the classes and groups of `data`, and sample `sizes[c]` objects of class c.

    With a given test set, `sizes` goes on with the test objects of each class. `near` copies share
    a group as exact ones do.
    """
    assert data.labels is not None
    classes, labels = np.unique(data.labels, return_inverse=True)
    copies = copy_sets(data, near=near)
    groups = linked_groups(copies.tolist(), data.groups)
    is_test = np.zeros(len(labels), bool) if data.test is None else data.test
    if data.test is None:
        _check_splittable(data, classes, labels, groups)
    elif len(unseen := np.setdiff1d(labels, labels[~is_test])):
        raise InputError(
            f"the class {str(classes[unseen[0]])!r} is in the test set but not in the training set"
        )
    strata = labels + len(classes) * is_test
    shuffled = generator(seed, "sample").permutation(len(labels))
    sample = np.sort(stratified_sample(shuffled, strata, sizes[: strata.max() + 1]))
    columns = np.arange(len(labels))
    if data.kind == "matrices" and data.columns is not None:
        rows = {name: row for row, name in enumerate(data.names)}
        columns = np.array([rows.get(name, len(labels) + k) for k, name in enumerate(data.columns)])
    test = np.flatnonzero(is_test)
    copied = test[np.isin(copies[test], copies[~is_test])]
    return ObjectIndex(classes, labels, groups, sample, columns, test, copied)


def _check_splittable(
    data: Dataset, classes: np.ndarray, labels: np.ndarray, groups: np.ndarray
) -> None:
    numeric = all(re.fullmatch(r"-?[\d.,]+", name) for name in classes.tolist())
    if numeric and len(classes) > MOST_CODES and np.bincount(labels).min() == 1:
        column = data.reading.get("label_column")
        raise InputError(
            f"the target{f' {column!r}' if column else ''} looks continuous: its {len(classes):,} "
            "values are measurements, not classes. Cut them into classes, or set --label-column"
        )
    for label, name in enumerate(classes.tolist()):
        if len(np.unique(groups[labels == label])) < 2:
            raise InputError(
                f"class {name!r} cannot be both trained and tested: it needs two objects that are "
                "neither copies of each other nor in one group, or a test set (--test)"
            )


@dataclass(frozen=True)
class Protocol:
    """How the runs draw their objects.

    `grid` lists the training sizes, each with its numbers of prototypes. All are per class, and a
    smaller class gives what it has. With `all_pairs`, one matrix of distances serves every run;
    without it, each run has the distances to its own prototypes only. `test_fraction` is None where
    all runs use a given test set.
    """

    seed: int
    test_fraction: float | None
    grid: list[tuple[int, list[int]]]
    all_pairs: bool = True

    @property
    def overlap(self) -> float:
        """The ratio of test objects to the others, by which the runs' intervals are widened.

        Runs on one test set say nothing of how other test objects would do.
        """
        if self.test_fraction is None:
            return np.inf
        return self.test_fraction / (1 - self.test_fraction)


@dataclass(frozen=True)
class Trial:
    """One training set of one run, in indices of objects.

    `prototypes` is the largest representation set R, and its first `widths[k]` entries are the
    set with `counts[k]` prototypes a class. `labels` (n,) are those that training may see.
    """

    run: int
    train_size: int
    train: np.ndarray
    test: np.ndarray
    labels: np.ndarray
    prototypes: np.ndarray
    counts: list[int]
    widths: np.ndarray


def nest(
    prototypes: np.ndarray, labels: np.ndarray, counts: list[int]
) -> tuple[np.ndarray, np.ndarray]:
    """The `prototypes` and `widths` of a `Trial`, which keep each class's order as given."""
    chosen = interleave(prototypes, labels, max(counts))
    widths = np.searchsorted(class_ranks(labels[chosen]), counts)
    return chosen, widths


def draw_trials(index: ObjectIndex, protocol: Protocol, run: int) -> list[Trial]:
    """The trials of a run: one split, and in its design set one training set of each size."""
    seed, sample = protocol.seed, index.sample
    if protocol.test_fraction is None:
        test = np.isin(sample, index.test)
        design = ~test
    else:
        labels, groups = index.labels[sample], index.groups[sample]
        design, test = split_run(
            labels, groups, seed=seed, run=run, test_fraction=protocol.test_fraction
        )
    # Prototypes are counted by class, so those without a label are assigned to one in turn.
    turns = np.concatenate([index.labels, np.arange(len(index.columns)) % len(index.classes)])
    trials = []
    for size, counts in protocol.grid:
        rng = generator(seed, "training", run, size)
        train = draw(sample[design], index.labels, size, rng)
        eligible = np.append(train[np.isin(train, index.columns)], rng.permutation(index.outsiders))
        if not len(eligible):
            raise InputError(
                f"no prototype of the matrix is among the training objects of run {run}: "
                "it needs more columns, or experiment.objects must be larger"
            )
        chosen, widths = nest(eligible, turns, counts)
        trials.append(
            Trial(run, size, np.sort(train), sample[test], index.labels, chosen, counts, widths)
        )
    return trials


def needed_distances(
    index: ObjectIndex, protocol: Protocol | None, run: int
) -> tuple[np.ndarray, np.ndarray]:
    """The sorted rows and columns of the matrix that `run` reads; all pairs without a protocol."""
    if protocol is None or protocol.all_pairs:
        return index.sample, np.append(np.intersect1d(index.sample, index.columns), index.outsiders)
    trials = draw_trials(index, protocol, run)
    rows = np.concatenate([trials[0].test, *(trial.train for trial in trials)])
    return np.unique(rows), np.unique(np.concatenate([trial.prototypes for trial in trials]))
