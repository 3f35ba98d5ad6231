"""Edit the largest training set of some runs, and select prototypes from it."""

from typing import TYPE_CHECKING

from dissim.base.files import write_json
from dissim.base.threads import thread_map
from dissim.evaluation.design import Protocol, draw_trials
from dissim.evaluation.editing import apply_editors
from dissim.evaluation.editing_variants import EditingVariant
from dissim.study.design import runs_in
from dissim.study.job_inputs import open_distances
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    name = job.params.names[job.wildcards.representation]
    distances, protocol = open_distances(job, only=name), Protocol(**job.params.protocol)

    def edit_run(run: int) -> list[EditingVariant]:
        (trial,) = draw_trials(distances.index, protocol, run)
        variants = apply_editors(
            distances.for_trial(trial)[name],
            trial,
            job.params.counts,
            representation=name,
            seed=protocol.seed,
            editors=job.params.editors,
            selectors=job.params.selectors,
            flipped_fraction=job.params.flipped_fraction,
        )
        return list(variants)

    results = thread_map(edit_run, runs_in(job.wildcards.batch), job.threads)
    write_json(job.output[0], [variant for run in results for variant in run])


run_script(main, snakemake)
