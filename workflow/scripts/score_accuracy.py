"""Score the default model on the standard test sets."""

from typing import TYPE_CHECKING

from dissim.base.files import write_json, write_records
from dissim.datasets.downloads import pinned
from dissim.evaluation.accuracy import score_task
from dissim.io.loading import load
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    rows = [row for task in job.params.tasks for row in score_task(task, n_jobs=job.threads)]
    checksums = {file: each for name in job.params.datasets for file, each in pinned(name).items()}
    if letters := job.params.letters:
        checksums |= load(letters, kind="images", n_jobs=job.threads).checksums
        rows += score_task("letters", n_jobs=job.threads, path=letters)
    write_json(job.output.rows, rows)
    write_json(job.output.checksums, checksums)
    write_records(job.output.table, rows)


run_script(main, snakemake)
