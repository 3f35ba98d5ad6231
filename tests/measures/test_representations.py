"""A name means one thing wherever it is used, and what it learns comes from training objects."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import dissim
from dissim import DissimilarityClassifier, DissimilarityTransformer, InputError, get_representation
from dissim.datasets.kinds import KINDS
from dissim.evaluation.design import ObjectIndex, Protocol, draw_trials
from dissim.evaluation.distances import StudyDistances, is_learned, measure_shard

LABELS = np.arange(40) % 2
EVERYONE = np.arange(40)
INDEX = ObjectIndex(np.array(["a", "b"]), LABELS, EVERYONE, EVERYONE, EVERYONE)
(TRIAL,) = draw_trials(INDEX, Protocol(0, 0.5, [(10, [10])]), 0)
DEFAULTS = [(kind, name) for kind in KINDS for name in KINDS[kind].representations]


def example(kind):
    rng = np.random.default_rng(0)
    if kind == "images":
        digits = dissim.load_builtin("digits", classes=[3, 8], per_class=20)
        objects = digits.objects[np.argsort(digits.labels)].reshape(2, 20, 63, 63)
        objects = objects.swapaxes(0, 1).reshape(40, 63, 63)
    elif kind == "photos":
        objects = [rng.integers(100 * label, 150, (9, 9, 3), np.uint8) for label in LABELS]
    elif kind == "strings":
        objects = ["".join(rng.choice(list("abcd"[label:]), 9)) for label in LABELS]
    elif kind == "series":
        objects = [rng.normal(label, 1, (1, 30)) for label in LABELS]
    elif kind == "points":
        objects = [rng.normal(label, 1, (5, 2)) for label in LABELS]
    else:
        objects = (rng.normal(size=(40, 3)) + 3 * np.outer(LABELS, [1, 0, 1])) * [1, 1e3, 1e-2]
    return dissim.Dataset(kind, objects, LABELS.astype(str), EVERYONE.astype(str))


def some(data, rows):
    return [data.objects[row] for row in rows]


def in_curves(data, definition):
    if not is_learned(definition):
        return measure_shard(data, INDEX, definition, TRIAL.test, TRIAL.train, 1)
    distances = StudyDistances(data, INDEX, {"one": definition}, [], EVERYONE, EVERYONE)
    return distances.for_trial(TRIAL)["one"].to(TRIAL.train).block(TRIAL.test)


@pytest.mark.parametrize(("kind", "name"), DEFAULTS)
def test_a_name_gives_the_same_distances_everywhere(kind, name):
    data = example(kind)
    known, new, labels = some(data, TRIAL.train), some(data, TRIAL.test), LABELS[TRIAL.train]
    representation = get_representation(name)
    expected = representation.fit(known, labels).pairwise(new, known)
    assert expected.min() > 0

    np.testing.assert_allclose(in_curves(data, representation.to_dict()), expected, rtol=1e-5)
    transformer = DissimilarityTransformer(name).fit(known, labels)
    np.testing.assert_allclose(transformer.transform(new), expected, rtol=1e-5)
    model = DissimilarityClassifier([name]).fit(known, labels).model_
    (source,) = model.rule.distance.with_objects(new).sources
    found = source.block(np.arange(len(new)))[:, : len(known)]
    np.testing.assert_allclose(found, expected, rtol=1e-3)


def test_standardising_follows_its_definition_and_learns_from_the_prototypes():
    known, new = np.split(example("vectors").objects, 2)
    expected = cdist(new, known, "seuclidean", V=known.var(axis=0))
    standardised = get_representation("standardised")
    np.testing.assert_allclose(standardised.pairwise(new, known), expected)
    np.testing.assert_allclose(standardised.against(new, standardised.prepare(known)), expected)
    fitted = standardised.fit(known)
    np.testing.assert_allclose(fitted.pairwise(new, known[:2]), expected[:, :2])


def test_a_scaling_that_needs_labels_says_so_and_gets_them_from_an_editor():
    data = example("vectors")
    with pytest.raises(InputError, match=r"fit\(objects, labels\)"):
        get_representation("relevant").pairwise(data.objects)
    relevant = get_representation("relevant")
    matrix = relevant.fit(data.objects, LABELS).pairwise(data.objects)
    direct = dissim.select("k_centres", data.objects, LABELS, 3, measure=relevant)
    given = dissim.select("k_centres", matrix, LABELS, 3, measure="precomputed")
    assert direct.tolist() == given.tolist()


@pytest.mark.parametrize("name", ["standardised", "relevant"])
def test_the_curves_learn_nothing_from_test_objects(name):
    data, definition = example("vectors"), get_representation(name).to_dict()
    moved = data.objects.copy()
    moved[TRIAL.test[1:]] *= 50
    before, after = (in_curves(each, definition) for each in (data, replace(data, objects=moved)))
    np.testing.assert_array_equal(after[0], before[0])


def test_a_profile_in_the_curves_uses_the_columns_of_training_objects_only():
    points = example("vectors").objects
    matrix = cdist(points, points)
    data = replace(example("vectors"), kind="matrices", objects=matrix)
    profiles = matrix[:, TRIAL.train]
    expected = cdist(profiles[TRIAL.test], profiles[TRIAL.train])
    np.testing.assert_allclose(in_curves(data, {"matrix": 0, "profile": True}), expected)


def test_a_representation_of_another_kind_is_refused():
    with pytest.raises(InputError, match="rings measures images, but the data is vectors"):
        DissimilarityClassifier(["rings"]).fit(example("vectors").objects, LABELS)


def test_the_series_with_other_channels_than_in_training_is_the_one_named():
    known = np.random.default_rng(0).normal(size=(4, 2, 20))
    fitted = get_representation("intervals").fit(known)
    for new in [np.ones((3, 20)), *known], np.ones((2, 3, 20)):
        with pytest.raises(InputError, match="object 0 has 3 channels, and training had 2"):
            fitted.describe(new)


def test_an_image_with_ragged_rows_is_named():
    with pytest.raises(InputError, match="object 0 is not an image"):
        get_representation("hamming").pairwise([[[1, 0], [1]]])


def test_the_tones_of_a_photograph_do_not_depend_on_the_others():
    thumbnail, photo = get_representation("thumbnail"), np.full((9, 9, 3), 0.2)
    assert np.allclose(thumbnail.describe([photo, 255 * photo]), 0.2)
    with pytest.raises(InputError, match="object 1 has values outside 0 to 255"):
        thumbnail.describe([photo, 4000 * photo])
