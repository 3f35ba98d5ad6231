"""Gather the errors on an archive of series, and draw them beside published ones."""

from typing import TYPE_CHECKING

from dissim.base.files import read_json, write_csv, write_json
from dissim.evaluation.archive import method_means, with_published
from dissim.reporting.archive_figures import archive_figures
from dissim.reporting.style import save_figures
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    table = with_published([*map(read_json, job.input.sets)], job.params.published)
    write_csv(job.output.table, list(table), table.astype(object).fillna("").to_numpy())
    write_json(job.output.means, method_means(table))
    save_figures(archive_figures(table), job.output.figures)


run_script(main, snakemake)
