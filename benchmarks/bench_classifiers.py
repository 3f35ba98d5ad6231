"""The estimators against their counterparts in scikit-learn, and the default model's own parts."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.harness import Case, case, close
from benchmarks.inputs import mnist, nist_digits

Data = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def gaussians(count: int, classes: int, width: int = 20) -> Data:
    """Training vectors and labels, then as many for testing, with classes that overlap a little."""
    rng, labels = np.random.default_rng(0), np.arange(count) % classes
    means = rng.normal(0, (3 if classes == 2 else 5) / width**0.5, (classes, width))
    known, new = means[labels] + rng.normal(size=(2, count, width))
    return known, labels, new, labels


def distances(count: int, classes: int, prototypes: int | None = None) -> Data:
    known, labels, new, truth = gaussians(count, classes)
    return cdist(known, known[:prototypes]), labels, cdist(new, known[:prototypes]), truth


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


def neighbours(k: int = 1, metric: str = "precomputed", **options: Any) -> Any:
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(k, metric=metric, **options)


def discriminant(shrinkage: Any = 0.01) -> Any:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    return LinearDiscriminantAnalysis(solver="lsqr", shrinkage=shrinkage)


def tuned(estimator: Any, **grid: list[Any]) -> Any:
    from sklearn.model_selection import GridSearchCV

    return GridSearchCV(estimator, grid, n_jobs=-1)


def support_vectors(tune: bool = True) -> Any:
    from sklearn.svm import SVC

    return tuned(SVC(), C=[1, 10, 100], gamma=[0.003, 0.01, 0.03]) if tune else SVC()


def nearest(count: int, classes: int) -> Case:
    build = ours("NearestPrototypeClassifier", "precomputed")
    return contest(distances(count, classes), build, {"KNeighborsClassifier": neighbours}, True)


def nearest_vectors(count: int, classes: int) -> Case:
    peers = {"KNeighborsClassifier": partial(neighbours, metric="euclidean")}
    found = contest(gaussians(count, classes), ours("NearestPrototypeClassifier"), peers, True)
    found.remark = (
        "scikit-learn's input checks take much of both times"
        if count < 1000
        else "both do the same matrix product; ours also finds the nearest of every class"
    )
    return found


def k_nearest(count: int, classes: int) -> Case:
    build = ours("NeighboursClassifier", "precomputed", k=7)
    peers = {"KNeighborsClassifier": partial(neighbours, 7)}
    return contest(distances(count, classes), build, peers, False)


def parzen(count: int, classes: int) -> Case:
    def peer() -> Any:
        from sklearn.neighbors import RadiusNeighborsClassifier

        return RadiusNeighborsClassifier(
            np.inf,
            metric="precomputed",
            weights=lambda rows: np.array([np.exp(-0.5 * row**2) for row in rows]),
        )

    build = ours("ParzenClassifier", "precomputed", width=1)
    return contest(distances(count, classes), build, {"RadiusNeighborsClassifier": peer}, True)


def linear(count: int, classes: int) -> Case:
    data, build = distances(count, classes, count // 8), ours("LinearNormalClassifier", 0.01)
    return contest(data, build, {"LinearDiscriminantAnalysis": discriminant}, False)


def linear_tuned(count: int, classes: int) -> Case:
    def peer() -> Any:
        return tuned(discriminant(), shrinkage=[0.5, 0.1, 1e-2, 1e-3, 1e-4, 1e-6])

    data = distances(count, classes, count // 8)
    return contest(data, ours("LinearNormalClassifier"), {"LDA in GridSearchCV": peer}, False)


def combiner(trained: bool, count: int, classes: int) -> Case:
    def build() -> Any:
        members = [(str(r), ours("LinearNormalClassifier", r)()) for r in (0.1, 0.001)]
        return ours("TrainedCombiner" if trained else "FixedCombiner", members)()

    def peer() -> Any:
        from sklearn.ensemble import StackingClassifier, VotingClassifier

        members = [(str(r), discriminant(r)) for r in (0.1, 0.001)]
        return StackingClassifier(members) if trained else VotingClassifier(members, voting="soft")

    name = "StackingClassifier" if trained else "VotingClassifier"
    return contest(distances(count, classes, count // 8), build, {name: peer}, False)


def default(count: int, classes: int) -> Case:
    peers = {"SVC in GridSearchCV": support_vectors}
    found = contest(gaussians(count, classes), ours("DissimilarityClassifier"), peers, False)
    errors: Any = found.remark
    limit = (
        "ours calibrates each of its settings, in small NumPy calls"
        if count < 1000
        else "ours is bound by LAPACK's Cholesky factors and their inverses, on one core"
    )
    found.remark = lambda own, theirs: f"{errors(own, theirs)}; {limit}"
    return found


ROWS: dict[str, Callable[[int, int], Case]] = {
    "nearest prototype, matrix": nearest,
    "nearest prototype, vectors": nearest_vectors,
    "7 neighbours, matrix": k_nearest,
    "Parzen, matrix": parzen,
    "LNC": linear,
    "LNC choosing its regularisation": linear_tuned,
    "mean of two LNCs": partial(combiner, False),
    "trained combiner of two LNCs": partial(combiner, True),
    "default model, vectors": default,
}
for what, row in ROWS.items():
    for count, classes in (200, 2), (3000, 2), (3000, 100):
        case(f"Classifiers: {what}, {count:,} objects, {classes} classes")(
            partial(row, count, classes)
        )


@case("Classifiers: default model against MNIST SVC, 60,000 + 10,000 digits")
def whole_mnist() -> Case:
    (images, labels), (new, truth) = mnist("train"), mnist("t10k")
    found = contest((images, labels, new, truth), ours("DissimilarityClassifier"), {}, False)

    def peer() -> np.ndarray:
        pixels, new_pixels = (each.reshape(len(each), -1) / 255 for each in (images, new))
        return support_vectors(tune=False).fit(pixels, labels).predict(new_pixels)

    found.peers = {"SVC on the pixels": peer}
    return found


@case("Measures: gradient directions, 2,000 digits of 28×28")
def gradient() -> Case:
    images = mnist()[0][:2000]

    def own() -> np.ndarray:
        import dissim

        return dissim.pairwise(images, measure="gradient")

    def baseline() -> np.ndarray:
        from scipy.ndimage import sobel
        from sklearn.metrics import euclidean_distances

        padded = np.pad(images.astype(np.float32), ((0, 0), (1, 1), (1, 1)))
        down, right = (
            np.array([sobel(x, axis, mode="constant") for x in padded]) for axis in (0, 1)
        )
        sector, angle = np.divmod(np.arctan2(down, right), np.pi / 4)
        length, sector = np.hypot(down, right) * 2**0.5, sector.astype(int)[:, None]
        planes = np.zeros((len(images), 8, 30, 30), np.float32)
        np.put_along_axis(planes, sector % 8, (length * np.sin(np.pi / 4 - angle))[:, None], 1)
        np.put_along_axis(planes, (sector + 1) % 8, (length * np.sin(angle))[:, None], 1)
        offsets = (np.arange(30)[:, None] - 0.5) * 6 / 28 - np.arange(0.5, 6)
        windows = np.exp(-(offsets**2) / 0.72)
        amounts = np.abs(windows.T @ planes @ windows).reshape(len(images), -1)
        return euclidean_distances(np.sqrt(amounts / amounts.sum(axis=1, keepdims=True)))

    return Case(own, {"SciPy's Sobel filter and scikit-learn": baseline}, agree=close(1e-4))


@case("Measures: image distortion model, 300 × 300 digits of 28×28")
def distortion() -> Case:
    first, second = np.split(mnist()[0][:600], 2)

    def own() -> np.ndarray:
        import dissim

        return dissim.pairwise(first, second, measure="distortion")

    def baseline() -> np.ndarray:
        from scipy.ndimage import sobel, uniform_filter

        def gradients(images: np.ndarray) -> np.ndarray:
            padded = np.pad(images.astype(np.float32) / 255, ((0, 0), (3, 3), (3, 3)))
            return np.array([[sobel(x, axis, mode="constant") for axis in (0, 1)] for x in padded])

        def one_sided(a: np.ndarray, b: np.ndarray) -> np.ndarray:
            best = np.inf
            for dy, dx in np.ndindex(5, 5):
                costs = np.square(a[..., 2:32, 2:32] - b[..., dy : dy + 30, dx : dx + 30]).sum(
                    axis=1
                )
                best = np.minimum(best, 9 * uniform_filter(costs, (1, 3, 3))[:, 1:-1, 1:-1])
            return np.sum(best, axis=(1, 2))

        others = gradients(second)
        rows = [
            one_sided(a[None], others) + one_sided(others, a[None]) for a in gradients(first[:3])
        ]
        return np.sqrt(np.array(rows) / 2)

    name = "NumPy and SciPy, a row at a time"
    return Case(
        own,
        {name: baseline},
        agree=lambda found, theirs: close(1e-4)(found[:3], theirs),
        scale={name: 100},
        compiles=True,
    )


@case("Images: moment normalisation, 2,000 NIST digits")
def moments() -> Case:
    images = nist_digits()[0]

    def own() -> np.ndarray:
        from dissim.images.preprocessing import preprocess

        return preprocess(images, [{"step": "moments"}])

    def baseline() -> np.ndarray:
        from scipy.ndimage import affine_transform
        from skimage.measure import centroid, moments_central

        def normalised(image: np.ndarray) -> np.ndarray:
            centre = centroid(image)
            sums = moments_central(image, centre, order=2)
            yy, xx, xy = sums[[2, 0, 1], [0, 2, 1]] / sums[0, 0] + [1 / 12, 1 / 12, 0]
            sides = np.sqrt([yy, xx - xy * xy / yy])
            down, across = 4.8 / 28 * np.sqrt(sides * sides.max())
            matrix = np.array([[down, 0], [down * xy / yy, across]])
            offset = centre - matrix @ [13.5, 13.5]
            return affine_transform(image, matrix, offset, (28, 28), order=1, mode="grid-constant")

        return np.array([normalised(image) for image in images])

    return Case(
        own,
        {"scikit-image's moments and SciPy's affine transform": baseline},
        agree=lambda found, theirs: np.abs(found - 1.0 * theirs).mean() < 8,
        remark="ours averages where it shrinks; the baseline only interpolates",
    )
