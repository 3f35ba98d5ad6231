"""Copying finished results out of `work/`, so that a failed run leaves the last ones in place."""

import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from dissim.base.files import atomic, read_json, write_json

# This lists what was published, which tells dissim's files from those that users keep beside them.
MANIFEST = ".manifest.json"


def publish(files: Sequence[Path], figure_folders: Sequence[Path], home: Path) -> None:
    """Replace what was published in `home` by `files` and by the figures in `figure_folders`."""
    figures = [
        file
        for folder in figure_folders
        for file in sorted(folder.iterdir())
        if file.suffix in (".png", ".pdf")
    ]
    sources = {f"figures/{file.name}": file for file in figures}
    sources |= {file.name: file for file in files}
    manifest = home / MANIFEST
    if manifest.exists():
        for name in read_json(manifest):
            (home / name).unlink(missing_ok=True)
    write_json(manifest, list(sources))
    for name, source in sources.items():
        copy(source, home / name)


def gather_pngs(figure_folders: Sequence[Path], target: Path) -> None:
    """Make a folder of all the figures as PNG."""
    with atomic(target) as scratch:
        scratch.mkdir()
        for folder in figure_folders:
            for file in folder.glob("*.png"):
                shutil.copyfile(file, scratch / file.name)


def copy(source: Path, target: Path) -> None:
    """Copy a file atomically."""
    with atomic(target) as scratch:
        shutil.copyfile(source, scratch)


def figure_captions(folders: Iterable[str]) -> dict[str, str]:
    """The captions of the figures in `folders` by name, escaped for reStructuredText."""
    return {
        name: re.sub(r"[^A-Za-z0-9 ]", r"\\\g<0>", " ".join(caption.split()))
        for folder in folders
        for file in Path(folder).glob("captions.json")
        for name, caption in read_json(file).items()
    }
