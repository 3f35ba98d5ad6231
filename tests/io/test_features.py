from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dissim import InputError, load

RNG = np.random.default_rng(0)
LABELS = np.repeat(["sick", "well"], 30)
NOISE = pd.DataFrame(RNG.normal(size=(60, 2)).round(3), columns=["u", "v"])
WITH_GAPS = np.sort(RNG.choice(90, 60, replace=False)) + 1000
PATIENTS = np.repeat(np.arange(20), 3)


def read(options=(), labels=LABELS, **columns):
    NOISE.assign(**columns, label=labels).to_csv("t.csv", index=False)
    return load("t.csv", **dict(options))


@pytest.mark.parametrize(
    ("title", "values"),
    [
        ("specimen", WITH_GAPS),
        ("X", RNG.permutation(WITH_GAPS)),
        ("code", np.r_[5000:5030, 100:130]),
        ("SUBJID", RNG.choice(10**7, 60, replace=False)),
        ("barcode", [f"AB{k}" for k in WITH_GAPS]),
    ],
)
def test_an_identifier_names_the_objects(title, values):
    data = read(**{title: values})
    assert (data.columns.tolist(), data.names.tolist()) == (["u", "v"], list(map(str, values)))


def test_an_identifier_without_a_header_is_found_again_in_new_data():
    table = NOISE.assign(label=LABELS)
    table.insert(0, "id", WITH_GAPS)
    table.to_csv("t.data", header=False, index=False)
    data = load("t.data")
    assert np.array_equal(data.objects, NOISE)
    for columns in ["id", "u", "v", "label"], ["id", "u", "v"], ["u", "v"]:
        table[columns][7:9].to_csv("new.csv", header=False, index=False)
        new = load("new.csv", labelled=False, **data.reading)
        assert np.array_equal(new.objects, NOISE[7:9])
        assert (new.names[0] == str(WITH_GAPS[7])) == ("id" in columns)


def test_whole_numbers_that_might_be_either_need_a_word():
    incomes = RNG.choice(10**6, 60, replace=False)
    assert "income" in read(income=incomes).columns
    with pytest.raises(InputError, match=r"'income'.*--name-column.*--feature-column"):
        read(income=np.sort(incomes))
    assert "income" in read({"feature_columns": "income"}, income=np.sort(incomes)).columns


@pytest.mark.parametrize("title", ["outcome", "class_id", "group"])
@pytest.mark.parametrize("values", [(0, 1), ("case", "control"), (True, False), (0.25, 7.5)])
def test_a_recoding_of_the_label_is_left_out(title, values):
    data = read(**{title: np.repeat(values, 30)})
    assert (data.columns.tolist(), data.groups) == (["u", "v"], None)
    assert f"left out {title!r} (a recoding of the label)" in data.notes[0]


@pytest.mark.parametrize(
    ("title", "values"),
    [
        ("PatientID", PATIENTS),
        ("id", PATIENTS),
        ("mouse_id", RNG.permutation(PATIENTS)),
        ("mouse", PATIENTS * 7),
        ("plant", [f"p{k}" for k in PATIENTS]),
    ],
)
def test_an_identifier_that_repeats_is_the_group(title, values):
    data = read(**{title: values})
    assert (data.columns.tolist(), data.groups.tolist()) == (["u", "v"], list(map(str, values)))


def test_measurements_that_separate_the_classes_stay():
    counts = RNG.poisson(np.repeat([3, 30], 30))
    assert read(count=counts, acid=counts % 3).columns.tolist() == ["u", "v", "count", "acid"]
    with pytest.raises(InputError, match=r"'site_id' and column 'animal_id'.*--group-column"):
        read(site_id=PATIENTS % 4, animal_id=PATIENTS)


