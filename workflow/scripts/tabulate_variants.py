"""Set the claims of all variants side by side."""

from typing import TYPE_CHECKING

from dissim.base.files import read_json, write_csv, write_json
from dissim.evaluation.verdicts import CLAIM_COLUMNS
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    answers = dict(zip(job.params.variants, map(read_json, job.input.answers), strict=True))
    write_json(job.output.answers, answers)
    rows = [(name, *claim.values()) for name, each in answers.items() for claim in each["claims"]]
    write_csv(job.output.table, ("variant", *CLAIM_COLUMNS), rows)


run_script(main, snakemake)
