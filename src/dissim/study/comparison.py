"""Comparing a finished study with a reference made on another machine."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dissim.base.errors import InputError
from dissim.evaluation.tables import POINT_COLUMNS
from dissim.study.digests import ROOT

SHOWN = 5


class Layout(NamedTuple):
    """How to compare a table: the columns that name a row, its numbers and its verdicts.

    The numbers are `scale` times as large as errors that are given as fractions.
    """

    keys: Sequence[str]
    numbers: Sequence[str]
    verdicts: Sequence[str] = ()
    scale: float = 1


SUMMARY = Layout((*POINT_COLUMNS, "runs"), ("error", "error_sd", "balanced_error"))
CLAIMS = Layout(("claim",), ("ours", "low", "high"), verdicts=("verdict",), scale=100)

Table = dict[str, dict[str, float | str]]


def compare_studies(
    results: Path, reference: Path | None, tolerance: float
) -> tuple[bool, list[str]]:
    """Whether two studies agree, and the lines that say how well.

    Each is a results folder, or its `summary.csv`. The claims are compared too if the reference
    has them. The default reference is the one shipped for the study that `results` is named after.
    """
    ours = _summary_file(results)
    theirs = _summary_file(reference or _shipped(ours.resolve().parent.name))
    agrees, lines = _compare(ours, theirs, SUMMARY, tolerance)
    ours, theirs = ours.with_name("claims.csv"), theirs.with_name("claims.csv")
    if theirs.exists() and (ours.exists() or results.is_dir()):
        same_claims, more = _compare(ours, theirs, CLAIMS, tolerance)
        return agrees and same_claims, lines + more
    return agrees, lines


def _compare(ours: Path, theirs: Path, layout: Layout, tolerance: float) -> tuple[bool, list[str]]:
    found, expected = _read(ours, layout), _read(theirs, layout)
    lines = [
        f"{len(rows):,} rows are only in {file}, such as {rows[0]}"
        for file, one, other in ((ours, found, expected), (theirs, expected, found))
        if (rows := [row for row in one if row not in other])
    ]
    if lines:
        return False, [*lines, "The two were not made with the same settings."]
    differences = []
    for row, values in found.items():
        for column, value in values.items():
            wanted = expected[row][column]
            differences.append(
                (_distance(value, wanted), f"{column} {value} against {wanted}: {row}")
            )
    changed = sorted((each for each in differences if each[0]), reverse=True)
    limit = round(layout.scale * tolerance, 12)
    beyond = sum(size > limit for size, _ in changed)
    lines = [f"{size:.6f}  {text}" for size, text in changed[:SHOWN]]
    verdict = (
        f"{'Differs from' if beyond else 'Agrees with'} {theirs}: of {len(differences):,} values, "
        f"{len(changed):,} differ, and {beyond:,} by more than {limit:g}."
    )
    return not beyond, [*lines, verdict]


def _distance(value: float | str, wanted: float | str) -> float:
    if repr(value) == repr(wanted):
        return 0
    if isinstance(value, str) or isinstance(wanted, str):
        return float("inf")
    # Rounding keeps a difference of exactly the tolerance within it; NaN is past any.
    size = round(abs(value - wanted), 12)
    return size if size >= 0 else float("inf")


def _shipped(study: str) -> Path:
    references = ROOT / "results" / "reference"
    if not (references / study / "summary.csv").exists():
        known = ", ".join(sorted(file.parent.name for file in references.glob("*/summary.csv")))
        raise InputError(
            f"there is no reference for the study {study!r} (only for {known or 'none'}): "
            "name the results to compare with"
        )
    return references / study


def _summary_file(path: Path) -> Path:
    return path / "summary.csv" if path.is_dir() else path


def _read(file: Path, layout: Layout) -> Table:
    if not file.exists():
        raise InputError(f"{file} does not exist: finish a study with the part curves first")
    table: Table = {}
    try:
        with file.open(encoding="utf-8-sig", newline="") as stream:
            reader = csv.DictReader(stream)
            if not set(layout.numbers) <= set(reader.fieldnames or ()):
                raise ValueError("columns are missing")
            for row in reader:
                name = " ".join(f"{key}={row[key]}" for key in layout.keys if row[key] != "none")
                table[name] = {column: float(row[column]) for column in layout.numbers}
                table[name] |= {column: row[column] for column in layout.verdicts}
    except (KeyError, TypeError, ValueError, csv.Error):
        raise InputError(f"{file} is damaged, or is not a table that a study wrote") from None
    return table
