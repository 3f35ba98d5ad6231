"""Which representations a study compares, and which sets of them it combines."""

from collections.abc import Sequence
from typing import Any

from dissim.base.errors import InputError
from dissim.classifiers.embeddings import EMBEDDINGS
from dissim.evaluation.paper import COMBINATIONS
from dissim.measures.representation import get_representation
from dissim.study.settings import Settings
from dissim.study.summary import DatasetSummary

SUITABLE = {
    "images": ["gradient", "blurred_fit", "modified_hausdorff", "frame"],
    "vectors": ["euclidean", "manhattan", "cosine"],
    "strings": ["levenshtein"],
}


def choose_representations(
    names: list[str] | str, definitions: Settings, summary: DatasetSummary
) -> dict[str, Settings]:
    """By name, the definition of each representation, or the `matrix` number of a given one."""
    if summary.kind != "matrices":
        chosen = SUITABLE[summary.kind] if names == "auto" else names
        return {name: get_representation(name, definitions).to_dict() for name in chosen}
    chosen = summary.matrices if names == "auto" else list(names)
    require_known("representations", chosen, summary.matrices)
    return {name: {"matrix": summary.matrices.index(name)} for name in chosen}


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


def model_representations(settings: Settings, summary: DatasetSummary) -> Any:
    """What the default model may choose from: `auto`, or a list of names and definitions."""
    names, definitions = settings["model"]["representations"], settings["definitions"]
    if names == "auto":
        return names
    if summary.kind == "matrices":
        require_known("model.representations", names, summary.matrices)
        return names
    return [
        name
        if name in EMBEDDINGS and name not in definitions
        else get_representation(name, definitions).to_dict()
        for name in names
    ]


def searched_representations(settings: Settings, summary: DatasetSummary) -> dict[str, Settings]:
    """The representations on which Multiedit's searches are compared."""
    if summary.kind == "matrices":
        raise InputError(
            "parts: search_costs computes distances itself, and cannot use matrices. Leave it out"
        )
    names, definitions = settings["search_costs"]["representations"], settings["definitions"]
    if names == "auto":
        names = list(choose_representations(settings["representations"], definitions, summary))[:1]
    return choose_representations(names, definitions, summary)
