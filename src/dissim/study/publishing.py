"""Copying finished results out of `work/`, so that a results folder never mixes two studies."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from dissim.base.files import atomic, write_json
from dissim.study.recovery import MANIFEST, STAMPS, read_sizes

PUBLIC = ("*.csv", "*.html", "*.dissim", "provenance.json")
FIGURES = ("*.png", "*.pdf")


def publish(folders: Sequence[Path], stamp: Path) -> None:
    """Replace what was published beside `stamp` by the public files of `folders`.

    The manifest comes first, so that no copy is ever forgotten. The stamp comes last: without it
    the results do not count as current.
    """
    home = stamp.parent
    for earlier in [*home.glob(STAMPS), *map(home.joinpath, read_sizes(home / MANIFEST) or ())]:
        earlier.unlink(missing_ok=True)
    (home / "figures").mkdir(exist_ok=True)
    sources = {
        f"{place}{file.name}": file
        for place, patterns in (("", PUBLIC), ("figures/", FIGURES))
        for pattern in patterns
        for folder in folders
        for file in sorted(folder.glob(pattern))
    }
    write_json(home / MANIFEST, {name: source.stat().st_size for name, source in sources.items()})
    for name, source in sources.items():
        with atomic(home / name) as scratch:
            shutil.copyfile(source, scratch)
    stamp.touch()
