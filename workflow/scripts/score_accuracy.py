"""Score the default model on the standard test sets."""

from typing import TYPE_CHECKING, Any

from dissim.base.files import atomic, write_json, write_records
from dissim.datasets.downloads import pinned
from dissim.datasets.loading import load
from dissim.evaluation.accuracy import score_task
from dissim.study.running import run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Any, tasks: list[str], letters: str | None, sets: list[str], **_: Any) -> None:
    rows = [row for task in tasks for row in score_task(task, n_jobs=job.threads)]
    checksums = {file: value for name in sets for file, value in pinned(name).items()}
    if letters:
        checksums |= load(letters, kind="images", n_jobs=job.threads).checksums
        rows += score_task("letters", n_jobs=job.threads, path=letters)
    with atomic(job.output[0]) as folder:
        write_json(folder / "rows.json", rows)
        write_json(folder / "checksums.json", checksums)
        write_records(folder / "accuracy.csv", rows)


run_script(main, snakemake)
