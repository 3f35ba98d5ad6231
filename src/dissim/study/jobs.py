"""Jobs whose outputs are named by a digest of all that went into them.

A changed setting, input or module gives a new name, so only what depends on it is made again,
and a file from other settings can never be mistaken for it, whatever Snakemake remembers.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dissim.base.errors import InputError
from dissim.study.digests import code_digest, digest, library_versions
from dissim.study.settings import Settings

ENVIRONMENT = "envs/dissim.yaml"
# Each rule's output is `<results>/work/<rule>/<job><suffix>`; with no suffix it is a folder.
SUFFIXES = {
    "download_data": ".json",
    "load_data": "",
    "cast_objects": ".npz",
    "compute_distances": ".npy",
    "edit_training_sets": ".json",
    "evaluate_runs": ".json",
    "describe_distances": "",
    "count_searches": "",
    "assess_model": "",
    "train_model": "",
    "score_accuracy": "",
    "aggregate_results": "",
    "draw_figures": "",
    "write_report": "",
}
# Only these rules depend on these rules, so their jobs can wait for each other in one allocation.
FINISHING = ("describe_distances", "aggregate_results", "draw_figures", "write_report")
# On a cluster, jobs of up to the first share an allocation, until together they reach the second.
SHORT_SECONDS, GROUP_SECONDS = 120, 1800
# Snakemake itself runs twice in a Slurm job, outside and inside `srun`.
SNAKEMAKE_MEGABYTES = 250


def output_path(folder: str, rule: str, job: str = "{job}") -> str:
    """Where a job of `rule` writes; by default, as a pattern."""
    return f"{folder}/work/{rule}/{job}{SUFFIXES[rule]}"


def _libraries(rule: str) -> dict[str, str]:
    """The versions that a rule's output depends on. The report records them all."""
    unused = {"write_report": (), "draw_figures": ("snakemake",)}
    ignored = unused.get(rule, ("snakemake", "matplotlib"))
    return {name: version for name, version in library_versions().items() if name not in ignored}


@dataclass(frozen=True)
class Cost:
    """What a job is expected to need: peak memory, and time on one thread.

    A job that can use threads shares the cores with `siblings` jobs like it, itself included.
    """

    megabytes: float = 500
    seconds: float = 10
    siblings: int | None = None

    def threads(self, limit: int, cores: int | None) -> int:
        """A share of a machine's `cores`, or on a cluster (None) one for each minute of work."""
        if self.siblings is None or (cores is None and self.seconds <= SHORT_SECONDS):
            return 1
        wanted = math.ceil(self.seconds / 60) if cores is None else cores // self.siblings
        return max(1, min(limit, wanted))

    def memory(self, attempt: int) -> int:
        """The megabytes to ask for."""
        return math.ceil(SNAKEMAKE_MEGABYTES + self.megabytes) * attempt

    def minutes(self, attempt: int) -> int:
        """The time to ask for, with room to start up and compile."""
        return math.ceil(2 + self.seconds / 60) * attempt


@dataclass(frozen=True)
class Job:
    """One run of a rule's script, with the paths of its inputs and its slice of the settings.

    On a cluster, connected jobs of one `group` are submitted as one.
    """

    inputs: dict[str, list[str]]
    settings: Settings
    cost: Cost
    group: str | None


@dataclass
class Jobs:
    """The jobs of a study, by name.

    `root` is the folder that holds the Snakefile. With `conda`, the jobs run on the libraries of
    its environment file, and not on those installed here.
    """

    root: Path
    folder: str
    max_memory_gb: float
    conda: bool = False
    known: dict[str, Job] = field(default_factory=dict)
    # The outputs that a job of the group `start` may read, and the time that the group has taken.
    _early: set[str] = field(default_factory=set)
    _early_seconds: float = 0

    def add(
        self,
        rule: str,
        label: str,
        settings: Settings,
        cost: Cost,
        code: Iterable[Path] = (),
        **inputs: Any,
    ) -> str:
        """Register a job, and return its output's path.

        `code` lists files that it depends on beyond what its script imports. Each of `inputs` is
        a path or a list of them.
        """
        if cost.megabytes > 1000 * self.max_memory_gb:
            raise InputError(
                f"{rule} would need about {cost.megabytes / 1000:.1f} GB of memory, and "
                f"jobs.max_memory_gb is {self.max_memory_gb}. Raise that, or lower "
                "experiment.objects or the number of prototypes or of representations"
            )
        lists = {key: [each] if isinstance(each, str) else each for key, each in inputs.items()}
        script = self.root / "workflow" / "scripts" / f"{rule}.py"
        upstream = {key: [Path(path).name for path in paths] for key, paths in lists.items()}
        libraries = code_digest([self.root / ENVIRONMENT]) if self.conda else _libraries(rule)
        key = digest([settings, upstream, code_digest([script, *code]), libraries])
        name = f"{re.sub(r'[^A-Za-z0-9_-]+', '-', label)[:60]}-{key}"
        output = output_path(self.folder, rule, name)
        if name not in self.known:
            self.known[name] = Job(lists, settings, cost, self._group(rule, cost, lists, output))
        return output

    def _group(
        self, rule: str, cost: Cost, inputs: dict[str, list[str]], output: str
    ) -> str | None:
        # A job that follows a long one cannot be in `start`: the two would wait for each other.
        if rule in ("download_data", "load_data"):
            self._early.add(output)
            return None
        follows = all(path in self._early for paths in inputs.values() for path in paths)
        if follows and cost.seconds <= min(SHORT_SECONDS, GROUP_SECONDS - self._early_seconds):
            self._early.add(output)
            self._early_seconds += cost.seconds
            return "start"
        return "finish" if rule in FINISHING else None
