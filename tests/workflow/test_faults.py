import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from dissim.study.recovery import recover
from tests.workflow.running import TINY, call, dissim, snakemake

# Loaded into every Python process of a run. It kills at the worst moment: when a file has been
# written in full and is about to get its name.
KILLER = """
import os, re, signal, sys

def strike(event, arguments):
    if event == "os.rename" and re.search(os.environ["STRIKE_AT"], str(arguments[1])):
        os.kill(0 if os.environ["STRIKE"] == "run" else os.getpid(), signal.SIGKILL)

sys.addaudithook(strike)
"""
RUN = ("run", "--configfile", "settings.json")


def published(folder):
    results = folder / "results" / "digits"
    files = [*results.glob("*.*"), *results.glob("figures/*")]
    return {file.name: file.read_bytes() for file in files if file.is_file()}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    snakemake(folder, TINY)
    return folder


def test_after_kills_and_a_full_disk_the_study_ends_as_if_undisturbed(undisturbed, tmp_path):
    shutil.copy(undisturbed / "settings.json", tmp_path)
    (tmp_path / "killer").mkdir()
    (tmp_path / "killer" / "sitecustomize.py").write_text(KILLER)
    path = os.pathsep.join([str(tmp_path / "killer"), os.environ.get("PYTHONPATH", "")])

    def killing(what, at):
        # In a session of its own, the run's process group holds nothing but the run.
        variables = {"PYTHONPATH": path, "STRIKE": what, "STRIKE_AT": at}
        return {"env": os.environ | variables, "start_new_session": True, "ok": False}

    def litter():
        return list(tmp_path.glob("results/**/.*.partial*"))

    done = dissim(tmp_path, *RUN, **killing("run", r"load_data/digits-\w+$"))
    assert done.returncode == -signal.SIGKILL
    assert litter()
    assert list(tmp_path.glob(".snakemake/locks/*"))

    done = dissim(tmp_path, *RUN, **killing("job", r"compute_distances/hamming"))
    assert done.stderr.startswith("Error: a job was killed")
    snakemake(tmp_path, TINY, **killing("run", r"evaluate_runs/\..*seal"))

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    done = dissim(tmp_path, *RUN, ok=False, preexec_fn=small_disk)
    assert done.stderr.startswith("Error: cannot write results/digits/work/draw_figures/")
    assert done.stderr.endswith("Make room on the disk and run again: finished work is kept.\n")

    snakemake(tmp_path, TINY, **killing("run", r"digits/summary\.csv"))
    assert litter()
    assert snakemake(tmp_path, TINY) == ["publish_results"]
    assert published(tmp_path) == published(undisturbed)
    assert not litter()


def test_truncated_files_are_made_again(undisturbed, tmp_path):
    shutil.copytree(undisturbed, tmp_path, dirs_exist_ok=True)
    damaged = ["work/compute_distances/hamming*", "work/evaluate_runs/runs*", "errors.csv"]
    for pattern in [*damaged, "work/aggregate_results/all*/curves.json"]:
        (file,) = (tmp_path / "results" / "digits").glob(pattern)
        os.truncate(file, file.stat().st_size // 2)
    rules = snakemake(tmp_path, TINY)
    assert rules.count("compute_distances") == 1
    assert "load_data" not in rules
    assert published(tmp_path) == published(undisturbed)


def test_nothing_is_tidied_under_a_run_that_is_alive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DISSIM_DATA", "cache")
    folder = Path("results/digits")
    program = (
        "import pathlib, dissim.study.recovery as r; r.recover(pathlib.Path('results/digits'))"
    )
    files = [folder / "work/rule/.0.partial.npy", Path("cache/sd19/.0.partial.zip")]
    files += [Path(".snakemake/locks/0.output.lock")]
    kept = [Path(".snakemake/locks/1.output.lock"), Path("cache/sd19/.1.partial.zip")]
    with subprocess.Popen(
        [sys.executable, "-c", f"{program}; input('alive')"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as other:
        assert other.stdout.read(5) == b"alive"
        for file in files + kept:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("results/nist/a\n" if file in kept else "results/digits/a\n")
        os.utime(files[1], (0, 0))
        call([sys.executable, "-c", program], tmp_path)
        assert all(map(Path.exists, files))
        other.kill()
    recover(folder)
    assert not any(map(Path.exists, files))
    assert all(map(Path.exists, kept))


def test_kernels_survive_simultaneous_writers_damage_and_changed_callees(tmp_path):
    def write_callee(factor):
        (package / "callee.py").write_text(f"{header}def scale(x):\n    return {factor} * x\n")

    def start(argument):
        program = (
            f"from kernels.caller import twice; print(twice({argument}), "
            "sum(twice.stats.cache_hits.values()), end='')"
        )
        return subprocess.Popen(
            [sys.executable, "-B", "-c", program], cwd=tmp_path, stdout=subprocess.PIPE, text=True
        )

    def results(*arguments):
        return [process.communicate()[0] for process in list(map(start, arguments))]

    package, header = tmp_path / "kernels", "from dissim.base.compiled import kernel\n@kernel\n"
    package.mkdir()
    write_callee(2)
    caller = f"from kernels.callee import scale\n{header}def twice(x):\n    return scale(x)\n"
    (package / "caller.py").write_text(caller)
    assert results(1, 1.5) == ["2 0", "3.0 0"]
    assert results(1, 1.5) == ["2 1", "3.0 1"]
    write_callee(3)
    files = list(package.glob("__pycache__/callee*.nbc"))
    for file in files:
        os.truncate(file, 100)
    assert len(files) == 2
    assert results(1) == ["3 0"]
