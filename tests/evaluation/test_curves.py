from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from dissim import InputError
from dissim.classifiers.combiners import COMBINING_RULES
from dissim.classifiers.fusion import FUSIONS
from dissim.evaluation import curves
from dissim.evaluation.curves import CurveOptions, LncFitter, evaluate_trial
from dissim.evaluation.design import ObjectIndex, Protocol, draw_trials, needed_distances
from dissim.evaluation.editing import apply_editors
from dissim.evaluation.editing_variants import evaluate_variant
from dissim.evaluation.shards import Sharded, write_shard
from tests.classifiers.test_lnc import plain_lnc

NAMES = ["chebyshev", "cityblock", "euclidean"]
LABELS = np.repeat([0, 1, 2], 60)
EVERYONE = np.arange(180)
INDEX = ObjectIndex(np.array(list("abc")), LABELS, EVERYONE, EVERYONE, EVERYONE)
PROTOCOL = Protocol(3, 0.5, [(20, [1, 2, 4, 9]), (30, [3, 15])], all_pairs=False)
METHODS = CurveOptions(
    combinations=[NAMES],
    rules=list(COMBINING_RULES),
    fusions=["extended", *FUSIONS],
    weights={"euclidean": 3},
)


@pytest.fixture
def full():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(180, 30)) + 0.5 * rng.normal(size=(3, 30))[LABELS]
    return {name: cdist(points, points, name) for name in NAMES}


