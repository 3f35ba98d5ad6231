"""Draw the learning curves after each editor and selector."""

from typing import TYPE_CHECKING

from dissim.evaluation.results import read_curves
from dissim.reporting.editing_figures import editing_figures
from dissim.reporting.style import save_figures
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    curves = read_curves(job.input.curves)
    save_figures(editing_figures(curves, job.params.editors, job.params.selectors), job.output[0])


run_script(main, snakemake)
