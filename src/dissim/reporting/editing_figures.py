"""Whether editing and the selection of prototypes help the NN rule and the LNC."""

from collections.abc import Iterator, Sequence

from matplotlib.figure import Figure

from dissim.evaluation.editing_variants import variant_name
from dissim.evaluation.results import Curves, Method, training_sizes
from dissim.evaluation.wording import editing_words, representation_words
from dissim.reporting.curve_figures import BANDS, draw_curve, finish
from dissim.reporting.style import REFERENCE, CaptionedFigure, line_style, panels, shared_legend


def _variants(curves: Curves, representation: str, names: Sequence[str]) -> Figure:
    size = training_sizes(curves)[-1]
    noisy = any(name.editing == variant_name("none", True) for _, name in curves)
    figure, grid = panels(1 + noisy, 2, height=2.3)
    for flipped, row in enumerate(grid):
        for axes, kind, title in zip(row, ("nn", "lnc"), ("NN rule", "LNC"), strict=True):
            for index, name in enumerate(["none", *names]):
                key = size, Method(variant_name(name, flipped), kind, representation, "none")
                if key in curves:
                    style = line_style(index - 1) if index else REFERENCE
                    draw_curve(axes, curves[key], editing_words(name), style)
            labels = "flipped labels" if flipped else "labels as given"
            finish(axes, f"{title}, {labels}", logarithmic="xy")
    shared_legend(figure)
    return figure


def editing_figures(
    curves: Curves, editors: Sequence[str], selectors: Sequence[str]
) -> Iterator[CaptionedFigure]:
    """For each representation, a figure of the editors and one of the selectors."""
    captions = {
        "editors": "Prototypes are drawn at random from what each editor kept, so a curve goes "
        "flat once all of that is in use.",
        "selectors": "The training set stays whole, and each method chooses the prototypes.",
    }
    for index, representation in enumerate(sorted({name.representations for _, name in curves})):
        for kind, names in ("editors", editors), ("selectors", selectors):
            if names:
                subject = f"{kind.title()} on {representation_words(representation)}."
                yield CaptionedFigure(
                    f"{kind}_{index + 1}",
                    f"{subject} {captions[kind]} {BANDS}",
                    _variants(curves, representation, names),
                )
