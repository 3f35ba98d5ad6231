"""Error against the number of prototypes: the parts, and the figures that any study gets."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from dissim.evaluation.answers import Answers
from dissim.evaluation.results import Curve, Curves, Method, standard_deviation, training_sizes
from dissim.evaluation.wording import method_words, representation_words
from dissim.reporting.style import (
    COLOURS,
    PLAIN,
    REFERENCE,
    CaptionedFigure,
    line_style,
    panels,
    shared_legend,
)

BANDS = "Lines are means over the runs, and bands one standard deviation either side."


def draw_curve(
    axes: Axes, curve: Curve, label: str, style: dict[str, Any], metric: str = "error"
) -> None:
    """The mean error in percent, in a band of one standard deviation."""
    errors = 100 * getattr(curve, metric)
    mean, deviation = errors.mean(axis=0), standard_deviation(errors)
    lone: dict[str, Any] = {"marker": "o"} if len(mean) == 1 else {}
    axes.plot(curve.prototypes, mean, label=label, **style | lone)
    axes.fill_between(
        curve.prototypes,
        np.maximum(mean - deviation, mean / 4),
        mean + deviation,
        color=style["color"],
        alpha=0.12,
        linewidth=0,
    )


def finish(axes: Axes, title: str = "", *, logarithmic: str = "", metric: str = "error") -> None:
    """Label a panel of curves, with the axes named in `logarithmic` on that scale."""
    axes.set(title=title, xlabel="Prototypes per class", ylabel=_axis_name(metric))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    for name, axis in ("x", axes.xaxis), ("y", axes.yaxis):
        if name in logarithmic and axis.get_data_interval()[0] > 0:
            axes.set(**{f"{name}scale": "log"})
            low, high = axis.get_view_interval()
            steps = (1, 1.5, 2, 3, 4, 5, 7) if high < 12 * low else (1, 2, 5)
            axis.set_major_locator(LogLocator(subs=steps))
            axis.set_major_formatter(PLAIN)
            axis.set_minor_locator(NullLocator())
        else:
            axes.set(**{f"{name}lim": (0, None)})


def _axis_name(metric: str) -> str:
    return "Test error (%)" if metric == "error" else "Balanced test error (%)"


def size_panels(
    curves: Curves, methods: Sequence[Method], reference: Method, logarithmic: str = ""
) -> Figure:
    """A panel for each training size, with `methods` beside `reference`."""
    sizes = training_sizes(curves)
    figure, grid = panels((len(sizes) + 1) // 2, min(len(sizes), 2), height=2.3)
    for axes, size in zip(grid.flat, sizes, strict=False):
        draw_curve(axes, curves[size, reference], method_words(reference), REFERENCE)
        for index, name in enumerate(methods):
            draw_curve(axes, curves[size, name], method_words(name), line_style(index))
        finish(axes, f"{size} training objects per class", logarithmic=logarithmic)
    for axes in grid.flat[len(sizes) :]:
        axes.remove()
    shared_legend(figure)
    return figure


def single_classifiers(curves: Curves, names: Sequence[str], metric: str = "error") -> Figure:
    """The LNC and the NN rule on each representation, at the largest training size."""
    size = training_sizes(curves)[-1]
    measured = {name.classifier for _, name in curves}
    titles = {
        kind: title for kind, title in (("lnc", "LNC"), ("nn", "NN rule")) if kind in measured
    }
    figure, grid = panels(1, len(titles), height=2.7, sharey=True)
    for axes, kind in zip(grid.flat, titles, strict=True):
        for index, name in enumerate(names):
            curve = curves[size, Method("none", kind, name, "none")]
            draw_curve(axes, curve, representation_words(name), line_style(index), metric)
    for axes, title in zip(grid.flat, titles.values(), strict=True):
        finish(axes, title, logarithmic="y", metric=metric)
    shared_legend(figure, 4)
    return figure


def headline(curves: Curves, answers: Answers) -> Figure:
    """Combinations against the best single classifier, as curves and side by side."""
    size, metric = answers["train_size"], answers["metric"]
    singles, combined = answers["singles"][:8], answers["combined"]
    figure, ((left, right),) = panels(1, 2, height=3, width_ratios=[1.5, 1])
    styles = [REFERENCE, *map(line_style, range(len(combined)))]
    for row, style in zip([singles[0], *combined], styles, strict=True):
        draw_curve(left, curves[size, Method(*row["method"])], row["words"], style, metric)
    finish(left, f"Up to {size} training objects per class", logarithmic="y", metric=metric)
    shared_legend(figure)

    rows = [*combined, *singles]
    colours = [*COLOURS[: len(combined)], *["#9A9A9A"] * len(singles)]
    means = 100 * np.array([row[metric] for row in rows])
    deviations = 100 * np.array([row["sd"] for row in rows])
    bars = right.barh(
        range(len(rows)), means, xerr=deviations, color=colours, error_kw={"linewidth": 0.8}
    )
    right.bar_label(bars, fmt="%.1f", padding=2, fontsize=8)
    right.set_yticks(range(len(rows)), [row["words"] for row in rows])
    right.set(title="Combined and single" if combined else "", xlabel=_axis_name(metric))
    right.set_xlim(0, 1.18 * (means + deviations).max() or 1)
    right.set_ylim(max(len(rows), 6) - 0.3, -0.7)
    right.grid(axis="y", visible=False)
    return figure


def headline_figure(curves: Curves, answers: Answers) -> CaptionedFigure:
    """The figure that the report leads with."""
    caption = (
        f"{BANDS} The bars show each combination with the most prototypes, and each single "
        "classifier (grey) with the number that suits it best."
    )
    return CaptionedFigure("headline", caption, headline(curves, answers))


def general_figures(curves: Curves, answers: Answers) -> Iterator[CaptionedFigure]:
    """The figures of a study that is not the paper's."""
    names = list(
        dict.fromkeys(Method(*row["method"]).representations for row in answers["singles"])
    )
    caption = f"Each representation alone, at the largest training size. {BANDS}"
    yield CaptionedFigure(
        "single_classifiers", caption, single_classifiers(curves, names, answers["metric"])
    )
