"""The default model beside its variations, and how far its confidences can be trusted."""

from collections.abc import Iterator

from dissim.evaluation.predictions import Predictions
from dissim.evaluation.statistics import proportion_interval
from dissim.evaluation.variations import Variations
from dissim.reporting.style import COLOURS, REFERENCE, CaptionedFigure, line_style, panels


def model_figures(
    predictions: Predictions, variations: Variations | None
) -> Iterator[CaptionedFigure]:
    """The model's figures."""
    if variations:
        yield _variations(variations)
    yield _confidence(predictions)


def _variations(varied: Variations) -> CaptionedFigure:
    """The error of each representation alone, and the error against the number of prototypes."""
    figure, ((left, right),) = panels(1, 2, height=2.2)
    alone = sorted(varied["alone"].items(), key=lambda pair: pair[1])
    together = [("The model", varied["model"])]
    if abs(varied["together"] - varied["model"]) > 1e-9:
        together.append(("Its weighted sum", varied["together"]))
    names = [name[:24] for name, _ in together + alone]
    errors = [100 * error for _, error in together + alone]
    colours = [COLOURS[0]] * len(together) + [COLOURS[-1]] * len(alone)
    bars = left.barh(range(len(names)), errors, 0.65, color=colours, tick_label=names)
    left.bar_label(bars, fmt="%.1f", padding=3)
    left.set(ylim=(max(len(names), 3) - 0.5, -0.5), xlim=(0, 1.15 * max(errors) or 1))
    left.set(title="Each representation alone", xlabel="Error (%)")
    left.grid(axis="y", visible=False)

    points = [*varied["fewer"], (varied["trained"], varied["together"])]
    counts, errors = [count for count, _ in points], [100 * error for _, error in points]
    right.plot(counts, errors, **line_style(0))
    right.set(xscale="log", title="Fewer prototypes", xlabel="Prototypes", ylabel="Error (%)")
    right.set_xticks(counts, [f"{count:,}" for count in counts])
    right.minorticks_off()
    right.set_ylim(0, 1.1 * max(errors) or 1)
    caption = (
        f"Errors on {varied['tested']:,} held-out objects. On the left, the model's classifier has "
        "one representation at a time. On the right, it keeps only the prototypes that "
        "--max-prototypes would select. These variations are trained on "
        f"{varied['trained']:,} objects as they are, where the model may use more or add copies."
    )
    return CaptionedFigure("variations", caption, figure)


def _confidence(predictions: Predictions) -> CaptionedFigure:
    """Error against the share rejected, and confidence against the share that is right."""
    figure, ((left, right),) = panels(1, 2)
    rejected, errors = predictions.rejection_curve()
    left.plot(100 * rejected, 100 * errors, color=COLOURS[0], drawstyle="steps-post")
    reach = min(0.8, max(0.05, 8 * errors[0]))
    top = 110 * errors[rejected <= reach].max() or 1
    left.set(xlim=(0, 100 * reach), ylim=(-top / 50, top), title="Rejecting the least confident")
    left.set(xlabel="Objects rejected (%)", ylabel="Error among the rest (%)")

    right.plot([0, 100], [0, 100], linewidth=0.8, **REFERENCE)
    for confidence, share, count in predictions.reliability():
        _, low, high = proportion_interval(round(share * count), int(count))
        right.plot([100 * confidence] * 2, [100 * low, 100 * high], color=COLOURS[0], linewidth=0.8)
        right.plot(100 * confidence, 100 * share, "o", color=COLOURS[0], markersize=4)
    right.set(title="Calibration", xlabel="Stated confidence (%)", ylabel="Right (%)")
    caption = (
        "The default model on held-out objects. On the right, objects are grouped by confidence, "
        "with 95% intervals; points on the diagonal are calibrated."
    )
    return CaptionedFigure("confidence", caption, figure)
