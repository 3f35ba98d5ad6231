"""Which representations a study compares, and which sets of them it combines."""

from collections.abc import Sequence
from typing import Any

from dissim.base.errors import InputError
from dissim.datasets.kinds import KINDS
from dissim.evaluation.distances import AnyDefinition, MatrixDefinition
from dissim.evaluation.paper import COMBINATIONS
from dissim.measures.representation import get_representation
from dissim.model.candidates import profile_name
from dissim.study.settings import Settings
from dissim.study.summary import DatasetSummary


def choose_representations(
    names: list[str] | str, definitions: Settings, summary: DatasetSummary
) -> dict[str, AnyDefinition]:
    """The definition of each representation by its name. `auto` is the defaults of the kind."""
    if summary.kind != "matrices":
        chosen = _defaults(summary) if names == "auto" else names
        return {name: get_representation(name, definitions).to_dict() for name in chosen}
    known: dict[str, AnyDefinition] = {}
    for number, matrix in enumerate(summary.matrices):
        known[profile_name(matrix)] = MatrixDefinition(matrix=number, profile=True)
    for number, matrix in enumerate(summary.matrices):
        known[matrix] = MatrixDefinition(matrix=number, profile=False)
    chosen = summary.matrices if names == "auto" else list(names)
    require_known("representations", chosen, sorted(known))
    return {name: known[name] for name in chosen}


def _defaults(summary: DatasetSummary) -> Sequence[str]:
    return summary.representations or KINDS[summary.kind].representations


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


def model_representations(settings: Settings, summary: DatasetSummary) -> list[Any] | str:
    """What the default model may choose from: `auto`, definitions, or the names of matrices."""
    names, definitions = settings["model"]["representations"], settings["definitions"]
    if names == "auto" and definitions.keys().isdisjoint(_defaults(summary)):
        return names
    chosen = choose_representations(names, definitions, summary)
    return list(chosen if summary.kind == "matrices" else chosen.values())


def searched_representations(
    settings: Settings, summary: DatasetSummary
) -> dict[str, AnyDefinition]:
    """The representations on which Multiedit's searches are compared."""
    if summary.kind == "matrices":
        raise InputError(
            "parts: search_costs computes distances itself, and cannot use matrices. Leave it out"
        )
    names, definitions = settings["search_costs"]["representations"], settings["definitions"]
    if names == "auto":
        names = list(choose_representations(settings["representations"], definitions, summary))[:1]
    return choose_representations(names, definitions, summary)
