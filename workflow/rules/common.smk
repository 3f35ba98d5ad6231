import os
import re
import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from dissim.base.errors import InputError
from dissim.base.files import read_json
from dissim.study import jobs
from dissim.study.facts import Facts
from dissim.study.plan import Study
from dissim.study.publishing import figure_captions
from dissim.study.recovery import recover
from dissim.study.running import RESULTS, cache_variables, mistake

ROOT = Path(str(workflow.current_basedir)).parents[1]
ENVIRONMENT = str(ROOT / jobs.ENVIRONMENT)

os.environ.update(cache_variables())
try:
    CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
    STUDY = Study(config, ROOT, conda=CONDA)
    if workflow.is_main_process:
        recover(Path(STUDY.folder))
        print(f"{RESULTS}{Path(STUDY.folder).resolve()} as {STUDY.digest}", file=sys.stderr)
except (InputError, OSError) as error:
    sys.exit(mistake(error))

# Inside a Slurm job Snakemake is told to use all cores, and may see those of the whole node.
if workflow.remote_exec and (allocated := os.getenv("SLURM_CPUS_PER_TASK")):
    workflow.register_resource("_cores", int(allocated))

STAMP = f"{STUDY.folder}/.published-{STUDY.digest}"
DECLARED = "|".join(re.escape(Path(path).name) for path in STUDY.files.values())
OTHER_FILES = rf"(?!(?:{DECLARED})$)(?:[\w-]+\.(?:csv|dissim)|figures(?:/[^/]+\.(?:png|pdf))?)"


wildcard_constraints:
    job=r"[\w-]+",


def planned_results():
    """The folders to publish. For the user's own data the plan has to wait until that is read."""
    if STUDY.results is None:
        loaded = checkpoints.load_data.get(job=Path(STUDY.data).name).output[0]
        try:
            STUDY.plan(Facts(**read_json(Path(loaded, "facts.json"))))
        except InputError as error:
            sys.exit(mistake(error))
    return STUDY.results


def results_to_publish(wildcards):
    # Asked for one of its files, Snakemake would not notice that the stamp is missing.
    if not Path(STAMP).exists():
        workflow.dag.forcefiles.add(STAMP)
    return planned_results()


def current_only(wildcards):
    path = Path(STUDY.folder, wildcards.file)
    if not (path.exists() and Path(STAMP).exists()):
        sys.exit(mistake(f"these settings have not made {path}: run them without naming a file"))
    return []


def find_job(wildcards):
    known = STUDY.jobs.known
    if wildcards.job not in known:
        planned_results()
    if wildcards.job not in known:
        sys.exit(mistake("the data, settings or code changed since the study began: run it again"))
    return known[wildcards.job]


def input_named(name):
    return lambda wildcards: find_job(wildcards).inputs.get(name, [])


def output_of(rule):
    return jobs.output_path(STUDY.folder, rule)


def log_of(rule):
    return f"{STUDY.folder}/logs/{rule}/{{job}}.log"


def job_settings(wildcards):
    return find_job(wildcards).settings


def on_cluster():
    return workflow.non_local_exec or workflow.remote_exec


def job_group(wildcards):
    return find_job(wildcards).group if on_cluster() else None


def job_threads(wildcards):
    cores = None if on_cluster() else workflow.cores
    return find_job(wildcards).cost.threads(STUDY.settings["jobs"]["threads"], cores)


def job_megabytes(wildcards, attempt):
    return find_job(wildcards).cost.memory(attempt)


def job_minutes(wildcards, attempt):
    return find_job(wildcards).cost.minutes(attempt)
