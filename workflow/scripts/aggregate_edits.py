"""Gather the errors after editing, and count what each editor removed."""

from typing import TYPE_CHECKING

from dissim.base.files import read_json, write_csv, write_records
from dissim.evaluation import results
from dissim.evaluation.treatments import removal_rows
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    curves = results.gather_files(job.input.runs)
    results.save_curves(job.output.curves, curves)
    write_csv(job.output.summary, results.SUMMARY_COLUMNS, results.summary_rows(curves))
    edits = [each for path in job.input.edits for each in read_json(path)]
    write_records(job.output.removals, removal_rows(edits))


run_script(main, snakemake)
