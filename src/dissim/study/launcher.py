"""Starting the workflow from any folder, and telling the user only what matters."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from dissim.base.errors import InputError
from dissim.base.files import write_json
from dissim.study.digests import PACKAGE, digest
from dissim.study.running import MISTAKE, RESULTS
from dissim.study.settings import Settings, merge, read_settings

# A wheel holds the workflow inside the package; a checkout has it at the top.
ROOT = PACKAGE / "pipeline" if (PACKAGE / "pipeline").exists() else PACKAGE.parents[1]
STEPS = re.compile(r"(\d+) of (\d+) steps")
RULE = re.compile(r"(?:local)?(?:rule|checkpoint) (\w+):")


def requested_settings(
    data: Sequence[str],
    study: str | None,
    configfiles: Sequence[str],
    representations: Sequence[str],
    reading: dict[str, Any],
) -> Settings:
    """The ready study's settings, then the config files', then those of the command line."""
    ready = {file.stem: file for file in sorted((ROOT / "workflow" / "studies").glob("*.yaml"))}
    del ready["own"]
    settings = read_settings(ready[study]) if study in ready else {}
    if study in ready and data:
        settings.pop("data", None)
        settings["study"] = "auto"
    for file in configfiles:
        settings = merge(settings, read_settings(file))
    if study and study not in ready:
        if not data and not configfiles:
            raise InputError(f"there is no study {study!r}; the studies are {', '.join(ready)}")
        settings["study"] = study
    if data:
        settings = merge(settings, {"data": {"path": list(data)}})
    if reading:
        settings = merge(settings, {"data": {"options": reading}})
    if representations:
        names = {"representations": list(representations)}
        settings = merge(settings, names | {"model": names})
    return settings


def launch(settings: Settings, options: Sequence[str], profile: str | None, verbose: bool) -> int:
    """Run Snakemake, and return its exit code."""
    # Jobs on a cluster read this file too, so it lies in the working folder and stays there.
    configfile = Path(".snakemake", "dissim", f"{digest(settings)}.json").resolve()
    write_json(configfile, settings)
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
    command += ["--configfile", str(configfile), "--rerun-incomplete", *options]
    if profile:
        shipped = ROOT / "workflow" / "profiles" / profile
        command += ["--profile", str(shipped) if shipped.is_dir() else profile]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace") as process:
        assert process.stderr is not None
        lines = _follow(process.stderr, verbose)
    mistakes = [line.partition(MISTAKE)[2].strip() for line in lines if MISTAKE in line]
    if process.returncode and mistakes:
        raise InputError(mistakes[0])
    finished = any(STEPS.match(line) or line.startswith("Nothing to be done") for line in lines)
    if not verbose and (process.returncode or not finished):
        sys.stderr.writelines(lines[-60:])
    elif finished and not process.returncode:
        _point_to_results(lines)
    return process.returncode


def _follow(stream: Any, verbose: bool) -> list[str]:
    lines = []
    form = "{desc} {bar:25} {n}/{total} jobs, {elapsed}"
    with tqdm(total=1, bar_format=form, leave=False, disable=verbose or None) as bar:
        for line in stream:
            lines.append(line)
            if verbose:
                sys.stderr.write(line)
            elif steps := STEPS.match(line):
                bar.n, bar.total = map(int, steps.groups())
                bar.refresh()
            elif rule := RULE.match(line):
                bar.set_description_str(f"{rule[1].replace('_', ' '):20}")
    return lines


def _point_to_results(lines: list[str]) -> None:
    for folder in {
        line.removeprefix(RESULTS).strip() for line in lines if line.startswith(RESULTS)
    }:
        for what, name in ("Model", "model.dissim"), ("Report", "report.html"):
            if Path(folder, name).exists():
                print(f"{what}: {os.path.relpath(Path(folder, name))}")
