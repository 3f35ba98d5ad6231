# The helpers that the rules share. They use what settings.smk defines.
import os
import re
import time
from functools import cache
from pathlib import Path

from dissim.evaluation.archive import find_sets
from dissim.io.fingerprint import fingerprint
from dissim.study import costs
from dissim.study.costs import Cost
from dissim.study.design import Design, folder_name, local_weights, runs_in
from dissim.study.digests import settings_digest
from dissim.study.folders import (
    RESULTS_MARK,
    data_megabytes,
    data_paths,
    data_source,
    occupy,
    study_name,
)
from dissim.study.messages import announce_data, announce_folder, exiting, refusing, repeat_mistakes
from dissim.study.publishing import figure_captions
from dissim.study.running import cache_variables
from dissim.study.settings import complete_settings
from dissim.study.summary import DatasetSummary, expected_summary

ROOT = Path(str(workflow.current_basedir)).parents[1]
ENVIRONMENT = str(ROOT / "envs" / "dissim.yaml")
STARTED = time.time()
DRAWING = Cost(megabytes=600, seconds=60)
os.environ.update(cache_variables())


@cache
def design():
    """The representations, sizes, shards and batches that the settings mean for this data.

    Unless the settings say how large the data is, a rule that calls this waits until it is read.
    """
    summary = EXPECTED or DatasetSummary.load(checkpoints.summarise_data.get().output[0])
    announce_data(summary.description)
    with refusing():
        found = Design(config, summary)
        costs.check_memory(found)
    return found


# Snakemake makes a missing input only on request, so the default target asks for all of these.
ALL_SETTINGS = []


def settings_of(rule, each=None):
    """An input that changes whenever the params of `rule` or the code behind it do.

    If they depend on a wildcard, `each` is its name and a function that lists its values.
    """

    def own(wildcards):
        params = getattr(rules, rule).params.items()
        values = {key: value(wildcards) if callable(value) else value for key, value in params}
        stage = f"{rule}.{wildcards[each[0]]}" if each else rule
        reporting = rule.startswith("draw_") or rule in ("tabulate_series", "write_report")
        return f"{WORK}/settings/{stage}/{settings_digest(values, ENVIRONMENT, reporting)}"

    def of_each(wildcards):
        return [own({each[0]: value}) for value in each[1]()]

    ALL_SETTINGS.append(of_each if each else own)
    return own


def estimate(cost, wildcards, by):
    """A rule's cost is a `Cost`, or a function of the design and of the wildcards named in `by`."""
    return cost(design(), *map(wildcards.get, by)) if callable(cost) else cost


def threads_for(cost, *by):
    limit = config["jobs"]["threads"]
    return lambda wildcards: estimate(cost, wildcards, by).threads(limit, workflow.cores)


def resources_for(cost, *by):
    """The memory and time of a rule, which grow with each attempt."""

    def memory(wildcards, attempt):
        # More memory and time cannot mend a mistake in the data or the settings.
        if attempt > 1:
            repeat_mistakes(HOME / STUDY / "logs", since=STARTED)
        return attempt * estimate(cost, wildcards, by).memory

    def minutes(wildcards, attempt):
        return attempt * estimate(cost, wildcards, by).minutes

    return {"mem_mb": memory, "runtime": minutes}


def features(wildcards):
    """The costly features that a job looks up: those of its representation, or all."""
    own = (
        [wildcards.get("representation")] if wildcards.get("representation") else design().described
    )
    wanted = [folder for folder in design().described if folder in own]
    return expand(rules.describe_objects.output, representation=wanted)


def curves():
    return design().curves


def protocol(wildcards):
    return vars(curves().protocol)


def representations(wildcards):
    return curves().representations


def shards(wildcards):
    """The shards that a job reads: those of its representation or of all, for its batch."""
    folders = list(curves().shared(wildcards.get("variant")))
    if "representation" in wildcards.keys():
        folders = [folder for folder in folders if folder == wildcards.representation]
    first_run = runs_in(wildcards.get("batch", "0-0"))[0]
    return expand(
        rules.compute_distances.output, representation=folders, shard=curves().shards(first_run)
    )


def editing():
    return design().editing


def edited_representations(wildcards):
    return {name: curves().representations[name] for name in editing().names.values()}


def editing_protocol(wildcards):
    return vars(editing().protocol)


def each_edit(files):
    """An input of `files` for every edited representation and batch."""
    return lambda wildcards: expand(
        files, representation=list(editing().names), batch=editing().batches
    )


def each_batch(files):
    """An input of `files` for every batch of runs."""
    return lambda wildcards: expand(files, batch=curves().batches(), **wildcards)


def combinations(wildcards):
    return curves().combinations


def model_representations(wildcards):
    return design().model_representations


def is_saved_model_tested(wildcards):
    """Whether the model to save is the very one that is assessed, as with a given test set."""
    return config["model"]["save"] and not ON_RUNS and bool(design().summary.tested)


def once_designed(files):
    """An input that keeps all other jobs out of the graph until the data has been read.

    Snakemake replaces the jobs that follow a checkpoint, but not in their groups on a cluster.
    """
    return lambda wildcards: design() and list(files)
