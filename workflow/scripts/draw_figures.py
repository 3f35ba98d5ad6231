"""Draw the figures on one subject. Each subject imports only what it needs."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dissim.base.files import atomic, read_json
from dissim.reporting.style import Plate, save_plates
from dissim.study.running import run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Any, subject: str, **options: Any) -> None:
    with atomic(job.output[0]) as folder:
        save_plates(plates(job.input, subject, options), folder, subject)


def plates(inputs: Any, subject: str, options: dict[str, Any]) -> Iterator[Plate]:
    from dissim.evaluation.design import Cast
    from dissim.evaluation.results import load_curves

    if subject == "curves":
        from dissim.reporting.curve_figures import general_plates, headline_plate
        from dissim.reporting.paper_figures import paper_plates

        curves = load_curves(Path(inputs.tables[0], "curves.json"))
        answers = read_json(Path(inputs.tables[0], "answers.json"))
        yield headline_plate(curves, answers)
        if answers["paper"]:
            yield from paper_plates(
                curves, read_json(Path(inputs.described[0], "correlations.json"))
            )
        else:
            yield from general_plates(curves, answers)
    elif subject == "editing":
        from dissim.reporting.editing_figures import editing_plates

        yield from editing_plates(load_curves(Path(inputs.tables[0], "edited.json")), **options)
    elif subject == "diagnostics":
        from dissim.reporting.diagnostic_figures import diagnostic_plates

        described = read_json(Path(inputs.described[0], "diagnostics.json"))
        yield from diagnostic_plates(described, Cast.load(inputs.cast[0]).classes.tolist())
    elif subject == "model":
        from dissim.evaluation.predictions import Predictions
        from dissim.reporting.model_figures import model_plates

        splits = read_json(Path(inputs.assessed[0], "splits.json"))
        yield from model_plates(Predictions.join(splits, Cast.load(inputs.cast[0]).labels))
    else:
        from dissim.reporting.search_figures import search_plates

        yield from search_plates(read_json(Path(inputs.searches[0], "rows.json")))


run_script(main, snakemake)
