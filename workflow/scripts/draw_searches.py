"""Draw the costs of Multiedit's searches."""

from typing import TYPE_CHECKING

from dissim.base.files import read_json
from dissim.reporting.search_figures import search_figures
from dissim.reporting.style import save_figures
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    save_figures(search_figures(read_json(job.input.rows)), job.output[0])


run_script(main, snakemake)
