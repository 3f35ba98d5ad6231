"""The combining paper as a competent script would do it, with SciPy and scikit-learn alone.

It makes the study `nist`'s four matrices, the curves that the paper's figures show, and eight
figures. Only the random draws come from dissim, so that both sides face the same splits.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from scipy import ndimage, sparse, stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import euclidean_distances

SETS = (
    ("blurred", "hamming", "modified_hausdorff"),
    ("blurred", "hausdorff", "modified_hausdorff"),
    ("blurred", "hamming", "hausdorff", "modified_hausdorff"),
)


def centred(crop: np.ndarray) -> np.ndarray:
    frame = np.zeros((128, 128), bool)
    top, left = (128 - crop.shape[0]) // 2, (128 - crop.shape[1]) // 2
    frame[top : top + crop.shape[0], left : left + crop.shape[1]] = crop > 127
    return frame


def fitted(crop: np.ndarray) -> np.ndarray:
    size = [max(1, round(side * 128 / max(crop.shape))) for side in crop.shape[::-1]]
    return centred(np.array(Image.fromarray(crop).resize(size, Image.Resampling.BILINEAR)))


def matrices(crops: list[np.ndarray]) -> dict[str, np.ndarray]:
    frames = np.array([centred(crop) for crop in crops], np.float32)
    flat = frames.reshape(len(frames), -1)
    blurred = ndimage.gaussian_filter(frames, 8, mode="constant", axes=(1, 2))
    contours = [ink & ~ndimage.binary_erosion(ink) for ink in map(fitted, crops)]
    fields = [ndimage.distance_transform_edt(~contour).ravel() for contour in contours]
    by_pixel = np.array(fields, np.float32).T.copy()
    points = sparse.csr_array(np.array(contours).reshape(len(crops), -1), dtype=np.float32)
    mean = points @ by_pixel / points.sum(axis=1)[:, None]
    most = np.array([by_pixel[contour.ravel()].max(axis=0) for contour in contours])
    return {
        "hamming": euclidean_distances(flat, squared=True),
        "blurred": euclidean_distances(blurred.reshape(len(frames), -1)),
        "modified_hausdorff": np.maximum(mean, mean.T),
        "hausdorff": np.maximum(most, most.T),
    }


def lnc(train: np.ndarray, labels: np.ndarray, test: np.ndarray) -> np.ndarray:
    singular = train.shape[1] > len(train) - 2
    # On standardised columns, scikit-learn's shrinkage is close to the paper's regularisation.
    scale = train.std(axis=0)
    lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.01 if singular else None)
    return lda.fit(train / scale, labels).predict_proba(test / scale)


def errors_at(full: dict[str, np.ndarray], trial: Any, width: int) -> dict[Any, float]:
    chosen, labels = trial.prototypes[:width], trial.labels[trial.train]
    train, test = (
        {name: matrix[np.ix_(rows, chosen)].astype(float) for name, matrix in full.items()}
        for rows in (trial.train, trial.test)
    )
    found = {}
    for name in full:
        found["lnc", name, "none"] = lnc(train[name], labels, test[name])
        nearest = np.array([test[name][:, trial.labels[chosen] == c].min(axis=1) for c in (0, 1)])
        found["nn", name, "none"] = (1 - nearest / nearest.sum(axis=0)).T
    for names in SETS:
        joined = "+".join(names)
        for kinds in ("lnc", "nn", "lnc+nn"):
            members = [found[kind, name, "none"] for kind in kinds.split("+") for name in names]
            for rule, function in ("mean", np.mean), ("product", np.prod), ("max", np.max):
                found[kinds, joined, rule] = function(members, axis=0)
        summed = [sum(side[name] / train[name].max() for name in names) for side in (train, test)]
        extended = [np.hstack([side[name] for name in names]) for side in (train, test)]
        found["lnc", joined, "sum"] = lnc(summed[0], labels, summed[1])
        found["lnc", joined, "extended"] = lnc(extended[0], labels, extended[1])
    return {key: np.mean(p.argmax(axis=1) != trial.labels[trial.test]) for key, p in found.items()}


def run_curves(full: dict[str, np.ndarray], trials: list[Any]) -> dict[Any, list[float]]:
    """The errors of one run, by training size and method."""
    curves = defaultdict(list)
    for trial in trials:
        for width in trial.widths:
            for key, error in errors_at(full, trial, width).items():
                curves[trial.train_size, *key].append(error)
    return curves


def draw(full: dict[str, np.ndarray], runs: list[dict[Any, list[float]]], folder: Path) -> None:
    sizes = sorted({key[0] for key in runs[0]})
    for number in range(8):
        figure = Figure(figsize=(7.2, 5))
        for axes, size in zip(figure.subplots(2, 2).flat, sizes, strict=True):
            if number in (0, 6):
                columns = (stats.rankdata(full[name][:1000, :500], axis=0) for name in SETS[0][:2])
                axes.hist(stats.pearsonr(*columns).statistic)
                continue
            for key in [key for key in runs[0] if key[0] == size][4 * number : 4 * number + 4]:
                errors = np.array([run[key] for run in runs])
                axes.errorbar(range(errors.shape[1]), errors.mean(axis=0), errors.std(axis=0))
        for suffix in ("png", "pdf"):
            figure.savefig(folder / f"{number + 1}.{suffix}", dpi=170)
