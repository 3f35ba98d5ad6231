"""Test the default model on held-out objects, and list the labels that it doubts."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dissim.base.files import write_csv, write_json
from dissim.datasets.store import open_store
from dissim.evaluation.assessment import assess, fold_splits, run_splits
from dissim.evaluation.design import ObjectIndex, Protocol
from dissim.evaluation.predictions import Predictions
from dissim.model.model import Model
from dissim.study.job_inputs import training_options
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    data, index = open_store(job.input.data[0]), ObjectIndex.load(job.input.index[0])
    if job.params.protocol:
        splits = run_splits(index, job.params.splits, Protocol(**job.params.protocol))
    else:
        splits = fold_splits(index, job.params.splits, job.params.seed)
    options, with_variations = training_options(job), job.params.variations
    folder = Path(job.output.kept)
    folder.mkdir(exist_ok=True)

    def keep(model: Model) -> None:
        model.save(folder / "model.dissim")
        write_json(folder / "summary.json", model.summary)

    assessment = assess(
        data,
        index,
        splits,
        options,
        with_variations=with_variations,
        keep=keep if job.params.keep else None,
    )
    held_out = Predictions.join(assessment["splits"], index.labels)
    columns = {
        "object": data.names[held_out.rows],
        "split": held_out.split,
        "label": index.classes[held_out.labels],
        "predicted": index.classes[held_out.predicted],
        "confidence": held_out.confidence,
        "posterior_of_label": held_out.own_posterior,
        "familiar": np.where(held_out.familiar, "true", "false"),
        "nearest": data.names[held_out.neighbours[:, 0]],
    }
    tables = {
        job.output.held_out: np.argsort(held_out.rows, kind="stable"),
        job.output.doubtful_labels: assessment["doubtful"],
    }
    write_json(job.output.assessment, assessment)
    for path, entries in tables.items():
        rows = zip(*(column[entries].tolist() for column in columns.values()), strict=True)
        write_csv(path, list(columns), rows)
    confusion = held_out.confusion(len(index.classes))
    counts = ([label, *row] for label, row in zip(index.classes, confusion, strict=True))
    write_csv(job.output.confusion, ["label", *index.classes], counts)


run_script(main, snakemake)
