"""Finding the files behind the paths that a user gives: in folders, in zips or on their own."""

import hashlib
import io
import os
import posixpath
import re
import unicodedata
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import IO, Any

from dissim.base.errors import InputError, reading
from dissim.datasets.limits import check_bytes
from dissim.io.options import Options
from dissim.io.readers import IDX, IMAGE, READERS, Reader, reader_of

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

LITTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "icon\r"}
LABELS_NAME = re.compile(r"^([^\W_]+[-_. ])?labels$|labels.idx", re.IGNORECASE)
PROSE = re.compile(r"(^|/)(read_?me|licen[cs]e|notes?|citation)\.txt$", re.IGNORECASE)
# A folder with a file of this name is output, and is left out of any data folder around it.
RESULTS_MARK = ".dissim-results"


@dataclass(eq=False)
class Entry:
    """A file on disk, or a member of `archive`. `name` is its path within the data set."""

    name: str
    path: str
    archive: zipfile.ZipFile | None = None
    digest: bytes | None = None

    def __str__(self) -> str:
        return printable(f"{self.path} in {self.archive.filename}" if self.archive else self.path)

    @property
    def reader(self) -> Reader | None:
        """The reader for this type of file, if there is one."""
        return reader_of(self.name)

    @property
    def stem(self) -> str:
        """The name without folders and extension."""
        return posixpath.splitext(posixpath.basename(self.name))[0]

    @property
    def size(self) -> int:
        """The number of bytes."""
        if self.archive:
            return self.archive.getinfo(self.path).file_size
        return Path(self.path).stat().st_size

    def exists(self) -> bool:
        """Whether the file is there."""
        return self.path in self.archive.namelist() if self.archive else Path(self.path).is_file()

    def open(self) -> IO[bytes]:
        """Open for reading, with cheap seeks."""
        return io.BytesIO(self.read()) if self.archive else Path(self.path).open("rb")

    def read(self) -> bytes:
        """Return the content, and remember its checksum."""
        content = self.archive.read(self.path) if self.archive else Path(self.path).read_bytes()
        self.digest = hashlib.sha256(content).digest()
        return content

    def checksum(self) -> bytes:
        """The SHA-256 of the content."""
        if self.digest is None:
            with reading(self), self.open() as file:
                self.digest = hashlib.file_digest(file, "sha256").digest()  # type: ignore[call-overload]
        return self.digest

    def beside(self, name: str) -> "Entry":
        """The file that this one refers to by `name`."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), name))
        return Entry(name, path, self.archive)


@dataclass
class Sources:
    """The files to read: images or data files, and files of labels."""

    images: list[Entry] = field(default_factory=list)
    data: list[Entry] = field(default_factory=list)
    labels: list[Entry] = field(default_factory=list)
    skipped: list[Entry] = field(default_factory=list)


def printable(text: str) -> str:
    """Text in the one form of its accents, and with undecodable bytes spelled out."""
    if text.isascii():
        return text
    raw = text.encode("utf-8", "surrogateescape")
    return unicodedata.normalize("NFC", raw.decode("utf-8", "backslashreplace"))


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


def find_sources(paths: list[Path], options: Options, stack: ExitStack) -> Sources:
    """Decide which files to read. Zips stay open until `stack` closes."""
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
    sources = _sort_out(entries, options)
    if not sources.images and not sources.data:
        raise InputError(
            f"{', '.join(map(str, paths))} holds no {options.kind or 'images, tables or matrices'}"
        )
    return sources


def _sort_out(entries: list[Entry], options: Options) -> Sources:
    found = Sources()
    own = as_paths(options.labels)[0] if options.labels and options.labelled else None
    for entry in entries:
        reader = entry.reader
        if reader is IMAGE:
            found.images.append(entry)
        elif len(entries) == 1 and reader:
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
    if own:
        found.labels = [Entry(own.name, own.as_posix())]
    if not options.labelled:
        found.labels = []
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


def joint_checksum(entries: Sequence[Entry]) -> str:
    """One SHA-256 over the names and contents of several files."""
    parts = (entry.name.encode() + b"\0" + entry.checksum() for entry in entries)
    return hashlib.sha256(b"".join(parts)).hexdigest()
