"""Edit the largest training set of some runs, and select prototypes from it."""

from typing import TYPE_CHECKING, Any

from joblib import Parallel, delayed

from dissim.base.files import write_json
from dissim.base.threads import serial_blas
from dissim.evaluation.design import ObjectIndex, Protocol, draw_trials
from dissim.evaluation.editing import treat
from dissim.evaluation.shards import open_matrices
from dissim.study.design import runs_in
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    index, protocol = ObjectIndex.load(job.input.index[0]), Protocol(**job.params.protocol)
    name = job.params.names[job.wildcards.representation]
    matrix = open_matrices(index, job.input.shards, [name], protocol, run=0)[name]

    def edit_run(run: int) -> list[dict[str, Any]]:
        (trial,) = draw_trials(index, protocol, run)
        treatments = treat(
            matrix,
            trial,
            job.params.counts,
            seed=protocol.seed,
            editors=job.params.editors,
            selectors=job.params.selectors,
            flipped_fraction=job.params.flipped_fraction,
        )
        return [treatment | {"representation": name} for treatment in treatments]

    with serial_blas():
        runs = runs_in(job.wildcards.batch)
        results = Parallel(job.threads, prefer="threads")(map(delayed(edit_run), runs))
    write_json(job.output[0], [treatment for run in results for treatment in run])


run_script(main, snakemake)
