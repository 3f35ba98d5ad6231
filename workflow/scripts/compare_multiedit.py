"""Compare the Multiedit algorithms on the study's data and on Gaussians."""

from typing import TYPE_CHECKING, Any

from dissim.base.files import atomic, write_json, write_records
from dissim.base.threads import thread_map
from dissim.datasets.store import open_store
from dissim.evaluation.search_costs import compare_searches
from dissim.measures.representation import Representation
from dissim.study.running import run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Any, grid: dict[str, Any], seed: int, representations: dict[str, Any]) -> None:
    data = open_store(job.input.data[0])

    def compare(name: str | None) -> list[dict[str, Any]]:
        if name is None:
            return compare_searches("Gaussians", grid, seed)
        measure = Representation.from_dict(representations[name])
        return compare_searches(name, grid, seed, data.objects, data.labels, measure)

    sources = thread_map(compare, [*representations, None], job.threads)
    rows = [row for source in sources for row in source]
    with atomic(job.output[0]) as folder:
        write_json(folder / "rows.json", rows)
        write_records(folder / "search_costs.csv", rows)


run_script(main, snakemake)
