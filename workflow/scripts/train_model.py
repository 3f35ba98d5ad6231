"""Choose and train the default model on all the data."""

from typing import TYPE_CHECKING

from dissim.base.files import write_json
from dissim.datasets.store import open_store
from dissim.evaluation.assessment import model_choice
from dissim.model.training import train
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    data, choice = open_store(job.input.data[0]), model_choice(job.params.representations)
    model = train(data, representations=choice, random_state=job.params.seed, n_jobs=job.threads)
    model.save(job.output.model)
    write_json(job.output.summary, model.summary)


run_script(main, snakemake)
