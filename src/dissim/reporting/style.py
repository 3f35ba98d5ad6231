"""The one look of every figure: Okabe and Ito's colours, each with a marker of its own."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from dissim.base.files import atomic, write_json
from dissim.base.processes import process_map

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7F7F7F")
MARKERS = "osD^vPX*"
REFERENCE = {"color": "black", "linestyle": "--", "marker": ""}
# Numbers on a logarithmic axis, written without powers of ten.
PLAIN = FuncFormatter(lambda value, _: f"{value:g}")

mpl.rcParams.update(
    {
        "font.size": 9,
        "axes.titlesize": 9,
        "legend.fontsize": 8.5,
        "legend.frameon": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": "#E6E6E6",
        "grid.linewidth": 0.6,
        "lines.linewidth": 1.3,
        "lines.markersize": 3.2,
        "pdf.fonttype": 42,
        # Users' labels may hold dollar signs.
        "text.parse_math": False,
    }
)


class CaptionedFigure(NamedTuple):
    """A figure with its file name and caption."""

    name: str
    caption: str
    figure: Figure


def line_style(index: int) -> dict[str, Any]:
    """The colour and marker of the `index`th line in a panel."""
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def panels(
    rows: int, columns: int, *, height: float = 2.5, **options: Any
) -> tuple[Figure, np.ndarray]:
    """A figure as wide as a page, and its (rows, columns) array of axes."""
    figure = Figure(figsize=(7.2, height * rows + 0.5), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def shared_legend(figure: Figure, columns: int = 3) -> None:
    """One legend under the panels, with each label once."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def save(figure: Figure, stem: Path) -> None:
    """Write `figure` as PNG and PDF, with no date in them, so that reruns give the same bytes."""
    # Placing the panels takes longer than drawing them, so it is done once for both files.
    figure.set_dpi(170)
    FigureCanvasAgg(figure)
    layout: Any = figure.get_layout_engine()
    layout.execute(figure)
    figure.set_layout_engine(None)
    with atomic(stem.with_suffix(".png")) as scratch:
        figure.savefig(scratch, dpi=figure.dpi, pil_kwargs={"compress_level": 3})
    with atomic(stem.with_suffix(".pdf")) as scratch:
        figure.savefig(scratch, metadata={"CreationDate": None})


def save_figures(figures: Iterable[CaptionedFigure], folder: str | Path, n_jobs: int = 1) -> None:
    """Write figures as a new `folder`, with their captions in `captions.json`.

    Matplotlib draws on one thread, so `n_jobs` counts processes.
    """
    figures = list(figures)
    with atomic(folder) as scratch:
        process_map(lambda each: save(each.figure, scratch / each.name), figures, n_jobs)
        write_json(scratch / "captions.json", {each.name: each.caption for each in figures})
