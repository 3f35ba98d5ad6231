"""The report: one HTML page that needs no other file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from dissim.base.files import read_json
from dissim.evaluation.wording import editing_words, representation_words
from dissim.reporting.thumbnails import embedded


def read_figures(folders: Iterable[str]) -> dict[str, list[dict[str, str]]]:
    """The figures that `style.save_figures` wrote, by the name of their folder."""
    figures = {}
    for folder in map(Path, folders):
        figures[folder.name] = [
            {
                "name": name,
                "caption": caption,
                "png": embedded((folder / f"{name}.png").read_bytes()),
            }
            for name, caption in read_json(folder / "captions.json").items()
        ]
    return figures


def _number(value: float | None, form: str = ".2f") -> str:
    return "–" if value is None or value != value else format(value, form).replace("-", "−")


def render(**context: Any) -> str:
    """The page. All text in `context` is escaped."""
    environment = Environment(
        loader=PackageLoader("dissim.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=_number,
        percent=lambda share, digits=2: _number(share, f".{digits}%"),
        representation=representation_words,
        editing=editing_words,
        yaml=lambda content: yaml.safe_dump(
            content, sort_keys=False, default_flow_style=None, allow_unicode=True
        ),
    )
    return environment.get_template("report.html").render(context)
