"""Correlate the representations with each other, on the first run's largest training set."""

from typing import TYPE_CHECKING

from dissim.base.files import write_json
from dissim.evaluation.correlations import correlate
from dissim.evaluation.design import ObjectIndex, Protocol, draw_trials
from dissim.evaluation.embedding import sample_indices
from dissim.evaluation.shards import open_matrices
from dissim.evaluation.splits import generator
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    index, protocol = ObjectIndex.load(job.input.index[0]), Protocol(**job.params.protocol)
    matrices = open_matrices(index, job.input.shards, job.params.representations, protocol, run=0)
    trial = draw_trials(index, protocol, run=0)[-1]
    rng = generator(protocol.seed, "correlations")
    rows, columns = trial.train[sample_indices(len(trial.train), 2000, rng)], trial.prototypes[:500]
    blocks = {name: matrix.block(rows, columns) for name, matrix in matrices.items()}
    write_json(job.output[0], correlate(blocks))


run_script(main, snakemake)
