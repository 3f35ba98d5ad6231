"""Shape contexts: for each point of a contour, a histogram of where the other points lie.

Distances and directions are taken along the shortest paths inside the shape, as by Ling and Jacobs,
"Shape classification using the inner-distance" (2007), and again along straight lines, as by
Belongie, Malik and Puzicha, "Shape matching and object recognition using shape contexts" (2002).
"""

import numpy as np

from dissim.base.compiled import kernel

RINGS, SECTORS = 5, 8
# The rings' centres span these shares of the mean distance between points, in equal ratios.
NEAREST, FURTHEST = 0.1, 2.5


@kernel
def inner_paths(points: np.ndarray, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lengths (n, n) of the shortest paths inside a mask, and the point each passes first."""
    count = len(points)
    lengths = np.full((count, count), np.inf, np.float32)
    first = np.empty((count, count), np.int32)
    for i in range(count):
        for j in range(i + 1):
            first[i, j], first[j, i] = j, i
            if i - j in (0, 1, count - 1) or _sees(points[i], points[j], inside):
                lengths[i, j] = lengths[j, i] = abs(points[i] - points[j])
    # Floyd and Warshall's algorithm.
    for k in range(count):
        onward = lengths[k].copy()
        for i in range(count):
            own, firsts = lengths[i], first[i]
            to_k, towards_k = own[k], firsts[k]
            for j in range(count):
                is_shorter = to_k + onward[j] < own[j]
                firsts[j] = towards_k if is_shorter else firsts[j]
                own[j] = to_k + onward[j] if is_shorter else own[j]
    return lengths, first


@kernel(inline="always")
def _sees(start: complex, end: complex, inside: np.ndarray) -> bool:
    steps = int(abs(end - start) / 2) + 1
    step = (end - start) * (1 / steps)
    for k in range(1, steps):
        place = start + k * step
        if not inside[int(place.imag + 0.5), int(place.real + 0.5)]:
            return False
    return True


def shape_contexts(points: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """The (n / 2, 2 RINGS, SECTORS) roots of the histograms at every second point, of unit length.

    Sectors start at the normal, so mirroring the shape reverses their order.
    """
    straight = (points - points[:, None]).astype(np.complex64)
    normals = 1j * (np.roll(points, -1) - np.roll(points, 1)).astype(np.complex64)
    angles = np.angle(straight * normals[:, None].conj())
    lengths, first = inner_paths(points, inside)
    inner = _histograms(lengths, np.take_along_axis(angles, first, axis=1))
    both = np.hstack([inner, _histograms(np.abs(straight), angles)]) / 2
    # The points in between are shared out, so that it matters little where the points fall.
    return np.sqrt((2 * both[::2] + both[1::2] + np.roll(both[1::2], 1, axis=0)) / 4)


def _histograms(lengths: np.ndarray, angles: np.ndarray) -> np.ndarray:
    ratios = np.maximum(lengths / lengths.mean(), NEAREST) / NEAREST
    rings = np.minimum(np.log(ratios) / np.log(FURTHEST / NEAREST), 1) * (RINGS - 1)
    sectors = angles * (SECTORS / 2 / np.pi) + SECTORS - 0.5
    counts = np.zeros((len(lengths), RINGS, SECTORS), np.float32)
    _count(rings.astype(np.float32), sectors, counts)
    return counts / (len(lengths) - 1)


@kernel
def _count(rings: np.ndarray, sectors: np.ndarray, counts: np.ndarray) -> None:
    """Share each other point among the four bins around it."""
    count, n_rings, n_sectors = counts.shape
    for i in range(count):
        for j in range(count):
            if i != j:
                ring, sector = min(int(rings[i, j]), n_rings - 2), int(sectors[i, j])
                outer, later = rings[i, j] - ring, sectors[i, j] - sector
                this, following = sector % n_sectors, (sector + 1) % n_sectors
                counts[i, ring, this] += (1 - outer) * (1 - later)
                counts[i, ring, following] += (1 - outer) * later
                counts[i, ring + 1, this] += outer * (1 - later)
                counts[i, ring + 1, following] += outer * later
