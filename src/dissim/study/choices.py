"""Which representations a study compares, and which sets of them it combines."""

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dissim.base.errors import InputError
from dissim.classifiers.embeddings import EMBEDDINGS
from dissim.evaluation.paper import COMBINATIONS
from dissim.images.preprocessing import STEPS
from dissim.measures.registry import MEASURES
from dissim.measures.representation import get_representation
from dissim.study.digests import PACKAGE, module_files
from dissim.study.facts import Facts
from dissim.study.settings import Settings

SUITABLE = {
    "images": ["gradient", "blurred_fit", "modified_hausdorff", "frame"],
    "vectors": ["euclidean", "manhattan", "cosine"],
    "strings": ["levenshtein"],
}


def choose_representations(
    names: list[str] | str, definitions: Settings, facts: Facts
) -> dict[str, Settings]:
    """By name, the definition of each representation, or the `matrix` number of a given one."""
    if facts.kind != "matrices":
        chosen = SUITABLE[facts.kind] if names == "auto" else names
        return {name: get_representation(name, definitions).to_dict() for name in chosen}
    chosen = facts.matrices if names == "auto" else list(names)
    require_known("representations", chosen, facts.matrices)
    return {name: {"matrix": facts.matrices.index(name)} for name in chosen}


def require_known(key: str, names: Sequence[str], known: Sequence[str]) -> None:
    """Refuse a setting that names a representation which the study does not have."""
    for name in names:
        if name not in known:
            raise InputError(f"{key}: {name!r} is not among {', '.join(known)}")


def choose_combinations(combining: Settings, names: list[str]) -> list[list[str]]:
    """The sets of representations to combine. The first is the one that the report leads with."""
    require_known("combining.weights", list(combining["weights"]), names)
    sets = combining["combinations"]
    if sets == "auto":
        sets = [*(each for each in COMBINATIONS if set(each) <= set(names)), names]
    for each in sets:
        require_known("combining.combinations", each, names)
    return [list(each) for each in dict.fromkeys(tuple(sorted(each)) for each in sets) if each[1:]]


def representation_code(definition: Settings) -> list[Path]:
    """The modules that a representation loads by name, which no import statement shows."""
    names = [STEPS[step["step"]] for step in definition.get("preprocess", ())]
    if "measure" in definition:
        names.append(MEASURES.get(definition["measure"]) or definition["measure"])
    files: list[Path] = []
    for name in names:
        parts = name.partition(":")[0].split(".")
        homes = [PACKAGE.parent] if parts[0] == "dissim" else [Path(), *map(Path, sys.path)]
        files += next(filter(None, (module_files(home.joinpath(*parts)) for home in homes)), [])
    return files


def own_code(settings: Settings) -> list[Path]:
    """The modules of every `module:function` that the settings name."""
    names = re.findall(r'"([\w.]+:[\w.]+)"', json.dumps(settings, ensure_ascii=False))
    return [file for name in names for file in representation_code({"measure": name})]


def model_representations(settings: Settings, facts: Facts) -> Any:
    """What the default model may choose from: `auto`, or a list of names and definitions."""
    names, definitions = settings["model"]["representations"], settings["definitions"]
    if names == "auto":
        return names
    if facts.kind == "matrices":
        require_known("model.representations", names, facts.matrices)
        return names
    return [
        name
        if name in EMBEDDINGS and name not in definitions
        else get_representation(name, definitions).to_dict()
        for name in names
    ]