def on_disk(full, folder, shards=1):
    matrices = {}
    for name, matrix in full.items():
        paths = [folder / f"{name}-{shard}.npy" for shard in range(shards)]
        for path, rows in zip(
            paths, np.split(matrix, np.arange(1, shards) * -(-180 // shards)), strict=True
        ):
            write_shard(path, rows)
        matrices[name] = Sharded(paths, EVERYONE, EVERYONE)
    return matrices


def plain_errors(full, trial, count):
    """Every method by the book, refitted for one number of prototypes."""
    chosen = trial.prototypes[: 3 * count]
    train = {name: full[name][np.ix_(trial.train, chosen)] for name in NAMES}
    test = {name: full[name][np.ix_(trial.test, chosen)] for name in NAMES}

    def lnc(transform):
        features = transform(train)
        singular = features.shape[1] > len(features) - 3
        return np.exp(plain_lnc(features, LABELS[trial.train], transform(test), 0.01 * singular))

    def fused(merge, size, weights=(1, 1, 1)):
        pairs = list(zip(NAMES, weights, strict=True))
        return lnc(lambda d: merge([w * d[n] / size(train[n]) for n, w in pairs], axis=0))

    found = {}
    for name in NAMES:
        found["lnc", name, "none"] = lnc(lambda d, name=name: d[name])
        nearest = np.array([test[name][:, LABELS[chosen] == c].min(axis=1) for c in range(3)]).T
        found["nn", name, "none"] = (1 - nearest / nearest.sum(axis=1, keepdims=True)) / 2
    joined = "+".join(NAMES)
    for kinds in ("lnc", "nn", "lnc+nn"):
        members = np.array(
            [found[kind, name, "none"] for kind in kinds.split("+") for name in NAMES]
        )
        for rule in ("mean", "max", "min", "median"):
            found[kinds, joined, rule] = getattr(np, rule)(members, axis=0)
        found[kinds, joined, "product"] = members.prod(axis=0)
        votes = np.eye(3)[members.argmax(axis=2)].sum(axis=0)
        found[kinds, joined, "vote"] = votes + members.mean(axis=0) / 2
    for combiner, posteriors in {
        "extended": lnc(lambda d: np.hstack(list(d.values()))),
        "sum": fused(np.sum, np.max),
        "sum_equal_means": fused(np.sum, np.mean),
        "sum_per_prototype": fused(np.sum, lambda d: d.max(axis=0)),
        "weighted_sum": fused(np.sum, np.max, (1, 1, 3)),
        "max_distance": fused(np.max, np.max),
        "median_distance": fused(np.median, np.max),
    }.items():
        found["lnc", joined, combiner] = posteriors
    return {key: np.mean(p.argmax(axis=1) != LABELS[trial.test]) for key, p in found.items()}


def test_every_method_equals_a_plain_refit_at_each_point(full, tmp_path):
    trial = draw_trials(INDEX, PROTOCOL, 0)[0]
    measured = evaluate_trial(on_disk(full, tmp_path), trial, LABELS, METHODS)
    for point, count in enumerate(trial.counts):
        ours = {each.method[1:]: each.error[point] for each in measured}
        assert ours == pytest.approx(plain_errors(full, trial, count))


def test_moments_derived_from_the_widest_set_are_those_gathered_directly(full, tmp_path):
    trial, matrices = draw_trials(INDEX, PROTOCOL, 0)[0], on_disk(full, tmp_path)
    joint = replace(METHODS, combinations=[NAMES[::-2], NAMES])
    direct = replace(joint, fusions=list(FUSIONS))
    fitters = [LncFitter(matrices, trial, each, 3) for each in (joint, direct)]
    for wanted in [*joint.fused(), (NAMES[1:2], "none")]:
        for (_, ours), (_, plain) in zip(*(each.fit(*wanted) for each in fitters), strict=True):
            assert ours.weights == pytest.approx(plain.weights, rel=1e-6, abs=1e-7)
            assert ours.offsets == pytest.approx(plain.offsets, rel=1e-6)


def test_shards_blocks_and_threads_change_no_error(full, tmp_path, monkeypatch):
    trial = draw_trials(INDEX, PROTOCOL, 1)[1]
    whole = evaluate_trial(on_disk(full, tmp_path), trial, LABELS, METHODS)
    monkeypatch.setattr(curves, "BLOCK_ROWS", 16)
    assert evaluate_trial(on_disk(full, tmp_path, 7), trial, LABELS, METHODS, 2) == whole


def test_changing_the_test_objects_changes_nothing_learned(full, tmp_path):
    (trial,) = draw_trials(INDEX, Protocol(3, 0.5, [(30, [30])]), 0)

    def learned(matrices, trial):
        trainer = LncFitter(matrices, trial, METHODS, 3)
        fits = [rules for each in METHODS.fused() for _, rules in trainer.fit(*each)]
        variants = apply_editors(
            matrices["euclidean"],
            trial,
            [2, 5],
            representation="euclidean",
            seed=0,
            editors=["multiedit", "condense"],
            selectors=["k_centres", "forward"],
            flipped_fraction=0.1,
        )
        return [vars(rules) for rules in fits], trainer.ranges, list(variants)

    before = learned(on_disk(full, tmp_path / "before"), trial)
    for matrix in full.values():
        matrix[trial.test] = matrix[:, trial.test] = 1e6
    labels = LABELS.copy()
    labels[trial.test] = 0
    after = learned(on_disk(full, tmp_path / "after"), replace(trial, labels=labels))
    np.testing.assert_equal(after, before)


def test_an_edited_nn_rule_uses_flipped_training_labels_and_true_test_labels(full, tmp_path):
    matrix = full["euclidean"]
    matrices = on_disk({"euclidean": matrix}, tmp_path)
    (trial,) = draw_trials(INDEX, Protocol(3, 0.5, [(30, [30])]), 0)
    options = {"seed": 0, "editors": ["wilson"], "selectors": [], "flipped_fraction": 0.2}
    *_, variant = apply_editors(
        matrices["euclidean"], trial, [30], representation="euclidean", **options
    )
    assert variant["name"] == "flipped+wilson"
    assert np.sum(variant["new_labels"] != LABELS[variant["flipped"]]) == 18
    seen = LABELS.copy()
    seen[variant["flipped"]] = variant["new_labels"]
    kept = np.setdiff1d(trial.train, variant["removed"])
    predicted = seen[kept[matrix[np.ix_(trial.test, kept)].argmin(axis=1)]]
    _, nearest = evaluate_variant(matrices, trial, variant, CurveOptions())
    assert nearest.error == pytest.approx([np.mean(predicted != LABELS[trial.test])])


def test_trials_follow_the_protocol():
    small, large = draw_trials(INDEX, PROTOCOL, 4)
    assert np.bincount(LABELS[small.test]).tolist() == [30] * 3
    assert np.bincount(LABELS[small.train]).tolist() == [20] * 3
    assert sorted([*large.train, *large.test]) == EVERYONE.tolist()
    assert set(small.prototypes) <= set(small.train) <= set(large.train)
    for count, width in zip(small.counts, small.widths, strict=True):
        assert np.bincount(LABELS[small.prototypes[:width]]).tolist() == [count] * 3
    assert not np.array_equal(small.test, draw_trials(INDEX, PROTOCOL, 5)[0].test)
    assert set(needed_distances(INDEX, PROTOCOL, 4)[1]) == {*small.prototypes, *large.prototypes}


def test_columns_of_test_objects_never_become_prototypes():
    index = replace(INDEX, columns=np.append(EVERYONE[::9], [180, 181]))
    for trial in draw_trials(index, PROTOCOL, 0):
        assert set(trial.prototypes) <= {*trial.train, 180, 181} & set(index.columns)


def test_a_truncated_shard_says_what_to_do(full, tmp_path):
    (path,) = on_disk(full, tmp_path)["euclidean"].shards
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(InputError, match=r"euclidean-0.npy is damaged: delete"):
        Sharded([path], EVERYONE, EVERYONE).to(EVERYONE).block(EVERYONE)
