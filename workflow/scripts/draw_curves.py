"""Draw the learning curves."""

from itertools import chain
from typing import TYPE_CHECKING

from dissim.base.files import read_json
from dissim.evaluation.results import load_curves
from dissim.reporting.curve_figures import general_plates, headline_plate
from dissim.reporting.paper_figures import paper_plates
from dissim.reporting.style import save_plates
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    curves, answers = load_curves(job.input.curves), read_json(job.input.answers)
    if answers["paper"]:
        others = paper_plates(curves, read_json(job.input.correlations[0]))
    else:
        others = general_plates(curves, answers)
    # Starting processes pays only for the paper's many figures.
    processes = job.threads if answers["paper"] else 1
    save_plates(chain([headline_plate(curves, answers)], others), job.output[0], processes)


run_script(main, snakemake)
