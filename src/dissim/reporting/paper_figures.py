"""The eight figures of Pękalska and Duin's paper, and one for what it tried but did not show."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dissim.evaluation.correlations import Correlations
from dissim.evaluation.paper import BLURRED, COMBINATIONS, PAPER_RULES, TRIPLE, singles, three
from dissim.evaluation.results import Curves, method, training_sizes
from dissim.evaluation.wording import FUSED, method_words, representation_words
from dissim.reporting.curve_figures import (
    BANDS,
    draw_curve,
    finish,
    single_classifiers,
    size_panels,
)
from dissim.reporting.style import (
    COLOURS,
    REFERENCE,
    CaptionedFigure,
    line_style,
    panels,
    shared_legend,
)

SORT_ORDER = (
    "The outline is what Spearman's formula gives on sort indices instead of ranks, which probably "
    "explains the low values in the paper."
)


def _histogram(axes: Axes, coefficients: Mapping[str, Any], kind: str) -> None:
    bins = np.linspace(-1, 1, 51)
    values = coefficients[kind]
    pearson = kind == "pearson"
    label = "Pearson" if pearson else "Spearman"
    axes.stairs(*np.histogram(values, bins), fill=True, color=COLOURS[pearson], label=label)
    if not pearson:
        outline = np.histogram(coefficients["sort_order"], bins)
        axes.stairs(*outline, color="black", linewidth=0.8, label="Sort indices in place of ranks")
    axes.set(xlabel=f"{label} (mean {np.mean(values):.2f})", xlim=(min(-0.3, *values), 1))


def _correlations(correlations: list[Correlations], pairs: list[tuple[str, str]]) -> Figure:
    known = {tuple(each["pair"]): each for each in correlations}
    wide = len(pairs) > 1
    figure, grid = panels(*((2, len(pairs)) if wide else (1, 2)), height=1.9, sharey="row")
    for column, pair in zip(grid.T if wide else grid, pairs, strict=True):
        for axes, kind in zip(column, ("spearman", "pearson"), strict=True):
            _histogram(axes, known[tuple(sorted(pair))], kind)
        for axes in column[: 1 if wide else 2]:
            axes.set_title(" and ".join(map(representation_words, pair)))
    for axes in grid[:, 0]:
        axes.set_ylabel("Prototypes")
    shared_legend(figure)
    return figure


def _triples(curves: Curves) -> Figure:
    sizes = training_sizes(curves)
    ends = sorted({sizes[0], sizes[-1]})
    labels = "With Hamming", "With Hausdorff", "With both"
    figure, grid = panels(len(ends), 2, height=2.3)
    for row, size in zip(grid, ends, strict=True):
        for axes, kind, title in zip(row, ("lnc", "nn"), ("LNCs", "NN rules"), strict=True):
            draw_curve(axes, curves[size, BLURRED], method_words(BLURRED), REFERENCE)
            for index, names in enumerate(COMBINATIONS):
                curve = curves[size, method(kind, names, "mean")]
                draw_curve(axes, curve, labels[index], line_style(index))
            finish(axes, f"{title}, {size} training objects per class", logarithmic="y")
    shared_legend(figure, 4)
    return figure


def _other_combiners(curves: Curves) -> Figure:
    size = training_sizes(curves)[-1]
    figure, grid = panels(1, 2, height=3.7, sharey=True)
    kinds = ("mean", "min", "median", "vote"), [name for name in FUSED if name != "extended"]
    for axes, combiners, title in zip(grid.flat, kinds, ("Rules", "Forms of D_sum"), strict=True):
        draw_curve(axes, curves[size, BLURRED], method_words(BLURRED), REFERENCE)
        for index, name in enumerate(three("lnc", combiner) for combiner in combiners):
            if (size, name) in curves:
                draw_curve(axes, curves[size, name], method_words(name), line_style(index))
        finish(axes, title, logarithmic="y")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2))
    return figure


def paper_figures(curves: Curves, correlations: list[Correlations]) -> Iterator[CaptionedFigure]:
    """Figures 1 to 8, under the paper's numbers."""
    blurred, modified, hamming = TRIPLE
    pairs = [(blurred, modified), (blurred, hamming), (modified, hamming)]
    yield CaptionedFigure(
        "figure_1",
        "Figure 1. Correlations between two representations' distances to each prototype, over "
        f"the first run's largest training set. {SORT_ORDER}",
        _correlations(correlations, pairs),
    )
    yield CaptionedFigure(
        "figure_2",
        f"Figure 2. The single classifiers, at the largest training size. {BANDS}",
        single_classifiers(curves, TRIPLE),
    )
    size = training_sizes(curves)[-1]
    best_nn = min(singles("nn"), key=lambda name: curves[size, name].error.mean())
    mean, both, summed = three("lnc", "mean"), three("lnc+nn", "mean"), three("lnc", "sum")
    for number, caption, methods in [
        (
            3,
            "The three NN rules combined, beside the best of them alone.",
            [*(three("nn", rule) for rule in PAPER_RULES), best_nn],
        ),
        (
            4,
            "The three LNCs combined, and with the three NN rules added.",
            [*(three("lnc", rule) for rule in PAPER_RULES), both],
        ),
        (
            5,
            "One LNC on a combined representation. D_ext has as many dimensions as there are "
            "training objects when a third of these are prototypes; past that it is regularised.",
            [summed, three("lnc", "extended")],
        ),
        (6, "Combined classifiers against the combined representation.", [mean, both, summed]),
    ]:
        figure = size_panels(curves, methods, BLURRED, "y")
        yield CaptionedFigure(f"figure_{number}", f"Figure {number}. {caption} {BANDS}", figure)
    yield CaptionedFigure(
        "figure_7",
        f"Figure 7. As figure 1, for the two Hausdorff measures. {SORT_ORDER}",
        _correlations(correlations, [(modified, "hausdorff")]),
    )
    yield CaptionedFigure(
        "figure_8",
        "Figure 8. The mean rule over blurred, modified Hausdorff and a third measure, or both "
        f"third measures. {BANDS}",
        _triples(curves),
    )
    yield CaptionedFigure(
        "other_combiners",
        f"More ways to combine the three measures, at the largest training size. {BANDS}",
        _other_combiners(curves),
    )
