"""Write the report and the record of provenance."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from dissim.base.files import atomic, read_json, write_json
from dissim.datasets.store import open_store
from dissim.evaluation.design import Cast
from dissim.evaluation.results import load_curves
from dissim.evaluation.treatments import effect_rows
from dissim.reporting import sections
from dissim.reporting.report import read_plates, render
from dissim.study.provenance import provenance
from dissim.study.running import run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Any, name: str, settings: dict[str, Any], representations: dict[str, Any]) -> None:
    def read(source: str, file: str) -> Any:
        return read_json(Path(job.input[source][0], file)) if job.input[source] else None

    data, cast = open_store(job.input.data[0]), Cast.load(job.input.cast[0])
    answers, splits = read("tables", "answers.json"), read("assessed", "splits.json")
    used = answers or splits or job.input.searches
    checksums = (data.checksums if used else {}) | (read("accuracy", "checksums.json") or {})
    page = {
        "name": name,
        "settings": settings,
        "provenance": provenance(settings, representations, checksums),
        "plates": read_plates(job.input.figures),
        "data": None,
        "answers": answers,
        "model": splits and sections.model_section(data, cast, splits),
        "saved": read("model", "summary.json"),
        "rival": None,
        "diagnostics": read("described", "diagnostics.json"),
        "correlations": sections.mean_correlations(read("described", "correlations.json") or []),
        "searches": read("searches", "rows.json"),
        "accuracy": read("accuracy", "rows.json"),
    }
    if answers or splits:
        page["data"] = sections.data_section(data, cast, representations, settings["data"])
    if splits and settings["model"]["assess_on"] == "runs":
        curves = load_curves(Path(job.input.tables[0], "curves.json"))
        page["rival"] = sections.best_on_runs(curves, len(splits))
    if job.input.edits:
        edited = load_curves(Path(job.input.tables[0], "edited.json"))
        page["effects"] = effect_rows(edited, settings["editing"]["selectors"], answers["overlap"])
        page["gallery"] = sections.gallery(data, read_json(job.input.edits[0]))
    with atomic(job.output[0]) as folder:
        write_json(folder / "provenance.json", page["provenance"], indent=1)
        (folder / "report.html").write_text(render(**page), encoding="utf-8")


run_script(main, snakemake)
