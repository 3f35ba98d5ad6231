"""The jobs of the learning curves: distances in shards, editing, and runs in batches."""

import math
from dataclasses import dataclass
from typing import Any

from dissim.base.errors import InputError
from dissim.study.choices import choose_combinations, representation_code, require_known
from dissim.study.facts import Facts
from dissim.study.jobs import Cost, Jobs
from dissim.study.settings import Settings
from dissim.study.sizes import prototype_counts, size_grid

# Up to this many objects, one matrix of all pairs serves every run. Past it, each run gets the
# distances to its own prototypes only.
SQUARE_UP_TO = 4096
SHARD_CELLS = 2**26


@dataclass
class Experiment:
    """Plans learning curves on `representations`, given the outputs `data` and `cast`.

    `sample` holds the number of objects of each class that take part.
    """

    jobs: Jobs
    settings: Settings
    facts: Facts
    data: str
    cast: str
    sample: list[int]
    representations: dict[str, Settings]

    def __post_init__(self) -> None:
        experiment = self.settings["experiment"]
        self.names = list(self.representations)
        self.combinations = choose_combinations(self.settings["combining"], self.names)
        self.grid = size_grid(self.sample, experiment)
        self.protocol = {
            "seed": self.settings["seed"],
            "test_fraction": experiment["test_fraction"],
            "grid": self.grid,
        }
        self.square = (
            sum(self.sample) <= SQUARE_UP_TO
            or self.facts.kind == "matrices"
            or "editing" in self.settings["parts"]
        )

    def total(self, per_class: int) -> int:
        """How many objects `per_class` comes to."""
        return sum(min(per_class, count) for count in self.sample)

    def distances(self, names: list[str], run: int) -> tuple[Settings, list[str]]:
        """The layout and the shards of the matrices `names`, as far as `run` needs them."""
        rows = sum(self.sample)
        extent = {} if self.square else {"protocol": self.protocol, "run": run}
        width = rows if self.square else sum(self.total(counts[-1]) for _, counts in self.grid)
        step = min(
            self.settings["jobs"]["shard_rows"], 1024 * math.ceil(SHARD_CELLS / 1024 / width)
        )
        starts = range(0, rows, step)
        height = min(step, rows)
        cost = Cost(
            megabytes=700 + 16e-6 * height * width + 0.07 * width + 2 * self.facts.megabytes,
            seconds=20 + 1e-3 * (height + width) + 1e-6 * height * width,
            siblings=len(starts) * len(self.names),
        )
        shards = []
        for name in names:
            definition = self.representations[name]
            code = representation_code(definition)
            for start in starts:
                settings = {
                    "definition": definition,
                    "extent": extent,
                    "start": start,
                    "count": height,
                }
                inputs: dict[str, Any] = {"data": self.data, "cast": self.cast}
                shards.append(
                    self.jobs.add("compute_distances", name, settings, cost, code, **inputs)
                )
        return {"names": names, "extent": extent}, shards

    def batches(self, runs: int) -> list[list[int]]:
        size = self.settings["jobs"]["runs_per_job"] if self.square else 1
        return [list(range(start, min(start + size, runs))) for start in range(0, runs, size)]

    def evaluate(self) -> list[str]:
        """The measurements of every method in every run."""
        methods = self.settings["lnc"] | self.settings["combining"]
        methods["combinations"] = self.combinations
        extended = "extended" in (*methods["fusions"], *methods["more_fusions"])
        widest = max(map(len, self.combinations), default=1) if extended else 1
        width = widest * self.total(self.grid[-1][1][-1])
        batches = self.batches(self.settings["experiment"]["runs"])
        return [
            self._evaluate(runs, self.names, self.protocol, methods, width, len(batches))
            for runs in batches
        ]

    def edit(self) -> tuple[list[str], list[str]]:
        """The treatments of the training sets, and the measurements that follow them."""
        editing = dict(self.settings["editing"])
        if not self.facts.square:
            raise InputError("parts: editing needs a matrix of all objects against each other")
        names, runs = editing.pop("representations"), editing.pop("runs")
        names = self.names[:1] if names == "auto" else names
        require_known("editing.representations", names, self.names)
        size = self.grid[-1][0]
        counts = prototype_counts(size, editing.pop("prototype_fractions"))
        protocol = self.protocol | {"grid": [(size, [size])]}
        batches = self.batches(min(runs, self.settings["experiment"]["runs"]))
        cells = self.total(size) ** 2
        edits, measurements = [], []
        for name in names:
            layout, shards = self.distances([name], 0)
            for batch in batches:
                settings = {"layout": layout, "protocol": protocol, "runs": batch, "counts": counts}
                cost = Cost(500 + 32e-6 * cells, 30 + 1e-5 * cells * len(batch), len(batches))
                edits.append(
                    self.jobs.add(
                        "edit_training_sets",
                        f"{name}-runs-{batch[0]}-{batch[-1]}",
                        settings | editing,
                        cost,
                        cast=self.cast,
                        shards=shards,
                    )
                )
                sizes = self.total(counts[-1]), len(batches)
                measurements.append(
                    self._evaluate(
                        batch, [name], protocol, self.settings["lnc"], *sizes, edits[-1:]
                    )
                )
        return edits, measurements

    def _evaluate(
        self,
        runs: list[int],
        names: list[str],
        protocol: Settings,
        methods: Settings,
        width: int,
        siblings: int,
        edits: list[str] | None = None,
    ) -> str:
        layout, shards = self.distances(names, runs[0])
        settings = {"layout": layout, "protocol": protocol, "runs": runs, "methods": methods}
        rows = sum(self.sample)
        cost = Cost(
            megabytes=400 + 32e-6 * width**2 + 32e-6 * min(rows, 4096) * width,
            seconds=20 + len(runs) * len(self.grid) * (1e-3 * rows + 5e-10 * rows * width**2),
            siblings=siblings,
        )
        label = f"{'edited-' if edits else ''}runs-{runs[0]}-{runs[-1]}"
        inputs: dict[str, Any] = {"cast": self.cast, "shards": shards, "edits": edits or []}
        return self.jobs.add("evaluate_runs", label, settings, cost, **inputs)

    def describe(self, diagnose: bool) -> str:
        """The correlations between the representations and, if asked for, their diagnostics."""
        layout, shards = self.distances(self.names, 0)
        settings = {"layout": layout, "protocol": self.protocol, "diagnose": diagnose}
        return self.jobs.add(
            "describe_distances", "all", settings, Cost(900, 30), cast=self.cast, shards=shards
        )
