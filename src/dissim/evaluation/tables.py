"""The table of measured errors, which has a row for each method, trial and number of prototypes."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from dissim.base.files import read_json, write_csv
from dissim.evaluation.results import Curve, Curves, Measurement, Method

POINT_COLUMNS = ["train_size", "prototypes", *Method._fields]
ERROR_COLUMNS = ["run", *POINT_COLUMNS, "error", "balanced_error"]
CURVE_COLUMNS = ["train_size", *Method._fields]


def error_table(measurements: Iterable[Measurement]) -> pd.DataFrame:
    """The table of some measurements, as they were made or as they come back from JSON."""
    rows = [
        (run, size, count, *method, error, balanced)
        for run, size, method, *points in measurements
        for count, error, balanced in zip(*points, strict=True)
    ]
    table = pd.DataFrame(rows, columns=ERROR_COLUMNS)
    return table.sort_values([*CURVE_COLUMNS, "run", "prototypes"], ignore_index=True)


def gather_errors(paths: Iterable[str]) -> pd.DataFrame:
    """The table of the measurements in several JSON files."""
    return error_table(measurement for path in paths for measurement in read_json(path))


def curves_of(errors: pd.DataFrame) -> Curves:
    """The errors of each training size and method, as arrays of runs by numbers of prototypes."""
    curves = {}
    for (size, *method), rows in errors.groupby(CURVE_COLUMNS):
        runs = rows["run"].unique().tolist()
        counts, error, balanced = (
            rows[column].to_numpy().reshape(len(runs), -1)
            for column in ("prototypes", "error", "balanced_error")
        )
        curves[int(size), Method(*method)] = Curve(runs, counts[0], error, balanced)
    return curves


def summary_table(errors: pd.DataFrame) -> pd.DataFrame:
    """The means and the standard deviation over the runs, which is zero for a single run."""
    summary = errors.groupby(POINT_COLUMNS, sort=False, as_index=False).agg(
        runs=("run", "size"),
        error=("error", "mean"),
        error_sd=("error", "std"),
        balanced_error=("balanced_error", "mean"),
    )
    return summary.fillna({"error_sd": 0.0})


def write_table(path: str | Path, table: pd.DataFrame) -> None:
    """Write a table for users, as `write_csv` does."""
    write_csv(path, list(table), zip(*(table[column].tolist() for column in table), strict=True))
