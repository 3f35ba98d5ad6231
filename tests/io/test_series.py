import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from dissim import InputError, load
from dissim.evaluation.archive import method_means, with_published

SERIES = [[0.5, 1.5, 2.5], [1.5, 2.5, 3.5, 4.5], [2.5, 0.5], [1.5, 1.5, 0.5, 0.5]]
FORMS = {
    "a_TRAIN.tsv": "1 .5 NaN 2.5 NaN;2 1.5 2.5 3.5 4.5;1 2.5 .5 NaN NaN;2 1.5 1.5 .5 .5",
    "ragged.txt": "1.0e+00 .5 1.5 2.5;2.0e+00 1.5 2.5 3.5 4.5;1.0 2.5 .5;2.0 1.5 1.5 .5 .5",
    "t.csv": "id,a,b,c,d,label;w,.5,,2.5,,1;x,1.5,2.5,3.5,4.5,2;y,2.5,.5,,,1;z,1.5,1.5,.5,.5,2",
    "t.ts": "#;@ClassLabel True;@data;.5,?,2.5:1;1.5,2.5,3.5,4.5:2;2.5,.5:1;1.5,1.5,.5,.5:2",
}


@pytest.mark.parametrize("name", FORMS)
def test_series_of_unequal_length_with_gaps(name):
    Path(name).write_text(FORMS[name].replace(";", "\n"))
    data = load(name, kind="series")
    assert ([each[0].tolist() for each in data.objects], data.labels.tolist()) == (
        SERIES,
        list("1212"),
    )
    assert [
        each[0].tolist() for each in load(name, labelled=False, **data.reading).objects
    ] == SERIES


def test_new_series_may_lack_their_labels():
    values = np.random.default_rng(0).normal(size=(6, 5)).round(3)
    np.savetxt("t.tsv", np.c_[np.arange(6) % 2, values], "%g", "\t")
    reading = load("t.tsv", kind="series").reading
    for length in 5, 3:
        np.savetxt("new.tsv", values[:, :length], "%g", "\t")
        assert np.array_equal(
            load("new.tsv", labelled="auto", **reading).objects[:, 0], values[:, :length]
        )


def test_counts_without_a_header_and_arrays_that_could_be_images_need_a_word():
    counts = np.random.default_rng(0).integers(3, size=(8, 12))
    np.savetxt("counts.csv", counts, "%d", ",")
    with pytest.raises(InputError, match="--label-column"):
        load("counts.csv", kind="series")
    assert np.array_equal(
        load("counts.csv", kind="series", label_column=-1).objects[:, 0], counts[:, :-1]
    )
    X = np.random.default_rng(0).normal(size=(8, 3, 40))
    np.savez("x.npz", X=X, y=np.arange(8) % 2)
    with pytest.raises(InputError, match="images or time series"):
        load("x.npz")
    assert np.array_equal(load("x.npz", kind="series").objects, X)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@classLabel true a\n@data\n1,2:a\n?,?:a", "object 2 is an empty series"),
        ("@classLabel true a\n@data\n1,x:a", "line 3 is no series"),
        ("@timeStamps true\n@data\n(0,1)", "time stamps"),
    ],
)
def test_a_faulty_ts_file_is_named(text, message):
    Path("t.ts").write_text(text)
    with pytest.raises(InputError, match=message):
        load("t.ts")


def test_a_cell_of_text_among_series_is_named():
    cells = np.array([np.arange(3.0), np.arange(4.0), "abc", np.arange(5.0)], object)
    savemat("c.mat", {"X": cells, "y": [0, 1, 0, 1]})
    with pytest.raises(InputError, match="object 3 is no series"):
        load("c.mat", kind="series")


def fasta(path, headers):
    text = "".join(f">{header}\r\nac\r\nGT{'t' * k}\r\n\r\n" for k, header in enumerate(headers))
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_bytes(gzip.compress(text.encode()) if path.endswith("gz") else text.encode())
    return path


def test_fasta_takes_its_labels_from_headers_fields_a_table_or_file_names():
    pd.DataFrame({"seq": ["s3", "s2", "s1", "s0"], "label": list("baba")}).to_csv(
        "y.csv", index=False
    )
    named = fasta("named.fa", [f"s{k} some gene|{'ab'[k % 2]}" for k in range(4)])
    with pytest.raises(InputError, match="field of the header"):
        load(named)
    for data in (
        load(fasta("x.fasta.gz", "abab")),
        load(named, label_column=-1),
        load(named, labels="y.csv"),
    ):
        assert (data.objects, data.labels.tolist()) == (
            ["ACGT" + "T" * k for k in range(4)],
            list("abab"),
        )
    for name in "bound_train", "free_train", "bound_test", "free_test":
        fasta(f"set/{name}.fna", [f"{name}{k}" for k in range(2)])
    data = load("set")
    assert data.labels.tolist() == ["bound", "bound", "free", "free"] * 2
    assert (data.names[0], data.test.sum()) == ("bound_train0", 4)


def test_a_header_without_a_sequence_is_named():
    Path("x.fa").write_text(">a\nAC\n>b\n>a\nGT\n")
    with pytest.raises(InputError, match="no sequence under >b"):
        load("x.fa")


@pytest.mark.parametrize(
    "text", ["name,HC2\nbeef,20\nWine,5\n", "HC2;;set\n0,05;;Wine\n0,2;;Beef\n0,3;;Ham"]
)
def test_published_errors_are_matched_by_name_in_either_unit(text):
    Path("p.csv").write_text(text)
    rows = [{"set": name, "dissim": 0.1} for name in ("Beef", "Car", "Wine")]
    table = with_published(rows, "p.csv")
    assert np.allclose(table.HC2, [0.2, np.nan, 0.05], equal_nan=True)
    expected = {"method": "HC2", "sets": 2, "error": 0.125, "ours": 0.1, "wins": 1, "losses": 1}
    assert method_means(table)[1] == pytest.approx(expected)


@pytest.mark.parametrize("value", ["inf", "250", "-1"])
def test_a_published_error_that_cannot_be_one_is_refused(value):
    Path("p.csv").write_text(f"set,HC2\nBeef,0.2\nWine,{value}\n")
    with pytest.raises(InputError, match="HC2"):
        with_published([{"set": "Beef", "dissim": 0.1}], "p.csv")
