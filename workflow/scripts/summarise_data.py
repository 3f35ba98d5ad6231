"""Note the kind and the sizes of the data."""

from typing import TYPE_CHECKING

from dissim.datasets.store import open_store
from dissim.study.running import Job, run_script
from dissim.study.summary import summarise

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    summarise(open_store(job.input.data[0])).save(job.output[0])


run_script(main, snakemake)
