import numpy as np
import pytest

import dissim
from dissim import InputError

LABELS = np.arange(20) % 2
NOISE = np.random.default_rng(0).uniform(-0.3, 0.3, (20, 6, 3))
OBJECTS = {
    "signed series": NOISE + LABELS[:, None, None],
    "positive series": NOISE + 0.3 + LABELS[:, None, None],
    "volumes": (NOISE + LABELS[:, None, None]).reshape(20, 3, 3, 2),
    "whole numbers": (1000 * NOISE[:, 0]).astype(int) + 1000 * LABELS[:, None],
    "with gaps": np.c_[NOISE[:, 0] + LABELS[:, None], np.full(20, np.nan)],
    "sets": [{label, 10 + k} for k, label in enumerate(LABELS.tolist())],
}
ESTIMATORS = {
    "model": lambda measure: dissim.DissimilarityClassifier([measure]),
    "nearest": dissim.NearestPrototypeClassifier,
    "neighbours": dissim.NeighboursClassifier,
    "parzen": dissim.ParzenClassifier,
    "combiner": lambda measure: dissim.TrainedCombiner([("k", dissim.ParzenClassifier(measure))]),
}


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("form", OBJECTS)
def test_ones_own_measure_gets_the_objects_unchanged(form, estimator):
    objects, seen = OBJECTS[form], set()

    def identity(each):
        return frozenset(each) if form == "sets" else (each.dtype, each.shape, each.tobytes())

    def measure(a, b):
        seen.update([identity(a), identity(b)])
        return len(a ^ b) if form == "sets" else np.nansum(abs(a - b))

    fitted = ESTIMATORS[estimator](measure).fit(objects[:14], LABELS[:14])
    assert fitted.score(objects[14:], LABELS[14:]) == 1
    assert seen == set(map(identity, objects))


def test_a_kind_overrides_what_the_objects_look_like():
    # Arrays of two columns are taken for point sets.
    strips = np.zeros((20, 8, 2))
    strips[:, 2:5, 0] = strips[LABELS == 1, 4, 1] = 1
    assert dissim.DissimilarityClassifier().fit(strips, LABELS).kind_ == "points"
    model = dissim.DissimilarityClassifier(kind="images").fit(strips, LABELS)
    assert (model.model_.kind, model.score(strips, LABELS)) == ("images", 1)
    rule = dissim.NearestPrototypeClassifier("hamming", kind="images").fit(strips, LABELS)
    assert rule.score(7 * strips, LABELS) == 1


@pytest.mark.parametrize(
    ("kind", "message"),
    [("imgs", "kind must be one of"), ("strings", "not a string"), ("arrays", "need a measure")],
)
def test_a_wrong_kind_is_named(kind, message):
    with pytest.raises(InputError, match=message):
        dissim.DissimilarityClassifier(kind=kind).fit(NOISE, LABELS)
