"""Diagnose and embed each representation, as the first run's largest training set has it."""

from typing import TYPE_CHECKING

import numpy as np

from dissim.base.errors import naming
from dissim.base.files import write_json, write_records
from dissim.evaluation.description import describe_matrix
from dissim.evaluation.design import Protocol, draw_trials
from dissim.study.job_inputs import open_distances
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    distances, protocol = open_distances(job), Protocol(**job.params.protocol)
    trial = draw_trials(distances.index, protocol, run=0)[-1]
    # Only objects that are prototypes too make a square matrix.
    objects, labels = np.intersect1d(distances.rows, distances.columns), distances.index.labels
    sources = distances.for_trial(trial) if len(objects) >= 3 else {}
    with naming(distances.data.names):
        described = {
            name: describe_matrix(source, objects, labels, protocol.seed)
            for name, source in sources.items()
        }
    write_json(job.output.diagnostics, described)
    table = [{"representation": name} | each["figures"] for name, each in described.items()]
    write_records(job.output.table, table)


run_script(main, snakemake)
