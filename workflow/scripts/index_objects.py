"""Number classes and groups, and sample the objects for the curves."""

from typing import TYPE_CHECKING, Any

from dissim.datasets.store import open_store
from dissim.evaluation.design import cast_objects
from dissim.study.running import run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Any, sizes: list[int], seed: int) -> None:
    cast_objects(open_store(job.input.data[0]), sizes, seed).save(job.output[0])


run_script(main, snakemake)
