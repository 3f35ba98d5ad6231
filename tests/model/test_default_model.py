import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_classification

from dissim import Dataset, DissimilarityClassifier, InputError, load_builtin
from dissim.datasets.store import open_store, save
from dissim.model import fitting, training
from dissim.model.training import train
from tests.model.shapes import silhouettes


@pytest.fixture(params=["whole", "streamed"])
def either_way(request, monkeypatch):
    """Run a test on both ways of fitting."""
    if request.param == "streamed":
        monkeypatch.setattr(fitting, "MOST_PROTOTYPES", 150)
        monkeypatch.setattr(fitting, "BLOCK_ROWS", 128)
        monkeypatch.setattr(training, "SAMPLE", (100, 200))


def matrices(count=60, names=("a", "b")):
    rng, labels = np.random.default_rng(0), np.arange(count) % 2
    points = rng.normal(size=(count, 3)) + 2.5 * labels[:, None]
    noise = rng.normal(size=(count, 3))
    objects = np.stack([cdist(noise, noise), cdist(points, points, "cityblock")], axis=-1)
    ids = np.char.add("o", np.arange(count).astype(str))
    return Dataset("matrices", objects, labels.astype(str), ids, matrices=names, columns=ids)


def error(model, data, rows):
    return np.mean(model.classes[model.posteriors(data, rows).argmax(axis=1)] != data.labels[rows])


def test_digits_are_classified_alike_on_any_threads_and_from_a_store(either_way, tmp_path):
    data = load_builtin("digits", classes=[3, 5, 8], per_class=250)
    known, new = np.arange(0, 750, 2), np.arange(1, 750, 2)
    model = train(data, known, n_jobs=1)
    assert error(model, data, new) < 0.025
    save(data, tmp_path / "store")
    stored = open_store(tmp_path / "store")
    other = train(stored, known, n_jobs=3)
    np.testing.assert_array_equal(
        model.posteriors(data, n_jobs=1), other.posteriors(stored, n_jobs=3)
    )
    assert json.loads(json.dumps(model.summary, allow_nan=False)) == other.summary


@pytest.mark.parametrize(
    ("classes", "per_class", "options"),
    [
        (5, 1, {}),
        (100, 2, {}),
        (6, 10, {"side": 16}),
        (4, 5, {"side": 500}),
        (6, 10, {"vary": "turned"}),
        *((2, 10, {"vary": vary}) for vary in ("size", "slant", "aspect")),
    ],
)
def test_silhouettes(classes, per_class, options):
    model = DissimilarityClassifier().fit(*silhouettes(classes, per_class, **options))
    assert model.score(*silhouettes(classes, 100 // classes, seed=1, **options)) >= 0.95


def test_images_may_have_any_scale_of_ink():
    digits = load_digits()
    model = DissimilarityClassifier().fit(digits.images[:300], digits.target[:300])
    new = digits.images[300:500]
    assert model.score(new, digits.target[300:500]) > 0.85
    np.testing.assert_array_equal(model.predict_proba(new), model.predict_proba(new / 16))


def test_noisy_unbalanced_features_of_any_scale_give_calibrated_confidences(either_way):
    X, y = make_classification(4600, 20, weights=[0.8], flip_y=0.2, random_state=0)
    X = np.c_[X * 10.0 ** np.arange(-10, 10), np.full(len(X), 0.1)]
    model = DissimilarityClassifier().fit(X[:600], y[:600])
    score = model.score(X[600:], y[600:])
    assert score > np.mean(y == 0) + 0.06
    assert abs(model.predict_proba(X[600:]).max(axis=1).mean() - score) < 0.05


@pytest.mark.parametrize("copies", ["equal", "grouped"])
def test_copies_of_random_labels_do_not_look_learnable(copies, either_way):
    rng, groups = np.random.default_rng(0), np.tile(np.arange(200), 3)
    X, y = rng.normal(size=(200, 8))[groups], rng.integers(0, 2, 200)[groups]
    if copies == "grouped":
        X = X + rng.normal(0, 1e-3, X.shape)
    model = DissimilarityClassifier().fit(X, y, groups if copies == "grouped" else None)
    assert model.summary_["validation_error"] > 0.25
    assert model.predict_proba(rng.normal(size=(300, 8))).max(axis=1).mean() < 0.75


def test_a_group_for_each_class_cannot_be_validated_but_is_learned(either_way):
    y = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 2)) + 6 * y[:, None]
    model = DissimilarityClassifier().fit(X, y, groups=y)
    assert model.summary_["validation_error"] is None
    assert model.score(X + 0.1, y) == 1


@pytest.mark.parametrize("sizes", [(1, 2), (2, 2), (1, 50), (1, 2, 2), (400, 20, 3), (200, 200, 1)])
def test_rare_classes_are_predicted(sizes):
    rng, y = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    means, truth = rng.normal(0, 5, (len(sizes), 6)), np.arange(150) % len(sizes)
    model = DissimilarityClassifier().fit(rng.normal(means[y]), y)
    assert model.score(rng.normal(means[truth]), truth) > 0.97


