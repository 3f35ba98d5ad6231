"""Copying finished results out of `work/`, so that a results folder never mixes two studies."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from dissim.base.files import atomic, read_json, write_json
from dissim.study.recovery import MANIFEST, STAMPS, read_sizes

# What goes where. The hidden folder is for Snakemake's own report.
PUBLIC = {
    "": ("*.csv", "*.html", "*.dissim", "provenance.json"),
    "figures/": ("*.png", "*.pdf"),
    ".figures/": ("*.png",),
}


def publish(folders: Sequence[Path], stamp: Path) -> None:
    """Replace what was published beside `stamp` by the public files of `folders`.

    The manifest comes first, so that no copy is ever forgotten. The stamp comes last: without it
    the results do not count as current.
    """
    home = stamp.parent
    for earlier in [*home.glob(STAMPS), *map(home.joinpath, read_sizes(home / MANIFEST) or ())]:
        earlier.unlink(missing_ok=True)
    for place in "figures", ".figures":
        (home / place).mkdir(exist_ok=True)
    sources = {
        f"{place}{file.name}": file
        for place, patterns in PUBLIC.items()
        for pattern in patterns
        for folder in folders
        for file in sorted(folder.glob(pattern))
    }
    write_json(home / MANIFEST, {name: source.stat().st_size for name, source in sources.items()})
    for name, source in sources.items():
        with atomic(home / name) as scratch:
            shutil.copyfile(source, scratch)
    stamp.touch()


def figure_captions(folders: Sequence[str]) -> dict[str, str]:
    """The captions of the figures in `folders` by name, escaped for reStructuredText."""
    return {
        name: re.sub(r"[^A-Za-z0-9 ]", r"\\\g<0>", " ".join(caption.split()))
        for folder in folders
        for file in Path(folder).glob("captions.json")
        for name, caption in read_json(file)["captions"].items()
    }
