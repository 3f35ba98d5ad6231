"""The distance between strings by their gapped k-mers, which are k letters out of a longer span.

Each string is the unit vector of the roots of its counts, and the distance is Euclidean.

Reference: Ghandi, Lee, Mohammad-Noori and Beer, "Enhanced regulatory sequence prediction using
gapped k-mer features", PLoS Computational Biology 10 (2014).
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from dissim.base.checks import check_number
from dissim.base.compiled import kernel
from dissim.base.threads import blocks, thread_map
from dissim.datasets.dataset import Objects
from dissim.datasets.kinds import as_strings
from dissim.measures.measure import Measure

# K-mers are hashed into two to this power of columns.
BITS = 20
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
COMPLEMENT = str.maketrans("acgt", "tgca")


@dataclass
class Counts:
    """A sparse matrix with a row a string. As prototypes, the strings are also listed by k-mer."""

    by_string: Any

    @cached_property
    def by_kmer(self) -> Any:
        return self.by_string.tocsc()


@cache
def gap_masks(k: int, span: int, masks: int) -> list[tuple[int, ...]]:
    """About `masks` choices of k places within a span, each with its mirror image."""
    every = [(0, *rest) for rest in combinations(range(1, span), k - 1)]
    chosen: set[tuple[int, ...]] = set()
    # Steps by the golden ratio spread the choices evenly, and need no random generator.
    for number in np.argsort(np.arange(len(every)) * 0.6180339887 % 1):
        if len(chosen) < masks:
            chosen |= {every[number], _mirrored(every[number])}
    return sorted(chosen)


def _mirrored(mask: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(mask[-1] - place for place in reversed(mask))


def prepare(
    objects: Objects,
    n_jobs: int = -1,
    k: int = 3,
    span: int = 6,
    masks: int = 24,
    both_strands: bool = False,
) -> Counts:
    """Count k-mers in any letter case. With `both_strands`, DNA equals its reverse complement."""
    check_number("span", span, 1, 20)
    check_number("k", k, 1, span)
    check_number("masks", masks, 1)
    strings = [string.lower() for string in as_strings(objects)]
    places = gap_masks(k, span, masks)

    def count(part: slice) -> Any:
        return _unit_counts(strings[part], places, both_strands)

    size = max(1, min(256, 50_000 * len(strings) // (1 + sum(map(len, strings)))))
    return Counts(vstack(thread_map(count, blocks(len(strings), size), n_jobs), "csr"))


def _unit_counts(strings: list[str], masks: list[tuple[int, ...]], both_strands: bool) -> Any:
    # The padding marks the ends, and gives even the shortest string some k-mers.
    padding = "\0" * max(1, *(mask[-1] for mask in masks))
    text = padding + padding.join(strings) + padding
    text = text.replace("u", "t") if both_strands else text
    starts = np.cumsum([0, *(len(each) + len(padding) for each in strings)])
    letters, paired = _codes(text), _codes(text.translate(COMPLEMENT))
    columns = np.empty((starts[-1], len(masks)), np.int32)
    for number, mask in enumerate(masks):
        hashes = _hashes([letters[place:][: starts[-1]] for place in mask], mask)
        if both_strands:
            # A k-mer and its reverse complement are one.
            reverse = [paired[place:][: starts[-1]] for place in reversed(mask)]
            hashes = np.minimum(hashes, _hashes(reverse, _mirrored(mask)))
        columns[:, number] = hashes
    entries = np.ones(columns.size), columns.ravel(), starts * len(masks)
    counts = csr_array(entries, (len(strings), 1 << BITS))
    counts.sum_duplicates()
    counts.data = np.sqrt(counts.data / np.repeat(counts.sum(axis=1), np.diff(counts.indptr)))
    return counts


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.uint64)


def _hashes(letters: list[np.ndarray], mask: tuple[int, ...]) -> np.ndarray:
    """The column of each k-mer, given the k arrays of its letters."""
    hashes = np.zeros_like(letters[0])
    for own, place in zip(letters, mask, strict=True):
        hashes = (hashes ^ own ^ np.uint64((place + 1) << 32)) * MULTIPLIER
        hashes ^= hashes >> np.uint64(32)
    return hashes * MULTIPLIER >> np.uint64(64 - BITS)


def tile(first: Counts, rows: slice, second: Counts, columns: slice) -> np.ndarray:
    """sqrt(2 − 2 a·b), with what rounding leaves of zero taken away."""
    ours, theirs = first.by_string[rows], second.by_kmer
    start, stop, _ = columns.indices(theirs.shape[0])
    products = np.zeros((ours.shape[0], stop - start))
    parts = ((each.indptr, each.indices, each.data) for each in (ours, theirs))
    _add_products(*parts, start, products)
    squared = 2 - 2 * products
    return np.sqrt(np.where(squared > 1e-10, squared, 0))


@kernel
def _add_products(ours: Any, theirs: Any, start: int, out: np.ndarray) -> None:
    """The result is dense, which makes SciPy's sparse product many times slower than this."""
    (starts, kmers, values), (bounds, strings, weights) = ours, theirs
    for row in range(len(out)):
        sums = out[row]
        for entry in range(starts[row], starts[row + 1]):
            value, low, high = values[entry], bounds[kmers[entry]], bounds[kmers[entry] + 1]
            if start:
                low += np.searchsorted(strings[low:high], start)
            for other in range(np.uint64(low), np.uint64(high)):
                column = np.uint64(strings[other] - start)
                if column >= np.uint64(len(sums)):
                    break
                sums[column] += value * weights[other]


KMERS = Measure("strings", True, prepare, tile, tile_size=2048)
