import numpy as np
import pytest
from hypothesis import given, settings
from scipy.spatial.distance import cdist

from dissim import InputError, select
from dissim.prototypes import methods
from tests.prototypes.cases import matrices, problem

CENTRES = np.array([[0, 0], [30, 0], [0, 30]])
CLUSTERS = np.repeat(CENTRES, 40, axis=0) + np.random.default_rng(0).normal(size=(120, 2))
ONE_CLASS = np.zeros(120)


@pytest.mark.parametrize("name", methods.SELECTORS)
@settings(max_examples=20)
@given(matrices())
def test_each_class_gives_its_share_and_nested_selections_nest(name, data):
    D, y = data
    few, many = (select(name, D, y, count, measure="precomputed") for count in (2, 9))
    assert len(set(many)) == len(many)
    assert np.array_equal(np.bincount(y[many]), np.minimum(np.bincount(y), 9))
    if name in methods.NESTED:
        assert few.tolist() == [x for label in np.unique(y) for x in many[y[many] == label][:2]]


@pytest.mark.parametrize("name", methods.SELECTORS)
def test_a_measure_and_its_matrix_give_one_selection(name):
    X, y = problem("lattice", 200, 2, 0)
    words = ["".join(f"{int(value):b}" for value in row) for row in X]
    D = methods.CountedDistances(words, "levenshtein").matrix()
    chosen = select(name, words, y, 5, measure="levenshtein")
    assert np.array_equal(chosen, select(name, D, y, 5, measure="precomputed", n_jobs=1))


@pytest.mark.parametrize("name", methods.SELECTORS[1:])
def test_three_clusters_get_a_prototype_each(name):
    assert sorted(select(name, CLUSTERS, ONE_CLASS, 3) // 40) == [0, 1, 2]


@pytest.mark.parametrize(("name", "cost"), [("k_centres", np.max), ("k_medoids", np.sum)])
def test_centres_and_medoids_are_the_best_of_their_clusters(name, cost):
    best = [
        40 * place + cost(cdist(cluster, cluster), axis=0).argmin()
        for place, cluster in enumerate(np.split(CLUSTERS, 3))
    ]
    assert sorted(select(name, CLUSTERS, ONE_CLASS, 3)) == best


def test_modes_lie_where_the_clusters_are_dense():
    modes = np.sort(select("mode_seeking", CLUSTERS, ONE_CLASS, 3))
    assert np.linalg.norm(CLUSTERS[modes] - CENTRES, axis=1).max() < 1


@given(matrices())
def test_farthest_first_takes_the_farthest(data):
    D, y = data
    chosen = select("farthest_first", D, np.zeros(len(y)), 6, measure="precomputed")
    for step in range(1, 6):
        remoteness = D[:, chosen[:step]].min(axis=1)
        assert remoteness[chosen[step]] == np.delete(remoteness, chosen[:step]).max()


@settings(max_examples=15)
@given(matrices())
def test_forward_selection_equals_trying_every_candidate(data):
    D, y = data
    nobody = np.full((len(y), 1), D.max() + (np.ptp(D) or 1))
    others = D + np.diag(np.full(len(y), np.inf))

    def cost(prototypes):
        table = np.hstack([nobody, others[:, prototypes]])
        return (np.r_[-1, y[prototypes]][table.argmin(axis=1)] != y).sum(), table.min(axis=1).sum()

    chosen = []
    for label in list(np.unique(y)) * 3:
        if free := [x for x in np.flatnonzero(y == label) if x not in chosen]:
            chosen.append(min(free, key=lambda x: cost([*chosen, x])))
    found = select("forward", D, y, 3, measure="precomputed")
    assert found.tolist() == sorted(chosen, key=lambda x: y[x])


def test_refusals(monkeypatch):
    with pytest.raises(InputError, match="the selector must be one of"):
        select("kmeans", CLUSTERS, ONE_CLASS, 3)
    with pytest.raises(InputError, match="per_class"):
        select("random", CLUSTERS, ONE_CLASS, 0)
    with pytest.raises(InputError, match="object 5 "):
        select("farthest_first", [[1.0]] * 5 + [[np.nan]], [0, 1] * 3, 2)
    monkeypatch.setattr(methods, "MOST_IN_MATRIX", 100)
    with pytest.raises(InputError, match="120 objects"):
        select("k_medoids", CLUSTERS, ONE_CLASS, 3)
