"""Run the benchmarks, print their rows, and keep the table in docs/benchmarks.md current."""

import pkgutil
import re
from functools import partial
from importlib import import_module
from pathlib import Path

import click

from benchmarks.harness import (
    CASES,
    SkippedError,
    Timing,
    in_fresh_process,
    measure,
    measure_compilation,
)

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
HEADER = (
    "| Work | Warm | Cold | MB | Peer | Its warm | Its cold | Its MB | Warm ratio | Cold ratio "
    "| Remark |\n|---|--:|--:|--:|---|--:|--:|--:|--:|--:|---|\n"
)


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


def cells(timing: Timing) -> list[str]:
    return [duration(timing.warm), duration(timing.cold), f"{timing.megabytes:.0f}"]


def run_case(name: str) -> str:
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
    compared, answer = [""] * 6, None
    if peers:
        peer, theirs = min(peers.items(), key=lambda item: item[1].warm or item[1].cold)
        answer = theirs.answer
        compared = [peer + (", extrapolated" if peer in scales else ""), *cells(theirs)]
        compared += [ratio(theirs.warm, ours.warm), ratio(theirs.cold, ours.cold)]
    remarks = [
        case.remark(ours.answer, answer) if callable(case.remark) else case.remark,
        f"{duration(compiling)} with compilation" if compiling else "",
    ]
    return f"| {' | '.join([name, *cells(ours), *compared, '; '.join(filter(None, remarks))])} |\n"


def save_row(name: str, row: str) -> None:
    before, rest = PAGE.read_text(encoding="utf-8").split(HEADER)
    lines = rest.splitlines(keepends=True)
    rows = {line.split(" | ")[0][2:]: line for line in lines if line.startswith("|")}
    after = lines[len(rows) :]
    rows[name] = row
    table = [rows[known] for known in CASES if known in rows]
    PAGE.write_text("".join([before, HEADER, *table, *after]), encoding="utf-8")


@click.command()
@click.argument("pattern", default="")
@click.option("--save", is_flag=True, help="Write the rows into docs/benchmarks.md.")
def main(pattern: str, save: bool) -> None:
    """Time the rows whose names match the regular expression PATTERN (default: all)."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module.name.startswith("bench_"):
            import_module(f"benchmarks.{module.name}")
    click.echo(HEADER, nl=False)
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
        click.echo(row, nl=False)
        if save:
            save_row(name, row)
    if failed:
        raise click.ClickException(f"these rows failed: {'; '.join(failed)}")


main()
