"""Costly features, computed once by one job of a study and looked up by the others.

Objects are looked up by their content, so any subset of them, in any order, finds its vectors.
"""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

import numpy as np

from dissim.base.files import atomic, read_json, write_json
from dissim.datasets.dataset import Objects
from dissim.datasets.kinds import content_keys

_remembered: dict[object, tuple[dict[str, int], np.ndarray]] = {}


def content_digests(objects: Objects) -> list[str]:
    """For each object, a short text that is equal for equal objects."""
    return [sha256(repr(key).encode()).hexdigest()[:32] for key in content_keys(objects)]


def save_features(
    folder: str | Path, name: str, keys: list[str], vectors: np.ndarray, revision: str
) -> None:
    """Store the features `name` by `content_digests`, with any pretrained model's revision."""
    with atomic(folder) as scratch:
        scratch.mkdir()
        np.save(scratch / "vectors.npy", vectors)
        write_json(scratch / "about.json", {"name": name, "revision": revision})
        write_json(scratch / "keys.json", keys)


def revisions(folders: Iterable[str | Path]) -> dict[str, str]:
    """By name, the revisions of the pretrained models behind some stored features."""
    stored = [read_json(Path(folder, "about.json")) for folder in folders]
    return {each["name"]: each["revision"] for each in stored if each["revision"]}


def remember(folder: str | Path) -> None:
    """Let this process look up stored features instead of computing them."""
    rows = {key: row for row, key in enumerate(read_json(Path(folder, "keys.json")))}
    name = read_json(Path(folder, "about.json"))["name"]
    _remembered[name] = rows, np.load(Path(folder, "vectors.npy"), mmap_mode="r")


def recalled(name: object, objects: Objects) -> np.ndarray | None:
    """The remembered features `name` of the objects, if all of them have any."""
    if name not in _remembered:
        return None
    rows, vectors = _remembered[name]
    found = [rows.get(key, -1) for key in content_digests(objects)]
    return None if -1 in found else np.asarray(vectors[found])
