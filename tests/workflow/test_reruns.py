import os
import shutil

import numpy as np
import pytest

from dissim.base.files import read_json
from dissim.study.settings import merge
from tests.workflow.running import ROOT, TINY, dissim, files_in, snakemake, table

FIRST = merge(TINY, {"jobs": {"runs_per_job": 3}})
POINTS = {"parts": ["curves"], "representations": ["euclidean"], "experiment": {"runs": 1}}


def forget(folder):
    shutil.rmtree(folder / ".snakemake")


def write_points(path, count=40):
    points = np.random.default_rng(0).normal(size=(count, 2))
    np.savez(path, features=points, labels=points[:, 0] > 0)


@pytest.mark.slow
def test_results_follow_the_settings_and_not_cores_batches_or_snakemakes_memory(tmp_path):
    results = tmp_path / "results" / "digits"

    def published():
        files = [*results.glob("*.csv"), *results.glob("figures/*")]
        return {file.name: file.read_bytes() for file in files}

    snakemake(tmp_path, FIRST, cores=1)
    first, before = published(), table(results / "errors.csv")
    (results / "figures" / "figure_1.png").write_text("mine")

    forget(tmp_path)
    longer = merge(FIRST, {"experiment": {"runs": 4}, "parts": ["curves", "diagnostics"]})
    rules = snakemake(tmp_path, longer)
    assert rules.count("evaluate_runs") == 1
    assert not {"load_data", "compute_distances"} & set(rules)
    assert read_json(results / "provenance.json")["config"]["experiment"]["runs"] == 4
    after = table(results / "errors.csv")
    assert [row for row in after if row["run"] != "3"] == before != after
    assert {"diagnostics.csv", "embedding_1.png"} < published().keys()

    forget(tmp_path)
    wider = merge(longer, {"representations": [*TINY["representations"], "hausdorff"]})
    untouched = files_in(results)
    assert snakemake(tmp_path, wider, "--dry-run").count("compute_distances") == 1
    assert files_in(results) == untouched

    regularised = merge(longer, {"lnc": {"always_regularise": True}})
    assert snakemake(tmp_path, regularised, "--dry-run").count("evaluate_runs") == 2
    forget(tmp_path)
    snakemake(tmp_path, merge(FIRST, {"jobs": {"runs_per_job": 2}}))
    assert published() == first | {"figure_1.png": b"mine"}


@pytest.mark.slow
def test_changed_data_and_code_are_noticed_without_snakemakes_memory(tmp_path):
    shutil.copytree(ROOT / "src", tmp_path / "src", ignore=shutil.ignore_patterns("*.nbc"))
    options = {"env": os.environ | {"PYTHONPATH": str(tmp_path / "src")}}
    settings = POINTS | {"data": {"path": "points.npz"}}
    write_points(tmp_path / "points.npz")
    snakemake(tmp_path, settings, **options)
    before = table(tmp_path / "results/points/errors.csv")

    def planned_after_editing(module):
        with (tmp_path / "src" / "dissim" / module).open("a") as file:
            file.write("# Edited.\n")
        return set(snakemake(tmp_path, settings, "--dry-run", **options))

    forget(tmp_path)
    times = (tmp_path / "points.npz").stat()
    write_points(tmp_path / "points.npz", count=60)
    os.utime(tmp_path / "points.npz", ns=(times.st_atime_ns, times.st_mtime_ns))
    snakemake(tmp_path, settings, **options)
    assert table(tmp_path / "results/points/errors.csv") != before
    assert np.load(tmp_path / "results/points/work/distances/euclidean/0.npy").shape == (60, 60)

    forget(tmp_path)
    drawing = {"draw_curves", "write_report", "publish_results"}
    assert planned_after_editing("reporting/style.py") == drawing
    assert "load_data" in planned_after_editing("classifiers/lnc.py")


def test_a_shard_and_a_figure_are_targets_in_a_fresh_folder(tmp_path):
    write_points(tmp_path / "points.npz")
    settings = merge(POINTS, {"data": {"path": "points.npz"}, "parts": ["curves", "model"]})
    shard, figure = "work/distances/euclidean/0.npy", "figures/headline.png"
    rules = snakemake(tmp_path, settings, "--", f"results/points/{shard}")
    assert rules == ["load_data", "summarise_data", "index_objects", "compute_distances"]
    assert np.load(tmp_path / "results/points" / shard).shape == (40, 40)
    rules = snakemake(tmp_path, settings, "--", f"results/points/{figure}")
    assert not {"compute_distances", "assess_model", "write_report"} & set(rules)
    assert (tmp_path / "results/points" / figure).read_bytes().startswith(b"\x89PNG")


def test_a_dry_run_writes_nothing_and_a_foreign_folder_is_left_alone(tmp_path):
    write_points(tmp_path / "points.npz")
    (tmp_path / "settings.yaml").write_text(str(POINTS))
    foreign = tmp_path / "results" / "points"
    for name in "summary.csv", "report.html", "work/runs/0-0.json":
        (foreign / name).parent.mkdir(parents=True, exist_ok=True)
        (foreign / name).write_text("mine")
    command = "run", "points.npz", "--configfile", "settings.yaml"
    everything, theirs = files_in(tmp_path), files_in(foreign)
    dissim(tmp_path, *command, "--dry-run")
    assert files_in(tmp_path) == everything
    assert "\nReport: results/points-" in dissim(tmp_path, *command).stdout
    assert files_in(foreign) == theirs
