"""Draw the model's variations, and how far its confidences can be trusted."""

from typing import TYPE_CHECKING

from dissim.base.files import read_json
from dissim.evaluation.design import ObjectIndex
from dissim.evaluation.predictions import Predictions
from dissim.reporting.model_figures import model_figures
from dissim.reporting.style import save_figures
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    labels = ObjectIndex.load(job.input.index[0]).labels
    assessment = read_json(job.input.assessment)
    predictions = Predictions.join(assessment["splits"], labels)
    save_figures(model_figures(predictions, assessment["variations"]), job.output[0])


run_script(main, snakemake)
