"""The default model on an archive of time series, in which each set has a given split."""

import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dissim.base.errors import InputError
from dissim.io.loading import load
from dissim.io.options import Options

if TYPE_CHECKING:
    import pandas as pd

# Where a set comes in several formats, the first of these is read.
SUFFIXES = ".tsv", ".tsv.gz", ".ts", ".ts.gz", ".csv", ".txt"
OURS = "dissim"


def find_sets(folder: str | Path) -> dict[str, list[str]]:
    """By name, the files NAME_TRAIN and NAME_TEST of each set in a folder or its subfolders."""
    if not Path(folder).is_dir():
        raise InputError(f"series.folder: {folder} is no folder")
    found: dict[str, list[str]] = {}
    for suffix in SUFFIXES:
        for train in sorted(Path(folder).rglob(f"*_TRAIN{suffix}"), key=lambda p: len(p.parts)):
            name = train.name.removesuffix(f"_TRAIN{suffix}")
            test = train.with_name(f"{name}_TEST{suffix}")
            if not test.exists():
                raise InputError(f"{train} has no {test.name} beside it")
            if not name.startswith("."):
                found.setdefault(name, [str(train), str(test)])
    if not found:
        raise InputError(f"{folder} holds no files such as Beef_TRAIN.tsv and Beef_TEST.tsv")
    return dict(sorted(found.items()))


def score_set(name: str, files: Sequence[str], seed: int, n_jobs: int) -> dict[str, Any]:
    """Train on a set's first file and test on its second. The `seconds` leave out the reading."""
    from dissim.model.training import train

    data = load(files[0], test=files[1], kind="series", n_jobs=n_jobs)
    assert data.test is not None and data.labels is not None
    start = time.perf_counter()
    model = train(data, random_state=seed, n_jobs=n_jobs)
    posteriors = model.posteriors(data, np.flatnonzero(data.test), n_jobs)
    return {
        "set": name,
        "train": int((~data.test).sum()),
        "test": int(data.test.sum()),
        "classes": len(model.classes),
        "seconds": time.perf_counter() - start,
        OURS: float(np.mean(model.classes[posteriors.argmax(axis=1)] != data.labels[data.test])),
    }


def with_published(rows: list[dict[str, Any]], path: str | None) -> "pd.DataFrame":
    """The rows of `score_set`, and a column for each method of a table of published errors.

    That table has a column with the names of sets, and errors as fractions or in percent.
    """
    import pandas as pd

    from dissim.io.entry import Entry
    from dissim.io.table_files import read_tables

    ours = pd.DataFrame(rows)
    if path is None:
        return ours
    table = read_tables(Entry(Path(path).name, path), Options())[0]
    keys = ours["set"].map(_key)
    columns = [j for j in range(len(table.header)) if table.is_numeric(j, Options())]
    texts = [[*map(_key, table.texts(j))] for j in range(len(table.header)) if j not in columns]
    names = next((each for each in texts if keys.isin(each).any()), [])
    if not names or len(set(names)) < len(names):
        raise InputError(f"A column of {path} must name sets of the study, each once")
    titles = [table.title(column) for column in columns]
    errors = pd.DataFrame(table.numbers(columns, Options()), names, titles).dropna(
        axis=1, how="all"
    )
    if errors.empty or not ours.columns.intersection(titles).empty:
        raise InputError(
            f"{path} needs columns of errors, with titles other than {', '.join(ours)}"
        )
    if (outside := ((errors < 0) | (errors > 100)).any()).any():
        raise InputError(f"Column {outside.idxmax()!r} of {path} has an error outside 0 to 100%")
    errors /= 100 if errors.max(axis=None) > 1 else 1
    return ours.join(errors.reindex(keys).reset_index(drop=True))


def _key(name: str) -> str:
    return re.sub(r"\W", "", name.casefold())


def method_means(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """Each method's mean error and dissim's on the sets that both have, and dissim's wins."""
    rows = []
    for method in table.columns[table.columns.get_loc(OURS) :]:
        both = table[table[method].notna()]
        # Published errors are rounded, so a smaller difference than this is a tie.
        ahead = both[method] - both[OURS]
        wins, losses = int((ahead > 1e-4).sum()), int((ahead < -1e-4).sum())
        means = {"error": both[method].mean(), "ours": both[OURS].mean()}
        rows.append({"method": method, "sets": len(both), **means, "wins": wins, "losses": losses})
    return rows
