"""Clearing away what a killed run or a failing disk left, so that the next run simply finishes.

A finished job seals its output with the sizes of its files. An output that does not match its
seal is deleted before Snakemake looks, and so is made again.
"""

import fcntl
import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dissim.base.files import read_json, write_json

SCRATCH = ".*.partial*"
MANIFEST = ".manifest.json"
STAMPS = ".published-*"
# A download that has not grown for this many seconds was abandoned.
ABANDONED = 600


def seal(output: Path) -> None:
    """Note that `output`, a file or a folder, is complete."""
    files = sorted(output.rglob("*")) if output.is_dir() else [output]
    sizes = {str(f.relative_to(output.parent)): f.stat().st_size for f in files if f.is_file()}
    write_json(_seal_of(output), sizes)


def read_sizes(path: Path) -> dict[str, int] | None:
    """The sizes that a seal or manifest lists, or None if it is missing or damaged itself."""
    try:
        return read_json(path)
    except (FileNotFoundError, ValueError):
        return None


def recover(folder: Path) -> None:
    """Tidy the results folder unless another run is using it, and mark it as in use until exit."""
    lock = Path(".snakemake", "dissim", f"{folder.name}.lock")
    lock.parent.mkdir(parents=True, exist_ok=True)
    # Never closed: the system releases the lock however this process ends.
    handle = os.open(lock, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        pass
    except OSError:
        # On a file system without locks, only Snakemake's own lock can tell.
        if not _snakemake_locks(folder):
            _tidy(folder)
        return
    else:
        _remove(_snakemake_locks(folder))
        _tidy(folder)
    fcntl.flock(handle, fcntl.LOCK_SH)


def _tidy(folder: Path) -> None:
    _remove(
        path for place in (".", "figures", "work/*") for path in folder.glob(f"{place}/{SCRATCH}")
    )
    _remove(path for path in folder.glob("work/*/[!.]*") if not _matches(_seal_of(path)))
    if not _matches(folder / MANIFEST):
        _remove(folder.glob(STAMPS))
    from dissim.datasets.downloads import FOLDERS, cache_paths

    for cache in {path.parent for name in FOLDERS for path in cache_paths(name)}:
        with suppress(OSError):
            old = time.time() - ABANDONED
            _remove(path for path in cache.glob(SCRATCH) if path.stat().st_mtime < old)


def _seal_of(output: Path) -> Path:
    return output.with_name(f".{output.name}.seal")


def _matches(listing: Path) -> bool:
    if (sizes := read_sizes(listing)) is None:
        return False
    files = ((listing.parent / name, size) for name, size in sizes.items())
    return all(file.exists() and file.stat().st_size == size for file, size in files)


def _snakemake_locks(folder: Path) -> list[Path]:
    locks = Path(".snakemake", "locks").glob("*.lock")
    return [lock for lock in locks if os.fsencode(f"{folder}/") in lock.read_bytes()]


def _remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
