"""A table whose header and body have been found, with its columns as text or as numbers."""

from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import pandas as pd

from dissim.base.errors import InputError
from dissim.base.files import FORMULA
from dissim.io.cells import TextTable
from dissim.io.numerals import AMBIGUOUS, evident_mark, to_floats, usual_mark
from dissim.io.options import option
from dissim.io.sources import printable


def cell_text(cell: str) -> str:
    """A cell without its padding, or the apostrophe that keeps it from being run as a formula."""
    cell = printable(cell.strip())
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
    """

    source: TextTable
    name: str
    header: list[str]
    cells: pd.DataFrame
    mark: str
    sample: list[list[str]]
    remarks: list[int]
    _texts: dict[int, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def where(self) -> str:
        return self.source.where

    def column(self, column: int) -> str:
        """A column as messages name it."""
        return f"column {self.header[column]!r}" if self.header[column] else f"column {column + 1}"

    def cell(self, row: int, column: int) -> str:
        """A cell as messages name it."""
        return f"{self.where}, line {self.cells.index[row]}, {self.column(column)}"

    def texts(self, column: int) -> list[str]:
        """The cells of one column as they were written, so that 007 stays 007."""
        self._load_texts([column])
        return self._texts[column]

    def numbers(self, columns: list[int], decimal: str | None) -> np.ndarray:
        """The given columns as an (n, len(columns)) array of finite numbers."""
        parsed = self.cells.dtypes.map(lambda dtype: dtype.kind in "iuf").to_numpy()
        unparsed = [column for column in columns if not parsed[column]]
        mark = decimal or self._decimal_mark(columns, unparsed)
        if mark != self.mark:
            unparsed = columns
        self._load_texts(unparsed)
        converted = {
            self.cells.columns[column]: to_floats(pd.Series(self.texts(column), dtype=object), mark)
            for column in unparsed
        }
        cells = self.cells.iloc[:, columns]
        for label, numbers in converted.items():
            cells[label] = numbers.to_numpy()
        values = cells.to_numpy(np.float64)
        if not (finite := np.isfinite(values)).all():
            row, place = divmod(int(finite.argmin()), len(columns))
            text = self.texts(columns[place])[row]
            cause = f"holds {text!r}, which is not a finite number" if text else "is empty"
            raise InputError(f"{self.cell(row, columns[place])} {cause}")
        return np.ascontiguousarray(values)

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
        lost = [
            label
            for label in labels.values()
            if pd.api.types.infer_dtype(self.cells[label]) not in ("string", "empty")
        ]
        again = self.source.read(self.cells.index[0], lost, usecols=lost) if lost else {}
        for column, label in labels.items():
            cells = again[label][self.cells.index] if label in again else self.cells[label]
            self._texts[column] = [cell_text(cell) for cell in cells.fillna("").tolist()]
