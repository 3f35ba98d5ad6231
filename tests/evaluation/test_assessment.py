import io

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

from dissim import Dataset, get_representation, load_builtin
from dissim.datasets.groups import copy_sets
from dissim.evaluation.assessment import assess, fold_splits
from dissim.evaluation.design import Protocol, draw_trials, index_objects
from dissim.evaluation.distances import StudyDistances
from dissim.evaluation.predictions import Predictions
from dissim.evaluation.splits import flip_labels
from dissim.evaluation.statistics import error_interval, proportion_interval


def dataset(objects, labels, kind="vectors", **more):
    return Dataset(kind, objects, labels.astype(str), np.arange(len(labels)).astype(str), **more)


def assessed(data, *, with_variations=False, n_jobs=1):
    index = index_objects(data, [len(data)] * 20, 0)
    options = {
        "representations": "auto",
        "max_prototypes": None,
        "random_state": 0,
        "n_jobs": n_jobs,
    }
    found = assess(data, index, fold_splits(index, 3, 0), options, with_variations=with_variations)
    return found, Predictions.join(found["splits"], index.labels)


def gaussians(count, apart, rare=0.5):
    rng = np.random.default_rng(0)
    labels = (rng.random(count) < rare) * 1
    return rng.normal(size=(count, 4)) + np.outer(labels, [apart, 0, 0, 0]), labels


def test_forks_and_threads_change_no_assessment():
    data = dataset(*gaussians(660, 2))
    (one, alone), (many, shared) = (assessed(data, with_variations=True, n_jobs=k) for k in (1, 6))
    assert np.array_equal(alone.confidence, shared.confidence)
    assert one["variations"] == many["variations"]


def test_noise_is_called_no_better_than_chance():
    found = assessed(dataset(*gaussians(200, 0)))[0]["performance"]
    assert not found["informative"]
    assert "no better than chance" in found["sentence"]


def test_a_rare_class_that_is_only_ranked_is_told_from_chance():
    found, held_out = assessed(dataset(*gaussians(900, 1.3, rare=0.08)))
    performance = found["performance"]
    assert (performance["informative"], performance["beats_majority"]) == (True, False)
    assert performance["majority"] == pytest.approx(held_out.labels.mean())
    scores = np.where(held_out.labels, held_out.own_posterior, 1 - held_out.own_posterior)
    within = [held_out.split == split for split in range(3)]
    expected = np.mean([roc_auc_score(held_out.labels[own], scores[own]) for own in within])
    assert performance["auc"] == pytest.approx(expected, abs=0.005)
    assert not len(found["doubtful"])


def test_the_interval_counts_groups_whose_objects_err_together_once():
    wrong = np.arange(200) < 40
    assert error_interval(wrong, np.arange(200)) == pytest.approx(
        proportion_interval(40, 200), 0.01
    )
    assert error_interval(wrong, np.arange(200) // 10) == pytest.approx(
        proportion_interval(4, 20), 0.06
    )


@pytest.mark.parametrize("share", [0, 0.1])
def test_flipped_labels_are_doubted_where_the_data_is_easy_and_none_where_it_is_hard(share):
    points, labels = gaussians(400, 6)
    flipped = flip_labels(labels, share, np.random.default_rng(1))
    found, held_out = assessed(dataset(points, flipped))
    doubted, wrong = set(held_out.rows[found["doubtful"]]), set(np.flatnonzero(flipped != labels))
    assert len(doubted - wrong) <= 2
    assert len(doubted & wrong) >= 0.8 * len(wrong)
    assert len(assessed(dataset(gaussians(400, 1)[0], flipped))[0]["doubtful"]) <= 2


def test_variations_and_a_given_test_set():
    points, labels = gaussians(160, 5)
    points[:, 1] *= 1000
    points[-1], labels[-1] = points[0], labels[0]
    data = dataset(points, labels, test=np.arange(160) >= 100)
    found, held_out = assessed(data, with_variations=True)
    assert held_out.rows.tolist() == list(range(100, 160))
    assert held_out.neighbours.max() < 100
    assert index_objects(data, [160] * 4, 0).copied.tolist() == [159]
    varied = found["variations"]
    assert varied["together"] == varied["model"] == found["performance"]["error"].value < 0.05
    assert varied["alone"]["standardised"] < 0.05 < 0.25 < varied["alone"]["euclidean"]
    assert [count for count, _ in varied["fewer"]] == [2, 5, 10, 20, 50]


def test_the_curves_of_a_table_scale_its_features_as_the_model_does():
    points, labels = gaussians(60, 9)
    data = dataset(points * [1, 1000, 1, 1], labels)
    index, every = index_objects(data, [60, 60], 0), np.arange(60)
    (trial,) = draw_trials(index, Protocol(0, 0.5, [(10, [10])]), 0)
    definitions = {"standardised": get_representation("standardised").to_dict()}
    source = StudyDistances(data, index, definitions, [], every, every).for_trial(trial)
    spreads = data.objects[trial.train].var(axis=0)
    expected = cdist(data.objects, data.objects[trial.train], "seuclidean", V=spreads)
    assert np.allclose(source["standardised"].to(trial.train).block(every), expected)


@pytest.mark.parametrize("size", [10, 60])
def test_on_a_given_split_each_run_learns_from_its_own_training_objects(size):
    points, labels = gaussians(60, 9)
    every = np.arange(60)
    data = dataset(points * np.where(every < 40, 1, 50)[:, None], labels, test=every >= 40)
    index = index_objects(data, [60] * 4, 0)
    definitions = {"standardised": get_representation("standardised").to_dict()}
    distances = StudyDistances(data, index, definitions, [], every, every)
    for run in range(2):
        (trial,) = draw_trials(index, Protocol(0, None, [(size, [5])]), run)
        found = distances.for_trial(trial)["standardised"].to(trial.prototypes).block(trial.test)
        spreads = data.objects[trial.train].var(axis=0)
        pairs = data.objects[trial.test], data.objects[trial.prototypes]
        assert np.allclose(found, cdist(*pairs, "seuclidean", V=spreads))


def test_equal_rows_are_copies_only_where_chance_cannot_explain_them():
    rng = np.random.default_rng(0)
    for values, copies in (rng.integers(3, size=(100, 4)), False), (rng.random((100, 3)), True):
        found = copy_sets(dataset(np.tile(values, (2, 1)) * 1.0, np.zeros(200)))
        assert found.tolist() == [*range(100), *(range(100) if copies else range(100, 200))]


def test_near_copies_of_images_are_found_and_similar_images_are_not():
    def resaved(image, scale, quality):
        file, side = io.BytesIO(), round(len(image) * scale)
        Image.fromarray(image).resize((side, side)).save(file, "JPEG", quality=quality)
        return np.array(Image.open(file))

    digits = list(load_builtin("digits", classes=[1, 8], per_class=50).objects)
    changes = (1, 40), (2, 90), (0.6, 90)
    images = digits + [resaved(image, *change) for change in changes for image in digits]
    assert copy_sets(dataset(images, np.zeros(400), "images")).tolist() == [*range(100)] * 4
