from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from dissim import InputError, load
from dissim.model.training import train

RNG = np.random.default_rng(0)
LABELS = np.array(["oak", "elm", "elm"] * 8)
POINTS = RNG.normal(size=(24, 3)).round(3) + 5 * (LABELS == "oak")[:, None]
D = cdist(POINTS, POINTS)
NAMES = np.array([f"S{k}" for k in range(24)])
SHUFFLE = RNG.permutation(24)
FEATURES = pd.DataFrame(POINTS, columns=list("uvw"))


@pytest.mark.parametrize("title", ["id", "specimen", "#SampleID"])
@pytest.mark.parametrize("keys", [NAMES, RNG.choice(10**6, 24, replace=False), SHUFFLE + 1])
@pytest.mark.parametrize("key_first", [True, False])
def test_a_key_is_found_under_any_title_and_is_no_feature(title, keys, key_first):
    FEATURES.assign(**{title: keys}).to_csv("t.csv", index=False)
    labels = pd.DataFrame({title: keys, "tree": LABELS}).iloc[SHUFFLE]
    labels.iloc[:, :: 1 if key_first else -1].to_csv("y.csv", index=False)
    data = load("t.csv", labels="y.csv")
    assert (data.labels.tolist(), data.columns.tolist()) == (LABELS.tolist(), list("uvw"))
    assert data.names.tolist() == keys.astype(str).tolist()
    new = load("t.csv", labelled=False, **data.reading)
    assert (new.names.tolist(), new.objects.tolist()) == (data.names.tolist(), POINTS.tolist())


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(LABELS),
        "diagnosis\n" + "\n".join(LABELS),
        pd.Series(LABELS).to_csv(),
        pd.Series(LABELS).to_csv(index=False),
        '"","x"\n' + "".join(f'"{k}","{label}"\n' for k, label in enumerate(LABELS, 1)),
        '"x"\n' + "".join(f'"{k}" "{label}"\n' for k, label in enumerate(LABELS, 1)),
    ],
    ids=["bare", "titled", "pandas", "pandas without index", "write.csv", "write.table"],
)
@pytest.mark.parametrize("names", [NAMES, np.arange(24), np.arange(1, 25)])
def test_a_column_of_labels_is_taken_in_order(text, names):
    pd.DataFrame(D, names, names).to_csv("d.csv")
    Path("y.csv").write_text(text)
    data = load("d.csv", labels="y.csv")
    assert data.labels.tolist() == LABELS.tolist()
    assert data.names.tolist() == data.columns.tolist() == names.astype(str).tolist()


@pytest.mark.parametrize("start", [0, 1])
def test_row_numbers_that_might_be_names_need_a_word(start):
    pd.DataFrame(D, SHUFFLE + start, SHUFFLE + start).to_csv("d.csv")
    pd.DataFrame({"x": LABELS}, np.arange(24) + start).to_csv("y.csv")
    with pytest.raises(InputError, match=r"--match names.*--match order"):
        load("d.csv", labels="y.csv")
    assert load("d.csv", labels="y.csv", match="order").labels.tolist() == LABELS.tolist()
    assert load("d.csv", labels="y.csv", match="names").labels.tolist() == LABELS[SHUFFLE].tolist()


def test_metadata_may_have_more_samples_or_fewer_but_not_both():
    pd.DataFrame(D, NAMES, NAMES).to_csv("d.tsv", sep="\t")
    rows = [f"{NAMES[k]}\t{k % 5}\t{LABELS[k]}\n" for k in range(24)]
    top, extra = "sample-id\tday\tsite\n#q2:types\tnumeric\tcategorical\n", "S99\t1\tash\n"

    def read(lines, **options):
        Path("m.tsv").write_text(top + "".join(lines))
        return load("d.tsv", labels="m.tsv", label_column="site", **options)

    assert read([extra, *rows[::-1]]).labels.tolist() == LABELS.tolist()
    for data in read(rows[1:]), read([extra, *rows[1:]], match="names"):
        assert data.names.tolist() == data.columns.tolist() == NAMES[1:].tolist()
        np.testing.assert_allclose(data.objects, D[1:, 1:])
    with pytest.raises(InputError, match=r"'S0' is in d.tsv but not in m.tsv, which has 'S99'"):
        read([extra, *rows[1:]])
    with pytest.raises(InputError, match="--match order"):
        read([row.replace("S", "T") for row in rows])


def test_one_label_serves_all_the_rows_of_a_patient():
    patients = np.array([f"P{k % 6}" for k in range(24)])
    FEATURES.assign(PatientID=patients).to_csv("t.csv", index=False)
    pd.DataFrame({"code": patients[:6], "label": LABELS[:6]})[::-1].to_csv("y.csv", index=False)
    data = load("t.csv", labels="y.csv")
    assert (data.labels.tolist(), data.groups.tolist()) == (LABELS.tolist(), patients.tolist())


def test_samples_as_columns():
    turned = FEATURES.set_axis(NAMES).T.assign(taxonomy=["k__A", "k__B", "k__B"])
    text = turned.to_csv(sep="\t", index_label="#OTU ID")
    Path("otu.txt").write_text("# Constructed from biom file\n" + text)
    pd.DataFrame({"#SampleID": NAMES, "Var": LABELS})[::-1].to_csv("y.csv", index=False)
    FEATURES.assign(label=LABELS).set_axis(NAMES).T.to_csv("with labels.csv")
    for data in load("otu.txt", labels="y.csv"), load("with labels.csv", transpose=True):
        assert (data.objects.tolist(), data.columns.tolist()) == (POINTS.tolist(), list("uvw"))
        assert (data.labels.tolist(), data.names.tolist()) == (LABELS.tolist(), NAMES.tolist())
        assert load("otu.txt", labelled=False, **data.reading).objects.tolist() == POINTS.tolist()


@pytest.mark.parametrize("unlabelled", [0, 3])
def test_new_columns_without_names_are_in_the_order_of_training(unlabelled):
    np.save("d.npy", D)
    labels = np.where(np.arange(24) < unlabelled, "?", LABELS)
    pd.DataFrame({"id": SHUFFLE + 1, "label": labels}).to_csv("y.csv", index=False)
    model = train(load("d.npy", labels="y.csv"))

    def predict(path, **changes):
        new = load(path, labelled=False, **model.reading_options(changes))
        return model.classes[model.posteriors(new).argmax(axis=1)].tolist()

    assert predict("d.npy") == LABELS.tolist()
    pd.DataFrame(D, NAMES, np.arange(1, 25)).to_csv("ordered.csv")
    pd.DataFrame(D, NAMES, SHUFFLE + 1).sort_index(axis=1).to_csv("named.csv")
    with pytest.raises(InputError, match=r"--match names.*--match order"):
        predict("named.csv")
    assert predict("named.csv", match="names") == LABELS.tolist()
    assert predict("ordered.csv", match="order") == LABELS.tolist()
