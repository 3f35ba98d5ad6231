"""The pages for contributors describe the project as it is."""

import os
import re
import shutil
import sys

import numpy as np

from tests.workflow.running import ROOT, TINY, call, dissim, snakemake, table

PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)[1]


def copy_checkout(target):
    for folder in "workflow", "profiles", "envs":
        shutil.copytree(ROOT / folder, target / folder)
    for file in "config.yaml", "Snakefile":
        shutil.copy(ROOT / file, target)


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
    copy_checkout(tmp_path)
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


def test_a_kind_is_added_as_the_page_for_contributors_shows(tmp_path):
    copy_checkout(tmp_path)
    shutil.copytree(ROOT / "src", tmp_path / "src", ignore=shutil.ignore_patterns("*.nbc"))
    page = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
    kind, reader, suffix, measure, name = re.findall(r"^```py\n(.*?)^```", page, re.M | re.S)
    package = tmp_path / "src" / "dissim"
    (package / "io" / "melodies.py").write_text(reader)
    (package / "measures" / "leaps.py").write_text(measure)
    for file, opening, entry in [
        (package / "datasets" / "kinds.py", "KINDS = {\n", kind),
        (package / "io" / "readers.py", "READERS = {\n", suffix),
        (package / "measures" / "registry.py", "MEASURES = {\n", name),
    ]:
        file.write_text(file.read_text().replace(opening, opening + entry))

    rng, steps = np.random.default_rng(0), {"waltz": [1, 2], "march": [5, 7]}

    def melody(dance):
        return " ".join(map(str, 40 + rng.choice(steps[dance], rng.integers(6, 12)).cumsum()))

    dances = list(steps) * 12
    (tmp_path / "dances.tunes").write_text("".join(f"{each}: {melody(each)}\n" for each in dances))
    (tmp_path / "new.tunes").write_text(f"{melody('march')}\n{melody('waltz')}\n")
    options = {"env": os.environ | {"PYTHONPATH": str(tmp_path / "src")}}
    dissim(tmp_path, "run", "dances.tunes", **options)
    report = (tmp_path / "results/dances/report.html").read_text(encoding="utf-8")
    assert "24 objects in 2 classes" in report
    model = "results/dances/model.dissim"
    dissim(tmp_path, "predict", model, "new.tunes", "--output", "out.csv", **options)
    assert [row["label"] for row in table(tmp_path / "out.csv")] == ["march", "waltz"]
