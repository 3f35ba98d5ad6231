"""What a competent user would write for each measure, on all cores where that helps."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

CORES = os.cpu_count() or 1


def threaded(function: Callable[[Any], Any], items: Any, pieces: int = 4 * CORES) -> np.ndarray:
    """Apply `function` to runs of `items` on all cores, and join the results."""
    size = -(-len(items) // pieces)
    with ThreadPoolExecutor(CORES) as pool:
        runs = (items[start : start + size] for start in range(0, len(items), size))
        return np.concatenate(list(pool.map(function, runs)))


def packed(images: np.ndarray) -> np.ndarray:
    return threaded(lambda run: np.packbits(run.reshape(len(run), -1), axis=1), images, CORES)


def by_strips(fill: Callable[[np.ndarray, slice], None], height: int, width: int) -> np.ndarray:
    """A float64 matrix, as dissim returns, filled on all cores in strips that stay in the cache."""
    out, size = np.empty((height, width)), min(128, -(-height // CORES))
    strips = [slice(start, min(start + size, height)) for start in range(0, height, size)]
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(lambda rows: fill(out, rows), strips))
    return out


def numkong_bits(A: np.ndarray) -> np.ndarray:
    """NumKong's packed kernel. Its symmetric one fills a triangle only, and is timed apart."""
    import numkong

    a = packed(A)
    b = numkong.hammings_pack(a)

    def fill(out: np.ndarray, rows: slice) -> None:
        out[rows] = np.asarray(numkong.hammings_packed(a[rows], b))

    return by_strips(fill, len(a), len(a))


def numkong_symmetric(A: np.ndarray) -> np.ndarray:
    import numkong

    a, tensor = packed(A), numkong.empty((len(A), len(A)), dtype="uint32")
    upper, kernel = np.asarray(tensor), numkong.hammings_symmetric

    def fill(out: np.ndarray, rows: slice) -> None:
        kernel(a, dtype="uint1", out=tensor, start_row=rows.start, end_row=rows.stop)
        corner, rest = np.triu(upper[rows, rows]), slice(rows.stop, None)
        out[rows, rows] = corner + corner.T
        out[rows, rest], out[rest, rows] = upper[rows, rest], upper[rows, rest].T

    return by_strips(fill, len(a), len(a))


def faiss_hamming(A: np.ndarray) -> np.ndarray:
    import faiss

    a = b = packed(A)

    def fill(out: np.ndarray, rows: slice) -> None:
        counts, pointer = np.empty(out[rows].shape, np.int32), faiss.swig_ptr
        faiss.hammings(pointer(a[rows]), pointer(b), *counts.shape, b.shape[1], pointer(counts))
        out[rows] = counts

    return by_strips(fill, len(a), len(b))


def scipy_blurred(A: np.ndarray, sigma: float = 8) -> np.ndarray:
    from scipy.ndimage import gaussian_filter
    from sklearn.metrics.pairwise import euclidean_distances

    def blur(run: np.ndarray) -> np.ndarray:
        return gaussian_filter(run / 255, sigma, mode="constant", axes=(1, 2)).reshape(len(run), -1)

    return euclidean_distances(threaded(blur, A))


def outlines(images: np.ndarray) -> np.ndarray:
    ink = images > 127
    around = np.pad(ink, ((0, 0), (1, 1), (1, 1)))
    inner = around[:, 2:, 1:-1] & around[:, :-2, 1:-1] & around[:, 1:-1, 2:] & around[:, 1:-1, :-2]
    return ink & ~inner


