"""Time and memory of the large studies. Run `python -m benchmarks.scaling`; it takes minutes."""

import resource
import shutil
import time
from functools import partial
from typing import Any

import click

from benchmarks.bench_studies import study
from benchmarks.harness import in_fresh_process

# Name: the ready study, what changes in it, and the cores.
RUNS: dict[str, tuple[str, dict[str, Any], int]] = {
    "mnist": ("mnist", {}, 2),
    "tenth": ("large", {"data": {"options": {"copies": 4}}}, 2),
    "large": ("large", {}, 2),
    "large-on-one-core": ("large", {}, 1),
}


def measure(name: str, settings: dict[str, Any], cores: int) -> str:
    start = time.perf_counter()
    results = study("--study", name, "--cores", cores, settings=settings)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    disk = sum(file.stat().st_size for file in results.rglob("*"))
    jobs = len(list(results.rglob("*.log")))
    shutil.rmtree(results)
    return f"{cores} | {seconds:.0f} s | {peak / 1e9:.2f} GB | {disk / 1e9:.1f} GB | {jobs} |"


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(RUNS)))
def main(names: tuple[str, ...]) -> None:
    """Run the studies NAMES (default: all) from nothing, and print a row for each."""
    click.echo("| Run | Cores | Time | Largest process | Disk | Jobs |\n|---|--:|--:|--:|--:|--:|")
    for name in names or RUNS:
        click.echo(f"| {name} | {in_fresh_process(partial(measure, *RUNS[name]))}")


main()
