"""dissim's errors on an archive of series, beside published ones."""

from collections.abc import Iterator

import pandas as pd

from dissim.evaluation.archive import OURS, method_means
from dissim.reporting.style import COLOURS, CaptionedFigure, line_style, panels, shared_legend

MOST_RIVALS = 3


def archive_figures(table: pd.DataFrame) -> Iterator[CaptionedFigure]:
    """One row a set, with a mark for dissim and for the best few of the other methods."""
    rivals = sorted(method_means(table)[1:], key=lambda row: row["error"] - row["ours"])
    ordered = table.sort_values(OURS)
    figure, ((axes,),) = panels(1, 1, height=0.6 + 0.16 * len(table))
    places = range(len(table))
    for number, row in enumerate(rivals[:MOST_RIVALS], 1):
        errors = 100 * ordered[row["method"]]
        axes.plot(
            errors, places, ls="", ms=5, mfc="none", label=row["method"], **line_style(number)
        )
    axes.plot(100 * ordered[OURS], places, "o", color=COLOURS[0], label=OURS, ms=4)
    axes.set_yticks(places, ordered["set"], fontsize=7.5)
    axes.set(ylim=(len(table) - 0.5, -0.5), xlabel="Test error (%)")
    shared_legend(figure, columns=1 + MOST_RIVALS)
    beside = ", beside the best of the published methods" if rivals else ""
    yield CaptionedFigure("series", f"The default model's error on each test set{beside}.", figure)
