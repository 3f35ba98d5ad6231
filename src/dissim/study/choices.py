"""Which representations a study compares, and which sets of them it combines."""

import sys
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from dissim.base.errors import InputError
from dissim.evaluation.paper import COMBINATIONS
from dissim.images.preprocessing import STEPS
from dissim.measures.registry import MEASURES
from dissim.measures.representation import get_representation
from dissim.study.digests import PACKAGE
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
        options = (home.joinpath(*parts) for home in homes)
        found = (f for path in options for f in (path.with_suffix(".py"), path / "__init__.py"))
        files += islice(filter(Path.exists, found), 1)
    return files
