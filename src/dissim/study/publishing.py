"""Copying finished results out of `work/`, so that a results folder never mixes two studies."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from dissim.base.files import atomic, read_json, write_json

PUBLIC = ("*.csv", "*.html", "*.dissim", "provenance.json")
FIGURES = ("*.png", "*.pdf")


def publish(folders: Sequence[Path], stamp: Path) -> None:
    """Replace what was published beside `stamp` by the public files of `folders`.

    The stamp lists those files, and comes last: without it the results do not count as current.
    """
    home = stamp.parent
    for earlier in home.glob(".published-*"):
        for name in read_json(earlier):
            (home / name).unlink(missing_ok=True)
        earlier.unlink()
    (home / "figures").mkdir(exist_ok=True)
    sources = {
        f"{place}{file.name}": file
        for place, patterns in (("", PUBLIC), ("figures/", FIGURES))
        for pattern in patterns
        for folder in folders
        for file in sorted(folder.glob(pattern))
    }
    for name, source in sources.items():
        with atomic(home / name) as scratch:
            shutil.copyfile(source, scratch)
    write_json(stamp, list(sources))
