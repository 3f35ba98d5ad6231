"""List every measurement of the study. One that editing repeats stands once."""

from typing import TYPE_CHECKING

import pandas as pd

from dissim.evaluation.tables import POINT_COLUMNS, read_errors, write_table
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    paths = [job.input.errors, job.input.edited] if job.params.with_editing else [job.input.errors]
    errors = pd.concat(map(read_errors, paths))
    write_table(job.output[0], errors.drop_duplicates(["run", *POINT_COLUMNS]))


run_script(main, snakemake)
