"""What the settings mean for a data set: the values that the rules expand their wildcards over."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from dissim.base.errors import InputError
from dissim.evaluation.design import Protocol
from dissim.evaluation.distances import ALL_PAIRS_UP_TO, AnyDefinition, is_learned
from dissim.evaluation.shards import shard_count
from dissim.measures.features import get_features
from dissim.measures.representation import Definition
from dissim.photos.pretrained import PREFIX, folder_checksum
from dissim.study.choices import (
    choose_combinations,
    choose_representations,
    model_representations,
    require_known,
    searched_representations,
)
from dissim.study.digests import digest
from dissim.study.settings import Settings
from dissim.study.sizes import prototype_counts, sample_sizes, size_grid
from dissim.study.summary import DatasetSummary

SHARD_CELLS = 2**26


def folder_name(name: str) -> str:
    """A representation's name as it stands in paths: itself, if that is safe on any disk."""
    if re.fullmatch(r"[a-z0-9_]{1,60}", name):
        return name
    words = re.findall(r"[A-Za-z0-9_]+", name[:60])
    return "-".join([*words, digest(name)[:6]])


def runs_in(batch: str) -> range:
    """The runs of a batch such as `5-9`."""
    first, last = map(int, batch.split("-"))
    return range(first, last + 1)


class CurveDesign:
    """The representations and sizes of the learning curves, and their shards and batches.

    Attributes
    ----------
    sample : how many objects of each of the summary's `strata` take part
    training : the same for the classes' objects that may be trained on
    representations : the definition of each representation, by its name
    variants : the same for each variant
    definitions : by folder, all that have shards. One that learns from a training set has none.
    """

    def __init__(self, settings: Settings, summary: DatasetSummary, sample: list[int]) -> None:
        experiment, definitions = settings["experiment"], settings["definitions"]
        self.settings, self.sample, self.training = settings, sample, sample[: len(summary.counts)]
        self.representations = choose_representations(
            settings["representations"], definitions, summary
        )
        self.names = list(self.representations)
        self.combinations = choose_combinations(settings["combining"], self.names)
        variants = settings["variants"] if "sensitivity" in settings["parts"] else {}
        self.variants = {
            variant: choose_representations(self.names, definitions | changes, summary)
            for variant, changes in variants.items()
        }
        self.definitions = self.shared()
        for variant in self.variants:
            self.definitions |= self.shared(variant)
        all_pairs = (
            sum(sample) <= ALL_PAIRS_UP_TO
            or summary.kind == "matrices"
            or "editing" in settings["parts"]
        )
        fraction = None if summary.tested else experiment["test_fraction"]
        grid = size_grid(self.training, fraction, experiment)
        self.protocol = Protocol(settings["seed"], fraction, grid, all_pairs)

    def definition(self, folder: str) -> AnyDefinition:
        """The definition of the representation whose distances lie in `folder`."""
        require_known("the representation of a target", [folder], list(self.definitions))
        return self.definitions[folder]

    def shared(self, variant: str | None = None) -> dict[str, AnyDefinition]:
        """By folder, the representations of the study or of a variant whose runs share shards."""
        if variant is not None:
            require_known("the variant of a target", [variant], list(self.variants))
        shared = {}
        for name, definition in self.variants.get(variant, self.representations).items():
            suffix = "" if definition == self.representations[name] else f"@{variant}"
            if not is_learned(definition):
                shared[folder_name(name) + suffix] = definition
        return shared

    def total(self, per_class: int) -> int:
        """How many objects `per_class` comes to."""
        return sum(min(per_class, count) for count in self.training)

    @property
    def shard_shape(self) -> tuple[int, int]:
        """The most rows and columns of one shard."""
        rows = columns = sum(self.sample)
        if not self.protocol.all_pairs:
            columns = sum(self.total(counts[-1]) for _, counts in self.protocol.grid)
        fitting = 1024 * math.ceil(SHARD_CELLS / 1024 / columns)
        return min(rows, fitting, self.settings["jobs"]["shard_rows"]), columns

    def shards(self, run: int = 0) -> range:
        """The shards of a representation that `run` reads."""
        count = shard_count(sum(self.sample), self.shard_shape[0])
        first = 0 if self.protocol.all_pairs else run * count
        return range(first, first + count)

    def batches(self, limit: int | None = None) -> list[str]:
        """The batches that hold all runs, or the first `limit` of them."""
        runs = self.settings["experiment"]["runs"]
        runs = min(runs, limit or runs)
        size = self.settings["jobs"]["runs_per_job"] if self.protocol.all_pairs else 1
        return [f"{first}-{min(first + size, runs) - 1}" for first in range(0, runs, size)]


class EditingDesign:
    """What is edited: the largest training set, with all its objects as candidate prototypes.

    Attributes
    ----------
    names : the name of each representation, by its folder
    counts : the numbers of prototypes a class
    """

    def __init__(self, editing: Settings, summary: DatasetSummary, curves: CurveDesign) -> None:
        if not summary.square:
            raise InputError(
                "parts: editing needs a matrix of all objects against each other. Leave it out"
            )
        names = editing["representations"]
        names = curves.names[:1] if names == "auto" else names
        require_known("editing.representations", names, curves.names)
        self.names = {folder_name(name): name for name in names}
        self.size = curves.protocol.grid[-1][0]
        self.protocol = replace(curves.protocol, grid=[(self.size, [self.size])])
        self.counts = prototype_counts(self.size, editing["prototype_fractions"])
        self.batches = curves.batches(editing["runs"])


class Design:
    """A study's settings, resolved for its data. Making one refuses what the data cannot give.

    The attributes `curves`, `editing`, `model_representations` and `searched_representations`
    exist if the study has the part that needs them. `described` has, by folder, the definitions
    whose features are costly.
    """

    def __init__(self, settings: Settings, summary: DatasetSummary) -> None:
        if len(summary.counts) < 2:
            raise InputError("the data has only one class, and classifying needs two or more")
        self.settings, self.summary = settings, summary
        self.sample = sample_sizes(summary.strata, settings["experiment"]["objects"])
        parts = settings["parts"]
        if "curves" in parts:
            self.curves = CurveDesign(settings, summary, self.sample)
        if "editing" in parts:
            self.editing = EditingDesign(settings["editing"], summary, self.curves)
        if "model" in parts:
            self.model_representations = model_representations(settings, summary)
        if "search_costs" in parts:
            self.searched_representations = searched_representations(settings, summary)
        used = dict(self.curves.representations) if "curves" in parts else {}
        if "model" in parts:
            names = settings["model"]["representations"]
            used |= choose_representations(names, settings["definitions"], summary)
        self.described = {
            folder_name(name): each for name, each in used.items() if _is_costly(each)
        }


def _is_costly(definition: Mapping[str, Any]) -> bool:
    return "features" in definition and get_features(definition["features"]).costly


def local_weights(definition: Definition) -> str | None:
    """The checksum of a pretrained model in a user's folder, which may change under one name."""
    folder = definition["features"].partition(PREFIX)[2]
    return folder_checksum(folder) if folder and Path(folder).is_dir() else None
