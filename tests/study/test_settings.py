from pathlib import Path

import pytest

from dissim import InputError
from dissim.base.files import write_json
from dissim.classifiers.combiners import RULES
from dissim.classifiers.fusion import FUSIONS
from dissim.datasets.sources import RESULTS_MARK
from dissim.prototypes.methods import EDITORS, SELECTORS
from dissim.study import digests
from dissim.study.facts import Facts
from dissim.study.plan import Study
from dissim.study.settings import complete_settings, merge, read_settings
from tests.workflow.running import ROOT, TINY

SCHEMA = read_settings(ROOT / "workflow/schemas/config.schema.yaml")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def jobs_of(changes):
    study = Study(changes, ROOT)
    return {
        path for job in study.jobs.known.values() for paths in job.inputs.values() for path in paths
    }


def rules_in(paths):
    return sorted(Path(path).parent.name for path in paths)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"experiment": {"run": 3}}, "experiment.run is not a setting; did you mean runs?"),
        ({"sead": 1}, "sead is not a setting; did you mean seed?"),
        ({"experiment": {"runs": 0}}, "experiment.runs: 0 is less than"),
        ({"experiment": {"train_sizes": [501]}}, "501 a class is impossible"),
        ({"experiment": {"prototype_counts": [51]}}, "more than the training size of 50"),
        ({"experiment": {"prototype_fractions": [1.5]}}, "prototype_fractions.0: 1.5 is greater"),
        ({"data": {"classes": [3]}}, "data.classes"),
        ({"data": {"per_class": 1001}}, "data.per_class"),
        ({"data": {"path": "x", "classes": [1, 2]}}, "cannot go with data.path"),
        ({"representations": ["blured"]}, "blured"),
        ({"combining": {"combinations": [["blurred", "jaccard"]]}}, "'jaccard' is not among"),
        ({"parts": ["editing"]}, "editing needs curves"),
        ({"study": "../up"}, "study: "),
        ({"jobs": {"max_memory_gb": 0.6}}, "GB of memory"),
    ],
)
def test_bad_settings_are_refused_before_any_job(changes, message):
    with pytest.raises(InputError, match=message):
        Study(changes, ROOT)


def test_numbers_that_arrive_as_text_are_numbers_and_names_stay_text():
    changes = {"study": 2027, "lnc": {"regularisation": "1e-3", "always_regularise": "True"}}
    settings = complete_settings(changes | {"data": {"path": "007"}}, ROOT)
    assert settings["lnc"] == {"regularisation": 0.001, "always_regularise": True}
    assert (settings["study"], settings["data"]["path"]) == ("2027", "007")


def test_the_schema_and_the_config_name_the_same_settings():
    def compare(schema, defaults):
        assert schema["additionalProperties"] is False
        assert schema["properties"].keys() == defaults.keys()
        for key, part in schema["properties"].items():
            if "properties" in part and key != "options":
                compare(part, defaults[key])

    compare(SCHEMA, read_settings(ROOT / "config.yaml"))


def test_the_schema_offers_what_the_library_has():
    def offered(section, key):
        return set(SCHEMA["properties"][section]["properties"][key]["items"]["enum"])

    assert offered("combining", "rules") == set(RULES)
    assert set(SCHEMA["$defs"]["fusions"]["items"]["enum"]) == {"extended", *FUSIONS}
    assert offered("editing", "editors") == set(EDITORS)
    assert offered("editing", "selectors") == set(SELECTORS)


@pytest.mark.parametrize("file", sorted(ROOT.glob("workflow/studies/*.yaml")), ids=lambda f: f.stem)
def test_each_ready_study_can_be_planned(file):
    study = Study(read_settings(file), ROOT)
    if study.results is None:
        study.plan(Facts("images", [7000] * 10, []))
    assert "write_report" in rules_in(study.results)


@pytest.mark.parametrize(
    ("changes", "repeated"),
    [
        ({"experiment": {"runs": 7}}, ["evaluate_runs"]),
        ({"lnc": {"regularisation": 0.1}}, ["evaluate_runs"]),
        ({"seed": 0, "editing": {"runs": 1}}, []),
        (
            {"representations": ["blurred", "hamming", "hausdorff"]},
            ["compute_distances", "describe_distances", "evaluate_runs"],
        ),
    ],
)
def test_a_changed_setting_renames_only_what_depends_on_it(changes, repeated):
    base = merge(TINY, {"experiment": {"runs": 5}})
    new = rules_in(jobs_of(merge(base, changes)) - jobs_of(base))
    assert [rule for rule in new if rule not in ("aggregate_results", "draw_figures")] == repeated


@pytest.mark.parametrize(
    ("module", "repeated"),
    [
        ("reporting/style.py", {"draw_figures": 1}),
        ("classifiers/lnc.py", {"evaluate_runs": 1, "compute_distances": 0}),
        ("measures/overlap.py", {"compute_distances": 1, "load_data": 0}),
    ],
)
def test_a_changed_module_renames_only_what_depends_on_it(module, repeated, monkeypatch):
    before, read = jobs_of(TINY), digests._read

    def edited(file):
        content, imports = read(file)
        return content + "edited" * (file == digests.PACKAGE / module), imports

    monkeypatch.setattr(digests, "_read", edited)
    new = rules_in(jobs_of(TINY) - before)
    assert {rule: new.count(rule) for rule in repeated} == repeated
    assert "cast_objects" not in new


def test_a_large_study_measures_against_its_prototypes_only_and_in_shards():
    study = Study(read_settings(ROOT / "workflow/studies/large.yaml"), ROOT)
    shards = [job.settings for job in study.jobs.known.values() if "start" in job.settings]
    assert len(shards) > 3
    assert all(shard["extent"]["run"] == 0 and shard["count"] <= 32768 for shard in shards)


def test_a_module_that_ones_own_measure_imports_counts_too(tmp_path):
    (tmp_path / "mine.py").write_text("from helper import distance\n")
    settings, studies = merge(TINY, {"representations": ["mine:distance"]}), []
    for body in ("1", "2"):
        (tmp_path / "helper.py").write_text(f"def distance(a, b):\n    return {body}\n")
        digests._read.cache_clear()
        studies.append((Study(settings, ROOT).digest, jobs_of(settings)))
    assert studies[0][0] != studies[1][0]
    assert "compute_distances" in rules_in(studies[1][1] - studies[0][1])


def test_other_labels_in_the_same_file_get_another_folder(tmp_path):
    (tmp_path / "t.csv").write_text("x,a,b\n1.5,u,v\n")
    first, second = ({"data": {"path": "t.csv", "options": {"label_column": c}}} for c in "ab")
    study = Study(first, ROOT)
    source = study.jobs.known[Path(study.data).name].settings["source"]
    write_json(Path(study.folder, RESULTS_MARK), source)
    assert Study(first, ROOT).folder == "results/t" != Study(second, ROOT).folder


def test_a_repeated_key_is_refused(tmp_path):
    (tmp_path / "a.yaml").write_text("lnc: {regularisation: 0.1}\nlnc: {always_regularise: true}\n")
    with pytest.raises(InputError, match="line 2 repeats the key lnc"):
        read_settings(tmp_path / "a.yaml")
