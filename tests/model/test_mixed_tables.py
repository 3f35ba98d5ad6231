import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_score

from dissim import (
    Dataset,
    DissimilarityClassifier,
    InputError,
    get_representation,
    load,
    load_model,
)
from dissim.datasets import store
from dissim.measures.column_weights import _squared_slopes


def draw(count, seed):
    """The label follows a category and a number together, and neither alone."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.lognormal(size=(count, 5))).add_prefix("x")
    table["colour"] = rng.choice(["red", "blue"], count)
    table["code"] = pd.Categorical(rng.integers(5, size=count))
    table.loc[rng.random(count) < 0.1, ["x3", "code"]] = np.nan
    return table, np.where((table.colour == "red") ^ (table.x0 > 1), "yes", "no")


@pytest.fixture(scope="module")
def model():
    return DissimilarityClassifier().fit(*draw(400, 0))


def test_columns_that_matter_only_together_are_found(model):
    assert model.kind_ == "tables"
    assert model.score(*draw(400, 1)) > 0.92


def test_a_saved_model_reads_new_categories_gaps_and_other_spellings(model, tmp_path):
    table, _ = draw(6, 2)
    table.loc[0, "colour"], table.loc[1, "x0"], table.loc[2, "colour"] = "green", np.nan, None
    model.save(tmp_path / "m.dissim")
    loaded = load_model(tmp_path / "m.dissim")
    typed = table.assign(colour=table.colour.str.upper(), notes="", age="unknown")
    typed.iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    new = load(tmp_path / "new.csv", labelled=False, **loaded.reading_options({}))
    assert np.allclose(loaded.posteriors(new), model.predict_proba(table), atol=1e-5)
    with pytest.raises(InputError, match="object 0 has 'tall' where a number belongs"):
        model.predict(table.assign(x1="tall"))


def test_a_model_of_numbers_puts_a_new_gap_at_the_centre():
    X = np.random.default_rng(0).normal(size=(41, 3))
    model = DissimilarityClassifier(["standardised"]).fit(X, X[:, 0] > 0).model_
    rows = np.array([[1, np.nan, 0], [1, np.median(X[:, 1]), 0]])
    first, second = model.posteriors(Dataset("tables", rows, None, np.array(["a", "b"])))
    assert np.allclose(first, second)


def test_steps_measure_the_difference_in_rank():
    ranks = np.arange(121)
    D = get_representation("steps").pairwise(np.exp(ranks / 10)[:, None])
    assert np.allclose(D[::10, ::10] ** 2, 4 * abs(ranks - ranks[:, None])[::10, ::10] / 120)


def test_the_slopes_match_finite_differences():
    rng = np.random.default_rng(0)
    X, targets = rng.normal(size=(20, 3)), rng.normal(size=(20, 2))

    def squares(points):
        return np.square(points[:, None] - X).sum(axis=2)

    def kernel(points):
        return np.exp(-squares(points) / squares(X).mean())

    weights = np.linalg.solve(kernel(X) + 0.5 * np.eye(20), targets)
    changes = [(kernel(X + step) - kernel(X - step)) @ weights for step in 1e-5 * np.eye(3)]
    expected, found = np.square(changes).sum(axis=(1, 2)), _squared_slopes(X, targets)
    assert np.allclose(found / found.sum(), expected / expected.sum())


def test_credit_is_stored_whole_and_does_as_well_as_boosting(real_data, tmp_path):
    data = load(real_data / "tables/credit.csv", label_column="default")
    store.save(data, tmp_path / "store")
    assert store.open_store(tmp_path / "store").objects.tolist() == data.objects.tolist()
    table = pd.DataFrame(data.objects).infer_objects()
    table = table.astype(dict.fromkeys(table.select_dtypes("str"), "category"))
    ours = cross_val_score(DissimilarityClassifier(), data.objects, data.labels, cv=3)
    theirs = cross_val_score(HistGradientBoostingClassifier(), table, data.labels, cv=3)
    assert ours.mean() > theirs.mean() - 0.01
