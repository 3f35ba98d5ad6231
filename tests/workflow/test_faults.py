import json
import os
import resource
import shutil
import signal
import subprocess
import sys

import pytest

from dissim.study.settings import merge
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
FLAKY = """
import functools, os

@functools.cache
def note(name):
    with open(f"{name}.txt", "a") as file:
        file.write("x")

def negative(a, b):
    note("negative")
    return -1

def killed(a, b):
    note("killed")
    os.kill(os.getpid(), 9)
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


@pytest.mark.slow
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

    done = dissim(tmp_path, *RUN, **killing("run", "work/data$"))
    assert done.returncode == -signal.SIGKILL
    assert litter()

    done = dissim(tmp_path, *RUN, **killing("job", "distances/hamming"))
    assert done.stderr.startswith("Error: a job was killed")
    snakemake(tmp_path, TINY, **killing("run", "runs/0-2"))

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    done = dissim(tmp_path, *RUN, ok=False, preexec_fn=small_disk)
    assert done.stderr.startswith("Error: cannot write results/digits/work/")
    assert done.stderr.endswith("Make room on the disk and run again: finished work is kept.\n")

    snakemake(tmp_path, TINY, **killing("run", r"digits/summary\.csv"))
    assert litter()
    assert snakemake(tmp_path, TINY) == ["publish_results"]
    assert published(tmp_path) == published(undisturbed)
    assert not litter()


def test_a_second_run_in_the_same_folder_is_refused_while_the_first_is_alive(tmp_path):
    program = (
        "import pathlib, dissim.study.folders as f; f.occupy(pathlib.Path('results/digits')); "
        "input('alive')"
    )
    (tmp_path / "settings.json").write_text(json.dumps(TINY))
    with subprocess.Popen(
        [sys.executable, "-c", program], cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        assert other.stdout.read(5) == b"alive"
        done = dissim(tmp_path, *RUN, ok=False)
        other.kill()
    assert done.stderr == (
        "Error: another run is at work in results/digits: wait for it, or stop it\n"
    )
    assert not (tmp_path / "results").exists()


def test_a_mistake_is_not_tried_again_but_a_killed_job_is(tmp_path):
    (tmp_path / "mine.py").write_text(FLAKY)
    for measure, tries in ("negative", "x"), ("killed", "xxx"):
        settings = merge(TINY, {"representations": [f"mine:{measure}"], "jobs": {"threads": 1}})
        (tmp_path / "settings.json").write_text(json.dumps(settings))
        done = dissim(tmp_path, *RUN, "--retries", 2, ok=False)
        assert (tmp_path / f"{measure}.txt").read_text() == tries
        assert ("must be finite and not negative" if tries == "x" else "was killed") in done.stderr
        assert done.stderr.count("\n") == 1


@pytest.mark.parametrize("method", ["__init__", "load_overload", "save_overload"])
def test_kernels_still_compile_if_the_internals_of_numbas_cache_differ(method, tmp_path):
    (tmp_path / "program.py").write_text(
        "from numba.core.caching import FunctionCache\n"
        f"FunctionCache.{method} = lambda self, *arguments: self.renamed\n"
        "from dissim.base.compiled import kernel\n"
        "print(kernel(lambda x: 2 * x)(21))\n"
    )
    assert call([sys.executable, "program.py"], tmp_path).stdout == "42\n"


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