@pytest.mark.parametrize("mark", ["", "?", "NA", "#N/A"])
def test_objects_without_a_label_are_left_out(mark):
    data = read(labels=["a", "b", mark] * 20)
    assert (data.labels.tolist(), data.names[2]) == (["a", "b"] * 20, "4")
    assert np.array_equal(data.objects[2], NOISE.iloc[3])
    assert (mark in read({"missing": "b"}, labels=["a", "b", mark] * 20).labels) == bool(mark)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["0", "1", "1.0"], ["0", "1", "1"]),
        (["1.0e+00", "007", "1.10"], ["1", "007", "1.10"]),
        (["cat", "cat", "Cat"], ["cat"] * 3),
        (["O", "o", "'o'"], ["O", "o", "o"]),
        (["AABB", "AaBb", "aabb"], ["AABB", "AaBb", "aabb"]),
    ],
)
def test_a_class_has_one_spelling(written, meant):
    assert read(labels=written * 20).labels.tolist() == meant * 20


def test_a_continuous_target_is_named():
    with pytest.raises(InputError, match="column 'label', is continuous"):
        read(labels=NOISE.u * 2)


@pytest.mark.parametrize("rival", [{"outcome": PATIENTS % 2}, {"group": LABELS}, {"ward": LABELS}])
def test_the_label_is_inferred_only_without_a_rival(rival):
    table = NOISE.assign(sex=RNG.choice(["F", "M"], 60))
    table.to_csv("t.csv", index=False)
    assert set(load("t.csv").labels) == {"F", "M"}
    table.assign(**rival).to_csv("t.csv", index=False)
    with pytest.raises(InputError, match=f"'sex', {next(iter(rival))!r}.*--label-column"):
        load("t.csv")


@pytest.mark.parametrize(("position", "place"), [(1, 0), ("-1", 2), ("2", 1)])
@pytest.mark.parametrize("header", [False, True])
def test_a_label_column_by_position(position, place, header):
    table = NOISE.copy()
    table.insert(place, "wine", PATIENTS % 3)
    table.to_csv("t.csv", header=header, index=False)
    data = load("t.csv", label_column=position)
    assert (data.labels.tolist(), data.objects.tolist()) == (
        list("000111222" * 7)[:60],
        NOISE.to_numpy().tolist(),
    )
    NOISE.to_csv("new.csv", header=header, index=False)
    assert np.array_equal(load("new.csv", labelled=False, **data.reading).objects, NOISE)


def test_categories_and_gaps_are_data():
    doors, weight = ["2", "4", "5more", "?"] * 15, ["1.5", "NA", "-", "2", ""] * 12
    data = read(doors=doors, weight=weight, remark=[f"see {k // 9 or k}" for k in range(60)][::-1])
    assert (data.kind, data.columns.tolist()) == ("tables", ["u", "v", "doors", "weight", "remark"])
    assert (
        str(data.objects[:4, 2:4].tolist())
        == "[['2', 1.5], ['4', nan], ['5more', nan], [nan, 2.0]]"
    )
    assert read({"kind": "vectors"}, doors=doors).columns.tolist() == ["u", "v"]
    with pytest.raises(InputError, match="column 'weight' is NaN or empty"):
        read({"kind": "vectors"}, weight=weight)


@pytest.mark.parametrize("header", ["", "colour,size,edible\n"])
def test_a_table_of_quoted_categories(header):
    rows = [
        f"'{'red' if k % 2 else 'blue'}','{k % 3}-9','{'yes' if k % 5 else 'no'}'"
        for k in range(20)
    ]
    Path("t.csv").write_text(header + "\n".join(rows))
    data = load("t.csv", label_column=-1)
    assert (len(data), data.objects[0].tolist(), data.labels[0]) == (20, ["blue", "0-9"], "no")


def test_quotes_as_r_escapes_them():
    Path("t.txt").write_text('"text" "label"\n"1" "say \\"hi\\"" "a"\n"2" "b" "a"\n"3" "c" "b"\n')
    assert load("t.txt").objects == ['say "hi"', "b", "c"]


def test_a_row_of_totals_is_no_object():
    Path("t.csv").write_text("label,x\na,1.5\na,2\nb,3\nTotal,6.5\n")
    assert load("t.csv").labels.tolist() == list("aab")
