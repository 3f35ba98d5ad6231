"""How well the default model does on objects that took no part in training or choosing it."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypedDict

import numpy as np

from dissim.base.processes import process_count, process_map
from dissim.base.sampling import generator, partition, sample_indices
from dissim.base.threads import thread_count
from dissim.datasets.dataset import Dataset
from dissim.datasets.kinds import KINDS
from dissim.evaluation.design import ObjectIndex, Protocol, draw_trials
from dissim.evaluation.doubts import DOUBTFUL, slip_probabilities
from dissim.evaluation.performance import Performance, performance
from dissim.evaluation.predictions import HeldOut, Predictions
from dissim.evaluation.splits import MOST_FORKED, Split
from dissim.evaluation.variations import Variations, pool, prototype_counts, vary
from dissim.measures.features import is_users
from dissim.measures.representation import Representation
from dissim.model.model import Model
from dissim.model.training import Trainer, sample_size

NEIGHBOURS = 3
# The model's variations are tested on splits until there are enough objects, and on no more.
ENOUGH_TESTED, MOST_TESTED = 800, 2000


def fold_splits(index: ObjectIndex, count: int, seed: int) -> list[Split]:
    """The given split or else folds of all objects, with groups and copies kept together."""
    if len(index.test):
        return [(np.setdiff1d(np.arange(len(index.labels)), index.test), index.test)]
    parts = partition(index.labels, index.groups, [1] * count, generator(seed, "folds"))
    return [(np.flatnonzero(parts != k), np.flatnonzero(parts == k)) for k in np.unique(parts)]


def run_splits(index: ObjectIndex, count: int, protocol: Protocol) -> list[Split]:
    """The largest training set and the test set of the learning curves' first runs."""
    trials = [draw_trials(index, protocol, run)[-1] for run in range(count)]
    return [(trial.train, trial.test) for trial in trials]


class Assessment(TypedDict):
    """All that held-out objects say of the model.

    `doubtful` lists entries of the joined `splits` whose labels look wrong, the most doubtful
    first. `plain` names the representation of the baseline 1-NN. `used` are the last model's.
    """

    splits: list[HeldOut]
    performance: Performance
    plain: str
    used: list[str]
    doubtful: np.ndarray
    variations: Variations | None


class _Outcome(NamedTuple):
    """What one split adds to an `Assessment`."""

    held_out: HeldOut
    posteriors: np.ndarray
    variations: Variations | None
    plain: str
    used: list[str]


def assess(
    data: Dataset,
    index: ObjectIndex,
    splits: list[Split],
    options: dict[str, Any],
    *,
    with_variations: bool,
    keep: Callable[[Model], None] | None = None,
) -> Assessment:
    """Choose and train a model on one side of each split, and classify the other side.

    `options` are the keywords of `train`. Each model is handed to `keep`.
    """
    offered = KINDS[data.kind].offered if options["representations"] == "auto" else ()
    tested_before = np.cumsum([0, *(len(test) for _, test in splits)])
    counts = prototype_counts(sample_size(len(splits[0][0])), len(index.classes))
    cores = thread_count(options["n_jobs"])
    is_forked = len(data) <= MOST_FORKED and not _has_own_measure(options["representations"])
    processes = process_count(cores, len(splits)) if is_forked else 1
    options = options | {"n_jobs": cores // processes}

    def on_split(number: int) -> _Outcome:
        training, test = splits[number]
        trainer = Trainer(data, training, **options)
        model = trainer.model()
        if keep:
            keep(model)
        found, posteriors = _predict(trainer, model, data, index, splits[number])
        variations = None
        if with_variations and tested_before[number] < ENOUGH_TESTED:
            rng = generator(options["random_state"], "some")
            some = sample_indices(len(test), MOST_TESTED, rng)
            error = float(np.mean(found["predicted"][some] != index.labels[test[some]]))
            variations = vary(trainer, data, test[some], error, counts, offered)
        used = list(model.summary["representations"])
        return _Outcome(found, posteriors, variations, trainer.search.names[0], used)

    outcomes = process_map(on_split, range(len(splits)), processes)
    held_out = [each.held_out for each in outcomes]
    varied = [each.variations for each in outcomes if each.variations]
    joined = Predictions.join(held_out, index.labels)
    return Assessment(
        splits=held_out,
        performance=performance(joined, index.groups, len(index.classes)),
        plain=outcomes[-1].plain,
        used=outcomes[-1].used,
        doubtful=_doubtful(joined, np.concatenate([each.posteriors for each in outcomes])),
        variations=pool(varied) if varied else None,
    )


def _has_own_measure(representations: str | list[Any]) -> bool:
    """A user's code may hold a GPU or threads, which a forked process would lack."""
    listed = [each for each in representations if isinstance(each, Representation)]
    return any(is_users(each.measure) for each in listed)


def _predict(
    trainer: Trainer, model: Model, data: Dataset, index: ObjectIndex, split: Split
) -> tuple[HeldOut, np.ndarray]:
    """What a model and the baselines say of a split's test objects, and the (n, C) posteriors."""
    assert model.prototype_rows is not None
    (training, test), n_jobs = split, trainer.n_jobs
    found = model.predict(
        data, test, n_neighbors=min(NEIGHBOURS, model.real_prototypes), n_jobs=n_jobs
    )
    posteriors = np.zeros((len(test), len(index.classes)))
    posteriors[:, np.searchsorted(index.classes, model.classes)] = found.posteriors
    neighbours = training[model.prototype_rows[found.neighbours]]
    held_out = HeldOut(
        rows=test,
        predicted=posteriors.argmax(axis=1),
        confidence=posteriors.max(axis=1),
        own_posterior=posteriors[np.arange(len(test)), index.labels[test]],
        familiar=found.familiar,
        neighbours=np.pad(neighbours, ((0, 0), (0, NEIGHBOURS - neighbours.shape[1])), "edge"),
        plain=np.searchsorted(index.classes, trainer.plain_nearest(data, test)),
        description=model.summary["description"],
    )
    return held_out, posteriors.astype(np.float32)


def _doubtful(held_out: Predictions, posteriors: np.ndarray) -> np.ndarray:
    """The entries whose labels look wrong, the most doubtful first and each object once."""
    first = np.unique(held_out.rows, return_index=True)[1]
    slips = slip_probabilities(posteriors[first].astype(np.float64), held_out.labels[first])
    entries = first[(slips > DOUBTFUL) & held_out.wrong[first]]
    return entries[np.argsort(held_out.own_posterior[entries], kind="stable")]
