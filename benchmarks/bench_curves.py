"""The LNC's learning curve, against refitting scikit-learn's LDA at each point."""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.harness import Case, case


def learning_curve(classes: int, per_class: int, largest: int) -> Case:
    rng = np.random.default_rng(0)
    labels = np.tile(np.arange(classes), 2 * per_class)
    points = rng.normal(size=(len(labels), 40)) + 0.5 * rng.normal(size=(classes, 40))[labels]
    train, test = np.split(cdist(points, points[: classes * largest]), 2)
    labels = labels[: len(train)]
    widths = classes * np.linspace(0, largest, 13)[1:].round().astype(int)

    def ours() -> np.ndarray:
        from dissim.classifiers.lnc import class_moments, fit_lnc

        return fit_lnc(class_moments(train, labels, classes), widths).scores(test).argmax(axis=-1)

    def refitted() -> np.ndarray:
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

        lda = LinearDiscriminantAnalysis(solver="lsqr")
        return np.array([lda.fit(train[:, :k], labels).predict(test[:, :k]) for k in widths])

    return Case(ours, {"scikit-learn's LDA": refitted})


case("Classifiers: LNC curve of 12 points, 2 × 500 objects, to 500 prototypes")(
    partial(learning_curve, 2, 500, 250)
)
case("Classifiers: LNC curve of 12 points, 100 × 30 objects, to 1,200 prototypes")(
    partial(learning_curve, 100, 30, 12)
)
