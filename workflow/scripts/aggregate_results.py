"""Gather the measurements into tables, answer the study's questions, and judge the claims."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from dissim.base.files import atomic, read_json, write_csv, write_json, write_records
from dissim.base.threads import blocks
from dissim.evaluation import results
from dissim.evaluation.answers import answer_questions
from dissim.evaluation.claims import paper_claims
from dissim.evaluation.paper import covers_paper
from dissim.evaluation.treatments import removal_rows
from dissim.evaluation.verdicts import CLAIM_COLUMNS
from dissim.study.running import run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Any, variants: list[str], **asking: Any) -> None:
    def joined(paths: list[str]) -> list[Any]:
        return [record for path in paths for record in read_json(path)]

    def sum_up(paths: list[str], described: str) -> tuple[results.Curves, dict[str, Any]]:
        curves = results.gather(joined(paths))
        answers = answer_questions(curves, **asking) | {"paper": covers_paper(curves)}
        if answers["paper"]:
            correlations = read_json(Path(described, "correlations.json"))
            answers["claims"] = paper_claims(curves, correlations, asking["overlap"])
        return curves, answers

    curves, answers = sum_up(job.input.measurements, job.input.described[0])
    edited = results.gather(joined(job.input.edited))
    answers["removals"] = removal_rows(joined(job.input.edits))
    batches = blocks(len(job.input.variant_measurements), len(job.input.measurements))
    answers["variants"] = {
        name: sum_up(job.input.variant_measurements[batch], described)[1]
        for name, batch, described in zip(
            variants, batches, job.input.variants_described, strict=True
        )
    }
    with atomic(job.output[0]) as folder:
        results.save_curves(folder / "curves.json", curves)
        results.save_curves(folder / "edited.json", edited)
        write_json(folder / "answers.json", answers)
        write_csv(
            folder / "errors.csv", results.ERROR_COLUMNS, results.error_rows([curves, edited])
        )
        write_csv(folder / "summary.csv", results.SUMMARY_COLUMNS, results.summary_rows(curves))
        write_csv(folder / "claims.csv", CLAIM_COLUMNS, map(dict.values, answers["claims"]))
        if edited:
            rows = results.summary_rows(edited)
            write_csv(folder / "editing_summary.csv", results.SUMMARY_COLUMNS, rows)
        if answers["removals"]:
            write_records(folder / "removals.csv", answers["removals"])
        if variants:
            claims = (
                (name, *claim.values())
                for name, variant in answers["variants"].items()
                for claim in variant["claims"]
            )
            write_csv(folder / "sensitivity.csv", ("variant", *CLAIM_COLUMNS), claims)


run_script(main, snakemake)
