import os
import re
import sys
import tomllib

import numpy as np
import pytest
from packaging.requirements import Requirement

from dissim import InputError
from dissim.base.files import read_json
from dissim.study.costs import Cost
from dissim.study.digests import LIBRARIES
from dissim.study.launcher import launch
from dissim.study.running import cache_variables
from dissim.study.settings import read_settings
from tests.workflow.running import ROOT, TINY, call, files_in, table

SNAKEMAKE = [sys.executable, "-m", "snakemake"]


def test_the_conda_environment_is_in_step_with_the_project():
    environment = read_settings(ROOT / "envs" / "dissim.yaml")
    assert environment["channels"] == ["conda-forge"]
    *from_conda, from_pip = environment["dependencies"]
    listed = {}
    for line in [*from_conda, *from_pip["pip"]]:
        name, relation, version = re.fullmatch(r"([\w-]+?)(?:-base)?(?:(>?=)(.+))?", line).groups()
        listed[name] = relation, version
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = [*project["dependencies"], "python" + project["requires-python"]]
    needed = {each.name: each.specifier for each in map(Requirement, needed)}
    assert listed.keys() - {"pip"} == needed.keys() - {"snakemake"}
    for name in listed.keys() - {"pip"}:
        assert listed[name][1] in needed[name], name
    assert {listed[name][0] for name in (*LIBRARIES, "matplotlib")} == {"="}


@pytest.mark.parametrize("prefix", ["", "inner/"])
def test_another_workflow_imports_this_one_and_gets_a_captioned_report(tmp_path, prefix):
    page = (ROOT / "docs" / "cluster.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"^```snakemake\n(.*?)^```", page, re.M | re.S)
    settings = {"study": "mine", **TINY}
    if prefix:
        # The rules of a variant are inherited, and own data brings in the checkpoint.
        points = np.random.default_rng(0).normal(size=(80, 2))
        np.savez(tmp_path / "points.npz", features=points, labels=points[:, 0] > 0)
        settings |= {"parts": ["curves", "sensitivity"], "variants": {"same": {}}}
        settings |= {"data": {"path": "points.npz"}, "representations": ["euclidean"]}
        # Without the prefix, this folder would be in the way.
        (tmp_path / "results" / "mine").mkdir(parents=True)
        (tmp_path / "results" / "mine" / "notes.txt").write_text("kept")
    directives = f"config: {settings!r}" + (f"\n    prefix: {prefix!r}" if prefix else "")
    (tmp_path / "Snakefile").write_text(re.sub("config: .*", directives, example))
    call([*SNAKEMAKE, "--cores", 2], tmp_path)
    call([*SNAKEMAKE, "--report", "all.html"], tmp_path)

    results = tmp_path / f"{prefix}results" / "mine"
    assert int((tmp_path / "count.txt").read_text()) == len(table(results / "summary.csv")) + 1
    assert (results / "figures" / "headline.png").exists()
    if prefix:
        assert list(files_in(tmp_path / "results").values()) == [b"kept"]
    page = (tmp_path / "all.html").read_text(encoding="utf-8")
    captions = read_json(results / "work/figures/curves/captions.json")
    assert re.match(r"[\w ]{12,}", captions["headline"])[0] in page
    assert "The versions, seed, settings and data checksums" in page


def test_a_job_asks_for_what_its_cost_suggests(monkeypatch):
    long, short = Cost(1000, 600, siblings=4), Cost(1000, 30, siblings=4)
    assert [short.threads(8, cores) for cores in (2, 8, 64)] == [1, 2, 8]
    assert (long.threads(8, 16), long.memory, long.minutes) == (5, 1250, 12)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "2")
    assert long.threads(8, 64) == 2


def test_windows_users_are_sent_to_wsl(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(InputError, match="install dissim in WSL"):
        launch({}, [], "all", None, verbose=False)


def test_caches_move_to_the_working_folder_only_without_a_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert cache_variables() == {}
    monkeypatch.setenv("HOME", os.devnull)
    assert cache_variables()["XDG_CACHE_HOME"].startswith(str(tmp_path / ".snakemake"))
