"""Read the data into a store, and note the facts that the plan needs."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dissim.base.files import atomic, write_json
from dissim.datasets import store
from dissim.datasets.builtin import load_builtin
from dissim.datasets.loading import load
from dissim.datasets.sources import RESULTS_MARK
from dissim.study.facts import facts_of
from dissim.study.running import run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Any, options: dict[str, Any], source: list[str], **what: Any) -> None:
    if source:
        data = load(what["paths"], n_jobs=job.threads, **options)
    else:
        data = load_builtin(what["builtin"], **options)
    with atomic(job.output[0]) as folder:
        store.save(data, folder, job.threads)
        write_json(folder / "facts.json", asdict(facts_of(data)))
        write_json(Path(job.output[0]).parents[2] / RESULTS_MARK, source)


run_script(main, snakemake)
