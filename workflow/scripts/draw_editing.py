"""Draw the learning curves after each editor and selector."""

from typing import TYPE_CHECKING

from dissim.evaluation.results import load_curves
from dissim.reporting.editing_figures import editing_plates
from dissim.reporting.style import save_plates
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    curves = load_curves(job.input.curves)
    save_plates(editing_plates(curves, job.params.editors, job.params.selectors), job.output[0])


run_script(main, snakemake)
