"""Fetch or verify a built-in data set. The cache is no output, since Snakemake deletes those."""

from typing import TYPE_CHECKING

from dissim.base.files import write_json
from dissim.datasets.downloads import fetch
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    name = job.wildcards.dataset
    files = fetch(name, md5=job.params.sd19_md5 if name == "sd19" else None)
    write_json(job.output[0], [file.name for file in files])


run_script(main, snakemake)
