"""Figures of what the searches cost Multiedit, from the rows of `compare_searches`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from dissim.evaluation.wording import representation_words
from dissim.reporting.style import (
    PLAIN,
    REFERENCE,
    CaptionedFigure,
    line_style,
    panels,
    shared_legend,
)

Rows = list[dict[str, Any]]

STYLES = {
    "M": REFERENCE,
    "M1": line_style(0),
    "M2": line_style(1),
    "ranked": line_style(2),
    # This line often lies on that of ranked, so it is dotted and its markers are hollow.
    "auto": line_style(3) | {"linestyle": ":", "markerfacecolor": "none", "markersize": 6},
}
COSTS = {"share": "Distances (% of M's)", "seconds": "Seconds"}
SIZES = {"objects": "Objects", "dimension": "Dimensions"}
OPTIONS = {
    "base_prototypes": "Base prototypes",
    "estimator": "Estimator",
    "base_method": "BP method",
    "spread": "BP criterion",
    "rule_off": "Rule switched off",
}
WORDY = ("spread", "rule_off")


def search_figures(rows: Rows) -> Iterator[CaptionedFigure]:
    """Each figure for which there are rows."""
    timing = "Times are of one thread, without compilation."
    if replayed := _values(_where(rows, "estimated", True), "source"):
        names = " and ".join(map(representation_words, replayed))
        estimated = f" On {names}, those of M, M1 and M2 are estimated from their counts."
    else:
        estimated = ""
    yield CaptionedFigure(
        "searches_by_objects",
        "The cost of Multiedit by each search, against the number of objects. "
        f"Distances to base prototypes are counted. {timing}{estimated}",
        _by_objects(_where(rows, "factor", "objects")),
    )
    if dimensions := _where(rows, "factor", "dimension"):
        yield CaptionedFigure(
            "searches_by_dimension",
            f"The cost of Multiedit on {dimensions[0]['objects']:,} points from two Gaussians, "
            f"against their dimension. {timing}",
            _by_dimension(dimensions),
        )
    if options := [row for row in rows if row["factor"] in OPTIONS]:
        yield CaptionedFigure(
            "searches_by_option",
            f"The cost of M1 and M2 on {options[0]['objects']:,} objects, as one option at a time "
            f"departs from the base setting. {timing}{estimated}",
            _by_option(options),
        )


def _by_objects(rows: Rows) -> Figure:
    sources = _values(rows, "source")
    figure, grid = panels(2, len(sources), height=2.0, sharex="col", sharey="row")
    for column, source in zip(grid.T, sources, strict=True):
        own = _where(rows, "source", source)
        for axes, cost in zip(column, COSTS, strict=True):
            _draw(axes, own, "objects", cost, slanted=len(sources) > 3)
        column[0].set_title(_title(own[0]))
    return _finished(figure)


def _by_dimension(rows: Rows) -> Figure:
    figure, grid = panels(1, 2)
    for axes, cost in zip(grid[0], COSTS, strict=True):
        _draw(axes, rows, "dimension", cost)
    shared_legend(figure, columns=len(STYLES))
    return figure


def _by_option(rows: Rows) -> Figure:
    factors, sources = _values(rows, "factor"), _values(rows, "source")
    widths = [len(_values(rows, factor)) + 1 for factor in factors]
    figure, grid = panels(
        2 * len(sources), len(factors), height=1.2, sharex="col", sharey="row", width_ratios=widths
    )
    for pair, source in zip(grid.reshape(len(sources), 2, -1), sources, strict=True):
        own = _where(rows, "source", source)
        for line, cost in zip(pair, COSTS, strict=True):
            for axes, factor in zip(line, factors, strict=True):
                _draw(axes, _where(own, "factor", factor), factor, cost, factor in WORDY)
        pair[0, 0].set_ylabel(COSTS["share"].replace(" (", "\n("))
        pair[0, 0].set_title(_title(own[0]), loc="left")
    return _finished(figure)


def _finished(figure: Figure) -> Figure:
    for axes in figure.axes:
        axes.label_outer()
    figure.align_labels()
    shared_legend(figure, columns=len(STYLES))
    return figure


def _draw(axes: Any, rows: Rows, factor: str, cost: str, slanted: bool = False) -> None:
    values, names = _values(rows, factor), _values(rows, "algorithm")
    numeric = not isinstance(values[0], str)
    for place, name in enumerate(names):
        own = _where(rows, "algorithm", name)
        if numeric:
            own.sort(key=lambda row: row[factor])
            axes.plot(sorted(values), _costs(own, cost), label=name, **STYLES[name])
        else:
            places = np.arange(len(values)) + 0.2 * (place - (len(names) - 1) / 2)
            axes.plot(places, _costs(own, cost), linestyle="", markersize=4.5, **STYLES[name])
            axes.set_xlim(-0.6, len(values) - 0.4)
    if numeric:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xticks(values if numeric else range(len(values)), map(str, values))
    if slanted:
        for label in axes.get_xticklabels():
            label.set(rotation=40, horizontalalignment="right", rotation_mode="anchor")
    axes.set_yscale("log")
    axes.margins(y=0.12)
    steps = (1,) if (factor, cost) == ("objects", "seconds") else (1, 3)
    axes.yaxis.set_major_locator(LogLocator(subs=steps, numticks=12))
    axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PLAIN)
    axes.set(xlabel=(SIZES | OPTIONS)[factor], ylabel=COSTS[cost])


def _title(row: dict[str, Any]) -> str:
    name = representation_words(row["source"])
    return name[0].upper() + name[1:] + (f", {row['dimension']}-D" if row["dimension"] else "")


def _costs(rows: Rows, cost: str) -> list[float]:
    return [row[cost] * (100 if cost == "share" else 1) for row in rows]


def _where(rows: Rows, column: str, value: Any) -> Rows:
    return [row for row in rows if row[column] == value]


def _values(rows: Rows, column: str) -> list[Any]:
    return list(dict.fromkeys(row[column] for row in rows))
