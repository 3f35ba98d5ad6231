"""Put the results of the present settings in place of the last ones."""

from pathlib import Path
from typing import TYPE_CHECKING

from dissim.study.publishing import gather_pngs, publish
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    folders = [Path(folder) for folder in job.input.figures]
    publish([Path(file) for file in job.input.files], folders, Path(job.output.report).parent)
    gather_pngs(folders, Path(job.output.figures))


run_script(main, snakemake)
