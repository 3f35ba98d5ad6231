"""Estimates of the memory and time of the jobs whose size depends on the data."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, replace

from dissim.base.errors import InputError
from dissim.evaluation.splits import MOST_FORKED
from dissim.study.design import Design

# Snakemake itself runs twice in a Slurm job, outside and inside `srun`.
SNAKEMAKE_MEGABYTES = 250
SECONDS_A_THREAD = 120
SLOW_MEASURES = "shape_context", "distortion", "dtw", "adtw", "msm"


@dataclass(frozen=True)
class Cost:
    """A job's peak memory and its time on one thread. `siblings` like it can run at once."""

    megabytes: float
    seconds: float
    siblings: int = 1

    @property
    def memory(self) -> int:
        """The megabytes to ask for."""
        return math.ceil(SNAKEMAKE_MEGABYTES + self.megabytes)

    @property
    def minutes(self) -> int:
        """The time to ask for, with room to start up and compile."""
        return math.ceil(2 + self.seconds / 60)

    def threads(self, limit: int, cores: int) -> int:
        """A fair share of the `cores`, or more for a long job, but at most `limit`."""
        wanted = max(1, cores // self.siblings, int(self.seconds // SECONDS_A_THREAD))
        # Inside a Slurm job, Snakemake may count the cores of the whole node.
        allocated = int(os.environ.get("SLURM_CPUS_PER_TASK", limit))
        return min(wanted, limit, allocated)


def loading(file_megabytes: float) -> Cost:
    """Files grow by an unknown factor when they are decoded, but the readers' limits hold."""
    return Cost(min(12000, 1000 + 10 * file_megabytes), 1200)


def indexing(design: Design) -> Cost:
    objects = sum(design.summary.counts)
    return Cost(400 + 1e-3 * objects, 10 + 2e-4 * objects)


def describing(design: Design) -> Cost:
    """Any of these may be a network, which takes a third of a second for an image."""
    objects = sum(design.summary.counts)
    return Cost(2000 + 0.02 * objects, 60 + 0.3 * objects)


def distances(design: Design) -> Cost:
    rows, columns = design.curves.shard_shape
    return Cost(
        megabytes=700 + 16e-6 * rows * columns + 0.07 * columns + 2 * design.summary.megabytes,
        seconds=20 + 1e-3 * (rows + columns) + 1e-6 * rows * columns,
        siblings=len(design.curves.shards()) * len(design.curves.names),
    )


def shard(design: Design, folder: str) -> Cost:
    """A shard of a slow measure outlasts those of all the others, so it gets their cores too."""
    cost, measure = distances(design), str(design.curves.definition(folder).get("measure"))
    if measure not in SLOW_MEASURES:
        return cost
    seconds = cost.seconds + 2e-5 * math.prod(design.curves.shard_shape)
    return replace(cost, seconds=seconds, siblings=len(design.curves.shards()))


def runs(design: Design) -> Cost:
    curves, combining = design.curves, design.settings["combining"]
    prototypes = curves.total(curves.protocol.grid[-1][1][-1])
    if "extended" in (*combining["fusions"], *combining["more_fusions"]):
        prototypes *= max(map(len, curves.combinations), default=1)
    return _training(design, prototypes, len(curves.protocol.grid), len(curves.batches()))


def editing(design: Design) -> Cost:
    cells = design.curves.total(design.editing.size) ** 2
    seconds = 30 + 1e-5 * cells * _runs_a_job(design)
    return Cost(500 + 32e-6 * cells, seconds, len(design.editing.batches))


def edited_runs(design: Design) -> Cost:
    prototypes = design.curves.total(design.editing.counts[-1])
    return _training(design, prototypes, 1, len(design.editing.batches))


def _training(design: Design, prototypes: int, sizes: int, siblings: int) -> Cost:
    rows = sum(design.sample)
    return Cost(
        megabytes=400 + 32e-6 * prototypes**2 + 32e-6 * min(rows, 4096) * prototypes,
        seconds=20 + _runs_a_job(design) * sizes * (1e-3 * rows + 5e-10 * rows * prototypes**2),
        siblings=siblings,
    )


def _runs_a_job(design: Design) -> int:
    return math.ceil(design.settings["experiment"]["runs"] / len(design.curves.batches()))


def searches(design: Design) -> Cost:
    cells = max(design.settings["search_costs"]["objects"]) ** 2
    return Cost(1500, 60 + 2e-4 * cells * len(design.searched_representations), siblings=2)


def model(design: Design) -> Cost:
    objects = sum(design.summary.counts)
    megabytes = min(4000, 900 + 0.25 * objects) + 3 * design.summary.megabytes
    return Cost(megabytes, 40 + 0.01 * objects, siblings=1 if objects > 5000 else 2)


def assessment(design: Design) -> Cost:
    fit, objects = model(design), sum(design.summary.counts)
    splits, threads = design.settings["model"]["count"], design.settings["jobs"]["threads"]
    forks = min(splits, threads) - 1 if objects <= MOST_FORKED else 0
    megabytes = fit.megabytes + forks * (50 + 0.1 * objects)
    return replace(fit, megabytes=megabytes, seconds=fit.seconds * splits)


def archive_set(file_megabytes: float, sets: int) -> Cost:
    """A megabyte holds about 100,000 points, or three times as many if it is gzipped."""
    return Cost(min(8000, 1200 + 40 * file_megabytes), 60 + 20 * file_megabytes, siblings=sets)


def figures(design: Design) -> Cost:
    """The paper's ten figures are worth all the cores. A study of one training size has few."""
    return Cost(1500, 60, siblings=1 if len(design.curves.protocol.grid) > 1 else 2)


def report(design: Design) -> Cost:
    return Cost(600 + 1e-3 * sum(design.summary.counts), 30)


BY_PART: dict[str, list[Callable[[Design], Cost]]] = {
    "curves": [distances, runs],
    "editing": [editing, edited_runs],
    "search_costs": [searches],
    "model": [model],
}


def check_memory(design: Design) -> None:
    """Refuse a study with a job that is expected to need more than `jobs.max_memory_gb`."""
    limit = design.settings["jobs"]["max_memory_gb"]
    for part in design.settings["parts"]:
        needed = max((cost(design).megabytes / 1000 for cost in BY_PART.get(part, ())), default=0)
        if needed > limit:
            raise InputError(
                f"a job of the part {part} would need about {needed:.1f} GB of memory, and "
                f"jobs.max_memory_gb is {limit}. Raise that, or lower experiment.objects or the "
                "number of prototypes or of representations"
            )
