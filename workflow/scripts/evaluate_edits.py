"""Measure the test errors of a batch of runs after each editor and selector."""

from typing import TYPE_CHECKING

import scipy.linalg  # noqa: F401  (its BLAS can be held to one thread only once it is loaded)

from dissim.base.errors import naming
from dissim.base.files import read_json, write_json
from dissim.base.threads import thread_map
from dissim.evaluation.curves import CurveOptions
from dissim.evaluation.design import Protocol, draw_trials
from dissim.evaluation.editing_variants import evaluate_variant
from dissim.study.design import runs_in
from dissim.study.job_inputs import open_distances
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    edits, options = read_json(job.input.edits[0]), CurveOptions(**job.params.lnc)
    distances = open_distances(job, only=edits[0]["representation"])
    tasks = []
    for run in runs_in(job.wildcards.batch):
        (trial,) = draw_trials(distances.index, Protocol(**job.params.protocol), run)
        sources = distances.for_trial(trial)
        variants = [variant for variant in edits if variant["run"] == run]
        tasks += [(sources, trial, each) for each in variants]
    with naming(distances.data.names):
        results = thread_map(lambda task: evaluate_variant(*task, options), tasks, job.threads)
    write_json(job.output[0], [measurement for task in results for measurement in task])


run_script(main, snakemake)
