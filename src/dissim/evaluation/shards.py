"""Distance matrices on disk, in shards of rows, read a block at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from dissim.base.errors import InputError
from dissim.base.files import atomic


def shard_count(objects: int, height: int) -> int:
    """How many shards of `height` rows one matrix has. The next run's matrix numbers on."""
    return math.ceil(objects / height)


def write_shard(path: str | Path, distances: np.ndarray) -> None:
    """Store some rows of a matrix."""
    with atomic(path) as scratch:
        np.save(scratch, distances)


@dataclass(frozen=True, eq=False)
class Sharded:
    """The `Distances` from the objects `rows` to the objects `columns`, both sorted.

    A shard is a file or an array. One of several files is mapped only while it is read, so that
    memory follows the block and not the matrix. All shards but the last are equally high, and the
    rows of a block must be sorted too.
    """

    shards: Sequence[str | Path | np.ndarray]
    rows: np.ndarray
    columns: np.ndarray
    chosen: np.ndarray | None = None

    def to(self, columns: np.ndarray, n_jobs: int = 1) -> Self:
        return replace(self, chosen=np.searchsorted(self.columns, columns))

    def block(self, rows: np.ndarray, n_jobs: int = 1) -> np.ndarray:
        assert self.chosen is not None
        positions = np.searchsorted(self.rows, rows)
        shards, within = np.divmod(positions, len(_open(self.shards[0])))
        return np.concatenate(
            [
                _open(self.shards[shard])[within[shards == shard]].take(self.chosen, axis=1)
                for shard in np.unique(shards)
            ]
        )

    def kept_open(self) -> Self:
        """The same with its only file mapped once, which spares many readers their page faults."""
        return replace(self, shards=[_open(self.shards[0])]) if len(self.shards) == 1 else self


def _open(path: str | Path | np.ndarray) -> np.ndarray:
    if isinstance(path, np.ndarray):
        return path
    try:
        return np.asarray(np.load(path, mmap_mode="r"))
    except (ValueError, EOFError):
        raise InputError(f"{path} is damaged: delete that file and run again") from None
