"""Giving each data set a results folder of its own."""

import os
import re
from pathlib import Path

from dissim.base.errors import InputError
from dissim.base.files import read_json
from dissim.datasets.sources import RESULTS_MARK
from dissim.study.digests import digest
from dissim.study.settings import Settings

# Options that make another data set out of the same files.
PICKING = ("variables", "labels", "label_column", "object_column")


def data_paths(settings: Settings) -> list[str]:
    """The user's files or folders; none for a built-in data set."""
    path = settings["data"]["path"]
    return [path] if isinstance(path, str) else path or []


def data_source(settings: Settings) -> list[str]:
    """What tells one data set from another, even after the working folder has moved."""
    options = settings["data"]["options"]
    picked = [f"{key}={options[key]}" for key in PICKING if options.get(key)]
    return [*(os.path.relpath(Path(path).resolve()) for path in data_paths(settings)), *picked]


def data_megabytes(paths: list[str]) -> float:
    """The size of the user's files, but for what lies in folders of results."""
    size = sum(Path(path).stat().st_size for path in paths)
    for folder, inner, files in (entry for path in paths for entry in os.walk(path)):
        inner[:] = [] if RESULTS_MARK in files else [name for name in inner if name[0] != "."]
        size += sum(Path(folder, name).lstat().st_size for name in files)
    return size / 1e6


def results_folder(settings: Settings, root: Path) -> str:
    """`results/<study>`. An automatic name that other data has taken gets a suffix."""
    source, name = data_source(settings), settings["study"]
    if name == "auto" and not source:
        name = settings["data"]["builtin"]
    elif name == "auto":
        stem = Path(source[0]).resolve().stem
        name = re.sub(r"[^A-Za-z0-9_-]+", "-", stem).strip("-_")[:60] or "data"
        ready = {study.stem for study in (root / "workflow" / "studies").iterdir()}
        distinct = f"{name}-{digest(source)[:6]}"
        taken = name.lower() in {*ready, "reference"} or _owner(name) not in (None, source)
        if taken or _owner(distinct) == source:
            name = distinct
    if (owner := _owner(name)) not in (None, source):
        raise InputError(
            f"results/{name} holds the results of {', '.join(owner) or 'built-in digits'}: "
            "give this study another name, or delete that folder"
        )
    return f"results/{name}"


def _owner(name: str) -> list[str] | None:
    """The `data_source` that a results folder is for, which loading the data noted there."""
    path = Path("results", name, RESULTS_MARK)
    return read_json(path) if path.exists() else None
