"""Cutting delimited text into cells, with the standard library for its top and pandas for all."""

import csv
import re
import warnings
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import IO, Any

import pandas as pd

from dissim.base.errors import InputError
from dissim.datasets import limits

QUOTED = re.compile(r'"[^"]*"')


@dataclass
class TextTable:
    """Delimited text that can be read again and again. Rows are numbered from 1, as lines are.

    `open` gives the text, and its first `skipped` rows are no part of the table. A `delimiter` of
    " " stands for any run of spaces. Some formats have `declared` a role for columns, by title.
    """

    where: str
    name: str
    open: Callable[[], AbstractContextManager[IO[str]]]
    delimiter: str = ","
    skipped: int = 0
    declared: dict[str, str] | None = None

    def top(self, count: int) -> dict[int, list[str]]:
        """The cells of the first `count` rows that are not blank, each row as wide as it is."""
        csv.field_size_limit(limits.TABLE_BYTES)
        with self.open() as file:
            lines = (line.removeprefix("\ufeff") for line in file)
            lines = (line.strip() if self.delimiter == " " else line for line in lines)
            rows = enumerate(csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True), 1)
            stripped = ((number, [cell.strip() for cell in row]) for number, row in rows)
            filled = (each for each in stripped if each[0] > self.skipped and any(each[1]))
            return dict(islice(filled, count))

    @cached_property
    def width(self) -> int:
        """The number of cells in the widest row, which pandas must be told beforehand."""
        separator = None if self.delimiter == " " else self.delimiter
        width = height = 0
        with self.open() as file:
            for line in file:
                bare = QUOTED.sub("q", line)
                cells = bare.count(separator) + 1 if separator else len(bare.split())
                width, height = max(width, cells), height + 1
        if width * height > limits.TABLE_CELLS:
            raise InputError(
                f"{self.where} has {height:,} lines of up to {width:,} cells, which is over the "
                f"limit of {limits.TABLE_CELLS:,} cells"
            )
        return max([width, *map(len, self.top(1).values())])

    def read(
        self, first_row: int, as_text: Collection[int], gaps: Collection[str] = (), **options: Any
    ) -> pd.DataFrame:
        """The rows from `first_row` on. Empty cells are NaN.

        The columns `as_text` stay text, and the others become numbers where all their cells are
        numbers or `gaps`. `options` go to `pandas.read_csv`.
        """
        blanks = ["", "\x1a"]
        absent = dict.fromkeys(range(self.width), (*blanks, *gaps)) | dict.fromkeys(as_text, blanks)
        try:
            with self.open() as file, warnings.catch_warnings():
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)
                cells = pd.read_csv(
                    file,
                    sep=r"\s+" if self.delimiter == " " else self.delimiter,
                    names=range(self.width),
                    index_col=False,
                    skiprows=first_row - 1,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    dtype=dict.fromkeys(as_text, object),
                    keep_default_na=False,
                    na_values=absent,
                    **options,
                )
        except pd.errors.ParserError as error:
            if unclosed := re.search(r"EOF inside string starting at row (\d+)", str(error)):
                line = int(unclosed[1]) + 1
                cause = f"{self.where}, line {line}: a quotation mark is never closed"
                raise InputError(cause) from None
            raise
        return cells.set_axis(cells.index + first_row)
