"""Writing outputs so that a reader sees a whole file or none."""

import csv
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# The names that `atomic` gives its scratch files.
SCRATCH = ".????????.partial*"
FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]*$)")


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path, for a file or a new folder, that becomes `path` on success."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.urandom(4).hex()}.partial{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        remove(scratch)


def remove(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def write_json(path: str | Path, content: Any, indent: int | None = None) -> None:
    """Write JSON atomically. NumPy's arrays and scalars become lists and numbers."""
    text = json.dumps(
        content, indent=indent, ensure_ascii=False, default=lambda each: each.tolist()
    )
    with atomic(path) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8")


def read_json(path: str | Path) -> Any:
    """Read what `write_json` wrote."""
    return json.loads(Path(path).read_bytes())


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a table atomically, with floats to six significant digits.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_cell, header))
        writer.writerows(map(_cell, row) for row in rows)


def write_records(path: str | Path, records: Sequence[dict[str, Any]]) -> None:
    """Write dicts that have the same keys as a table."""
    write_csv(path, list(records[0]) if records else [], map(dict.values, records))


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if FORMULA.match(value) else value
    return f"{value:.6g}" if isinstance(value, float) else value
