"""Correlate the representations with each other, and diagnose each."""

from typing import TYPE_CHECKING, Any

from dissim.base.files import atomic, write_json, write_records
from dissim.evaluation.correlations import correlate
from dissim.evaluation.description import describe_matrix
from dissim.evaluation.design import Cast, draw_trials
from dissim.evaluation.embedding import sample_indices
from dissim.evaluation.shards import open_matrices
from dissim.evaluation.splits import generator
from dissim.study.running import run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Any, layout: dict[str, Any], protocol: dict[str, Any], diagnose: bool) -> None:
    cast = Cast.load(job.input.cast[0])
    matrices = open_matrices(cast, job.input.shards, **layout)
    trial = draw_trials(cast, protocol, 0)[-1]
    rows = trial.train[
        sample_indices(len(trial.train), 2000, generator(protocol["seed"], "correlations"))
    ]
    blocks = {name: each.block(rows, trial.prototypes[:500]) for name, each in matrices.items()}
    described = {
        name: description
        for name, matrix in matrices.items()
        if diagnose and (description := describe_matrix(matrix, cast.labels, protocol["seed"]))
    }
    with atomic(job.output[0]) as folder:
        write_json(folder / "correlations.json", correlate(blocks))
        write_json(folder / "diagnostics.json", described)
        if described:
            table = [{"representation": name} | each["figures"] for name, each in described.items()]
            write_records(folder / "diagnostics.csv", table)


run_script(main, snakemake)
