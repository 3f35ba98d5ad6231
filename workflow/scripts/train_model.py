"""Choose and train the default model on all the data outside a given test set."""

from typing import TYPE_CHECKING

from dissim.base.files import write_json
from dissim.datasets.store import open_store
from dissim.evaluation.assessment import training_options
from dissim.model.training import train
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    data, params = open_store(job.input.data[0]), job.params
    options = training_options(
        params.representations, params.max_prototypes, params.seed, job.threads
    )
    model = train(data, **options)
    model.save(job.output.model)
    write_json(job.output.summary, model.summary)


run_script(main, snakemake)
