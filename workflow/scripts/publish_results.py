"""Put the results of the present settings in place of the last ones."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from dissim.study.publishing import publish
from dissim.study.running import run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Any) -> None:
    publish([Path(folder) for folder in job.input.folders], Path(job.output.stamp))


run_script(main, snakemake)
