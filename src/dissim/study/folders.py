"""Giving each data set a results folder of its own, and keeping out of everyone else's."""

import os
import re
from pathlib import Path

from dissim.base.errors import InputError
from dissim.base.files import SCRATCH, read_json, remove
from dissim.io.sources import RESULTS_MARK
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


def study_name(settings: Settings, home: Path, root: Path) -> str:
    """The name of the study's folder in `home`. An automatic name that is taken gets a suffix.

    `root` is the folder that holds the Snakefile.
    """
    source, name = data_source(settings), settings["study"]
    if name == "auto":
        reserved = {"reference"}
        if source:
            stem = Path(source[0].removesuffix(".gz")).resolve().stem
            name = re.sub(r"[^A-Za-z0-9_-]+", "-", stem).strip("-_")[:60] or "data"
            reserved |= {study.stem for study in (root / "workflow" / "studies").iterdir()}
        else:
            name = settings["data"]["builtin"]
        distinct = f"{name}-{digest(source)[:6]}"
        taken = name.lower() in reserved or _other_content(home / name, source)
        if taken or (home / distinct / RESULTS_MARK).exists():
            name = distinct
    if content := _other_content(home / name, source):
        raise InputError(
            f"{home / name} holds {content}: give this study another name, or move that folder"
        )
    return name


def _other_content(folder: Path, source: list[str]) -> str | None:
    """What keeps the results of `source` out of `folder`, if anything does.

    A study's first job makes an empty mark, and loading the data writes its source there.
    """
    mark = folder / RESULTS_MARK
    if not mark.exists():
        foreign = folder.is_file() or any(not path.is_dir() for path in folder.rglob("*"))
        return "files that dissim did not make" if foreign else None
    owner = read_json(mark) if mark.stat().st_size else source
    return None if owner == source else f"the results of {', '.join(owner) or 'built-in digits'}"


def occupy(folder: Path) -> None:
    """Keep other runs out of `folder` until this process ends, and clear a killed run's scraps.

    This takes the place of Snakemake's lock, which outlives a killed run.
    """
    import fcntl

    lock = Path(".snakemake", "dissim", f"{folder.name}.lock")
    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        fcntl.flock(os.open(lock, os.O_RDWR | os.O_CREAT, 0o666), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"another run is at work in {folder}: wait for it, or stop it") from None
    except OSError:
        # This file system has no locks, so the scraps might be those of a run that is alive.
        return
    for scrap in list(folder.rglob(SCRATCH)):
        remove(scrap)
