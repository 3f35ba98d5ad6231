"""Choose and train the default model on all the data."""

from typing import TYPE_CHECKING, Any

from dissim.base.files import atomic, write_json
from dissim.classifiers.training import train
from dissim.datasets.store import open_store
from dissim.evaluation.assessment import model_parameters
from dissim.study.running import run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Any, representations: Any, seed: int) -> None:
    parameters = model_parameters(representations, seed, job.threads)
    data = open_store(job.input.data[0])
    model = train(data, **parameters)
    with atomic(job.output[0]) as folder:
        model.save(folder / "model.dissim")
        write_json(folder / "summary.json", model.summary)


run_script(main, snakemake)
