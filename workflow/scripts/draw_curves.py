"""Draw the learning curves."""

from itertools import chain
from typing import TYPE_CHECKING

from dissim.base.files import read_json
from dissim.evaluation.results import read_curves
from dissim.reporting.curve_figures import general_figures, headline_figure
from dissim.reporting.paper_figures import paper_figures
from dissim.reporting.style import save_figures
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    curves, answers = read_curves(job.input.curves), read_json(job.input.answers)
    if answers["paper"]:
        others = paper_figures(curves, read_json(job.input.correlations[0]))
    else:
        others = general_figures(curves, answers)
    save_figures(chain([headline_figure(curves, answers)], others), job.output[0], job.threads)


run_script(main, snakemake)
