"""Fetch or verify a built-in data set. The cache is no output, since Snakemake deletes those."""

from typing import TYPE_CHECKING, Any

from dissim.base.files import write_json
from dissim.datasets.downloads import fetch
from dissim.study.running import run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Any, name: str, md5: str | None) -> None:
    write_json(job.output[0], [path.name for path in fetch(name, md5=md5)])


run_script(main, snakemake)
