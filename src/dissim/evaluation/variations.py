"""Variations of the model on held-out objects: each representation alone, and fewer prototypes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

import numpy as np

from dissim.base.errors import naming
from dissim.base.threads import serial_blas
from dissim.classifiers.weighting import Hyperparameters, Search
from dissim.datasets.dataset import Dataset
from dissim.measures.presets import STARTING_WEIGHTS
from dissim.measures.sources import Stored
from dissim.model.candidates import candidates
from dissim.model.distance import Source, WeightedSum
from dissim.model.fitting import TrainingSet, squares_to
from dissim.model.reduction import fit_reduced
from dissim.model.training import Trainer

# The numbers of prototypes that are tried, as shares of the training set.
SHARES = 0.02, 0.05, 0.1, 0.2, 0.5


class Variations(TypedDict):
    """Errors on `tested` objects, of the `model` and of rules fitted to its search's sample.

    `together` is the error of the model's own sum, and `alone` that of each representation. `fewer`
    has a row of prototypes and error for each size of model. `offered` is the error with the
    representations that the defaults leave out.
    """

    trained: int
    tested: int
    model: float
    together: float
    alone: dict[str, float]
    fewer: list[tuple[int, float]]
    offered: float | None


def prototype_counts(objects: int, n_classes: int) -> list[int]:
    """The sizes of model to try. Each has a prototype of every class."""
    counts = {max(n_classes, round(share * objects)) for share in SHARES}
    return sorted(count for count in counts if count <= 0.6 * objects)


def vary(
    trainer: Trainer,
    data: Dataset,
    test: np.ndarray,
    model_error: float,
    counts: list[int],
    offered: Sequence[str],
) -> Variations:
    """Score variations of a trainer's model on the objects `test`, measuring each distance once."""
    assert data.labels is not None
    search, truth = trainer.search, data.labels[test]

    def to_sample(sources: list[Source]) -> list[np.ndarray]:
        sums = (
            WeightedSum([""], [each], [1]).to(trainer.sample, trainer.n_jobs) for each in sources
        )
        with naming(data.names):
            return [
                squares_to(each.with_objects(data.objects), test, trainer.n_jobs) for each in sums
            ]

    def error(scores: np.ndarray) -> float:
        return float(np.mean(trainer.classes[scores.argmax(axis=1)] != truth))

    def tested(own: Search, setting: Hyperparameters, squares: list[np.ndarray]) -> float:
        near = setting.similarities(own.sum(setting, squares))
        scores = near @ own.solve(setting).weights
        return error(own.judge(setting).stack.log_posteriors(scores[None]))

    squares = to_sample(trainer.sources)
    with serial_blas():
        singles = [search.tune(search.untuned(each)) for each in np.eye(len(squares))]
        alone = [tested(search, single, squares) for single in singles]
        fewer = _fewer(trainer, counts, search.sum(trainer.setting, squares)) if counts else []
        with_offered = None
        if offered:
            sources, more = trainer.search_among(candidates(trainer.data, offered, trainer.rng))
            wider = search.joined(more)
            setting = wider.choose(STARTING_WEIGHTS)[0]
            with_offered = tested(wider, setting, squares + to_sample(sources))
        return Variations(
            trained=len(trainer.sample),
            tested=len(test),
            model=model_error,
            together=tested(search, trainer.setting, squares),
            alone=dict(zip(search.names, alone, strict=True)),
            fewer=[(count, error(each)) for count, each in zip(counts, fewer, strict=True)],
            offered=with_offered,
        )


def _fewer(trainer: Trainer, counts: list[int], squared: np.ndarray) -> list[np.ndarray]:
    """For each count of prototypes, the posteriors at `squared` distances from the sample."""
    search, setting = trainer.search, trainer.setting
    euclidean = search.is_euclidean(setting)
    known = Stored(np.sqrt(search.sum(setting)), np.arange(len(search.labels)), 0, euclidean)
    training = TrainingSet(
        WeightedSum([""], [known], [1]), search.labels, search.groups, trainer.n_jobs
    )
    return [
        replace(fit.rule, stack=fit.validation(search.labels).stack).posteriors(
            squared[:, fit.prototypes]
        )
        for fit, _ in fit_reduced(training, setting, counts, trainer.rng)
    ]


def pool(splits: Sequence[Variations]) -> Variations:
    """The errors over all the objects that several splits tested."""
    sizes = [split["tested"] for split in splits]

    def mean(errors: Sequence[float | None]) -> float:
        return float(np.average(np.array(errors, float), weights=sizes))

    first = splits[0]
    shared = [name for name in first["alone"] if all(name in each["alone"] for each in splits)]
    return Variations(
        trained=max(split["trained"] for split in splits),
        tested=sum(sizes),
        model=mean([split["model"] for split in splits]),
        together=mean([split["together"] for split in splits]),
        alone={name: mean([split["alone"][name] for split in splits]) for name in shared},
        fewer=[
            (count, mean([split["fewer"][k][1] for split in splits]))
            for k, (count, _) in enumerate(first["fewer"])
        ],
        offered=None if first["offered"] is None else mean([each["offered"] for each in splits]),
    )
