"""Running the real command line and workflow in a scratch folder."""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
DISSIM = str(Path(sys.executable).with_name("dissim"))
TINY = {
    "parts": ["curves"],
    "data": {"per_class": 40},
    "representations": ["blurred", "hamming"],
    "experiment": {"runs": 3, "train_sizes": [10, 20], "prototype_fractions": [0.1, 0.5]},
}


def call(command, folder, *, ok=True, **options):
    done = subprocess.run(
        list(map(str, command)), cwd=folder, capture_output=True, text=True, check=False, **options
    )
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    return done


def dissim(folder, *words, **options):
    return call([DISSIM, *words], folder, **options)


def snakemake(folder, settings, *words, cores=2, root=ROOT, **options):
    """Run the Snakefile itself, and return the names of the rules that ran or would run."""
    (folder / "settings.json").write_text(json.dumps(settings))
    command = [sys.executable, "-m", "snakemake", "-s", root / "Snakefile", "--cores", cores]
    done = call([*command, "--configfile", "settings.json", *words], folder, **options)
    rules = re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):", done.stdout + done.stderr, re.M)
    return [rule for rule in rules if rule not in ("all", "record_settings")]


def files_in(folder):
    """The content of every file under `folder`, but for Snakemake's own."""
    files = [file for file in folder.rglob("*") if file.is_file()]
    return {file: file.read_bytes() for file in files if ".snakemake" not in file.parts}


def table(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
