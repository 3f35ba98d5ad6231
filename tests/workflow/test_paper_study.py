import json
import re

import numpy as np
import pytest

import dissim as library
from dissim.evaluation.splits import split_run
from dissim.study.settings import merge
from tests.workflow.running import TINY, dissim, snakemake, table

SMALL = {
    "data": {"per_class": 60},
    "experiment": {"runs": 3, "train_sizes": [15, 30], "prototype_fractions": [0.1, 0.33, 0.5, 1]},
    "editing": {"runs": 2, "prototype_fractions": [0.1, 0.5, 1]},
    "search_costs": {"objects": [60, 100], "dimensions": [2], "base_prototypes": [4, 8]},
    "model": {"count": 2},
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    snakemake(folder, SMALL)
    return folder / "results" / "digits"


def test_the_study_leaves_every_figure_in_a_page_that_stands_alone(results):
    page = (results / "report.html").read_text(encoding="utf-8")
    for name in ("headline", "editors_1", "confidence", *(f"figure_{k}" for k in range(1, 9))):
        assert (results / "figures" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (results / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert f'<figure id="{name}">' in page
    assert re.findall("<h2>(.*?)</h2>", page)[0] == "Is combining useful here?"
    assert "stand in for the NIST digits" in page
    assert not re.findall(r'(?:src|href)="(?!data:|#)', page)


def test_each_measurement_stands_once_and_equals_the_librarys(results):
    rows = table(results / "errors.csv")
    keys = [tuple(row.values())[:7] for row in rows]
    assert len(set(keys)) == len(keys)
    assert {"multiedit", "flipped+wilson", "k_medoids"} <= {row["editing"] for row in rows}

    data = library.load_builtin("digits", classes=[3, 8], per_class=60)
    labels = np.unique(data.labels, return_inverse=True)[1]
    design, test = split_run(labels, run=2)
    distances = library.get_representation("blurred").pairwise(
        data.objects[test], data.objects[design]
    )
    expected = np.mean(labels[design][distances.argmin(axis=1)] != labels[test])
    row = rows[keys.index(("2", "30", "30", "none", "nn", "blurred", "none"))]
    assert float(row["error"]) == pytest.approx(expected, abs=1e-6)


def test_claims_searches_and_provenance_are_recorded(results):
    claims = table(results / "claims.csv")
    assert {row["section"] for row in claims} == {"3", "4", "4.1", "5"}
    assert {row["same_as_M"] for row in table(results / "search_costs.csv")} == {"True"}
    provenance = json.loads((results / "provenance.json").read_text())
    assert provenance["versions"]["numpy"] == np.__version__
    assert provenance["config"]["experiment"]["runs"] == 3
    assert [len(value) for value in provenance["data_checksums"].values()] == [64]


def test_a_second_run_does_nothing_and_a_change_reruns_what_depends_on_it(results):
    folder = results.parents[1]
    assert snakemake(folder, SMALL) == []
    rules = snakemake(folder, merge(SMALL, {"editing": {"flipped_fraction": 0.2}}), "--dry-run")
    assert sorted(rules) == [
        *("aggregate_edits", "draw_editing", "edit_training_sets", "evaluate_edits"),
        *("publish_results", "tabulate_errors", "write_report"),
    ]


def test_every_figure_can_be_named_as_a_target(results):
    figures = sorted(results.glob("figures/*"))
    targets = [figure.relative_to(results.parents[1]) for figure in figures]
    rules = snakemake(results.parents[1], SMALL, "--dry-run", "--force", "--", *targets)
    assert rules == ["publish_figure"] * len(figures)


def test_a_variant_shares_the_distances_that_it_does_not_change(tmp_path):
    sharp = {"blurred": {"measure": "blurred", "options": {"sigma": 1}}}
    changes = {"parts": ["curves", "sensitivity"], "variants": {"sharp": sharp, "same": {}}}
    assert snakemake(tmp_path, merge(TINY, changes)).count("compute_distances") == 3
    results = tmp_path / "results" / "digits"
    own = [row["ours"] for row in table(results / "claims.csv")]
    rows = table(results / "sensitivity.csv")
    assert [row["ours"] for row in rows if row["variant"] == "same"] == own
    assert [row["ours"] for row in rows if row["variant"] == "sharp"] != own


def test_a_mistyped_key_is_one_plain_line_and_nothing_runs(tmp_path):
    (tmp_path / "mine.yaml").write_text("experiment:\n  rnus: 3\n")
    done = dissim(tmp_path, "run", "--configfile", "mine.yaml", ok=False)
    assert done.stderr == "Error: experiment.rnus is not a setting; did you mean runs?\n"
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("classes", "height", "shards"),
    [([3, 8], 1024, 2), ([0, 1, 2, 3, 4, 5, 6], 2048, 6)],
    ids=["all pairs", "by run"],
)
def test_sharding_changes_no_result(tmp_path, classes, height, shards):
    settings = merge(TINY, {"data": {"classes": classes, "per_class": 600}})
    settings["representations"] = ["hamming"]
    settings["experiment"] = {"runs": 2, "train_sizes": ["all"], "prototype_fractions": [0.1]}
    found, target = [], "results/digits/work/tables/errors.csv"
    for rows in (32768, height):
        rules = snakemake(tmp_path, merge(settings, {"jobs": {"shard_rows": rows}}), "--", target)
        found.append((tmp_path / target).read_bytes())
    assert rules.count("compute_distances") == shards
    assert found[0] == found[1]
