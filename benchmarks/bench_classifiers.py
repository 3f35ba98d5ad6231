"""The estimators against their counterparts in scikit-learn."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.harness import Case, case
from benchmarks.inputs import mnist
from benchmarks.measure_peers import threaded

Data = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def gaussians(count: int, classes: int, width: int = 20) -> Data:
    """Training vectors and labels, then as many for testing, with classes that overlap a little."""
    rng, labels = np.random.default_rng(0), np.arange(count) % classes
    means = rng.normal(0, (3 if classes == 2 else 5) / width**0.5, (classes, width))
    known, new = means[labels] + rng.normal(size=(2, count, width))
    return known, labels, new, labels


def predictions(build: Callable[[], Any], data: Data) -> np.ndarray:
    return build().fit(*data[:2]).predict(data[2])


def ours(name: str, *arguments: Any, **options: Any) -> Callable[[], Any]:
    def build() -> Any:
        import dissim

        return getattr(dissim, name)(*arguments, **options)

    return build


def contest(data: Data, build: Callable[[], Any], peers: dict[str, Any], exact: bool) -> Case:
    """Fit and predict. Where the methods differ, ours may err on at most 2% more of the objects."""

    def error(predicted: np.ndarray) -> float:
        return float(np.mean(predicted != data[3]))

    timed = {name: partial(predictions, peer, data) for name, peer in peers.items()}
    if exact:
        return Case(partial(predictions, build, data), timed)
    return Case(
        partial(predictions, build, data),
        timed,
        agree=lambda own, theirs: error(own) <= error(theirs) + 0.02,
        remark=lambda own, theirs: f"error {error(own):.2%} against {error(theirs):.2%}",
    )


def discriminant(shrinkage: Any = 0.01) -> Any:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    return LinearDiscriminantAnalysis(solver="lsqr", shrinkage=shrinkage)


def tuned(estimator: Any, **grid: list[Any]) -> Any:
    from sklearn.model_selection import GridSearchCV

    return GridSearchCV(estimator, grid, n_jobs=-1)


def support_vectors(tune: bool = True) -> Any:
    from sklearn.svm import SVC

    return tuned(SVC(), C=[1, 10, 100], gamma=[0.003, 0.01, 0.03]) if tune else SVC()


def pixels(count: int) -> Data:
    (images, labels), (new, truth) = mnist("train"), mnist("t10k")
    return (
        images[:count].reshape(count, -1) / 255,
        labels[:count],
        new.reshape(-1, 784) / 255,
        truth,
    )


@case("Classifiers: Nearest prototype, 20,000 + 10,000 vectors of 784")
def nearest() -> Case:
    def peer() -> Any:
        from sklearn.neighbors import KNeighborsClassifier

        return KNeighborsClassifier(1)

    build = ours("NearestPrototypeClassifier")
    return contest(pixels(20_000), build, {"KNeighborsClassifier": peer}, True)


@case("Classifiers: Parzen, 15,000 + 15,000 vectors of 20")
def parzen() -> Case:
    data = known, labels, new, _ = gaussians(15_000, 10)

    def peer() -> np.ndarray:
        from sklearn.metrics.pairwise import rbf_kernel

        def classify(some: np.ndarray) -> np.ndarray:
            return (rbf_kernel(some, known, gamma=0.5) @ np.eye(10)[labels]).argmax(axis=1)

        return threaded(classify, new, pieces=60)

    build = ours("ParzenClassifier", width=1)
    return Case(partial(predictions, build, data), {"rbf_kernel and a matrix product": peer})


@case("Classifiers: LNC choosing its regularisation, 10,000 objects × 1,000 prototypes")
def linear() -> Case:
    def peer() -> Any:
        return tuned(discriminant(), shrinkage=[0.5, 0.1, 1e-2, 1e-3, 1e-4, 1e-6])

    known, labels, new, truth = gaussians(10_000, 10)
    data = cdist(known, known[:1000]), labels, cdist(new, known[:1000]), truth
    return contest(data, ours("LinearNormalClassifier"), {"LDA in GridSearchCV": peer}, False)


def default(classes: int) -> Case:
    peers = {"SVC in GridSearchCV": support_vectors}
    return contest(gaussians(3000, classes), ours("DissimilarityClassifier"), peers, False)


for count in 2, 100:
    case(f"Classifiers: Default model, 3,000 vectors, {count} classes")(partial(default, count))


@case("Classifiers: Default model, MNIST's 60,000 + 10,000 digits")
def whole_mnist() -> Case:
    (images, labels), (new, truth) = mnist("train"), mnist("t10k")
    found = contest((images, labels, new, truth), ours("DissimilarityClassifier"), {}, False)

    def peer() -> np.ndarray:
        pixels, new_pixels = (each.reshape(len(each), -1) / 255 for each in (images, new))
        return support_vectors(tune=False).fit(pixels, labels).predict(new_pixels)

    found.peers = {"SVC on the pixels": peer}
    return found
