"""Comparing a finished study with a reference made on another machine."""

import csv
from pathlib import Path

from dissim.base.errors import InputError
from dissim.study.launcher import ROOT

MEASURED = ("error", "error_sd", "balanced_error")
SHOWN = 5

Setting = tuple[tuple[str, str], ...]


def compare_summaries(
    results: Path, reference: Path | None, tolerance: float
) -> tuple[bool, list[str]]:
    """Whether two `summary.csv` files, or their folders, agree, and the lines that say how well.

    Without `reference`, it is the one shipped for the study that `results` is named after.
    """
    ours = _summary_file(results)
    theirs = _summary_file(reference or _shipped(ours.resolve().parent.name))
    found, expected = _read(ours), _read(theirs)
    lines = [
        f"{len(rows):,} rows are only in {file}, such as {_name(rows[0])}"
        for file, one, other in ((ours, found, expected), (theirs, expected, found))
        if (rows := [setting for setting in one if setting not in other])
    ]
    if lines:
        return False, [*lines, "The two were not made with the same settings."]
    differences = [
        (_distance(value, wanted), f"{column} {value:g} against {wanted:g}: {_name(setting)}")
        for setting, values in found.items()
        for column, value, wanted in zip(MEASURED, values, expected[setting], strict=True)
    ]
    changed = sorted((each for each in differences if each[0]), key=lambda each: -each[0])
    beyond = sum(size > tolerance for size, _ in changed)
    lines = [f"{size:.6f}  {text}" for size, text in changed[:SHOWN]]
    verdict = (
        f"{'Differs from' if beyond else 'Agrees with'} {theirs}: of {len(differences):,} values, "
        f"{len(changed):,} differ, and {beyond:,} by more than {tolerance:g}."
    )
    return not beyond, [*lines, verdict]


def _distance(value: float, wanted: float) -> float:
    if repr(value) == repr(wanted):
        return 0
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
    file = path / "summary.csv" if path.is_dir() else path
    if not file.exists():
        raise InputError(f"{file} does not exist: finish a study with the part curves first")
    return file


def _read(file: Path) -> dict[Setting, list[float]]:
    try:
        with file.open(encoding="utf-8-sig", newline="") as stream:
            rows = list(csv.DictReader(stream))
        values = [[float(row.pop(column)) for column in MEASURED] for row in rows]
        table = dict(zip((tuple(row.items()) for row in rows), values, strict=True))
    except (KeyError, TypeError, ValueError, csv.Error):
        table = {}
    if not table:
        raise InputError(f"{file} is damaged, or is not a study's summary.csv")
    return table


def _name(setting: Setting) -> str:
    return " ".join(f"{key}={value}" for key, value in setting if value != "none")
