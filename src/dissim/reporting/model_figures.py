"""How far the default model's confidences can be trusted."""

from collections.abc import Iterator

from dissim.evaluation.predictions import Predictions
from dissim.evaluation.statistics import proportion_interval
from dissim.reporting.style import COLOURS, REFERENCE, CaptionedFigure, panels


def model_figures(predictions: Predictions) -> Iterator[CaptionedFigure]:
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
    yield CaptionedFigure("confidence", caption, figure)
