"""Variations of the model on held-out objects: each representation alone, and fewer prototypes."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from dissim.datasets.dataset import Dataset
from dissim.model.model import Model
from dissim.model.training import Trainer

# The numbers of prototypes that are tried, as shares of the training set.
SHARES = 0.02, 0.05, 0.1, 0.2, 0.5
# Variations are trained on at most this many objects, and tested until there are this many.
TRAINED, TESTED = 2000, 800


class Variations(TypedDict):
    """Errors on `tested` objects, after training on up to `trained`.

    `alone` is by representation, and `fewer` has a row of prototypes and error for each size of
    model. `offered` is the error with the representations that the defaults leave out.
    """

    trained: int
    tested: int
    model: float
    prototypes: int
    alone: dict[str, float]
    fewer: list[tuple[int, float]]
    offered: float | None


def prototype_counts(objects: int, n_classes: int) -> list[int]:
    """The sizes of model to try. Each has a prototype of every class."""
    counts = {max(n_classes, round(share * objects)) for share in SHARES}
    return sorted(count for count in counts if count <= 0.6 * objects)


def vary(
    trainer: Trainer,
    model: Model,
    offered: Model | None,
    data: Dataset,
    test: np.ndarray,
    counts: list[int],
) -> Variations:
    """Score a trainer's `model` and its variations on the objects `test`."""
    assert data.labels is not None
    truth = data.labels[test]

    def error(each: Model) -> float:
        best = each.posteriors(data, test, trainer.n_jobs).argmax(axis=1)
        return float(np.mean(each.classes[best] != truth))

    names = trainer.search.names
    small = trainer.reduced(counts) if counts else []
    return Variations(
        trained=len(trainer.labels),
        tested=len(test),
        model=error(model),
        prototypes=model.real_prototypes,
        alone={name: error(trainer.alone(k)) for k, name in enumerate(names) if names[1:]},
        fewer=[(count, error(each)) for count, each in zip(counts, small, strict=True)],
        offered=error(offered) if offered else None,
    )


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
        prototypes=max(split["prototypes"] for split in splits),
        alone={name: mean([split["alone"][name] for split in splits]) for name in shared},
        fewer=[
            (count, mean([split["fewer"][k][1] for split in splits]))
            for k, (count, _) in enumerate(first["fewer"])
        ],
        offered=None if first["offered"] is None else mean([each["offered"] for each in splits]),
    )
