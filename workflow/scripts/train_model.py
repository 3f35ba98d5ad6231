"""Choose and train the default model on all the data."""

from typing import TYPE_CHECKING

from dissim.base.files import write_json
from dissim.classifiers.training import train
from dissim.datasets.store import open_store
from dissim.evaluation.assessment import model_parameters
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    parameters = model_parameters(job.params.representations, job.params.seed, job.threads)
    model = train(open_store(job.input.data[0]), **parameters)
    model.save(job.output.model)
    write_json(job.output.summary, model.summary)


run_script(main, snakemake)
