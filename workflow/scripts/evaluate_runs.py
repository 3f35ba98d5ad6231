"""Measure the test errors of a batch of runs."""

from typing import TYPE_CHECKING, Any

import scipy.linalg  # noqa: F401  (its BLAS can be held to one thread only once it is loaded)
from joblib import Parallel, delayed

from dissim.base.files import read_json, write_json
from dissim.base.threads import serial_blas
from dissim.evaluation.curves import Methods, evaluate_trial
from dissim.evaluation.design import Cast, draw_trials
from dissim.evaluation.shards import open_matrices
from dissim.evaluation.treatments import evaluate_treatment
from dissim.study.running import run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(
    job: Any,
    layout: dict[str, Any],
    protocol: dict[str, Any],
    runs: list[int],
    methods: dict[str, Any],
) -> None:
    cast, tried = Cast.load(job.input.cast[0]), Methods(**methods)
    matrices = open_matrices(cast, job.input.shards, **layout)
    trials = [trial for run in runs for trial in draw_trials(cast, protocol, run)]
    if job.input.edits:
        tasks = [
            delayed(evaluate_treatment)(matrices, trials[runs.index(each["run"])], each, tried)
            for each in read_json(job.input.edits[0])
        ]
    else:
        spare = max(1, job.threads // len(trials))
        tasks = [
            delayed(evaluate_trial)(matrices, trial, cast.labels, tried, spare) for trial in trials
        ]
    with serial_blas():
        results = Parallel(job.threads, prefer="threads")(tasks)
    write_json(job.output[0], [measurement for task in results for measurement in task])


run_script(main, snakemake)
