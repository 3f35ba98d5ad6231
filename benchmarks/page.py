"""The tables of docs/benchmarks.md: a section for each kind of work, and a row for each case."""

import re
from collections.abc import Iterable
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
COLUMNS = {
    "Work": "---",
    "Warm": "--:",
    "Cold": "--:",
    "MB": "--:",
    "Peer": "---",
    "Warm ratio": "--:",
    "Cold ratio": "--:",
    "Remark": "---",
}
Row = dict[str, str]


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def table(rows: list[Row]) -> str:
    """A Markdown table, without the columns that no row fills."""
    titles = [title for title in COLUMNS if any(row.get(title) for row in rows)]
    body = (line(row.get(title, "") for title in titles) for row in rows)
    return "".join([line(titles), line(map(COLUMNS.__getitem__, titles)), *body])


def save_row(name: str, row: Row, names: Iterable[str]) -> None:
    """Put the row of the case "Section: work" into that section, in the order of `names`."""
    section, text = name.partition(": ")[0], PAGE.read_text(encoding="utf-8")
    found = re.search(rf"^## {section}\n.*?^((?:\|[^\n]*\n)+)", text, re.MULTILINE | re.DOTALL)
    assert found, f"{PAGE} has no section {section} with a table"
    lines = [[cell.strip() for cell in each.split("|")[1:-1]] for each in found[1].splitlines()]
    saved = [dict(zip(lines[0], cells, strict=True)) for cells in lines[2:]]
    rows = {f"{section}: {each['Work']}": each for each in [*saved, row]}
    updated = table([rows[known] for known in names if known in rows])
    PAGE.write_text(text[: found.start(1)] + updated + text[found.end(1) :], encoding="utf-8")
