"""Edit the largest training set of some runs, and select prototypes from it."""

from typing import TYPE_CHECKING, Any

from joblib import Parallel, delayed

from dissim.base.files import write_json
from dissim.base.threads import serial_blas
from dissim.evaluation.design import Cast, draw_trials
from dissim.evaluation.editing import treat
from dissim.evaluation.shards import open_matrices
from dissim.study.running import run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(
    job: Any, layout: dict[str, Any], protocol: dict[str, Any], runs: list[int], **editing: Any
) -> None:
    cast = Cast.load(job.input.cast[0])
    ((name, matrix),) = open_matrices(cast, job.input.shards, **layout).items()

    def edit_run(run: int) -> list[dict[str, Any]]:
        (trial,) = draw_trials(cast, protocol, run)
        treatments = treat(matrix, trial, seed=protocol["seed"], **editing)
        return [treatment | {"representation": name} for treatment in treatments]

    with serial_blas():
        results = Parallel(job.threads, prefer="threads")(map(delayed(edit_run), runs))
    write_json(job.output[0], [treatment for run in results for treatment in run])


run_script(main, snakemake)
