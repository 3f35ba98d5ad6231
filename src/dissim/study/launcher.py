"""Starting the workflow from any folder, and telling the user only what matters."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tqdm import tqdm

from dissim.base.errors import InputError
from dissim.base.files import write_json
from dissim.study.digests import PACKAGE, digest
from dissim.study.running import MISTAKE, RESULTS, RESUME, cache_variables
from dissim.study.settings import Settings, merge, read_settings

# A wheel holds the workflow inside the package; a checkout has it at the top.
ROOT = PACKAGE / "pipeline" if (PACKAGE / "pipeline").exists() else PACKAGE.parents[1]
STEPS = re.compile(r"(\d+) of (\d+) steps")
RULE = re.compile(r"(?:local)?(?:rule|checkpoint) (\w+):")
SLURM_PLUGIN = "snakemake_executor_plugin_slurm"
# What Snakemake writes when something outside the study stops it, and what that means.
SIGNS = {
    "No space left on device|Disk quota exceeded": f"the disk is full. Make room and {RESUME}",
    "Directory cannot be locked": "another run is at work here. Wait for it or stop it; if there "
    "is none, run once with --unlock",
    "MissingRuleException": "Snakemake was asked for a file that no rule makes. If that is your "
    "DATA, put it before Snakemake's options",
    "Terminating processes on user request": f"interrupted. To go on, {RESUME}",
    "Signals.SIGKILL|non-zero exit status 137|status is: 'OUT_OF_MEMORY'": "a job was killed, "
    f"perhaps for want of memory. Use fewer --cores or a lower jobs.shard_rows, and {RESUME}",
}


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
    command += _profile(profile)
    command += ["--configfile", str(configfile), *options]
    environment = os.environ | cache_variables()
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, errors="replace", env=environment
    ) as process:
        # Snakemake gets the terminal's Ctrl-C too, and needs time to stop or cancel its jobs.
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: process.send_signal(signal.SIGINT))
        lines = _follow(process.stderr, verbose)
    if process.returncode and (cause := _cause(lines)):
        raise InputError(cause)
    finished = any(STEPS.match(line) or line.startswith("Nothing to be done") for line in lines)
    if not verbose and (process.returncode or not finished):
        sys.stderr.writelines(lines[-60:])
    elif finished and not process.returncode:
        _point_to_results(lines)
    return process.returncode


def _profile(profile: str | None) -> list[str]:
    if not profile:
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 10**6
        return ["--resources", f"mem_mb={memory}"]
    if profile == "slurm" and not (find_spec(SLURM_PLUGIN) and shutil.which("sbatch")):
        raise InputError(
            "--profile slurm needs Slurm's sbatch on the PATH, and the package "
            + SLURM_PLUGIN.replace("_", "-")
        )
    shipped = ROOT / "workflow" / "profiles" / profile
    return ["--profile", str(shipped) if shipped.is_dir() else profile]


def _cause(lines: list[str]) -> str | None:
    """Why the run failed, if one line can say it."""
    for line in reversed(lines):
        if MISTAKE in line:
            return line.partition(MISTAKE)[2].strip()
    log = "".join(lines)
    return next((cause for sign, cause in SIGNS.items() if re.search(sign, log)), None)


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
    for folder, version in set(re.findall(f"^{RESULTS}(.+) as (\\w+)$", "".join(lines), re.M)):
        for what, name in ("Model", "model.dissim"), ("Report", "report.html"):
            if Path(folder, name).exists() and Path(folder, f".published-{version}").exists():
                print(f"{what}: {os.path.relpath(Path(folder, name))}")
