"""Noticing that a user's data has changed, without reading it as data."""

import hashlib
import re
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from dissim.base.errors import InputError, reading
from dissim.io.entry import Entry, joint_checksum
from dissim.io.options import Options, for_parsing, parse_options
from dissim.io.readers import IMAGE_SUFFIXES, TABLE, TEXT_SUFFIXES, is_image, suffix_of
from dissim.io.sources import Paths, as_paths, find_sources

CONTENT_BYTES = 256_000_000
IMAGE_SUFFIX = re.compile(rf"\.({'|'.join(IMAGE_SUFFIXES)})\b", re.IGNORECASE)


def fingerprint(paths: Paths, **options: Any) -> str:
    """A digest of the options and of every file that `load` would read with them.

    Up to 256 MB, files count by their content, so that touching or moving the data changes
    nothing. Beyond that they count by size, inode and times of change.
    """
    options.pop("n_jobs", None)
    parsed = parse_options(options)
    with ExitStack() as stack:
        entries = []
        for sources in find_sources(as_paths(paths), for_parsing(parsed), stack).values():
            entries += sources.images + sources.data + sources.labels
            entries += [image for table in sources.data for image in _listed_images(table, parsed)]
    zips = dict.fromkeys(str(entry.archive.filename) for entry in entries if entry.archive)
    files = [Entry(Path(path).name, path) for path in zips]
    files += [entry for entry in entries if not entry.archive]
    states = []
    for file in files:
        with reading(file):
            state = Path(file.path).stat()
        states.append(
            (state.st_size, state.st_ino, state.st_mtime_ns, state.st_ctime_ns, file.name)
        )
    content = (
        joint_checksum(files) if sum(state[0] for state in states) <= CONTENT_BYTES else states
    )
    # The files of labels and of a test set have counted by their content, and not by their paths.
    without_paths = replace(parsed, labels=None, test=())
    return hashlib.sha256(repr((without_paths, content)).encode()).hexdigest()


def _listed_images(entry: Entry, options: Options) -> list[Entry]:
    if entry.reader is not TABLE or entry.archive:
        return []
    if suffix_of(entry.name) in TEXT_SUFFIXES:
        with reading(entry), entry.unpacked() as file:
            if not IMAGE_SUFFIX.search(file.read(1 << 16).decode(options.encoding, "ignore")):
                return []
    # This imports pandas, which a study of other data should not wait for.
    from dissim.io.table_files import read_tables

    images: list[Entry] = []
    with suppress(InputError):  # `load` explains what is wrong with the table
        for table in read_tables(entry, options):
            for column, cell in enumerate(table.sample[0]):
                if is_image(cell):
                    images += map(entry.beside, table.texts(column))
    return [image for image in images if image.exists()]
