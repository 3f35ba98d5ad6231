"""Diagnose and embed each representation."""

from typing import TYPE_CHECKING

from dissim.base.files import write_json, write_records
from dissim.evaluation.description import describe_matrix
from dissim.evaluation.design import ObjectIndex, Protocol
from dissim.evaluation.shards import open_matrices
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    index, protocol = ObjectIndex.load(job.input.index[0]), Protocol(**job.params.protocol)
    matrices = open_matrices(index, job.input.shards, job.params.representations, protocol, run=0)
    described = {
        name: description
        for name, matrix in matrices.items()
        if (description := describe_matrix(matrix, index.labels, protocol.seed))
    }
    write_json(job.output.diagnostics, described)
    table = [{"representation": name} | each["figures"] for name, each in described.items()]
    write_records(job.output.table, table)


run_script(main, snakemake)
