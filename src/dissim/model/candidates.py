"""The distances among which the default model chooses."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dissim.base.errors import InputError
from dissim.datasets.columns import column_names
from dissim.datasets.dataset import Dataset, take
from dissim.datasets.kinds import KINDS
from dissim.images.silhouettes import are_silhouettes
from dissim.measures.representation import (
    Representation,
    RepresentationLike,
    get_representation,
    get_representations,
)
from dissim.measures.sources import Computed, Stored
from dissim.model.distance import Products, Source

LONGEST_PROFILE = 2000
# Fewer vectors say too little of their features' spreads to be standardised.
FEW_OBJECTS = 10
# Strings from the first length on are sequences, and past the second their edit distance is slow.
SEQUENCE, LONGEST_EDITED = 20, 500
# Matching the contours of more images than this takes minutes.
MOST_MATCHED = 6000

# "auto", "precomputed", representations, or the names of matrices.
Choice = RepresentationLike | Sequence[RepresentationLike]


def profile_name(matrix: str) -> str:
    """The name of the Euclidean distance between the rows of a matrix."""
    return f"{matrix} profile"


def candidates(
    data: Dataset,
    choice: Choice,
    rng: np.random.Generator,
    held_out: ArrayLike = (),
    small: bool = False,
) -> dict[str, Source]:
    """By name, the distances among the objects that `choice` stands for, the default first.

    The columns of a matrix that are named in `held_out` are not used. A `small` model does without
    profiles if it can, since they need the distance to every column.
    """
    listed: list[Any] = list(choice) if isinstance(choice, list | tuple) else [choice]
    if data.kind == "matrices":
        every = listed in (["auto"], ["precomputed"])
        found = _of_matrices(data, list(data.matrices) if every else listed, rng, held_out)
        given: dict[str, Source] = {
            k: each for k, each in found.items() if isinstance(each, Stored)
        }
        return given if small and given else found
    if listed == ["auto"]:
        listed = default_representations(data)
        if not listed:
            raise InputError("These objects need a measure: name one in representations")
    found = {each.name: _source(each, data) for each in get_representations(listed)}
    if len(found) < len(listed):
        raise InputError("representations must have different names")
    return found


def default_representations(data: Dataset) -> list[str]:
    """The kind's representations, with the changes that these objects call for."""
    names = list(KINDS[data.kind].representations)
    if data.kind == "vectors" and len(data) < FEW_OBJECTS:
        return ["euclidean"]
    if data.kind == "strings":
        return _for_strings(data.objects[:: 1 + len(data) // 300])
    if data.kind == "images":
        some = take(data.objects, np.arange(0, len(data), 1 + len(data) // 300))
        names += ["size"] if len({image.shape for image in some}) == 1 else []
        if len(data) <= MOST_MATCHED and are_silhouettes(some):
            names.append("shape_context")
    return names


def _for_strings(strings: list[str]) -> list[str]:
    """The representations that suit strings of this alphabet and this length."""
    letters, length = "".join(strings).lower(), np.median([len(each) for each in strings])

    def is_written_in(alphabet: str) -> bool:
        return length >= SEQUENCE and sum(map(letters.count, alphabet)) > 0.98 * len(letters)

    edited = ["levenshtein"] if length <= LONGEST_EDITED else []
    if is_written_in("acgtun"):
        return ["dna_kmers", "kmers", *edited]
    if is_written_in("acdefghiklmnpqrstvwyx"):
        return ["protein_kmers"]
    return [*edited, "bigrams", "kmers"]


def _source(representation: Representation, data: Dataset) -> Source:
    # Whatever was learned before may have come from objects that the model is tested on.
    representation = replace(representation, learned=None)
    if representation.measure == "euclidean" and data.kind == "vectors":
        representation = replace(representation, features=representation.features or "values")
    representation.check_suits(data.kind)
    if representation.measure == "euclidean" and representation.features:
        return Products(representation, data.objects)
    return Computed(representation, data.objects)


def _of_matrices(
    data: Dataset, names: list[str], rng: np.random.Generator, held_out: ArrayLike
) -> dict[str, Source]:
    """Each matrix that is named, if every object has a column in it, and the profile of each."""
    known = [*data.matrices, *map(profile_name, data.matrices)]
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"There is no matrix {unknown[0]!r}, only {', '.join(data.matrices)}")
    if not names:
        raise InputError("representations is empty: name at least one")
    positions = {name: position for position, name in enumerate(column_names(data).tolist())}
    own_columns = np.array([positions.get(name, -1) for name in data.names.tolist()])
    allowed = np.flatnonzero(~np.isin(column_names(data), held_out))
    if not len(allowed):
        raise InputError("Every prototype of the matrix is an object outside the training set")
    profiled = allowed[np.sort(rng.permutation(len(allowed))[:LONGEST_PROFILE])]
    given: dict[str, Source] = {}
    profiles: dict[str, Source] = {}
    for name in names:
        matrix = known.index(name) % len(data.matrices)
        if name in data.matrices and own_columns.min() >= 0:
            given[name] = Stored(data.objects, own_columns, matrix)
        profiles[profile_name(data.matrices[matrix])] = Products(
            get_representation("profile"), data.objects, matrix=matrix, columns=profiled
        )
    return given | profiles