def scipy_modified(A: np.ndarray, B: np.ndarray | None) -> np.ndarray:
    """Distance transforms, summed over each contour by a sparse product."""
    from scipy.ndimage import distance_transform_edt
    from scipy.sparse import csr_array

    def one_sided(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        rows = csr_array(sources.reshape(len(sources), -1)).astype(np.float32)

        def run(masks: np.ndarray) -> np.ndarray:
            table = np.array([distance_transform_edt(~mask).ravel() for mask in masks], np.float32)
            return (rows @ table.T).T

        return threaded(run, targets, max(CORES, len(targets) // 64)).T / rows.sum(axis=1)[:, None]

    a = outlines(A)
    if B is None:
        forwards = one_sided(a, a)
        return np.maximum(forwards, forwards.T)
    b = outlines(B)
    return np.maximum(one_sided(a, b), one_sided(b, a).T)


def scipy_hausdorff(images: np.ndarray) -> np.ndarray:
    """Distance transforms, stored pixel by pixel, of which each contour takes the largest."""
    from scipy.ndimage import distance_transform_edt

    def transforms(masks: np.ndarray) -> np.ndarray:
        return np.array([distance_transform_edt(~mask).ravel() for mask in masks], np.float32)

    def largest(masks: np.ndarray) -> np.ndarray:
        return np.array([table[np.flatnonzero(mask)].max(axis=0) for mask in masks])

    contours = outlines(images)
    table = np.ascontiguousarray(threaded(transforms, contours).T)
    one_sided = threaded(largest, contours)
    return np.maximum(one_sided, one_sided.T)


def numpy_distortion(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    from scipy.ndimage import sobel, uniform_filter

    def gradients(images: np.ndarray) -> np.ndarray:
        padded = np.pad(images.astype(np.float32) / 255, ((0, 0), (3, 3), (3, 3)))
        return np.array([[sobel(x, axis, mode="constant") for axis in (0, 1)] for x in padded])

    def one_sided(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        best = np.inf
        for dy, dx in np.ndindex(5, 5):
            costs = np.square(a[..., 2:32, 2:32] - b[..., dy : dy + 30, dx : dx + 30]).sum(axis=1)
            best = np.minimum(best, 9 * uniform_filter(costs, (1, 3, 3))[:, 1:-1, 1:-1])
        return np.sum(best, axis=(1, 2))

    def rows(some: np.ndarray) -> np.ndarray:
        return np.array([one_sided(a[None], others) + one_sided(others, a[None]) for a in some])

    others = gradients(second)
    return np.sqrt(threaded(rows, gradients(first), CORES) / 2)


def numpy_tangent(images: np.ndarray) -> np.ndarray:
    """Orthonormal tangents by QR, then matrix products."""
    from scipy.ndimage import gaussian_filter

    smooth = gaussian_filter(images / 255, 0.75, mode="constant", axes=(1, 2))
    around = np.pad(smooth, ((0, 0), (1, 1), (1, 1)))
    dx, dy = around[:, 1:-1, 2:] - around[:, 1:-1, :-2], around[:, 2:, 1:-1] - around[:, :-2, 1:-1]
    v, u = np.indices(images.shape[1:])
    tangents = np.stack([dx, dy, u * dx, u * dy, v * dx, v * dy, np.hypot(dx, dy)], axis=-1)
    flat = smooth.reshape(len(images), -1)
    bases = np.linalg.qr(tangents.reshape(*flat.shape, 7))[0].transpose(0, 2, 1).copy()
    along = (bases.reshape(-1, flat.shape[1]) @ flat.T).reshape(len(flat), 7, -1)
    along -= bases @ flat[:, :, None]
    lengths = (flat**2).sum(axis=1)
    one_sided = lengths[:, None] + lengths - 2 * flat @ flat.T
    one_sided -= np.einsum("itj,itj->ij", along, along)
    return np.sqrt(np.maximum(one_sided + one_sided.T, 0) / 2)


def cropped(image: np.ndarray) -> np.ndarray:
    rows, columns = (np.flatnonzero(image.max(axis=axis) > 127) for axis in (1, 0))
    return image[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def framed(images: Any, size: int, change: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Each image cropped to its ink, changed, and put in the middle of a frame."""
    frames = np.zeros((len(images), size, size), np.uint8)
    for frame, image in zip(frames, images, strict=True):
        part = change(cropped(image))
        top, left = (size - part.shape[0]) // 2, (size - part.shape[1]) // 2
        frame[top : top + part.shape[0], left : left + part.shape[1]] = part
    return frames


def pillow_fit(images: Any, size: int) -> np.ndarray:
    from PIL import Image

    def resize(crop: np.ndarray) -> np.ndarray:
        sides = [int(side * size / max(crop.shape) + 0.5) for side in crop.shape[::-1]]
        return np.asarray(Image.fromarray(crop).resize(sides, Image.Resampling.BILINEAR))

    return threaded(lambda run: framed(run, size, resize), images, CORES)
