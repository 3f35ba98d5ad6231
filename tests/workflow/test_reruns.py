import shutil

import pytest
from click.testing import CliRunner

from dissim.base.files import read_json
from dissim.cli import main
from dissim.study import comparison
from dissim.study.settings import merge
from tests.workflow.running import TINY, snakemake, table

FIRST = merge(TINY, {"jobs": {"runs_per_job": 3}})
SUMMARY = """train_size,classifier,runs,error,error_sd,balanced_error
50,lnc,25,0.02,0.005,0.02
50,nn,25,0.04,0.01,0.04
"""


def test_growing_a_study_reuses_its_work_and_no_single_file_is_stale(tmp_path):
    results = tmp_path / "results" / "digits"
    snakemake(tmp_path, FIRST)
    before = table(results / "errors.csv")
    (results / "figures" / "mine.png").write_text("kept")

    def forget():
        shutil.rmtree(tmp_path / ".snakemake")

    forget()
    longer = merge(FIRST, {"experiment": {"runs": 4}})
    figure = "results/digits/figures/headline.png"
    assert snakemake(tmp_path, longer, "--", figure, ok=False) == []
    rules = snakemake(tmp_path, longer, "--", "results/digits/report.html")
    assert rules.count("evaluate_runs") == 1
    assert not {"load_data", "compute_distances"} & set(rules)
    assert read_json(results / "provenance.json")["config"]["experiment"]["runs"] == 4
    assert (results / "figures" / "mine.png").read_text() == "kept"
    after = table(results / "errors.csv")
    assert [row for row in after if row["run"] != "3"] == before != after
    assert snakemake(tmp_path, longer, "--", figure) == []

    forget()
    wider = merge(longer, {"representations": [*TINY["representations"], "hausdorff"]})
    assert snakemake(tmp_path, wider, "--dry-run").count("compute_distances") == 1
    assert table(results / "errors.csv") == after


@pytest.mark.parametrize(
    ("old", "new", "code", "message"),
    [
        ("", "", 0, "of 6 values, 0 differ"),
        ("25,0.04", "25,0.041", 0, "1 differ, and 0 by more than 0.001"),
        (
            "25,0.04",
            "25,0.042",
            1,
            "0.002000  error 0.042 against 0.04: train_size=50 classifier=nn",
        ),
        ("0.005", "nan", 1, "1 by more than"),
        (",25,", ",24,", 1, "not made with the same settings"),
        ("50,nn,25,0.04,0.01,0.04\n", "", 1, "1 rows are only in"),
        ("0.01,0.04\n", "0.0", 1, "is damaged"),
    ],
)
def test_compare_judges_against_the_shipped_reference(
    old, new, code, message, tmp_path, monkeypatch
):
    monkeypatch.setattr(comparison, "ROOT", tmp_path)
    for place, text in ("results/reference/nist", SUMMARY), ("nist", SUMMARY.replace(old, new)):
        (tmp_path / place).mkdir(parents=True)
        (tmp_path / place / "summary.csv").write_text(text)
    done = CliRunner().invoke(main, ["compare", str(tmp_path / "nist")])
    assert done.exit_code == code
    assert message in done.output
