"""Measure the test errors of a batch of runs."""

from typing import TYPE_CHECKING

import scipy.linalg  # noqa: F401  (its BLAS can be held to one thread only once it is loaded)
from joblib import Parallel, delayed

from dissim.base.errors import InputError
from dissim.base.files import write_json
from dissim.base.threads import serial_blas
from dissim.evaluation.curves import Methods, evaluate_trial
from dissim.evaluation.design import ObjectIndex, Protocol, draw_trials
from dissim.evaluation.shards import open_matrices
from dissim.study.design import runs_in
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    index, protocol = ObjectIndex.load(job.input.index[0]), Protocol(**job.params.protocol)
    combining = job.params.combining | {"combinations": job.params.combinations}
    methods = Methods(**job.params.lnc, **combining)
    runs = runs_in(job.wildcards.batch)
    if len(runs) > 1 and not protocol.all_pairs:
        raise InputError(f"a study of this size has one run a batch, as in {runs[0]}-{runs[0]}")
    matrices = open_matrices(index, job.input.shards, job.params.representations, protocol, runs[0])
    trials = [trial for run in runs for trial in draw_trials(index, protocol, run)]
    spare = max(1, job.threads // len(trials))
    tasks = [
        delayed(evaluate_trial)(matrices, trial, index.labels, methods, spare) for trial in trials
    ]
    with serial_blas():
        results = Parallel(job.threads, prefer="threads")(tasks)
    write_json(job.output[0], [measurement for task in results for measurement in task])


run_script(main, snakemake)
