"""Read the data into a store, and mark the results folder as that data's."""

from pathlib import Path
from typing import TYPE_CHECKING

from dissim.base.files import write_json
from dissim.datasets import store
from dissim.datasets.builtin import load_builtin
from dissim.io.loading import load
from dissim.io.sources import RESULTS_MARK
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    settings, options = job.params.data, job.params.data["options"]
    if job.params.paths:
        data = load(job.params.paths, n_jobs=job.threads, **options)
    else:
        picked = {"classes": settings["classes"], "per_class": settings["per_class"]}
        data = load_builtin(settings["builtin"], seed=job.params.seed, **picked, **options)
    store.save(data, job.output[0], job.threads)
    write_json(Path(job.output[0]).parents[1] / RESULTS_MARK, job.params.source)


run_script(main, snakemake)
