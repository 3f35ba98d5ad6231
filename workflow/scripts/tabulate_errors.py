"""List every measurement of the study. One that editing repeats stands once."""

from typing import TYPE_CHECKING

import pandas as pd

from dissim.evaluation.tables import POINT_COLUMNS, gather_errors, write_table
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    errors = gather_errors(job.input.runs)
    if job.input.edited:
        errors = pd.concat([errors, gather_errors(job.input.edited)])
    write_table(job.output[0], errors.drop_duplicates(["run", *POINT_COLUMNS]))


run_script(main, snakemake)
