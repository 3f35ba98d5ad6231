import json
from dataclasses import replace

import pandas as pd
import pytest

from dissim import InputError, multiedit
from dissim.evaluation import search_costs
from dissim.evaluation.search_costs import compare_searches, gaussians
from dissim.reporting.search_figures import search_figures

GRID = {
    "objects": [100, 200],
    "dimensions": [2, 8],
    "base_prototypes": [6, 2],
    "estimators": ["g1", "g3"],
    "base_methods": ["BP-1"],
    "spreads": ["minimum", "sum"],
    "rules_off": ["none", "prototype"],
}


@pytest.fixture(scope="module")
def table():
    return pd.DataFrame(json.loads(json.dumps(compare_searches("Gaussians", GRID, 1))))


def test_rows_report_the_runs_that_they_name(table):
    assert table["same_as_M"].all()
    assert "base_method" not in set(table["factor"])
    row = table.query("factor == 'estimator' and estimator == 'g3' and algorithm == 'M2'").iloc[0]
    data = gaussians(100, 2, 1)
    edit = multiedit(*data, algorithm="M2", estimator="g3", base_prototypes=6, random_state=1)
    plain = multiedit(*data, algorithm="M", random_state=1)
    assert (row["distances"], row["kept"]) == (edit.distance_calls, len(edit.kept))
    assert row["share"] == edit.distance_calls / plain.distance_calls
    assert set(table.query("factor == 'dimension'")["objects"]) == {200}
    shares = table.query("factor == 'rule_off'").groupby("rule_off")["share"].mean()
    assert shares["prototype"] > shares["none"]


def test_a_search_that_keeps_other_objects_is_reported(monkeypatch):
    def faulty(*data, algorithm, **options):
        edit = multiedit(*data, algorithm=algorithm, **options)
        return replace(edit, kept=edit.kept[1:]) if algorithm == "M1" else edit

    monkeypatch.setattr(search_costs, "multiedit", faulty)
    rows = compare_searches("Gaussians", GRID, 0)
    assert {row["algorithm"] for row in rows if not row["same_as_M"]} == {"M1"}


def test_other_data_has_no_dimension_and_a_non_metric_is_not_pruned():
    X, y = gaussians(30, 2, 0)
    rows = compare_searches("squares", GRID, 0, X, y, lambda a, b: ((a - b) ** 2).sum())
    assert [(row["algorithm"], row["objects"], row["dimension"]) for row in rows] == [
        (algorithm, 30, None) for algorithm in ("M", "ranked", "auto")
    ]
    assert [figure.name for figure in search_figures(rows)] == ["searches_by_objects"]


@pytest.mark.parametrize("change", [{"rules_off": ["g"]}, {"estimators": []}])
def test_a_bad_grid_is_refused(change):
    with pytest.raises(InputError):
        compare_searches("Gaussians", GRID | change, 0)


def test_figures_plot_the_table(table):
    figures = {figure.name: figure.figure for figure in search_figures(table.to_dict("records"))}
    assert len(figures) == 3
    lines = {line.get_label(): line for line in figures["searches_by_dimension"].axes[0].lines}
    rows = table.query("factor == 'dimension' and algorithm == 'M2'")
    assert lines["M2"].get_ydata().tolist() == (100 * rows["share"]).tolist()


def test_a_replay_changes_only_the_times(table):
    replay = pd.DataFrame(compare_searches("Gaussians", GRID | {"replayed": ["Gaussians"]}, 1))
    assert set(replay.query("estimated")["algorithm"]) == {"M", "M1", "M2"}
    counts = table.columns.drop(["seconds", "estimated"])
    assert replay[counts].equals(table[counts])
