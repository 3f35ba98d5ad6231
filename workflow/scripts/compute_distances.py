"""Compute one shard of one representation's matrix."""

from typing import TYPE_CHECKING

from dissim.base.errors import InputError
from dissim.datasets.store import open_store
from dissim.evaluation.design import ObjectIndex, Protocol, needed_distances
from dissim.evaluation.distances import measure_shard
from dissim.evaluation.shards import shard_count, write_shard
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    data, index = open_store(job.input.data[0]), ObjectIndex.load(job.input.index[0])
    protocol = Protocol(**job.params.protocol) if job.params.protocol else None
    height = job.params.shard_rows
    count = shard_count(len(index.sample), height)
    run, part = divmod(int(job.wildcards.shard), count)
    if run and not protocol:
        raise InputError(f"there is no shard {job.wildcards.shard}: the last is {count - 1}")
    rows, columns = needed_distances(index, protocol, run)
    rows = rows[part * height : (part + 1) * height]
    distances = measure_shard(data, index, job.params.definition, rows, columns, job.threads)
    write_shard(job.output[0], distances)


run_script(main, snakemake)
