import re

import pytest

from dissim import InputError
from dissim.base.files import write_json
from dissim.classifiers.combiners import COMBINING_RULES
from dissim.classifiers.fusion import FUSIONS
from dissim.io.sources import RESULTS_MARK
from dissim.prototypes.methods import EDITORS, SELECTORS
from dissim.study import digests
from dissim.study.costs import check_memory
from dissim.study.design import Design, folder_name
from dissim.study.folders import data_source, study_name
from dissim.study.settings import complete_settings, read_settings
from dissim.study.summary import DatasetSummary, expected_summary
from tests.workflow.running import ROOT

SCHEMA = read_settings(ROOT / "workflow/schemas/config.schema.yaml")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def design_of(changes):
    settings = complete_settings(changes, ROOT)
    summary = expected_summary(settings["data"]) or DatasetSummary("images", [7000] * 10, [])
    design = Design(settings, summary)
    check_memory(design)
    return design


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
        design_of(changes)


def test_numbers_that_arrive_as_text_are_numbers_and_names_stay_text():
    changes = {"study": 2027, "lnc": {"regularisation": "1e-3", "always_regularise": "True"}}
    settings = complete_settings(changes | {"data": {"path": "007"}}, ROOT)
    assert settings["lnc"] == {"regularisation": 0.001, "always_regularise": True}
    assert (settings["study"], settings["data"]["path"]) == ("2027", "007")


def test_regularisation_may_be_zero_but_not_so_small_that_rounding_loses_it():
    assert complete_settings({"lnc": {"regularisation": 0}}, ROOT)["lnc"]["regularisation"] == 0
    with pytest.raises(InputError, match="regularisation"):
        complete_settings({"lnc": {"regularisation": 1e-12}}, ROOT)


def test_the_options_of_ones_own_measure_stay_as_typed(tmp_path):
    (tmp_path / "a.yaml").write_text(
        "definitions:\n"
        "  own: {measure: 'mine:f', options: {alphabet: '0123', flag: 'true', gap: 2.0, p: 1e-3}}\n"
        "  ours: {measure: blurred, options: {sigma: '2.5'}}\n"
    )
    definitions = complete_settings(read_settings(tmp_path / "a.yaml"), ROOT)["definitions"]
    expected = {"alphabet": "0123", "flag": "true", "gap": 2.0, "p": 0.001}
    assert repr(definitions["own"]["options"]) == repr(expected)
    assert definitions["ours"]["options"] == {"sigma": 2.5}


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

    assert offered("combining", "rules") == set(COMBINING_RULES)
    assert set(SCHEMA["$defs"]["fusions"]["items"]["enum"]) == {"extended", *FUSIONS}
    assert offered("editing", "editors") == set(EDITORS)
    assert offered("editing", "selectors") == set(SELECTORS)


@pytest.mark.parametrize("file", sorted(ROOT.glob("workflow/studies/*.yaml")), ids=lambda f: f.stem)
def test_each_ready_study_suits_its_data(file):
    design = design_of(read_settings(file) | {"series": {"folder": "ucr"}})
    assert hasattr(design, "curves") == ("curves" in design.settings["parts"])


def test_a_large_study_measures_against_its_prototypes_only_and_in_shards():
    curves = design_of(read_settings(ROOT / "workflow/studies/large.yaml")).curves
    assert curves.shard_shape == (32768, 1000)
    assert (curves.shards(0), curves.shards(1)) == (range(13), range(13, 26))


def test_any_name_gets_a_safe_folder_of_its_own():
    names = ["d", "D", "a/b", "a-b", "a:b", "..", "{x}", "ü", "ö", "x" * 300, "x" * 301]
    folders = [folder_name(name) for name in names]
    assert len({folder.lower() for folder in folders}) == len(names)
    assert all(re.fullmatch(r"\w[\w-]{0,80}", folder, re.ASCII) for folder in folders)
    assert folder_name("modified_hausdorff") == "modified_hausdorff"


def test_the_modules_that_ones_own_measure_names_count_and_others_do_not(tmp_path):
    def digest_after(file, text):
        (tmp_path / file).write_text(text)
        digests._own_code.cache_clear()
        return digests.settings_digest({"measure": "mine:f"}, ROOT / "envs/dissim.yaml", False)

    (tmp_path / "tools").mkdir()
    (tmp_path / "tools" / "gaps.py").write_text("f = max")
    first = digest_after("mine.py", "from tools.gaps import f")
    assert digest_after("plots.py", "import mine") == first
    assert digest_after("tools/gaps.py", "f = min") != first


def name_in(home, changes):
    return study_name(complete_settings(changes, ROOT), home, ROOT)


def test_other_labels_in_the_same_file_get_another_folder(tmp_path):
    first, second = ({"data": {"path": "t.csv", "options": {"label_column": c}}} for c in "ab")
    write_json(tmp_path / "t" / RESULTS_MARK, data_source(first))
    assert name_in(tmp_path, first) == "t" != name_in(tmp_path, second)


def test_a_folder_that_dissim_did_not_make_is_avoided_or_refused(tmp_path):
    (tmp_path / "digits" / "work").mkdir(parents=True)
    assert name_in(tmp_path, {}) == "digits"
    (tmp_path / "digits" / "work" / "draft.txt").write_text("mine")
    assert name_in(tmp_path, {}).startswith("digits-")
    with pytest.raises(InputError, match="digits holds files that dissim did not make"):
        name_in(tmp_path, {"study": "digits"})


def test_a_repeated_key_is_refused(tmp_path):
    (tmp_path / "a.yaml").write_text("lnc: {regularisation: 0.1}\nlnc: {always_regularise: true}\n")
    with pytest.raises(InputError, match="line 2 repeats the key lnc"):
        read_settings(tmp_path / "a.yaml")


def test_a_path_may_start_at_the_home_folder(monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    settings = complete_settings({"data": {"path": ["~/a.csv"]}, "series": {"folder": "~"}}, ROOT)
    assert settings["data"]["path"] == ["/home/me/a.csv"]
    assert settings["series"] == {"folder": "/home/me", "published": None}
