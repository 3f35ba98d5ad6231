"""Distance matrices on disk, in shards of rows, read a block at a time."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dissim.base.errors import InputError
from dissim.base.files import atomic
from dissim.base.threads import blocks
from dissim.evaluation.design import Cast, needed_distances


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
    cast: Cast, paths: Sequence[str], *, names: Sequence[str], extent: dict[str, Any]
) -> dict[str, ShardedMatrix]:
    """Open the matrices `names`, whose shards `paths` lists one matrix after another.

    `extent` holds the arguments of `needed_distances` with which they were computed.
    """
    rows, columns = needed_distances(cast, **extent)
    parts = blocks(len(paths), len(paths) // len(names))
    return {
        name: ShardedMatrix(paths[part], rows, columns)
        for name, part in zip(names, parts, strict=True)
    }
