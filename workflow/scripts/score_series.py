"""Train and test the default model on one set of an archive of series."""

from typing import TYPE_CHECKING

from dissim.base.files import write_json
from dissim.evaluation.archive import score_set
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    params = job.params
    write_json(job.output[0], score_set(params.name, params.files, params.seed, job.threads))


run_script(main, snakemake)
