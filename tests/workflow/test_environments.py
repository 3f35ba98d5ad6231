import os
import re
import sys
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from dissim.base.files import read_json
from dissim.study.digests import LIBRARIES
from dissim.study.facts import Facts
from dissim.study.jobs import Cost
from dissim.study.plan import Study
from dissim.study.running import cache_variables
from dissim.study.settings import read_settings
from tests.workflow.running import ROOT, TINY, call, table

SNAKEMAKE = [sys.executable, "-m", "snakemake"]
IMPORTER = """
module dissim:
    snakefile: {snakefile!r}
    config: {settings!r}

use rule * from dissim as dissim_*

rule count:
    default_target: True
    input: rules.dissim_publish_results.output.summary
    output: "count.txt"
    shell: "wc -l < {{input}} > {{output}}"
"""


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
    assert {listed[name][0] for name in LIBRARIES if name != "snakemake"} == {"="}


def test_results_from_conda_and_from_the_installed_libraries_are_kept_apart():
    installed, conda = Study(TINY, ROOT), Study(TINY, ROOT, conda=True)
    assert installed.digest != conda.digest
    assert not installed.jobs.known.keys() & conda.jobs.known.keys()


def test_another_workflow_imports_this_one_and_gets_a_captioned_report(tmp_path):
    snakefile = IMPORTER.format(snakefile=str(ROOT / "Snakefile"), settings=TINY)
    (tmp_path / "Snakefile").write_text(snakefile)
    call([*SNAKEMAKE, "--cores", 2], tmp_path)
    call([*SNAKEMAKE, "--report", "all.html"], tmp_path)
    rows = table(tmp_path / "results" / "digits" / "summary.csv")
    assert int((tmp_path / "count.txt").read_text()) == len(rows) + 1
    page = (tmp_path / "all.html").read_text(encoding="utf-8")
    (file,) = tmp_path.glob("results/digits/work/draw_figures/*/captions.json")
    assert re.match(r"[\w ]{12,}", read_json(file)["captions"]["headline"])[0] in page
    assert "The versions, seed, settings and data checksums" in page


@pytest.mark.parametrize("study", ["digits", "nist", "mnist", "sd19", "large"])
def test_no_group_of_cluster_jobs_waits_for_itself(study):
    planned = Study(read_settings(ROOT / "workflow" / "studies" / f"{study}.yaml"), ROOT)
    if planned.results is None:
        planned.plan(Facts("images", [7000] * 10, []))
    jobs, order = planned.jobs.known, TopologicalSorter()
    for name, job in jobs.items():
        inputs = {Path(path).stem for paths in job.inputs.values() for path in paths}
        submitted = job.group or name
        order.add(submitted, *{jobs[each].group or each for each in inputs} - {submitted})
    assert 3 <= len(list(order.static_order())) < len(jobs)


def test_a_job_asks_for_what_its_cost_suggests_and_for_more_on_a_retry():
    long, short = Cost(1000, 300, siblings=4), Cost(1000, 30, siblings=4)
    assert [long.threads(8, cores) for cores in (2, 8, 64, None)] == [1, 2, 8, 5]
    assert [short.threads(8, None), Cost(1000, 300).threads(8, 64)] == [1, 1]
    assert [long.memory(1), long.memory(3)] == [1250, 3750]
    assert [long.minutes(1), long.minutes(3)] == [7, 21]


def test_caches_move_to_the_working_folder_only_without_a_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert cache_variables() == {}
    monkeypatch.setenv("HOME", os.devnull)
    assert cache_variables()["XDG_CACHE_HOME"].startswith(str(tmp_path / ".snakemake"))
