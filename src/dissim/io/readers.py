"""The table of readers, by the suffix of a file. A reader is imported when a file needs it."""

import re
from typing import NamedTuple

IDX_NAME = re.compile(r"(idx\d?([-.]ubyte)?|ubyte)(\.gz)?$", re.IGNORECASE)


class Reader(NamedTuple):
    """The functions, as "module:function", that take an `Entry` and the `Options`.

    `objects` returns a list of `ParsedSource`. `labels` returns one that holds only labels, and is
    None for a format that cannot serve as a file of labels.
    """

    objects: str | None
    labels: str | None = None


# An image file is a single object. Images are decoded together, since they vote on what is ink.
IMAGE = Reader(None)
TABLE = Reader("dissim.io.columns:table_parts", "dissim.io.columns:table_labels")
ARRAYS = Reader("dissim.io.arrays:array_parts", "dissim.io.arrays:array_labels")
# An IDX file is read as arrays are, but its labels are looked for in a twin file.
IDX = Reader(*ARRAYS)

IMAGE_SUFFIXES = (
    "png",
    "jpg",
    "jpeg",
    "tif",
    "tiff",
    "bmp",
    "gif",
    "pbm",
    "pgm",
    "ppm",
    "pnm",
    "webp",
)
READERS = {
    **dict.fromkeys(IMAGE_SUFFIXES, IMAGE),
    **dict.fromkeys(("csv", "tsv", "tab", "txt", "xlsx", "xlsm", "ods", "xls"), TABLE),
    **dict.fromkeys(("npy", "npz", "mat"), ARRAYS),
    "ubyte": IDX,
}


def reader_of(name: str) -> Reader | None:
    """The reader of a file of this name, if there is one."""
    _, dot, suffix = name.rpartition(".")
    if dot and suffix.lower() in READERS:
        return READERS[suffix.lower()]
    return IDX if IDX_NAME.search(name) else None


def is_image(name: str) -> bool:
    """Whether a name is that of an image file."""
    return reader_of(name) is IMAGE
