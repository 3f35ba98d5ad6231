"""Gather the measurements into a table, answer the study's questions, and judge the claims."""

from typing import TYPE_CHECKING

from dissim.base.files import read_json, write_csv, write_json
from dissim.evaluation.answers import Metric, answer_questions
from dissim.evaluation.claims import paper_claims
from dissim.evaluation.design import Protocol
from dissim.evaluation.results import save_curves
from dissim.evaluation.tables import (
    curves_of,
    gather_errors,
    summary_table,
    write_table,
)
from dissim.evaluation.verdicts import CLAIM_COLUMNS
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    errors = gather_errors(job.input.runs)
    curves = curves_of(errors)
    overlap, sizes = Protocol(**job.params.protocol).overlap, job.params.class_sizes
    metric: Metric = "balanced_error" if max(sizes) > 2 * min(sizes) else "error"
    leading = job.params.combinations[0] if job.params.combinations else []
    answers = answer_questions(curves, leading, overlap, metric)
    if answers["paper"]:
        answers["claims"] = paper_claims(curves, read_json(job.input.correlations[0]), overlap)
    save_curves(job.output.curves, curves)
    write_json(job.output.answers, answers)
    write_table(job.output.summary, summary_table(errors))
    write_csv(job.output.claims, CLAIM_COLUMNS, (claim.values() for claim in answers["claims"]))


run_script(main, snakemake)
