"""Choose and train the default model on all the data outside a given test set."""

from pathlib import Path
from typing import TYPE_CHECKING

from dissim.base.files import write_json
from dissim.datasets.store import open_store
from dissim.model.training import train
from dissim.study.job_inputs import training_options
from dissim.study.publishing import copy
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    if job.input.tested:
        for path in map(Path, job.output):
            copy(Path(job.input.tested[0], path.name), path)
        return
    model = train(open_store(job.input.data[0]), **training_options(job))
    model.save(job.output.model)
    write_json(job.output.summary, model.summary)


run_script(main, snakemake)
