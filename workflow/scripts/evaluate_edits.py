"""Measure the test errors of a batch of runs after each editor and selector."""

from typing import TYPE_CHECKING

import scipy.linalg  # noqa: F401  (its BLAS can be held to one thread only once it is loaded)
from joblib import Parallel, delayed

from dissim.base.files import read_json, write_json
from dissim.base.threads import serial_blas
from dissim.evaluation.curves import Methods
from dissim.evaluation.design import ObjectIndex, Protocol, draw_trials
from dissim.evaluation.shards import open_matrices
from dissim.evaluation.treatments import evaluate_treatment
from dissim.study.design import runs_in
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    index, protocol = ObjectIndex.load(job.input.index[0]), Protocol(**job.params.protocol)
    edits, methods = read_json(job.input.edits[0]), Methods(**job.params.lnc)
    matrices = open_matrices(index, job.input.shards, [edits[0]["representation"]], protocol, run=0)
    trials = {run: draw_trials(index, protocol, run)[0] for run in runs_in(job.wildcards.batch)}
    tasks = [
        delayed(evaluate_treatment)(matrices, trials[each["run"]], each, methods) for each in edits
    ]
    with serial_blas():
        results = Parallel(job.threads, prefer="threads")(tasks)
    write_json(job.output[0], [measurement for task in results for measurement in task])


run_script(main, snakemake)
