"""Starting the workflow from any folder, and telling the user only what matters."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path

from tqdm import tqdm

from dissim.base.errors import InputError
from dissim.base.files import read_json, write_json
from dissim.study.digests import ROOT, digest
from dissim.study.messages import FOLDER, PROGRESS, READ, RESUME, STEP, find_mistake
from dissim.study.running import cache_variables
from dissim.study.settings import Settings, merge, read_settings

SLURM_PLUGIN = "snakemake_executor_plugin_slurm"
# The exit code with which argparse, and so Snakemake, refuses a command line.
BAD_OPTIONS = 2


def requested_settings(
    data: Sequence[str],
    study: str | None,
    configfiles: Sequence[str],
    representations: Sequence[str],
    changes: Settings,
) -> Settings:
    """The ready study's settings, then the config files', then those of the command line."""
    ready = {file.stem: file for file in sorted((ROOT / "workflow" / "studies").glob("*.yaml"))}
    del ready["own"]
    settings = read_settings(ready[study]) if study in ready else {}
    if study == "series" and data:
        if data[1:]:
            raise InputError("the study series takes one folder")
        settings, data = merge(settings, {"series": {"folder": data[0]}}), []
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
    if representations:
        names = {"representations": list(representations)}
        settings = merge(settings, names | {"model": names})
    return merge(settings, changes)


def launch(
    settings: Settings, options: Sequence[str], cores: str, profile: str | None, verbose: bool
) -> int:
    """Run Snakemake with the user's further `options`, and return its exit code."""
    if sys.platform == "win32":
        raise InputError(
            "dissim run does not work on Windows itself: install dissim in WSL, the Windows "
            "Subsystem for Linux, and run it there"
        )
    # Jobs on a cluster read this file too, so it lies in the working folder and stays there.
    configfile = Path(".snakemake", "dissim", f"{digest(settings)}.json").resolve()
    write_json(configfile, settings)
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
    command += ["--logger", "dissim", *_profile(profile), "--configfile", str(configfile)]
    command += [] if profile and cores == "all" else ["--cores", cores]
    environment = os.environ | cache_variables()
    if profile:
        # The cores of a Slurm job that submits the study say nothing of those of its jobs.
        environment.pop("SLURM_CPUS_PER_TASK", None)
    code, lines, last_rule = _run([*command, *options], environment, verbose)

    if code and (cause := find_mistake(lines)):
        raise InputError(cause)
    if code == BAD_OPTIONS:
        raise InputError(f"{lines[-1].partition('error: ')[2].strip()}. See dissim run --help")
    if not code and (last_rule == "all" or not options):
        _point_to_results(lines)
    elif not verbose and (code or not last_rule):
        sys.stderr.writelines(lines[-60:])
    return code


def _run(
    command: list[str], environment: dict[str, str], verbose: bool
) -> tuple[int, list[str], str | None]:
    """Snakemake's exit code, the lines that it wrote, and the last rule that it started."""
    interrupted = False

    def interrupt(number: int, _: object) -> None:
        # Snakemake gets the terminal's Ctrl-C too, and needs time to stop or cancel its jobs.
        nonlocal interrupted
        interrupted = True
        if number == signal.SIGTERM:
            process.send_signal(signal.SIGINT)

    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, errors="replace", env=environment
    ) as process:
        signal.signal(signal.SIGINT, interrupt)
        signal.signal(signal.SIGTERM, interrupt)
        lines, last_rule = _follow(process.stderr or (), verbose)
    if interrupted and process.returncode:
        raise InputError(f"interrupted. To go on, {RESUME}")
    return process.returncode, lines, last_rule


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


def _follow(stream: Iterable[str], verbose: bool) -> tuple[list[str], str | None]:
    lines, said, rule = [], set(), None
    form = "{desc} {bar:25} {n}/{total} jobs, {elapsed}{postfix}"
    with tqdm(total=1, bar_format=form, leave=False, disable=verbose or None) as bar:
        for whole in stream:
            # A line of progress can land in the middle of another.
            line, _, progress = whole.partition(PROGRESS)
            if progress:
                done, total, rule = progress.split()
                bar.n, bar.total = int(done), int(total)
                bar.set_description_str(f"{rule.replace('_', ' '):20}")
            if line.startswith(STEP):
                bar.set_postfix_str(line.removeprefix(STEP).strip())
            elif line.startswith(READ):
                if line not in said:
                    bar.write(line.removeprefix(READ).rstrip("\n"), sys.stdout)
                    sys.stdout.flush()
                said.add(line)
            elif line:
                lines.append(line)
                if verbose:
                    sys.stderr.write(line)
    return lines, rule


def _point_to_results(lines: list[str]) -> None:
    folder = next(line.partition(FOLDER)[2].rstrip("\n") for line in lines if FOLDER in line)
    for what, name in ("Model", "model.dissim"), ("Report", "report.html"):
        if Path(folder, name).exists():
            print(f"{what}: {os.path.relpath(Path(folder, name))}")
    if Path(folder, "held_out.csv").exists():
        print(read_json(Path(folder, "work/model/assessment.json"))["performance"]["sentence"])
