"""Distance matrices on disk, in shards of rows, read a block at a time."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dissim.base.errors import InputError
from dissim.base.files import atomic
from dissim.base.threads import blocks
from dissim.evaluation.design import ObjectIndex, Protocol, needed_distances


def shard_count(objects: int, height: int) -> int:
    """How many shards of `height` rows one matrix has. The next run's matrix numbers on."""
    return math.ceil(objects / height)


def write_shard(path: str | Path, distances: np.ndarray) -> None:
    """Store some rows of a matrix."""
    with atomic(path) as scratch:
        np.save(scratch, distances)


class ShardedMatrix:
    """Distances from the objects `rows` to the objects `columns`, both sorted.

    A shard is mapped only while it is read, so that memory follows the block and not the matrix.
    """

    def __init__(self, paths: Sequence[str | Path], rows: np.ndarray, columns: np.ndarray) -> None:
        self.paths, self.rows, self.columns = paths, rows, columns
        self.ends = np.cumsum([len(self._open(path)) for path in paths])

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The distances from the sorted objects `rows` to the objects `columns`."""
        wanted = np.searchsorted(self.columns, columns)
        positions = np.searchsorted(self.rows, rows)
        pieces = np.split(positions, np.searchsorted(positions, self.ends[:-1]))
        return np.concatenate(
            [
                self._open(path)[piece - start].take(wanted, axis=1)
                for path, piece, start in zip(self.paths, pieces, [0, *self.ends], strict=False)
                if len(piece)
            ]
        )

    @staticmethod
    def _open(path: str | Path) -> np.ndarray:
        try:
            return np.asarray(np.load(path, mmap_mode="r"))
        except (ValueError, EOFError):
            raise InputError(f"{path} is damaged: delete that file and run again") from None


def open_matrices(
    index: ObjectIndex, paths: Sequence[str], names: Sequence[str], protocol: Protocol, run: int
) -> dict[str, ShardedMatrix]:
    """Open the matrices `names` for `run`. `paths` lists their shards one matrix after another."""
    rows, columns = needed_distances(index, protocol, run)
    parts = blocks(len(paths), len(paths) // len(names))
    return {
        name: ShardedMatrix(paths[part], rows, columns)
        for name, part in zip(names, parts, strict=True)
    }
