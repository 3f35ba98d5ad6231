"""Finding the files behind the paths that a user gives: in folders, in zips or on their own."""

import os
import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

from dissim.base.errors import InputError, reading
from dissim.datasets.limits import check_bytes
from dissim.io.entry import Entry, printable
from dissim.io.options import Options
from dissim.io.readers import IDX, IMAGE, READERS, reader_of
from dissim.io.splits import TEST, TRAIN, split_up

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

LITTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "icon\r"}
LABELS_NAME = re.compile(
    r"^([^\W_]+[-_. ]?)?labels$|labels.idx"
    r"|^(y|labels)[-_. ](train|test|val)|^(train|test|val)[a-z]*[-_. ]y$",
    re.IGNORECASE,
)
PROSE = re.compile(
    r"(^|/)((read_?me|licen[cs]e|notes?|citation)\.txt|\w*submission\.csv)$", re.IGNORECASE
)
# A folder with a file of this name is output, and is left out of any data folder around it.
RESULTS_MARK = ".dissim-results"


@dataclass
class Sources:
    """The files of one split: images or data files, and files of labels.

    `shared` are those of the `labels` that serve other splits too.
    """

    images: list[Entry] = field(default_factory=list)
    data: list[Entry] = field(default_factory=list)
    labels: list[Entry] = field(default_factory=list)
    shared: list[Entry] = field(default_factory=list)
    skipped: list[Entry] = field(default_factory=list)


def as_paths(paths: Paths) -> list[Path]:
    """One path or several as a list, each of which exists."""
    given: Any = [paths] if isinstance(paths, str | os.PathLike) else paths
    found = [Path(path).expanduser() for path in given]
    if not found:
        raise InputError("No data was given")
    for path in found:
        with reading(path):
            if not path.exists():
                raise InputError(f"{path} does not exist")
    return found


def find_sources(paths: list[Path], options: Options, stack: ExitStack) -> dict[str, Sources]:
    """Decide which files to read, by split, training first. Zips stay open until `stack` closes."""
    entries = _entries(paths, options, stack)
    splits, others = split_up(entries) if options.labelled else ({TRAIN: entries}, [])
    if options.test:
        others += splits.pop(TEST, [])
        splits[TEST] = _entries(as_paths(options.test), options, stack)
    found = {split: _sort_out(own, options) for split, own in splits.items()}
    common = _sort_out([entry for entry in others if entry.reader is not IMAGE], options, False)
    for split, sources in found.items():
        if not sources.images and not sources.data:
            named = options.test if split == TEST and options.test else paths
            raise InputError(
                f"{', '.join(map(str, named))} holds no "
                + (options.kind or "images, tables or matrices")
            )
        # A table beside the splits' flat folders of images can only hold their labels.
        flat = len({posixpath.dirname(entry.name) for entry in sources.images}) == 1
        if not sources.labels:
            sources.labels = sources.shared = common.labels or (common.data if flat else [])
        if (
            options.labels
            and options.wants_labels
            and (split == TRAIN or sources.labels is sources.shared)
        ):
            sources.labels = [
                Entry(path.name, path.as_posix()) for path in as_paths(options.labels)
            ]
            sources.shared = sources.labels if split != TRAIN else []
        if not options.wants_labels:
            sources.labels = []
    used = {entry for sources in found.values() for entry in sources.labels}
    found[TRAIN].skipped += [entry for entry in others if entry not in used]
    return found


def _entries(paths: list[Path], options: Options, stack: ExitStack) -> list[Entry]:
    entries = []
    for path in paths:
        if path.is_dir():
            prefix = f"{path.resolve().name}/" if len(paths) > 1 else ""
            with reading(path):
                entries += sorted(_walk(str(path), prefix, set()), key=lambda entry: entry.name)
        elif path.suffix.lower() == ".zip":
            entries += _members(
                path, stack, f"{path.stem}/" if len(paths) > 1 else "", options.encoding
            )
        elif reader_of(path.name):
            entries.append(Entry(printable(path.name), path.as_posix()))
        else:
            raise InputError(
                f"{path} is not of a known type: give a folder, or a file ending in zip, "
                + ", ".join(READERS)
            )
    if len({entry.name for entry in entries}) < len(entries):
        for entry in entries:
            entry.name = printable(entry.path)
    # torchvision keeps each file that it downloads beside the unpacked one.
    names = {entry.name for entry in entries}
    return [each for each in entries if not (each.name[-3:] == ".gz" and each.name[:-3] in names)]


def _sort_out(entries: list[Entry], options: Options, alone: bool = True) -> Sources:
    """Tell files apart by name. One that comes `alone` holds objects, whatever it is called."""
    found = Sources()
    own = as_paths(options.labels)[0] if options.labels and options.wants_labels else None
    for entry in entries:
        reader = entry.reader
        if reader is IMAGE:
            found.images.append(entry)
        elif len(entries) == 1 and reader and alone:
            found.data.append(entry)
        elif not reader or PROSE.search(entry.name):
            found.skipped.append(entry)
        elif reader.labels and LABELS_NAME.search(entry.stem):
            found.labels.append(entry)
        elif not own or entry.archive or not own.samefile(entry.path):
            found.data.append(entry)
    are_images = len(found.images) > len(found.data) or options.kind == "images"
    if found.images and are_images and options.kind in (None, "images"):
        folders = {posixpath.dirname(entry.name) for entry in found.images}
        if not found.labels and len(folders) == 1 and len(found.data) == 1:
            found.labels, found.data = found.data, []
        found.skipped, found.data = found.skipped + found.data, []
    else:
        found.skipped, found.images = found.skipped + found.images, []
        for entry in found.data:
            if entry.reader is IDX and len(entries) == 1 and not entry.archive:
                name = entry.name.replace("images", "labels").replace("idx3", "idx1")
                if name != entry.name and (twin := entry.beside(name)).exists():
                    found.labels.append(twin)
    return found


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in LITTER


def _walk(folder: str, prefix: str, above: set[str]) -> Iterator[Entry]:
    real = os.path.realpath(folder)
    if real in above or (above and Path(folder, RESULTS_MARK).exists()):
        return
    for item in list(os.scandir(folder)):
        if not _is_litter(item.name):
            name = prefix + printable(item.name)
            if item.is_dir():
                yield from _walk(item.path, f"{name}/", above | {real})
            else:
                yield Entry(name, item.path)


def _members(path: Path, stack: ExitStack, prefix: str, encoding: str) -> list[Entry]:
    with reading(path, "a zip"):
        try:
            # macOS and Linux write UTF-8 names without the flag that says so.
            archive = stack.enter_context(zipfile.ZipFile(path, metadata_encoding=encoding))
        except UnicodeDecodeError:
            raise ValueError(
                f"its file names are not {encoding}. Unpack it, or set encoding (--encoding): "
                "Windows writes cp437 or cp850"
            ) from None
    check_bytes(path, sum(info.file_size for info in archive.infolist()))
    parts = {
        member: printable(member).replace("\\", "/").removeprefix("./").split("/")
        for member in archive.namelist()
    }
    parts = {
        key: part for key, part in parts.items() if part[-1] and not any(map(_is_litter, part))
    }
    wrapping = shared_depth([part[:-1] for part in parts.values()])
    entries = [
        Entry(prefix + "/".join(part[wrapping:]), member, archive) for member, part in parts.items()
    ]
    return sorted(entries, key=lambda entry: entry.name)


def shared_depth(folders: list[list[str]]) -> int:
    """How many outer folders all these paths have in common."""
    return sum(
        1 for _ in takewhile(lambda level: len(set(level)) == 1, zip(*folders, strict=False))
    )
