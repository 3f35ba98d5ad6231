"""Silhouettes and photographs, against OpenCV and scikit-image."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import dissim
from benchmarks.bench_studies import SCRATCH, read_table, study
from benchmarks.harness import Case, case, real_data

SAMPLED = 35


def halves(name: str) -> tuple[Any, ...]:
    """The training images and labels, and the test images and labels, of a zip."""
    from dissim.datasets.dataset import take

    data = dissim.load(real_data() / "images" / f"{name}.zip")
    sides = np.flatnonzero(~data.test), np.flatnonzero(data.test)
    return tuple(take(each, rows) for rows in sides for each in (data.objects, data.labels))


@case("Silhouettes: shape_context, all pairs of MPEG-7")
def contours() -> Case:
    data = dissim.load(real_data() / "images" / "mpeg7.zip")
    images, labels = data.objects, data.labels

    def opencv() -> list[Any]:
        from concurrent.futures import ThreadPoolExecutor

        import cv2

        def points(image: np.ndarray) -> np.ndarray:
            found = cv2.findContours(image, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
            longest = max(found, key=len)
            return longest[np.linspace(0, len(longest), 64, endpoint=False).astype(int)]

        def row(k: int) -> list[float]:
            extractor = cv2.createShapeContextDistanceExtractor()
            return [extractor.computeDistance(some[k], other) for other in some[:k]]

        some = [points(image) for image in images[:: len(images) // SAMPLED]]
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(row, range(SAMPLED)))

    def bullseye() -> float:
        nearest = dissim.pairwise(images, measure="shape_context").argsort(axis=1)[:, :40]
        return (labels[nearest] == labels[:, None]).sum() / (labels == labels[:, None]).sum()

    name = "OpenCV's shape contexts on 64 points"
    return Case(
        bullseye,
        {name: opencv},
        lambda _, theirs: all(np.isfinite(row).all() for row in theirs),
        scale={name: len(images) * (len(images) - 1) / SAMPLED / (SAMPLED - 1)},
        remark=lambda score, _: f"bullseye score {score:.1%}",
    )


def turned(images: list[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
    pictures = [Image.fromarray(image[:, :: rng.choice([1, -1])]) for image in images]
    return [np.asarray(each.rotate(rng.uniform(0, 360), expand=True)) for each in pictures]


def model_case(name: str, *, turn: bool = False) -> Case:
    X, y, new, truth = halves(name)
    if turn:
        rng = np.random.default_rng(0)
        X, new = turned(X, rng), turned(new, rng)

    def svc() -> float:
        from skimage.feature import hog
        from sklearn.model_selection import GridSearchCV
        from sklearn.svm import SVC

        def described(images: list[np.ndarray], cell: int, block: int) -> np.ndarray:
            greys = (Image.fromarray(each).convert("L").resize((64, 64)) for each in images)
            return np.array([hog(np.asarray(each), 9, (cell,) * 2, (block,) * 2) for each in greys])

        def searched(layout: tuple[int, int]) -> GridSearchCV:
            known = described(X, *layout)
            grid = {"C": [1, 10, 100], "gamma": np.array([0.1, 0.3, 1]) / known.var(axis=0).sum()}
            return GridSearchCV(SVC(), grid, n_jobs=-1).fit(known, y)

        searches = {layout: searched(layout) for layout in [(8, 2), (16, 4)]}
        best = max(searches, key=lambda layout: searches[layout].best_score_)
        return 1 - searches[best].score(described(new, *best), truth)

    return Case(
        lambda: 1 - dissim.DissimilarityClassifier().fit(X, y).score(new, truth),
        {"SVC on HOG in GridSearchCV": svc},
        lambda ours, theirs: ours <= theirs,
        remark=lambda ours, theirs: f"errors {ours:.1%} and {theirs:.1%}",
    )


case("Silhouettes: Default model, MPEG-7")(partial(model_case, "mpeg7"))
case("Silhouettes: Default model, MPEG-7 rotated and mirrored")(
    partial(model_case, "mpeg7", turn=True)
)
case("Photographs: Default model, KTH-TIPS")(partial(model_case, "kth-tips"))
case("Photographs: Default model, ORL faces")(partial(model_case, "orl-faces"))
case("Photographs: Default model, 2,000 of CIFAR-10")(partial(model_case, "cifar-sample"))


def photographs(count: int, size: tuple[int, int]) -> Case:
    """A study of enlarged crops of the textures, with a fifth of them as a test set."""
    textures, labels, *_ = halves("kth-tips")
    folder, rng = Path(tempfile.mkdtemp(dir=SCRATCH.name)), np.random.default_rng(0)
    for k, row in enumerate(rng.integers(len(textures), size=count)):
        path = folder / ("train" if row % 5 else "test") / labels[row] / f"{k}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        image = Image.fromarray(textures[row])
        box = np.tile(image.size, 2) * (rng.uniform(0, 0.3, 4) + np.array([0, 0, 0.7, 0.7]))
        image.resize(size, Image.Resampling.BILINEAR, tuple(box)).save(path)

    def error() -> float:
        rows = read_table(study(folder) / "held_out.csv")
        return np.mean([row["label"] != row["predicted"] for row in rows])

    return Case(error, {}, remark=lambda found, _: f"error {found:.1%}", commands=True)


case("Photographs: A study of 20,000 of 400×400")(partial(photographs, 20_000, (400, 400)))
case("Photographs: A study of 300 of 12 megapixels")(partial(photographs, 300, (4000, 3000)))
