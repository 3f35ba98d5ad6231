"""Correlate the representations with each other, on the first run's largest training set."""

from typing import TYPE_CHECKING

from dissim.base.errors import naming
from dissim.base.files import write_json
from dissim.base.sampling import generator, sample_indices
from dissim.evaluation.correlations import correlate
from dissim.evaluation.design import Protocol, draw_trials
from dissim.study.job_inputs import open_distances
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    distances, protocol = open_distances(job), Protocol(**job.params.protocol)
    trial = draw_trials(distances.index, protocol, run=0)[-1]
    rng = generator(protocol.seed, "correlations")
    rows, columns = trial.train[sample_indices(len(trial.train), 2000, rng)], trial.prototypes[:500]
    with naming(distances.data.names):
        sources = distances.for_trial(trial)
        blocks = {name: source.to(columns).block(rows) for name, source in sources.items()}
    write_json(job.output[0], correlate(blocks))


run_script(main, snakemake)
