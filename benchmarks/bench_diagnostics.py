"""Diagnostics of a matrix, and its embedding."""

from functools import partial
from typing import Any

import numpy as np

from benchmarks.bench_readers import alone
from benchmarks.harness import Case, case
from benchmarks.inputs import mnist


def digit_distances(count: int, measure: str) -> tuple[np.ndarray, np.ndarray]:
    from scipy.spatial.distance import pdist, squareform

    images, labels = mnist("t10k")
    coarse = images[:count].reshape(count, 7, 4, 7, 4).mean(axis=(2, 4)).reshape(count, -1)
    return squareform(pdist(coarse, measure)), labels[:count]


def diagnostics(count: int, tolerance: float, remark: str = "") -> Case:
    D, labels = digit_distances(count, "sqeuclidean")

    def ours() -> list[float]:
        import dissim

        found = dissim.diagnose(D, labels)
        keys = ("non_metric_fraction", "negative_eigenfraction", "intrinsic_dimension", "nn_error")
        return [found[key] for key in keys]

    def plain() -> list[float]:
        broken = sum(np.count_nonzero(D[:, [k]] + D[k] < D) for k in range(count))
        squares = D**2
        means = squares.mean(axis=0)
        values = np.linalg.eigvalsh((means + means[:, None] - squares - means.mean()) / 2)
        pairs = squares[np.triu_indices(count, 1)]
        neighbours = (D + np.diag(np.full(count, np.inf))).argmin(axis=1)
        return [
            broken / (count * (count - 1) * (count - 2)),
            -values[values < 0].sum() / abs(values).sum(),
            2 * pairs.mean() ** 2 / pairs.var(),
            np.mean(labels[neighbours] != labels),
        ]

    agree = partial(np.allclose, rtol=tolerance)
    return Case(ours, {"NumPy, by the definitions": plain}, agree, remark=remark)


def embedding(count: int, remark: str = "") -> Case:
    D = digit_distances(count, "euclidean")[0]

    def ours() -> np.ndarray:
        import dissim

        return dissim.embed(D).map

    def classical() -> Any:
        from sklearn.manifold import ClassicalMDS

        return ClassicalMDS(metric="precomputed").fit_transform(D)

    def agree(first: np.ndarray, second: np.ndarray) -> bool:
        return all(abs(np.corrcoef(first[:, k], second[:, k])[0, 1]) > 0.98 for k in range(2))

    def solve() -> None:
        from dissim.base.threads import serial_blas
        from dissim.evaluation.embedding import inner_products

        with serial_blas():
            np.linalg.eigh(inner_products(D**2))

    remark = remark or alone(
        "both call LAPACK; on one thread, for the same bits on any cores, it", solve
    )
    return Case(ours, {"scikit-learn ClassicalMDS": classical}, agree, remark=remark)


case("Diagnostics: 300 objects")(partial(diagnostics, 300, 1e-4))
case("Diagnostics: 1,200 objects")(partial(diagnostics, 1200, 0.05, "sampled; within 5%"))
case("Embedding: 300 objects")(partial(embedding, 300))
case("Embedding: 2,000 objects")(
    partial(embedding, 2000, "1,000 span the space; the rest are projected")
)