@given(st.integers(0, 999), st.integers(2, 12), st.integers(1, 3), st.booleans())
def test_tiny_tied_data_always_gives_posteriors(seed, count, levels, precomputed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, levels, (count, count)), np.r_[0, 1, rng.integers(0, 4, count - 2)]
    model = DissimilarityClassifier("precomputed" if precomputed else "auto").fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X + 1).sum(axis=1), 1)


def test_strings(either_way):
    rng, y = np.random.default_rng(0), np.arange(400) % 3
    roots = rng.integers(0, 4, (3, 30))[y]
    codes = np.where(rng.random(roots.shape) < 0.3, rng.integers(0, 4, roots.shape), roots)
    words = ["".join("ACGT"[code] for code in row if rng.random() < 0.9) for row in codes]
    model = DissimilarityClassifier().fit(["", *words[:200]], [0, *y[:200]])
    assert model.score(words[200:], y[200:]) > 0.95


def test_nothing_outside_the_rows_reaches_a_matrix_model(either_way):
    data, known, new = matrices(400), np.arange(100, 400), np.arange(100)
    model = train(data, known)
    assert error(model, data, new) < 0.06
    assert model.summary["description"].count(" b") >= 1
    hidden = data.objects.copy()
    hidden[new] = hidden[:, new] = np.nan
    other = train(replace(data, objects=hidden), known)
    np.testing.assert_array_equal(model.posteriors(data), other.posteriors(data))


def test_matrices_and_prototypes_are_matched_by_name():
    data = matrices()
    model = train(data)
    turned = replace(
        data, objects=data.objects[:, ::-1, ::-1], columns=data.columns[::-1], matrices=("b", "a")
    )
    np.testing.assert_array_equal(model.posteriors(turned), model.posteriors(data))
    with pytest.raises(InputError, match="1 of the model's prototypes: o0"):
        model.posteriors(replace(data, objects=data.objects[:, 1:], columns=data.columns[1:]))
    with pytest.raises(InputError, match=r"needs the matrices .*b"):
        model.posteriors(replace(data, matrices=("a", "c")))


def test_letter_case_is_ignored_where_that_is_unambiguous():
    X = np.random.default_rng(0).normal(size=(20, 3))
    labels, names = (X[:, 0] > 0).astype(str), np.arange(20).astype(str)
    data = Dataset("vectors", X, labels, names, columns=np.array(["Width", "t", "T"]))
    model = train(data)
    other = replace(data, objects=X[:, ::-1], columns=np.array(["T", "t", "WIDTH"]))
    np.testing.assert_array_equal(model.posteriors(other), model.posteriors(data))
    for columns, missing in (["Width", "t", "x"], "T"), (["width", "WIDTH", "t", "T"], "Width"):
        with pytest.raises(InputError, match=f"features: {missing}$"):
            model.posteriors(replace(data, columns=np.array(columns)))


@pytest.mark.parametrize("name", ["rings", "gradient", "distortion", "blurred_fit"])
def test_views_and_presets_are_taken_by_name(name):
    data = load_builtin("digits", classes=[0, 1], per_class=10)
    model = train(data, np.arange(0, 20, 2), representations=[name])
    assert list(model.summary["representations"]) == [name]
    assert error(model, data, np.arange(1, 20, 2)) <= 0.2


def test_a_bad_prototype_is_named():
    X = np.random.default_rng(0).random((600, 3))
    X[400] = -1
    with pytest.raises(InputError, match="object 400 has a negative"):
        DissimilarityClassifier(["bray_curtis"]).fit(X, np.arange(600) % 2)


def test_unnamed_columns_must_be_as_many_as_in_training():
    data = replace(matrices(), columns=None)
    wider = replace(data, labels=None, objects=np.hstack([data.objects[:, :1], data.objects]))
    with pytest.raises(InputError, match="60 prototypes, but the data has 61"):
        train(data).posteriors(wider)


def test_a_rectangular_matrix_is_learned_from_its_rows():
    data = matrices(200)
    D, y = data.objects[:, :6], data.labels
    assert (
        DissimilarityClassifier("precomputed").fit(D[:100], y[:100]).score(D[100:], y[100:]) > 0.9
    )


def test_a_function_of_series_of_unequal_length():
    series = [np.full(3 + k % 4, k % 2 + k / 100) for k in range(20)]
    model = DissimilarityClassifier([lambda a, b: abs(a.mean() - b.mean())])
    assert model.fit(series[:10], [0, 1] * 5).score(series[10:], [0, 1] * 5) == 1


@pytest.mark.parametrize("representations", ["auto", ["hamming"]])
def test_a_blank_image_is_named(representations):
    data = load_builtin("digits", classes=[0, 1], per_class=300)
    model = train(data, np.arange(0, 600, 30), representations=representations)
    data.objects[570] = 0
    with pytest.raises(InputError, match=f"{data.names[570]} has no ink"):
        model.posteriors(data, np.arange(10, 600))
    with pytest.raises(InputError, match=f"{data.names[570]} has no ink"):
        train(data, np.arange(0, 600, 30), representations=representations)


def test_one_class_and_the_wrong_kind_are_refused():
    with pytest.raises(InputError, match="2 to 1,000 classes, not 1"):
        train(matrices(), np.arange(0, 60, 2))
    with pytest.raises(InputError, match="classifies matrices, but was given images"):
        train(matrices()).posteriors(load_builtin("digits", per_class=1))
