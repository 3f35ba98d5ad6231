"""A table whose header and body have been found, with its columns as text or as numbers."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd

from dissim.base.errors import InputError
from dissim.base.files import FORMULA
from dissim.io.delimited import TextTable
from dissim.io.entry import printable
from dissim.io.numerals import AMBIGUOUS, evident_mark, to_floats, usual_mark
from dissim.io.options import Options, option

# A column of numbers and words with at most this many values holds categories, such as 1, 2, 3+.
FEW_VALUES = 12
QUANTITY = re.compile(r"[-+]?[$€£]?\s?[-+]?\d[\d.,]*\s?[^\d\s]{0,4}")
# Among numbers, these can only be gaps.
NO_NUMBER = {"na", "n/a", "nan", "null", "none", "-", "."}


def _is_gap(text: str, options: Options) -> bool:
    return text in options.gaps or text.lower() in NO_NUMBER


def cell_text(cell: str) -> str:
    """A cell without padding, single quotes, or the apostrophe that keeps it from being run."""
    cell = printable(cell.strip())
    if len(cell) > 1 and cell[0] == cell[-1] == "'":
        return cell[1:-1]
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell


@dataclass
class Table:
    """The body of a table. Its methods number rows and columns from 0.

    Attributes
    ----------
    header : the columns' titles, all empty if the table has none
    cells : the body as pandas read it, under the numbers of its rows and columns in `source`
    mark : the decimal mark with which pandas read it
    sample : the cells of the first rows, as text
    remarks : the lines that were passed over
    declared : by title, the columns that the format calls "label", "category" or "meta"
    as_text : the numbers in `source` of the columns that pandas was told to leave as they are
    """

    source: TextTable
    name: str
    header: list[str]
    cells: pd.DataFrame
    mark: str
    sample: list[list[str]]
    remarks: list[int]
    declared: dict[str, str]
    as_text: set[int]
    _texts: dict[int, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def where(self) -> str:
        return self.source.where

    @property
    def has_header(self) -> bool:
        return any(self.header)

    @property
    def titles(self) -> list[str]:
        """The `title` of each column."""
        return [*map(self.title, range(len(self.header)))]

    def column(self, column: int) -> str:
        """A column as messages name it."""
        title = self.title(column)
        return f"column {title}" if title == str(column + 1) else f"column {title!r}"

    def title(self, column: int) -> str:
        """A column as options name it: by its title, or else its position from 1."""
        return self.header[column] or str(column + 1)

    def cell(self, row: int, column: int) -> str:
        """A cell as messages name it."""
        return f"{self.where}, line {self.cells.index[row]}, {self.column(column)}"

    def texts(self, column: int) -> list[str]:
        """The cells of one column as they were written, so that 007 stays 007."""
        self._load_texts([column])
        return self._texts[column]

    def distinct(self, column: int) -> int:
        """How many different texts a column has."""
        return len(set(self.texts(column)))

    def repeats(self, column: int) -> bool:
        """Whether any text occurs twice in a column."""
        return self.distinct(column) < len(self)

    def is_numeric(self, column: int, options: Options) -> bool:
        """Whether a column holds numbers. A stray word among many is a fault, and no category."""
        if self.declared.get(self.header[column]) == "category":
            return False
        if self._parsed[column]:
            return True
        if options.kind == "matrices" and self.header[column] in options.header:
            return True
        counts = Counter(self.texts(column))
        present = pd.Series([text for text in counts if not _is_gap(text, options)], dtype=object)
        is_number = to_floats(present, ".").notna() | to_floats(present, ",").notna()
        if is_number.all() or not is_number.any() or not options.labelled:
            return bool(is_number.all())
        few = len(present) <= min(FEW_VALUES, len(self) / 3)
        return not few and 2 * sum(counts[text] for text in present[is_number]) >= len(self)

    def categories(self, column: int, options: Options) -> np.ndarray:
        """The texts of a column, with NaN for its gaps."""
        gaps = options.gaps
        return np.array([np.nan if text in gaps else text for text in self.texts(column)], object)

    def numbers(self, columns: list[int], options: Options) -> np.ndarray:
        """The given columns as an (n, len(columns)) array of numbers, with NaN for gaps."""
        unparsed = [column for column in columns if not self._parsed[column]]
        mark = options.decimal or self._decimal_mark(columns, unparsed)
        if mark != self.mark:
            unparsed = columns
        self._load_texts(unparsed)
        parsed = ~np.isin(columns, unparsed)
        values = self.cells.iloc[:, np.compress(parsed, columns)].to_numpy(np.float64)
        if unparsed:
            places = np.flatnonzero(~parsed) - np.arange(len(unparsed))
            converted = [self._converted(column, mark, options) for column in unparsed]
            values = np.insert(values, places, np.transpose(converted), axis=1)
        return np.ascontiguousarray(values)

    @cached_property
    def _parsed(self) -> list[bool]:
        return [dtype.kind in "iuf" for dtype in self.cells.dtypes]

    def _converted(self, column: int, mark: str, options: Options) -> np.ndarray:
        texts = self.texts(column)
        numbers = to_floats(pd.Series(texts, dtype=object), mark).to_numpy()
        for row in np.flatnonzero(np.isnan(numbers)).tolist():
            if not _is_gap(texts[row], options) and not options.skip_faults:
                raise InputError(
                    f"{self.cell(row, column)} holds {texts[row]!r}, which is not a number: mend "
                    f"it, or if it marks a gap, name it in {option('missing')}"
                )
        return np.where(np.isin(texts, options.missing), np.nan, numbers)

    def _decimal_mark(self, columns: list[int], unparsed: list[int]) -> str:
        """The mark that the first rows make evident, or the columns that pandas left as text."""
        self._load_texts(unparsed)
        first = (cells[column] for cells in self.sample for column in columns)
        if mark := evident_mark(chain(first, *map(self.texts, unparsed))):
            return mark
        mark = usual_mark(self.source.delimiter)
        for column in columns:
            texts = self._texts.get(column) or [cells[column] for cells in self.sample]
            for row, text in enumerate(texts):
                if mark not in text and AMBIGUOUS.fullmatch(text):
                    raise InputError(
                        f"{self.cell(row, column)} holds {text}, which may have a decimal mark or "
                        f"a separator of thousands: set {option('decimal')} to '.' or ','"
                    )
        return mark

    def _load_texts(self, columns: list[int]) -> None:
        """Note the text of some columns. Those that pandas turned into numbers are read again."""
        labels = {j: self.cells.columns[j] for j in columns if j not in self._texts}
        lost = [label for label in labels.values() if label not in self.as_text]
        again = self.source.read(self.cells.index[0], lost, usecols=lost) if lost else {}
        for column, label in labels.items():
            cells = again[label][self.cells.index] if label in again else self.cells[label]
            written = cells.astype(object).fillna("").tolist()
            cleaned = {cell: cell_text(cell) for cell in set(written)}
            self._texts[column] = [cleaned[cell] for cell in written]


def is_quantity(table: Table, column: int) -> bool:
    """Whether a column of text, other than the first, holds measurements with their units."""
    texts = set(table.texts(column)) - {""}
    varied = len(texts) > min(FEW_VALUES, len(table) / 2)
    return column > 0 and varied and all(map(QUANTITY.fullmatch, texts))
