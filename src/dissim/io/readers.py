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
TABLE = Reader("dissim.io.table_objects:table_parts", "dissim.io.label_tables:table_labels")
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
TEXT_SUFFIXES = ("csv", "tsv", "tab", "txt", "data", "dat", "arff", "dist", "phy", "phylip")
FASTA_SUFFIXES = ("fasta", "fa", "fna", "faa", "fas")
WORKBOOK_SUFFIXES = ("xlsx", "xlsm", "ods", "xls")
GZIPPED_SUFFIXES = (*TEXT_SUFFIXES, *FASTA_SUFFIXES, "ts")
READERS = {
    **dict.fromkeys(IMAGE_SUFFIXES, IMAGE),
    **dict.fromkeys((*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES, "parquet"), TABLE),
    **dict.fromkeys(("npy", "npz", "mat"), ARRAYS),
    **dict.fromkeys(FASTA_SUFFIXES, Reader("dissim.io.fasta:read_fasta")),
    "ts": Reader("dissim.io.series_files:read_ts"),
    "ubyte": IDX,
}


def suffix_of(name: str) -> str:
    """A file's suffix in small letters. That of a gzipped text is the text's own."""
    suffixes = name.lower().split(".")[1:]
    if suffixes[1:] and suffixes[-1] == "gz" and suffixes[-2] in GZIPPED_SUFFIXES:
        return suffixes[-2]
    return suffixes[-1] if suffixes else ""


def reader_of(name: str) -> Reader | None:
    """The reader of a file of this name, if there is one."""
    return READERS.get(suffix_of(name)) or (IDX if IDX_NAME.search(name) else None)


def is_image(name: str) -> bool:
    """Whether a name is that of an image file."""
    return reader_of(name) is IMAGE
