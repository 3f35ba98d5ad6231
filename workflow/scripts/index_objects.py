"""Number classes and groups, and sample the objects for the curves."""

from typing import TYPE_CHECKING

from dissim.datasets.store import open_store
from dissim.evaluation.design import index_objects
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    data = open_store(job.input.data[0])
    index = index_objects(data, job.params.sample, job.params.seed, near=job.params.near_copies)
    index.save(job.output[0])


run_script(main, snakemake)
