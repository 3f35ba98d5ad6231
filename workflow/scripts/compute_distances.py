"""Compute one shard of one representation's matrix."""

from typing import TYPE_CHECKING, Any

from dissim.datasets.store import open_store
from dissim.evaluation.design import Cast, needed_distances
from dissim.evaluation.distances import distance_block
from dissim.evaluation.shards import write_shard
from dissim.study.running import run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(
    job: Any, definition: dict[str, Any], extent: dict[str, Any], start: int, count: int
) -> None:
    data, cast = open_store(job.input.data[0]), Cast.load(job.input.cast[0])
    rows, columns = needed_distances(cast, **extent)
    shard = rows[start : start + count]
    write_shard(job.output[0], distance_block(data, cast, definition, shard, columns, job.threads))


run_script(main, snakemake)
