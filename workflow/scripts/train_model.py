"""Choose and train the default model on all the data outside a given test set."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from dissim.base.files import atomic, write_json
from dissim.datasets.store import open_store
from dissim.model.training import train
from dissim.study.job_inputs import training_options
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    if job.input.tested:
        for path in job.output:
            with atomic(path) as scratch:
                shutil.copyfile(Path(job.input.tested[0], Path(path).name), scratch)
        return
    model = train(open_store(job.input.data[0]), **training_options(job))
    model.save(job.output.model)
    write_json(job.output.summary, model.summary)


run_script(main, snakemake)
