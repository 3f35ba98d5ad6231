"""Whether editing and the selection of prototypes help the NN rule and the LNC."""

from collections.abc import Iterator, Sequence

from matplotlib.figure import Figure

from dissim.evaluation.results import Curves, Method
from dissim.evaluation.treatments import treatment_name
from dissim.evaluation.wording import representation_words, treatment_words
from dissim.reporting.curve_figures import BANDS, draw_curve, finish
from dissim.reporting.style import REFERENCE, Plate, panels, series, shared_legend


def _treatments(curves: Curves, representation: str, names: Sequence[str]) -> Figure:
    size = max(size for size, _ in curves)
    noisy = any(name.editing == treatment_name("none", True) for _, name in curves)
    figure, grid = panels(1 + noisy, 2, height=2.3)
    for flipped, row in enumerate(grid):
        for axes, kind, title in zip(row, ("nn", "lnc"), ("NN rule", "LNC"), strict=True):
            for index, name in enumerate(["none", *names]):
                key = size, Method(treatment_name(name, flipped), kind, representation, "none")
                if key in curves:
                    style = series(index - 1) if index else REFERENCE
                    draw_curve(axes, curves[key], treatment_words(name), style)
            labels = "flipped labels" if flipped else "labels as given"
            finish(axes, f"{title}, {labels}", logarithmic="xy")
    shared_legend(figure)
    return figure


def editing_plates(
    curves: Curves, editors: Sequence[str], selectors: Sequence[str]
) -> Iterator[Plate]:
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
                yield Plate(
                    f"{kind}_{index + 1}",
                    f"{subject} {captions[kind]} {BANDS}",
                    _treatments(curves, representation, names),
                )
