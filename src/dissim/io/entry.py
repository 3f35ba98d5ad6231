"""One file of a data set, on disk or in a zip."""

import gzip
import hashlib
import io
import posixpath
import unicodedata
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from dissim.base.errors import reading
from dissim.datasets import limits
from dissim.io.readers import Reader, reader_of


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
        name = posixpath.basename(self.name)
        return posixpath.splitext(name[:-3] if name.lower().endswith(".gz") else name)[0]

    @property
    def size(self) -> int:
        """The number of bytes."""
        if self.archive:
            return self.archive.getinfo(self.path).file_size
        return Path(self.path).stat().st_size

    def exists(self) -> bool:
        """Whether the file is there."""
        return self.path in self.archive.NameToInfo if self.archive else Path(self.path).is_file()

    def open(self) -> IO[bytes]:
        """Open for reading, with cheap seeks."""
        return io.BytesIO(self.read()) if self.archive else Path(self.path).open("rb")

    @contextmanager
    def unpacked(self) -> Iterator[Any]:
        """Open for reading, through gzip if the name says so."""
        with self.open() as file:
            yield gzip.GzipFile(fileobj=file) if self.name.lower().endswith(".gz") else file

    def lines(self, encoding: str) -> list[str]:
        """The lines of a text, without the spaces around them."""
        with reading(self, f"{encoding} text"), self.unpacked() as file:
            content = file.read(limits.TABLE_BYTES + 1)
            limits.check_bytes(self, len(content), limits.TABLE_BYTES)
            return [line.strip() for line in content.decode(encoding).lstrip("\ufeff").splitlines()]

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
        name = plain_path(name)
        path = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), name))
        named = Entry(name, path, self.archive)
        # Some lists, such as those of Places365, start paths within the data set with a slash.
        return self.beside(name[1:]) if name.startswith("/") and not named.exists() else named


def plain_path(text: str) -> str:
    """A path that a table lists, with forward slashes and no needless steps."""
    return posixpath.normpath(text.replace("\\", "/"))


def printable(text: str) -> str:
    """Text in the one form of its accents, and with undecodable bytes spelled out."""
    if text.isascii():
        return text
    raw = text.encode("utf-8", "surrogateescape")
    return unicodedata.normalize("NFC", raw.decode("utf-8", "backslashreplace"))


def joint_checksum(entries: Sequence[Entry]) -> str:
    """One SHA-256 over the names and contents of several files."""
    parts = (entry.name.encode() + b"\0" + entry.checksum() for entry in entries)
    return hashlib.sha256(b"".join(parts)).hexdigest()
