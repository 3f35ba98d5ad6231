"""Measures and preprocessing: objects in, matrix or frames out."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from timeit import repeat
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


def noise(count: int, size: int, share: float) -> np.ndarray:
    draws = np.random.default_rng(0).integers(0, 1000, (count, size, size), np.uint16)
    return (draws < 1000 * share) * np.uint8(255)


def hamming(A: np.ndarray, B: np.ndarray | None = None) -> Case:
    rivals = {"NumKong": partial(peers.numkong_bits, A, B)}
    if B is None:
        rivals["NumKong, symmetric"] = partial(peers.numkong_symmetric, A)
    return Case(ours(A, B, "hamming"), {**rivals, "faiss": partial(peers.faiss_hamming, A, B)})


def blurred(A: np.ndarray, B: np.ndarray | None = None, sample: int = 1, sigma: float = 8) -> Case:
    """With `sample`, the peer takes that share of the objects, and then of the prototypes too."""
    name = "SciPy and scikit-learn"
    rows = A[: max(len(A) // sample, 1)]
    columns = B if sample == 1 or len(A) > 1 else B[: len(B) // sample]  # type: ignore[index, arg-type]
    rival = {name: partial(peers.scipy_blurred, rows, columns, sigma)}
    scale = {name: float(sample)} if sample > 1 else None
    # The peer leaves rounding noise of about 1e-6 where the distance is zero.
    return Case(ours(A, B, "blurred", sigma=sigma), rival, agree(1e-6, 2e-6), scale=scale)


def modified(A: np.ndarray, B: np.ndarray | None = None, points: str = "contour") -> Case:
    rival = {"SciPy transform, sparse product": partial(peers.scipy_modified, A, B, points)}
    # The peer's float32 sums drift over the many points of solid ink.
    tolerance = 1e-5 if A.shape[1] <= 128 and points == "contour" else 1e-3
    return Case(ours(A, B, "modified_hausdorff", points=points), rival, agree(tolerance))


def per_pair(A: np.ndarray, B: np.ndarray | None, measure: str, rows: int, columns: int) -> Case:
    method = "standard" if measure == "hausdorff" else "modified"
    others = A if B is None else B
    pairs = len(A) * (len(A) - 1) / 2 if B is None else len(A) * len(B)
    return Case(
        ours(A, B, measure),
        {"scikit-image": partial(peers.skimage_hausdorff, A[:rows], others[:columns], method)},
        agree(1e-5),
        scale={"scikit-image": pairs / (rows * columns)},
    )


def one_against_many(build: Callable[..., Case], **options: Any) -> Case:
    images = drawings(5001, 128)
    return build(images[:1], images[1:], **options)


def many_against_prototypes(build: Callable[..., Case], size: int, **options: Any) -> Case:
    images = drawings(20_500, size)
    return build(images[500:], images[:500], **options)


def without_avx512(build: Callable[[], Case]) -> Case:
    """The same row with numba compiling for Haswell, and NumKong and faiss held to AVX2."""
    features = "+avx2,+avx,+fma,+bmi,+bmi2,+popcnt,+lzcnt,+sse4.2"
    os.environ.update(NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES=features)
    os.environ.update(FAISS_OPT_LEVEL="avx2", FAISS_SIMD_LEVEL="AVX2")
    row = build()
    if "NumKong" in row.peers:
        import numkong

        for name, present in numkong.get_capabilities().items():
            if present and name not in ("serial", "haswell"):
                numkong.disable_capability(name)

    def run() -> np.ndarray:
        from numba.core.registry import cpu_target

        assert "haswell" in cpu_target.target_context.codegen().magic_tuple()
        return row.ours()

    return replace(
        row, ours=run, compiles=False, remark="NumPy and BLAS are left as they are, on both sides"
    )


HEADLINES: dict[str, tuple[Callable[[], Case], float]] = {
    "Hamming, 2,000 digits": (lambda: hamming(centred_digits()), 2),
    "blurred, 2,000 digits": (lambda: blurred(centred_digits()), 15),
    "modified Hausdorff, 2,000 digits": (lambda: modified(fitted_digits()), 6),
    "Hausdorff, 2,000 digits": (lambda: per_pair(fitted_digits(), None, "hausdorff", 10, 30), 3000),
}


def headline(name: str) -> Case:
    build, target = HEADLINES[name]
    return replace(build(), target=target, compiles=True)


def vectors(measure: str, rows: int, columns: int | None, features: int) -> Case:
    generator = np.random.default_rng(0)
    A = generator.normal(size=(rows, features))
    B = None if columns is None else generator.normal(size=(columns, features))

    def scikit_learn() -> np.ndarray:
        from sklearn.metrics import pairwise_distances

        return pairwise_distances(A, B, measure)

    def scipy() -> np.ndarray:
        from scipy.spatial.distance import cdist

        metric = "cityblock" if measure == "manhattan" else measure
        return peers.threaded(lambda run: cdist(run, A if B is None else B, metric), A)

    by_product = features > 64 and measure != "manhattan" and rows > 1
    rivals = {"scikit-learn": scikit_learn} | ({} if by_product else {"SciPy": scipy})
    return Case(ours(A, B, measure), rivals, agree(1e-9, 1e-12))


def point_sets(measure: str, count: int, points: int) -> Case:
    generator = np.random.default_rng(0)
    sets = [generator.normal(generator.normal(0, 0.3, 2), 1, (points, 2)) for _ in range(2 * count)]
    A, B, few = sets[:count], sets[count:], max(count // 5, 4)
    reduce = np.max if measure == "hausdorff" else np.mean
    rivals = {"SciPy k-d trees": partial(peers.tree_hausdorff, A[:few], B[:few], reduce)}
    if measure == "hausdorff":
        rivals["SciPy directed_hausdorff"] = partial(peers.scipy_hausdorff, A[:few], B[:few])
    scale = dict.fromkeys(rivals, (count / few) ** 2)
    return Case(ours(A, B, measure), rivals, agree(1e-12), scale=scale)


def strings(count: int, length: int) -> Case:
    letters = np.random.default_rng(0).choice(list("acgt"), (count, length))
    words = ["".join(row) for row in letters]

    def rapidfuzz() -> np.ndarray:
        from rapidfuzz.distance import Levenshtein
        from rapidfuzz.process import cdist

        return cdist(words, words, scorer=Levenshtein.distance, dtype=np.float64, workers=-1)

    return Case(ours(words, None, "levenshtein"), {"RapidFuzz": rapidfuzz}, remark=RAPIDFUZZ)


def jaccard() -> Case:
    images = fitted_digits()
    rival = {"NumKong, symmetric": partial(peers.numkong_symmetric, images, "jaccards")}
    return Case(ours(images, None, "jaccard"), rival, agree(1e-6, 1e-6))


def tangent() -> Case:
    images = mnist()[0][:2000]
    rival = {"NumPy, QR and matrix products": partial(peers.numpy_tangent, images)}
    return Case(ours(images, None, "tangent"), rival, agree(1e-4, 1e-5), compiles=True)


def step(images: Any, name: str, rivals: dict[str, Any], **options: Any) -> Case:
    def run() -> Any:
        from dissim.images.preprocessing import preprocess

        return preprocess(images, [{"step": name, **options}])

    # Pillow rounds between its two passes, and does not bring the fullest pixel to full ink.
    def alike(mine: np.ndarray, theirs: np.ndarray) -> bool:
        gains = 255 / theirs.max(axis=(1, 2), keepdims=True)
        return abs(mine - theirs * gains.astype(np.float32)).max() <= 3

    return Case(run, {key: partial(work, images) for key, work in rivals.items()}, alike)


def scaling(images: Any, name: str, size: int) -> Case:
    rival = partial(peers.pillow_fit, size=size, keep_aspect=name == "fit")
    return step(images, name, {"Pillow": rival}, size=size)


def own_function() -> Case:
    X = np.random.default_rng(0).normal(size=(300, 20))

    def chebyshev(a: np.ndarray, b: np.ndarray) -> float:
        return abs(a - b).max()

    def scipy() -> np.ndarray:
        from scipy.spatial.distance import cdist

        return cdist(X, X, chebyshev)

    return Case(ours(X, None, chebyshev), {"SciPy": scipy}, remark="both only call the function")


def jitter() -> Case:
    images = centred_digits()

    def run() -> np.ndarray:
        from dissim.images.preprocessing import preprocess

        return preprocess(images, [{"step": "jitter"}])

    def same_ink(mine: np.ndarray, theirs: np.ndarray) -> bool:
        return np.array_equal(*(peers.framed(each, 128, np.asarray) for each in (mine, theirs)))

    return Case(run, {"NumPy, seeded by content": partial(peers.numpy_jitter, images)}, same_ink)


def best_time(work: Callable[[], Any]) -> str:
    return f"{1000 * min(repeat(work, number=1, repeat=4)):.1f} ms"


def reading(megabytes: int) -> str:
    data = np.ones(megabytes * 10**6, np.uint8)
    seconds = best_time(lambda: peers.threaded(lambda run: [run.max()], data, peers.CORES))
    return f"reading the {megabytes} MB once takes {seconds}"


def writing(rows: int, columns: int) -> str:
    seconds = best_time(lambda: peers.by_strips(lambda out, some: out[some].fill(1), rows, columns))
    return f"filling a matrix of this size with a constant takes {seconds}"


def multiplying(rows: int, columns: int, features: int) -> str:
    a, b = np.ones((rows, features)), np.ones((features, columns))
    out = np.empty((rows, columns))
    seconds = best_time(lambda: np.matmul(a, b, out=out))
    return f"both need a float64 matrix product, which alone takes {seconds} in BLAS"


POPCOUNT = "both are bound by the processor's rate of counting bits"
RAPIDFUZZ = "both spend their time in RapidFuzz, on half of the pairs"
# What limits the rows under their goal. The figures are measured with the row.
REMARKS: dict[str, Callable[[], str]] = {
    "Hamming, 1 against 5,000": lambda: f"memory bandwidth: {reading(82)}",
    "Hamming, 300 of 512×512": lambda: f"{reading(79)}; then {POPCOUNT}",
    "Hamming, 20,000 against 500, 64×64": lambda: f"{reading(84)}, and {writing(20_000, 500)}",
    "Hamming, 2,000 of 16×16": lambda: (
        f"{writing(2000, 2000)}; ours copies each tile into it, and the peer converts from 32 bits"
    ),
    "Hamming, 2,000 with dense ink": lambda: f"no word is blank, so {POPCOUNT}",
    "Jaccard, 2,000 digits": lambda: f"fitted digits have few blank words, so {POPCOUNT}",
    "blurred, 2,000 of 16×16": lambda: (
        f"at σ = 1 few coefficients can be dropped: {multiplying(2000, 1000, 256)}"
    ),
    "centre, 2,000 digits": lambda: (
        "ours checks each image in Python, and joins the blocks of frames"
    ),
    "jitter, 2,000 digits": lambda: "both hash each image for its seed, one at a time in Python",
    "Euclidean, 20,000 against 500, 784 features": lambda: multiplying(20_000, 500, 784),
    "cosine, 3,000 × 300 features": lambda: multiplying(3000, 1500, 300),
    "Euclidean, 1 against 5,000, 400 features": lambda: (
        f"{reading(16)}; ours reads them again to check them, and pads the one row to 24 so that "
        "a distance has the same bits in any batch"
    ),
}
ROWS: dict[str, Callable[[], Case]] = {
    **{name: partial(headline, name) for name in HEADLINES},
    "modified Hausdorff, 2,000 digits, against pair by pair": lambda: replace(
        per_pair(fitted_digits(), None, "modified_hausdorff", 10, 30), target=3000
    ),
    **{f"{n}, AVX-512 off": partial(without_avx512, partial(headline, n)) for n in HEADLINES},
    "Hamming, 1 against 5,000": partial(one_against_many, hamming),
    "Hamming, 20,000 against 500, 64×64": partial(many_against_prototypes, hamming, 64),
    "Hamming, 2,000 of 16×16": lambda: hamming(drawings(2000, 16)),
    "Hamming, 300 of 512×512": lambda: hamming(drawings(300, 512)),
    "Hamming, 2,000 with dense ink": lambda: hamming(noise(2000, 128, 0.5)),
    "Hamming, 2,000 with sparse ink": lambda: hamming(noise(2000, 128, 0.002)),
    "Jaccard, 2,000 digits": jaccard,
    "blurred, 1 against 5,000": partial(one_against_many, blurred, sample=5),
    "blurred, 20,000 against 500, 64×64": partial(many_against_prototypes, blurred, 64, sample=4),
    "blurred, 2,000 of 16×16": lambda: blurred(drawings(2000, 16), sigma=1),
    "blurred, 100 of 512×512": lambda: blurred(drawings(100, 512)),
    "blurred, 1,000 with dense ink": lambda: blurred(noise(1000, 128, 0.5)),
    "modified Hausdorff, 1 against 5,000": partial(one_against_many, modified),
    "modified Hausdorff, 20,000 against 500, 32×32": partial(many_against_prototypes, modified, 32),
    "modified Hausdorff, 2,000 of 16×16": lambda: modified(drawings(2000, 16)),
    "modified Hausdorff, 100 of 512×512": lambda: modified(drawings(100, 512)),
    "modified Hausdorff, 500 with dense ink": lambda: modified(noise(500, 128, 0.5), points="ink"),
    "modified Hausdorff, 1,000 with sparse ink": lambda: modified(noise(1000, 128, 0.002)),
    "Hausdorff, 1 against 5,000": partial(
        one_against_many, per_pair, measure="hausdorff", rows=1, columns=200
    ),
    "modified Hausdorff, 300 × 300 sets of 50 points": partial(
        point_sets, "modified_hausdorff", 300, 50
    ),
    "modified Hausdorff, 12 × 12 sets of 10,000 points": partial(
        point_sets, "modified_hausdorff", 12, 10_000
    ),
    "Hausdorff, 100 × 100 sets of 1,000 points": partial(point_sets, "hausdorff", 100, 1000),
    "tangent, 2,000 of 28×28": tangent,
    "Euclidean, 3,000 × 16 features": partial(vectors, "euclidean", 3000, None, 16),
    "Euclidean, 20,000 against 500, 784 features": partial(vectors, "euclidean", 20_000, 500, 784),
    "Euclidean, 1 against 5,000, 400 features": partial(vectors, "euclidean", 1, 5000, 400),
    "Manhattan, 2,000 × 100 features": partial(vectors, "manhattan", 2000, None, 100),
    "cosine, 3,000 × 300 features": partial(vectors, "cosine", 3000, None, 300),
    "Levenshtein, 3,000 strings of 12": partial(strings, 3000, 12),
    "Levenshtein, 60 strings of 3,000": partial(strings, 60, 3000),
    "a Python function, 300 vectors": own_function,
}
STEPS: dict[str, Callable[[], Case]] = {
    "centre, 2,000 digits": lambda: step(
        nist_digits()[0], "centre", {"NumPy": partial(peers.framed, size=128, change=np.asarray)}
    ),
    "fit, 2,000 digits to 128×128": lambda: scaling(nist_digits()[0], "fit", 128),
    "fit, 300 of 512×512 to 128×128": lambda: scaling(drawings(300, 512), "fit", 128),
    "stretch, 20,000 of 28×28 to 16×16": lambda: scaling(mnist()[0][:20_000], "stretch", 16),
    "jitter, 2,000 digits": jitter,
    "despeckle, 2,000 speckled digits": lambda: step(
        centred_digits() | noise(2000, 128, 0.002), "despeckle", {"SciPy": peers.scipy_despeckle}
    ),
}


def remarked(title: str, build: Callable[[], Case]) -> Case:
    row = build()
    return replace(row, remark=lambda *_: REMARKS[title]()) if title in REMARKS else row


for area, rows in (("Measures", ROWS), ("Preprocessing", STEPS)):
    for title, build in rows.items():
        case(f"{area}: {title}")(partial(remarked, title, build))
