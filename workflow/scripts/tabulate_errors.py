"""List every measurement of the study."""

from typing import TYPE_CHECKING

from dissim.base.files import write_csv
from dissim.evaluation.results import ERROR_COLUMNS, error_rows, load_curves
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    experiments = [load_curves(job.input.curves)]
    if job.params.with_editing:
        experiments.append(load_curves(job.input.edited))
    write_csv(job.output[0], ERROR_COLUMNS, error_rows(experiments))


run_script(main, snakemake)
