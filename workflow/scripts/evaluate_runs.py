"""Measure the test errors of a batch of runs."""

from typing import TYPE_CHECKING

import scipy.linalg  # noqa: F401  (its BLAS can be held to one thread only once it is loaded)

from dissim.base.errors import InputError, naming
from dissim.base.files import write_json
from dissim.base.threads import thread_map
from dissim.evaluation.curves import CurveOptions, evaluate_trial
from dissim.evaluation.design import Protocol, Trial, draw_trials
from dissim.evaluation.results import Measurement
from dissim.study.design import runs_in
from dissim.study.job_inputs import open_distances
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    protocol, runs = Protocol(**job.params.protocol), runs_in(job.wildcards.batch)
    if len(runs) > 1 and not protocol.all_pairs:
        raise InputError(f"a study of this size has one run a batch, as in {runs[0]}-{runs[0]}")
    combining = job.params.combining | {"combinations": job.params.combinations}
    options = CurveOptions(**job.params.lnc, **combining)
    distances = open_distances(job, runs[0])
    trials = [trial for run in runs for trial in draw_trials(distances.index, protocol, run)]
    spare = max(1, job.threads // len(trials))

    def evaluate(trial: Trial) -> list[Measurement]:
        sources = distances.for_trial(trial)
        return evaluate_trial(sources, trial, distances.index.labels, options, spare)

    with naming(distances.data.names):
        results = thread_map(evaluate, trials, job.threads)
    write_json(job.output[0], [measurement for task in results for measurement in task])


run_script(main, snakemake)
