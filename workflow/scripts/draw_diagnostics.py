"""Draw each representation's map and spectrum."""

from typing import TYPE_CHECKING

from dissim.base.files import read_json
from dissim.evaluation.design import ObjectIndex
from dissim.reporting.diagnostic_figures import diagnostic_figures
from dissim.reporting.style import save_figures
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    classes = ObjectIndex.load(job.input.index[0]).classes.tolist()
    save_figures(diagnostic_figures(read_json(job.input.diagnostics), classes), job.output[0])


run_script(main, snakemake)
