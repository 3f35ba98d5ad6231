"""Gather the measurements into curves, answer the study's questions, and judge the claims."""

from typing import TYPE_CHECKING

from dissim.base.files import read_json, write_csv, write_json
from dissim.evaluation import results
from dissim.evaluation.answers import answer_questions
from dissim.evaluation.claims import paper_claims
from dissim.evaluation.design import Protocol
from dissim.evaluation.paper import covers_paper
from dissim.evaluation.verdicts import CLAIM_COLUMNS
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    curves = results.gather_files(job.input.runs)
    overlap, sizes = Protocol(**job.params.protocol).overlap, job.params.class_sizes
    metric = "balanced_error" if max(sizes) > 2 * min(sizes) else "error"
    leading = job.params.combinations[0] if job.params.combinations else []
    answers = answer_questions(curves, leading, overlap, metric)
    answers["paper"] = covers_paper(curves)
    if answers["paper"]:
        answers["claims"] = paper_claims(curves, read_json(job.input.correlations[0]), overlap)
    results.save_curves(job.output.curves, curves)
    write_json(job.output.answers, answers)
    write_csv(job.output.summary, results.SUMMARY_COLUMNS, results.summary_rows(curves))
    write_csv(job.output.claims, CLAIM_COLUMNS, map(dict.values, answers["claims"]))


run_script(main, snakemake)
