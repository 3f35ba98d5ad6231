"""Measures: Objects in, matrix out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from benchmarks import measure_peers as peers
from benchmarks.harness import Case, case
from benchmarks.inputs import mnist, nist_digits


def ours(A: Any, B: Any, measure: Any, **options: Any) -> Callable[[], np.ndarray]:
    def run() -> np.ndarray:
        import dissim

        return dissim.pairwise(A, B, measure, **options)

    return run


def agree(tolerance: float, floor: float = 0) -> Callable[[Any, Any], bool]:
    """Relative agreement on the corner of the matrix that the peer computed."""
    return lambda mine, theirs: np.allclose(
        mine[: len(theirs), : theirs.shape[1]], theirs, rtol=tolerance, atol=floor
    )


def centred_digits() -> np.ndarray:
    return peers.framed(nist_digits()[0], 128, np.asarray)


def fitted_digits() -> np.ndarray:
    return (peers.pillow_fit(nist_digits()[0], 128) > 127) * np.uint8(255)


def drawings(count: int, size: int) -> np.ndarray:
    """MNIST digits that fill frames of `size`, as ink and background."""
    return (peers.pillow_fit(mnist()[0][:count], size) > 100) * np.uint8(255)


@case("Measures: Hamming, 2,000 digits")
def hamming() -> Case:
    images = centred_digits()
    rivals = {
        "NumKong": partial(peers.numkong_bits, images),
        "NumKong, symmetric": partial(peers.numkong_symmetric, images),
        "faiss": partial(peers.faiss_hamming, images),
    }
    return Case(ours(images, None, "hamming"), rivals, compiles=True)


@case("Measures: Blurred, 2,000 digits")
def blurred() -> Case:
    images = centred_digits()
    rival = {"SciPy and scikit-learn": partial(peers.scipy_blurred, images)}
    # The peer leaves rounding noise of about 1e-6 where the distance is zero.
    return Case(ours(images, None, "blurred"), rival, agree(1e-6, 2e-6), compiles=True)


def modified(A: np.ndarray, B: np.ndarray | None = None) -> Case:
    rival = {"SciPy transform, sparse product": partial(peers.scipy_modified, A, B)}
    return Case(ours(A, B, "modified_hausdorff"), rival, agree(1e-5))


@case("Measures: Modified Hausdorff, 2,000 digits")
def modified_digits() -> Case:
    return replace(modified(fitted_digits()), compiles=True)


@case("Measures: Hausdorff, 2,000 digits")
def hausdorff() -> Case:
    images = fitted_digits()
    rival = {"SciPy transform, NumPy maxima": partial(peers.scipy_hausdorff, images)}
    return Case(ours(images, None, "hausdorff"), rival, agree(1e-5), compiles=True)


@case("Measures: Modified Hausdorff, 40,000 images of 64×64 against 2,000")
def modified_many() -> Case:
    images = drawings(42_000, 64)
    return modified(images[2000:], images[:2000])


@case("Measures: Tangent, 5,000 digits of 28×28")
def tangent() -> Case:
    images = mnist()[0][:5000]
    rival = {"NumPy, QR and matrix products": partial(peers.numpy_tangent, images)}
    return Case(ours(images, None, "tangent"), rival, agree(1e-4, 1e-5))


@case("Measures: Image distortion model, 1,000 × 1,000 digits of 28×28")
def distortion() -> Case:
    first, second = np.split(mnist()[0][:2000], 2)
    name = "NumPy and SciPy"
    rival = {name: partial(peers.numpy_distortion, first[:4], second)}
    return Case(ours(first, second, "distortion"), rival, agree(1e-4, 1e-4), scale={name: 250})


@case("Measures: Euclidean, 60,000 against 2,000, 784 features")
def euclidean() -> Case:
    pixels = mnist()[0].reshape(60_000, -1) / 255

    def scikit_learn() -> np.ndarray:
        from sklearn.metrics import euclidean_distances

        return euclidean_distances(pixels, pixels[:2000])[:1000]

    def own() -> np.ndarray:
        return ours(pixels, pixels[:2000], "euclidean")()[:1000]

    return Case(own, {"scikit-learn": scikit_learn}, agree(1e-9, 1e-6))


@case("Measures: Levenshtein, 3,000 strings of 200 letters")
def levenshtein() -> Case:
    words = ["".join(row) for row in np.random.default_rng(0).choice(list("acgt"), (3000, 200))]

    def rapidfuzz() -> np.ndarray:
        from rapidfuzz.distance import Levenshtein
        from rapidfuzz.process import cdist

        return cdist(words, words, scorer=Levenshtein.distance, dtype=np.float64, workers=-1)

    remark = "dissim calls RapidFuzz too"
    return Case(ours(words, None, "levenshtein"), {"RapidFuzz": rapidfuzz}, remark=remark)
