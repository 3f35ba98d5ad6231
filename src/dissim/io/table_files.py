"""Opening the tables in a file, and finding how the cells of a text are separated."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import IO

from dissim.base.errors import InputError, reading
from dissim.datasets import limits
from dissim.io.containers import arff_text, parquet_text, workbook_texts
from dissim.io.delimited import TextTable
from dissim.io.entry import Entry
from dissim.io.headers import LOOK_AHEAD, lay_out
from dissim.io.numerals import is_number
from dissim.io.options import Options, option
from dissim.io.readers import IMAGE_SUFFIXES, WORKBOOK_SUFFIXES, suffix_of
from dissim.io.table import Table
from dissim.io.titles import ROLES, title_key

# A line of a list of images: a path, which may have spaces in it, and a label.
PATH_LABEL = re.compile(rf"(?im)^([^\t,;|\n]+\.(?:{'|'.join(IMAGE_SUFFIXES)})) +(?=[^\s,;|])")
# A quote after a backslash, where it cannot be the end of a cell, is one that R escaped.
R_ESCAPE = re.compile(r'\\"(?:[^"\s,;|]|"(?:[\s,;|]|$))')


def read_tables(entry: Entry, options: Options) -> list[Table]:
    """Read a text table, or each visible sheet of a workbook that has anything in it."""
    texts = open_texts(entry, options)
    with reading(entry, "a table"):
        return [lay_out(text, options) for text in texts]


def open_texts(entry: Entry, options: Options) -> list[TextTable]:
    """The tables in a file of any format, as delimited text."""
    suffix = suffix_of(entry.name)
    with reading(entry, "a table"):
        limits.check_bytes(entry, entry.size, limits.TABLE_BYTES)
        if suffix in WORKBOOK_SUFFIXES:
            return workbook_texts(entry, options)
        if suffix == "parquet":
            return [parquet_text(entry, options)]
        try:
            text = _text(entry, options)
        except UnicodeError:
            raise InputError(
                f"{entry} is not {options.encoding} text: save it as CSV UTF-8, or set "
                f"{option('encoding')} to what Windows programs write, cp1252 or utf-16"
            ) from None
        return [arff_text(text, options) if suffix == "arff" else text]


def transposed(table: Table, options: Options) -> Table:
    """A table that has its objects as columns, with them as rows.

    A column of text beside columns of numbers, such as a taxonomy, describes the features.
    """
    source = table.source
    cells = source.read(table.cells.index[0], range(source.width))
    cells = cells.loc[table.cells.index, table.cells.columns]
    shares = [sum(map(is_number, own)) for own in zip(*table.sample, strict=True)]
    kept = [j for j, share in enumerate(shares) if j == 0 or 2 * share >= max(shares)]
    cells = cells.iloc[:, kept].T
    if table.has_header:
        # The corner speaks of the features, unless it is the title of a row of labels.
        label_titles = *ROLES["label"], title_key(options.label_column or "label")
        corner = table.header[0] if title_key(table.header[0]) in label_titles else ""
        cells.insert(0, "titles", [corner, *(table.header[j] for j in kept[1:])])
    delimiter = "\t" if source.delimiter == " " else source.delimiter
    text = cells.to_csv(sep=delimiter, header=False, index=False, lineterminator="\n")
    where = f"{table.where} (transposed)"
    return lay_out(TextTable(where, table.name, partial(io.StringIO, text), delimiter), options)


def _text(entry: Entry, options: Options) -> TextTable:
    @contextmanager
    def open_text() -> Iterator[IO[str]]:
        with entry.unpacked() as file:
            yield io.TextIOWrapper(file, options.encoding)

    size, escaped = 0, False
    with open_text() as file:
        while block := file.read(1 << 24):
            size += len(block)
            limits.check_bytes(entry, size, limits.TABLE_BYTES)
            escaped = escaped or ('\\"' in block and bool(R_ESCAPE.search(block)))
        file.seek(0)
        lines = list(islice(filter(str.strip, file), LOOK_AHEAD))
        listing = bool(lines) and all(map(PATH_LABEL.match, lines[len(lines) > 1 :]))
        text = TextTable(str(entry), entry.stem, open_text)
        if escaped or listing:
            file.seek(0)
            content = _tabbed(file.read()) if listing else file.read().replace('\\"', '""')
            text.open = partial(io.StringIO, content)
            lines = list(islice(filter(str.strip, io.StringIO(content)), LOOK_AHEAD))
    # Excel's hint is a line of its own, such as sep=;
    hint = re.fullmatch(r'\ufeff?"?sep=(.)"?\s*', lines[0]) if lines else None
    return replace(text, delimiter=hint[1] if hint else _delimiter(lines), skipped=int(bool(hint)))


def _tabbed(listing: str) -> str:
    """A list of images, and any header above it, with a tab before each label."""
    first, _, rest = PATH_LABEL.sub(r"\1\t", listing.strip()).partition("\n")
    return "\n".join([first if "\t" in first else "\t".join(first.split()), rest])


def _delimiter(lines: list[str]) -> str:
    """The delimiter that cuts the most lines into equally many cells."""
    bare = re.sub(r'("[^"]*")+', "q", "".join(lines).removeprefix("\ufeff")).splitlines()
    agreeing = {}
    for delimiter in "\t;,|":
        counts = Counter(filter(None, (line.count(delimiter) for line in bare)))
        agreeing[delimiter] = max(counts.values(), default=0) + counts.total()
    best = max(agreeing, key=agreeing.__getitem__)
    last = bare[-1] if bare else ""
    # R puts spaces between quoted text and numbers, which may have decimal commas.
    if re.fullmatch(r"q( (q|[-+]?\d+([.,]\d+)?(e[-+]\d+)?))+", last):
        return " "
    if not agreeing[best] and sum(map(is_number, last.split())) > 1:
        return " "
    return best
