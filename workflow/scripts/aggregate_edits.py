"""Gather the errors after editing, and count what each editor removed."""

from typing import TYPE_CHECKING

from dissim.base.files import read_json, write_records
from dissim.evaluation.editing_variants import removal_rows
from dissim.evaluation.results import save_curves
from dissim.evaluation.tables import curves_of, gather_errors, summary_table, write_table
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    errors = gather_errors(job.input.runs)
    save_curves(job.output.curves, curves_of(errors))
    write_table(job.output.summary, summary_table(errors))
    edits = [each for path in job.input.edits for each in read_json(path)]
    write_records(job.output.removals, removal_rows(edits))


run_script(main, snakemake)
