"""Write the report and the record of provenance."""

from typing import TYPE_CHECKING, Any

from dissim.base.files import atomic, read_json, write_json
from dissim.datasets.store import open_store
from dissim.evaluation.design import ObjectIndex
from dissim.evaluation.editing_variants import effect_rows, removal_rows
from dissim.evaluation.results import read_curves
from dissim.measures.recall import revisions
from dissim.reporting import sections
from dissim.reporting.report import read_figures, render
from dissim.study.provenance import provenance
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    def read(name: str) -> Any:
        """The content of an input that only some parts of a study make, or None."""
        return read_json(path) if (path := job.input.get(name)) else None

    settings, representations = job.params.settings, job.params.representations
    data, index = open_store(job.input.data[0]), ObjectIndex.load(job.input.index[0])
    answers, assessment, searches = read("answers"), read("assessment"), read("searches")
    checksums = data.checksums if answers or assessment or searches else {}
    record = provenance(settings, representations, checksums | (read("checksums") or {}))
    if pretrained := revisions(job.input.features):
        record["pretrained_models"] = pretrained
    page = {
        "name": job.params.name,
        "settings": settings,
        "provenance": record,
        "figures": read_figures(job.input.figures),
        "data": None,
        "answers": answers,
        "variants": read("variants"),
        "model": assessment and sections.model_section(data, index, assessment),
        "saved": read("saved"),
        "rival": None,
        "diagnostics": read("diagnostics"),
        "correlations": sections.mean_correlations(read("correlations") or []),
        "searches": searches,
        "accuracy": read("accuracy"),
        "archive": read("archive"),
    }
    if answers or assessment:
        page["data"] = sections.data_section(data, index, representations, settings["data"])
    if assessment and settings["model"]["assess_on"] == "runs":
        curves = read_curves(job.input.curves)
        page["rival"] = sections.best_on_runs(curves, len(assessment["splits"]))
    if "editing" in settings["parts"]:
        edited = read_curves(job.input.edited)
        edits = [each for path in job.input.edits for each in read_json(path)]
        page["effects"] = effect_rows(edited, settings["editing"]["selectors"], answers["overlap"])
        page["removals"] = removal_rows(edits)
        page["gallery"] = sections.gallery(data, edits)
    write_json(job.output.provenance, record, indent=1)
    with atomic(job.output.report) as scratch:
        scratch.write_text(render(**page), encoding="utf-8")


run_script(main, snakemake)
