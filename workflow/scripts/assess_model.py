"""Test the default model on held-out objects, and list the labels that it doubts."""

from typing import TYPE_CHECKING, Any

import numpy as np

from dissim.base.files import atomic, write_csv, write_json
from dissim.datasets.store import open_store
from dissim.evaluation.assessment import fold_splits, model_parameters, predict_held_out, run_splits
from dissim.evaluation.design import Cast
from dissim.evaluation.predictions import Predictions
from dissim.study.running import run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(
    job: Any, count: int, protocol: dict[str, Any] | None, representations: Any, seed: int
) -> None:
    data, cast = open_store(job.input.data[0]), Cast.load(job.input.cast[0])
    splits = run_splits(cast, count, protocol) if protocol else fold_splits(cast, count, seed)
    parameters = model_parameters(representations, seed, job.threads)
    results = [predict_held_out(data, cast.classes, split, **parameters) for split in splits]
    held_out = Predictions.join(results, cast.labels)
    columns = {
        "object": data.names[held_out.rows],
        "split": held_out.split,
        "label": cast.classes[held_out.labels],
        "predicted": cast.classes[held_out.predicted],
        "confidence": held_out.confidence,
        "posterior_of_label": held_out.own_posterior,
    }
    tables = {
        "held_out": np.argsort(held_out.rows, kind="stable"),
        "doubtful_labels": held_out.doubtful(),
    }
    confusion = held_out.confusion(len(cast.classes))
    with atomic(job.output[0]) as folder:
        write_json(folder / "splits.json", results)
        for name, entries in tables.items():
            rows = zip(*(column[entries].tolist() for column in columns.values()), strict=True)
            write_csv(folder / f"{name}.csv", list(columns), rows)
        counts = ([label, *row] for label, row in zip(cast.classes, confusion, strict=True))
        write_csv(folder / "confusion.csv", ["label", *cast.classes], counts)


run_script(main, snakemake)
