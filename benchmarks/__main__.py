"""Run the benchmarks, print their rows, and keep the tables in docs/benchmarks.md current."""

import pkgutil
import re
from functools import partial
from importlib import import_module
from pathlib import Path

import click

from benchmarks.harness import (
    CASES,
    SkippedError,
    in_fresh_process,
    measure,
    measure_compilation,
)
from benchmarks.page import COLUMNS, Row, line, save_row


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 0.9995:
        return f"{seconds * 1000:.3g} ms"
    return f"{seconds:.3g} s" if seconds < 999 else f"{seconds:,.0f} s"


def ratio(theirs: float | None, ours: float | None) -> str:
    if theirs is None or ours is None:
        return ""
    times = theirs / ours
    return f"{times:,.0f}×" if times >= 20 else f"{times:.{1 if times > 3 else 2}f}×"


def run_case(name: str) -> Row:
    case = CASES[name]()
    compiling = measure_compilation(case.ours) if case.compiles else None
    ours = measure(case.ours, case.commands)
    peers = {peer: measure(work, case.commands) for peer, work in case.peers.items()}
    scales = case.scale or {}
    for peer, timing in peers.items():
        if not case.agree(ours.answer, timing.answer):
            raise AssertionError(f"{name}: the answer of {peer} differs from ours")
        if peer in scales:
            # Starting up is paid once, however much of the work was sampled.
            timing.cold += (scales[peer] - 1) * timing.warm
            timing.warm *= scales[peer]
    row = {
        "Work": name.partition(": ")[2],
        "Warm": duration(ours.warm),
        "Cold": duration(ours.cold),
        "MB": f"{ours.megabytes:,.0f}",
    }
    answer = None
    if peers:
        peer, theirs = min(peers.items(), key=lambda item: item[1].warm or item[1].cold)
        answer = theirs.answer
        row["Peer"] = peer + (", extrapolated" if peer in scales else "")
        row["Warm ratio"] = ratio(theirs.warm, ours.warm)
        row["Cold ratio"] = ratio(theirs.cold, ours.cold)
    remarks = [
        case.remark(ours.answer, answer) if callable(case.remark) else case.remark,
        f"{duration(compiling)} with compilation" if compiling else "",
    ]
    return row | {"Remark": "; ".join(filter(None, remarks))}


@click.command()
@click.argument("pattern", default="")
@click.option("--save", is_flag=True, help="Write the rows into docs/benchmarks.md.")
def main(pattern: str, save: bool) -> None:
    """Time the rows whose names match the regular expression PATTERN (default: all)."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module.name.startswith("bench_"):
            import_module(f"benchmarks.{module.name}")
    click.echo(line(COLUMNS), nl=False)
    failed = []
    for name in filter(re.compile(pattern, re.IGNORECASE).search, CASES):
        try:
            row = in_fresh_process(partial(run_case, name))
        except SkippedError as reason:
            click.echo(f"{name}: skipped, since {reason}")
            continue
        except RuntimeError as error:
            click.echo(f"{name}: failed\n{error}")
            failed.append(name)
            continue
        click.echo(line(row.get(title, "") for title in COLUMNS), nl=False)
        if save:
            save_row(name, row, CASES)
    if failed:
        raise click.ClickException(f"these rows failed: {'; '.join(failed)}")


main()
