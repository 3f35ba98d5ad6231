import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import EditedNearestNeighbours, TomekLinks
from scipy.spatial.distance import cdist
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from dissim import EditingSampler, InputError, edit
from dissim.evaluation.search_costs import gaussians
from dissim.prototypes import neighbours
from dissim.prototypes.distances import CountedDistances
from dissim.prototypes.methods import EDITORS
from dissim.prototypes.neighbours import _by_tiles, k_nearest
from tests.prototypes.cases import matrices, nearest, outvoted, plain_multiedit, problem


def applied(kept, before, y, fewest=1):
    return kept if set(y[kept]) == set(y) and len(kept) >= fewest else before


@pytest.mark.parametrize("precomputed", [False, True])
@pytest.mark.parametrize("count", [1, 7, 64])
def test_neighbour_lists_across_tiles(precomputed, count):
    words = [f"{number:b}" for number in np.random.default_rng(0).integers(4000, size=700)]
    distances = CountedDistances(words, "levenshtein")
    D = distances.matrix()
    if precomputed:
        D += np.tri(len(D))
        distances = CountedDistances(D.copy(), "precomputed")
    np.fill_diagonal(D, np.inf)
    indices, values = _by_tiles(distances, count)
    assert np.array_equal(indices, np.argsort(D, kind="stable")[:, :count])
    assert np.array_equal(values, np.sort(D)[:, :count])


@pytest.mark.parametrize("values", [2, 30, 60, 10**6])
def test_the_tree_breaks_ties_as_the_tiles_do(values):
    X = np.random.default_rng(0).integers(values, size=(2500, 2))
    tree, tiles = CountedDistances(X, "euclidean"), CountedDistances(X, "euclidean")
    assert np.array_equal(k_nearest(tree, 3), _by_tiles(tiles, 3)[0])
    assert (tree.calls < tiles.calls) == (values > 2)


@given(matrices(), st.integers(1, 5))
def test_voting_editors_follow_their_definitions(data, k):
    D, y = data
    everything = list(range(len(y)))

    def kept(name):
        return edit(name, D, y, measure="precomputed", neighbours=k).kept.tolist()

    def survivors(objects, *ks):
        return [x for x in objects if not any(outvoted(D, y, x, objects, each) for each in ks)]

    assert kept("wilson") == applied(survivors(everything, k), everything, y)
    assert kept("all_knn") == applied(survivors(everything, *range(1, k + 1)), everything, y)
    left = everything
    while (fewer := applied(survivors(left, k), left, y, k + 1)) != left:
        left = fewer
    assert kept("repeated_wilson") == left


def test_repeated_wilson_renews_lists_that_run_out():
    generator = np.random.default_rng(0)
    X, y = generator.normal(size=(300, 2)), generator.integers(4, size=300)
    D, left = cdist(X, X), list(range(300))
    while (fewer := [x for x in left if not outvoted(D, y, x, left, 3)]) != left:
        left = fewer
    result = edit("repeated_wilson", D, y, measure="precomputed")
    assert result.distance_calls > D.size
    assert result.kept.tolist() == left


@given(matrices())
def test_tomek_links_follow_their_definition(data):
    D, y = data
    everything = list(range(len(y)))
    closest = [nearest(D, x, set(everything) - {x}) for x in everything]
    kept = [x for x in everything if closest[closest[x]] != x or y[closest[x]] == y[x]]
    assert edit("tomek", D, y, measure="precomputed").kept.tolist() == applied(kept, everything, y)


@given(matrices(), st.sampled_from([1, None]))
def test_condensing_follows_hart(data, max_passes):
    D, y = data
    order = np.random.default_rng(3).permutation(len(y))
    store = [order[0]]
    for _ in range(max_passes or len(y)):
        size = len(store)
        for x in order:
            if x not in store and y[nearest(D, x, store)] != y[x]:
                store.append(x)
        if len(store) == size:
            break
    result = edit("condense", D, y, measure="precomputed", random_state=3, max_passes=max_passes)
    assert result.kept.tolist() == sorted(store)


def test_condensing_after_multiedit_classifies_all_that_multiedit_kept():
    X, y = gaussians(400, 3, 0)
    edited, both = edit("multiedit", X, y), edit("multiedit_condense", X, y)
    assert set(both.kept) < set(edited.kept)
    classifier = KNeighborsClassifier(1).fit(X[both.kept], y[both.kept])
    assert classifier.score(X[edited.kept], y[edited.kept]) == 1
    assert np.array_equal(np.flatnonzero(both.removed_by < 0), both.kept)
    assert set(both.removed_by[edited.kept]) <= {-1, *both.kept}


