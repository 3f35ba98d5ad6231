"""Compare the Multiedit algorithms on the study's data and on Gaussians."""

from typing import TYPE_CHECKING, Any

from dissim.base.files import write_json, write_records
from dissim.base.threads import thread_map
from dissim.datasets.store import open_store
from dissim.evaluation.search_costs import compare_searches
from dissim.measures.representation import Representation
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    data, grid, seed = open_store(job.input.data[0]), job.params.grid, job.params.seed

    def compare(name: str | None) -> list[dict[str, Any]]:
        if name is None:
            return compare_searches("Gaussians", grid, seed)
        measure = Representation.from_dict(job.params.representations[name])
        return compare_searches(name, grid, seed, data.objects, data.labels, measure)

    sources = thread_map(compare, [*job.params.representations, None], job.threads)
    rows = [row for source in sources for row in source]
    write_json(job.output.rows, rows)
    write_records(job.output.table, rows)


run_script(main, snakemake)
