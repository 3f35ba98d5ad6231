"""A map of the objects and the spectrum of each representation's pseudo-Euclidean embedding."""

from collections.abc import Iterator

import numpy as np

from dissim.evaluation.description import Description
from dissim.evaluation.wording import representation_words
from dissim.reporting.style import COLOURS, CaptionedFigure, line_style, panels, shared_legend

ACROSS = 4
NAMED_CLASSES = 20


def diagnostic_figures(
    described: dict[str, Description], classes: list[str]
) -> Iterator[CaptionedFigure]:
    """A figure for every four representations, from `description.describe_matrix`."""
    names = list(described)
    for start in range(0, len(names), ACROSS):
        some = names[start : start + ACROSS]
        figure, grid = panels(2, len(some), height=1.9) if some[1:] else panels(1, 2, height=2.8)
        for name, (above, below) in zip(some, grid.T if some[1:] else grid, strict=True):
            points, labels = np.array(described[name]["map"]), np.array(described[name]["labels"])
            for label in np.unique(labels):
                style = line_style(label) | {"linestyle": "", "markeredgewidth": 0, "alpha": 0.75}
                above.plot(
                    *points[labels == label].T, label=f"Class {classes[label][:20]}", **style
                )
            above.set(title=representation_words(name)[:24], xticks=[], yticks=[])
            above.set_aspect("equal", adjustable="datalim")

            spectrum = np.array(described[name]["spectrum"])
            shares, ranks = spectrum / (abs(spectrum).max() or 1), np.arange(len(spectrum) + 1)
            below.stairs(np.maximum(shares, 0), ranks, fill=True, color=COLOURS[0])
            below.stairs(np.minimum(shares, 0), ranks, fill=True, color=COLOURS[1])
            below.set_yscale("symlog", linthresh=1e-3)
            below.set_yticks(
                [-0.1, -0.01, 0, 0.01, 0.1, 1], ["−0.1", "−0.01", "0", "0.01", "0.1", "1"]
            )
            below.minorticks_off()
            below.set(ylim=(-1, 1), xlabel="Axis")
        grid.flat[max(1, len(some))].set_ylabel("Eigenvalue / largest")
        if len(classes) <= NAMED_CLASSES:
            shared_legend(figure, 5)
        caption = (
            "The objects on the two leading axes of the pseudo-Euclidean embedding, and its "
            "spectrum. Negative eigenvalues are what no Euclidean space can hold."
        )
        yield CaptionedFigure(f"embedding_{start // ACROSS + 1}", caption, figure)