@pytest.mark.parametrize("dimension", [2, 20])
@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("wilson", EditedNearestNeighbours(sampling_strategy="all", kind_sel="mode")),
        ("tomek", TomekLinks(sampling_strategy="all")),
    ],
)
def test_agreement_with_imbalanced_learn(name, peer, dimension):
    X, y = gaussians(1500, dimension, 0)
    peer.fit_resample(X, y)
    assert np.array_equal(edit(name, X, y).kept, np.sort(peer.sample_indices_))


@pytest.mark.parametrize("name", EDITORS)
def test_a_measure_and_its_matrix_give_one_result(name):
    X, y = problem("gaussian", 600, 3, 0)
    direct, given = edit(name, X, y), edit(name, cdist(X, X), y, measure="precomputed", n_jobs=1)
    assert 0 < len(direct.kept) < len(y)
    assert np.array_equal(direct.kept, given.kept)


@pytest.mark.parametrize("name", EDITORS)
def test_tiny_sets_keep_every_class(name):
    for count in (1, 2, 3, 4):
        X, y = np.arange(count * 1.0)[:, None], np.arange(count) % 2
        assert set(y[edit(name, X, y).kept]) == set(y)


@pytest.mark.parametrize("name", EDITORS)
def test_samplers_in_a_pipeline(name):
    X, y = gaussians(300, 2, 0)
    scores = [
        cross_val_score(make_pipeline(sampler, KNeighborsClassifier(1)), X, y, cv=3).mean()
        for sampler in (EditingSampler(name), "passthrough")
    ]
    assert scores[0] > 0.7
    assert name != "multiedit" or scores[0] > scores[1]


@pytest.mark.parametrize("name", ["wilson", "condense", "multiedit_condense"])
def test_a_sampler_keeps_tables_and_protected_classes(name):
    X, y = gaussians(200, 2, 0)
    table = pd.DataFrame(X, index=np.arange(200)[::-1], columns=["a", "b"])
    labels = pd.Series(np.where(y, "rare", "common"), index=table.index)
    sampler = EditingSampler(name, protect=["rare"])
    kept, kept_labels = sampler.fit_resample(table, labels)
    assert kept.equals(table.iloc[sampler.sample_indices_])
    assert (kept_labels == "rare").sum() == 100 > (kept_labels == "common").sum()
    with pytest.raises(InputError, match="no object has"):
        EditingSampler(protect=["rarer"]).fit(table, labels)


def awkward_vectors(kind):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(900, 70))
    if kind == "whole numbers":
        return np.round(3 * X)
    if kind == "near ties":
        return X[np.arange(900) // 3] * (1 + 1e-7 * generator.normal(size=X.shape))
    if kind == "a few duplicates":
        X[:4] = X[4]
        X[5:8] = X[4] + 1
    if kind == "far clusters":
        X[:450] += 1e5
    return 1e30 * (X + 1e6) if kind == "huge" else X


@pytest.mark.parametrize(
    "kind", ["plain", "whole numbers", "near ties", "a few duplicates", "far clusters", "huge"]
)
def test_float32_screening_changes_no_neighbour(kind, monkeypatch):
    monkeypatch.setattr(neighbours, "FEWEST_SCREENED", 0)
    X = awkward_vectors(kind)
    D, distances = cdist(X, X) + np.diag(np.full(900, np.inf)), CountedDistances(X, "euclidean")
    assert (neighbours._screened(distances, 20) is None) == (kind == "far clusters")
    lists, lower, upper = neighbours.bounded_neighbours(distances, 20)
    listed = np.take_along_axis(D, lists, axis=1)
    assert (lower <= listed).all() and (listed <= upper).all()
    assert (np.sort(D)[:, :20] >= lower).all()
    for spare in 1, 13:
        monkeypatch.setattr(neighbours, "SPARE", spare)
        assert np.array_equal(k_nearest(distances, 3), np.argsort(D, kind="stable")[:, :3])
    y = (X[:, 0] > np.median(X[:, 0])).astype(int)
    screened, plain = edit("multiedit", X, y, algorithm="ranked"), plain_multiedit(D, y)
    assert screened.kept.tolist() == plain[0]


def test_an_unknown_option_is_named_with_the_known_ones():
    with pytest.raises(InputError, match="has no option 'k'; it has measure, neighbours"):
        edit("wilson", np.eye(4), [0, 0, 1, 1], k=3)
