"""The page on the architecture describes the workflow as it is."""

import re
import shutil
import sys

from tests.workflow.running import ROOT, TINY, call, snakemake

PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)[1]


def test_the_graph_is_the_one_that_snakemake_draws(tmp_path):
    command = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--rulegraph"]
    drawn = call(command, tmp_path).stdout
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', drawn))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", drawn)}
    shown = {
        (source, target)
        for source, targets in re.findall(r"(\w+) -\.?-> (.*)", block("mermaid"))
        for target in targets.split(" & ")
    }
    assert shown == edges


def test_a_rule_is_added_as_the_page_shows_and_follows_its_params(tmp_path):
    for folder in "workflow", "profiles", "envs":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "config.yaml", tmp_path)
    rule, target = block("snakemake"), "results/digits/best_methods.csv"
    assert len(rule.splitlines()) <= 10

    def make(count):
        added = rule.replace("top=5", f"top={count}")
        (tmp_path / "Snakefile").write_text((ROOT / "Snakefile").read_text() + "\n\n" + added)
        rules = snakemake(tmp_path, TINY, "--", target, root=tmp_path)
        return rules, (tmp_path / target).read_text().splitlines()

    rules, (header, *best) = make(5)
    assert "evaluate_runs" in rules and "write_report" not in rules
    summary = (tmp_path / "results/digits/work/tables/summary.csv").read_text().splitlines()
    errors = sorted(float(line.split(",")[7]) for line in summary[1:])
    assert [float(line.split(",")[7]) for line in best] == errors[:5]
    assert make(2) == (["best_methods"], [header, *best[:2]])
