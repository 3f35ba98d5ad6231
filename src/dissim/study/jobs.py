"""Jobs whose outputs are named by a digest of all that went into them.

A changed setting, input or module gives a new name, so only what depends on it is made again,
and a file from other settings can never be mistaken for it, whatever Snakemake remembers.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dissim.base.errors import InputError
from dissim.study.digests import code_digest, digest, library_versions
from dissim.study.settings import Settings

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


def output_path(folder: str, rule: str, job: str = "{job}") -> str:
    """Where a job of `rule` writes; by default, as a pattern."""
    return f"{folder}/work/{rule}/{job}{SUFFIXES[rule]}"


@dataclass(frozen=True)
class Cost:
    """What a job is expected to need: peak memory, and time on one thread.

    A job that can use threads shares the cores with `siblings` jobs like it, itself included.
    """

    megabytes: float = 500
    seconds: float = 10
    siblings: int | None = None


@dataclass(frozen=True)
class Job:
    """One run of a rule's script, with the paths of its inputs and its slice of the settings."""

    inputs: dict[str, list[str]]
    settings: Settings
    cost: Cost


@dataclass
class Jobs:
    """The jobs of a study, by name. `root` is the folder that holds the Snakefile."""

    root: Path
    folder: str
    max_memory_gb: float
    known: dict[str, Job] = field(default_factory=dict)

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
        key = digest([settings, upstream, code_digest([script, *code]), library_versions()])
        name = f"{re.sub(r'[^A-Za-z0-9_-]+', '-', label)[:60]}-{key}"
        self.known[name] = Job(lists, settings, cost)
        return output_path(self.folder, rule, name)
