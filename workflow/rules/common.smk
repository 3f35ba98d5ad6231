import math
import sys
from pathlib import Path

from dissim.base.errors import InputError
from dissim.base.files import read_json
from dissim.study.facts import Facts
from dissim.study.jobs import output_path
from dissim.study.plan import Study
from dissim.study.running import RESULTS, mistake

ROOT = Path(str(workflow.current_basedir)).parents[1]
ENVIRONMENT = str(ROOT / "envs" / "dissim.yaml")

try:
    STUDY = Study(config, ROOT)
except InputError as error:
    sys.exit(mistake(error))
if workflow.is_main_process:
    print(RESULTS + str(Path(STUDY.folder).resolve()), file=sys.stderr)


wildcard_constraints:
    job=r"[\w-]+",


def planned_results(wildcards):
    """The folders to publish. For the user's own data the plan has to wait until that is read."""
    if STUDY.results is None:
        loaded = checkpoints.load_data.get(job=Path(STUDY.data).name).output[0]
        try:
            STUDY.plan(Facts(**read_json(Path(loaded, "facts.json"))))
        except InputError as error:
            sys.exit(mistake(error))
    return STUDY.results


def find_job(wildcards):
    if wildcards.job not in STUDY.jobs.known:
        planned_results(wildcards)
    return STUDY.jobs.known[wildcards.job]


def input_named(name):
    return lambda wildcards: find_job(wildcards).inputs.get(name, [])


def output_of(rule):
    return output_path(STUDY.folder, rule)


def log_of(rule):
    return f"{STUDY.folder}/logs/{rule}/{{job}}.log"


def job_settings(wildcards):
    return find_job(wildcards).settings


def job_threads(wildcards):
    siblings = find_job(wildcards).cost.siblings
    if siblings is None:
        return 1
    return max(1, min(STUDY.settings["jobs"]["threads"], workflow.cores // siblings))


def job_megabytes(wildcards, attempt):
    return math.ceil(find_job(wildcards).cost.megabytes * attempt)


def job_minutes(wildcards, attempt):
    return math.ceil(2 + find_job(wildcards).cost.seconds / 60) * attempt
