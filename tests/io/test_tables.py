import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dissim import InputError, load
from dissim.base.files import write_csv
from dissim.cli import run
from dissim.io.options import Options, option

CLEAN = "id,width,height,label\na,1.5,-2,007\nb,1234.25,0.5,007\nc,3,4,no\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "t.csv").write_bytes(text.encode(options.get("encoding", "utf-8")))
        return load(tmp_path / "t.csv", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        GERMAN,
        GERMAN.replace("1234", "1.234"),
        GERMAN.replace("1234", "1\u202f234").replace("-", "−"),
        GERMAN.replace(";", "\t"),
        "sep=;\n" + GERMAN,
        "Shapes, 2024;;;\n;;;\n" + GERMAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "   "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,,,\n"),
        CLEAN.replace("1234.25", '"1,234.25"'),
        CLEAN.replace("1.5", '"1,5"').replace("1234.25", '"1234,25"').replace("0.5", '"0,5"'),
        CLEAN.replace("id,", ","),
        CLEAN.replace("id,", ""),
        CLEAN.replace("label", "Class").rstrip(),
        CLEAN.replace("c,", "id,width,height,label\nc,"),
        "My shapes\nMeasured,Monday\n\n" + CLEAN + "\nSource: a ruler\n",
        "# " + CLEAN,
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        "".join(f"{line},remark\n" for line in CLEAN.splitlines()),
    ],
)
def test_a_table_as_it_is_saved(read, text):
    data = read(text)
    assert (data.kind, data.objects.tolist()) == ("vectors", [[1.5, -2], [1234.25, 0.5], [3, 4]])
    assert data.labels.tolist() == ["007", "007", "no"]
    assert (data.names.tolist(), data.columns.tolist()) == (list("abc"), ["width", "height"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("0.5", "inf"), "row 'b', column 'height' is inf"),
        (GERMAN.replace("0,5", "low"), "line 3, column 'height' holds 'low'.* missing"),
        (GERMAN.replace("0,5", "0.5"), "line 3, column 'height' holds '0.5'"),
        (CLEAN.replace("0.5", "0,5"), "line 3 has 5 cells"),
        (CLEAN.replace("\nb", '\n"b'), "line 3: a quotation mark is never closed"),
        (CLEAN.replace("height", "width"), "2 columns named 'width'"),
        (CLEAN.replace("height", "class"), "choose one with label_column"),
        (CLEAN.replace("label", "y").replace("no", "1"), "has no labels"),
        ("x,w,label\n1,5 kg,a\n2,6 kg,b\n", "'5 kg', which is not a number"),
        ("x;label\n1.234;a\n12;b\n", "1.234, which may have a decimal mark"),
        ("word,x,y,label\nu,1,2,a\nv,3,4,b\n", "both strings"),
        ("one,a\ntwo,b\n", "unclear which column"),
        ("label\na\nb\n", "unclear which column"),
        ("x,label\n", "no rows"),
        ("\n", "is empty"),
    ],
)
def test_a_fault_is_named(read, text, message):
    with pytest.raises(InputError, match=message) as error:
        read(text)
    assert "t.csv" in str(error.value)


@pytest.mark.parametrize(("decimal", "value"), [(".", 1.234), (",", 1234)])
def test_decimal_settles_an_ambiguous_number(read, decimal, value):
    assert read("x;label\n1.234;a\n12;b\n", decimal=decimal).objects.tolist() == [[value], [12]]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_can_be_set(read, tmp_path, encoding):
    assert read(CLEAN.replace("no", "é"), encoding=encoding).labels[2] == "é"
    with pytest.raises(InputError, match="set encoding"):
        load(tmp_path / "t.csv")


def test_columns_by_option(read):
    text = "Nr,Arzt,x,year,Art,class\n5,u,1,2020,1,9\n6,v,2,2021,2,9\n7,v,3,2022,2,9\n"
    options = {"name_column": "Nr", "group_column": "arzt", "ignore_columns": "year"}
    data = read(text, label_column="Art", **options)
    assert data.objects.tolist() == [[1, 9], [2, 9], [3, 9]]
    assert [*data.names, *data.groups, *data.labels] == list("567uvv122")
    with pytest.raises(InputError, match="no column 'Sorte'"):
        read(text, label_column="Sorte", **options)
    with pytest.raises(InputError, match="no column 'doctor'"):
        read(text, group_column="doctor")
    with pytest.raises(InputError, match="Did you mean label_column"):
        read(text, label_colum="Art")


def test_without_a_header_the_text_is_the_label(read):
    data = read("5.1,3.5,target\n4.9,3,decoy\n4.7,3.2,target\n")
    assert data.objects.tolist() == [[5.1, 3.5], [4.9, 3], [4.7, 3.2]]
    assert (data.labels.tolist(), data.columns) == (["target", "decoy", "target"], None)


def test_a_running_number_is_no_feature(read):
    data = read("index,x,label\n" + "".join(f"{i},0.5,{i // 3}\n" for i in range(6)))
    assert data.columns.tolist() == ["x"]


def test_strings(read):
    data = read('label,sequence\n1,007\n1,"a, ""b""\nc"\n2,NA\n')
    assert (data.kind, data.objects) == ("strings", ["007", 'a, "b"\nc', "NA"])
    assert read("peptide,label\nAC,x\nGT,y\n").objects == ["AC", "GT"]
    assert read("name,label\nAnn,x\nBo,y\n").objects == ["Ann", "Bo"]
    assert read("code,label\n01,x\n02,y\n", kind="strings").objects == ["01", "02"]
    assert read("New York\nOslo\n", labelled=False).objects == ["New York", "Oslo"]


def test_as_write_table_in_r_saves_it(read):
    data = read('"word" "class"\n"1" "a b" "x"\n"2" "c" "x"\n"3" "d" "y"\n')
    assert (data.objects, data.labels.tolist()) == (["a b", "c", "d"], list("xxy"))
    data = read('"u" "v" "label"\n"1" 5,1 3 "x"\n"2" 4,9 -1e-04 "x"\n"3" 4 0,5 "y"\n')
    assert data.objects.tolist() == [[5.1, 3], [4.9, -1e-4], [4, 0.5]]


def test_truth_values_are_features_unless_they_must_be_the_labels(read):
    text = "x,ill,label\n1.5,True,a\n2,FALSE,a\n3,FALSE,b\n"
    assert read(text).objects.tolist() == [[1.5, 1], [2, 0], [3, 0]]
    assert read(text, ignore_columns="label").labels.tolist() == ["True", "FALSE", "FALSE"]


def test_the_reading_carries_columns_over_to_new_objects(read):
    reading = read("peptide,kind\nAC,x\nGT,x\n", object_column="peptide").reading
    assert reading == {"kind": "strings", "label_column": "kind", "object_column": "peptide"}
    for text in ("peptide\nTT\n", "TT\n", "sequence\nTT\n", "kind,peptide\n,TT\n"):
        assert read(text, labelled=False, **reading).objects == ["TT"]
    reading = read("x,year,Art\n1,2020,1\n", label_column="Art", ignore_columns="year").reading
    assert read("x,year,Art\n5,2021,\n", labelled=False, **reading).objects.tolist() == [[5]]


def test_messages_name_flags_that_exist():
    flags = {parameter.name: parameter.opts[0] for parameter in run.params}
    for name in vars(Options()).keys() - {"labelled", "scored", "header", "skip_faults", "tones"}:
        assert option(name) == f"{name} ({flags[name]})"


def test_unlabelled_tables(read):
    data = read(CLEAN.replace(",no", ","), labelled=False, label_column="label", labels="gone.csv")
    assert (data.labels, data.objects.shape) == (None, (3, 2))
    assert read("1,2.5\n", labelled=False, kind="vectors").objects.tolist() == [[1, 2.5]]


TEXTS = st.text('=+-@<$ {},;"é1a', min_size=1, max_size=5).filter(lambda text: text == text.strip())


@given(st.lists(TEXTS, min_size=2, max_size=6, unique=True))
def test_what_the_writer_wrote_reads_back(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    values = np.arange(len(texts)) - 1.5
    write_csv(path, ["object", "x", "label"], zip(texts, values.tolist(), texts, strict=True))
    data = load(path)
    assert data.names.tolist() == data.labels.tolist() == texts
    assert np.array_equal(data.objects[:, 0], values)


@pytest.mark.parametrize(
    ("title", "values"),
    [
        ("record_id", [7, 3, 9, 4, 11, 12]),
        ("Sample No", [7, 3, 9, 4, 11, 12]),
        ("anything", [101, 102, 103, 104, 105, 106]),
        ("donorID", [1, 1, 1, 2, 2, 2]),
        ("patient_no", [1, 1, 1, 2, 2, 2]),
    ],
)
def test_an_identifier_is_no_feature(tmp_path, title, values):
    rows = [f"{k / 4},{value},{k % 2},{'ab'[k // 3]}" for k, value in enumerate(values)]
    (tmp_path / "t.csv").write_text("\n".join([f"acid,{title},atomic_number,label", *rows]))
    data = load(tmp_path / "t.csv")
    assert data.columns.tolist() == ["acid", "atomic_number"]
    assert data.objects[3].tolist() == [0.75, 1]
    assert (data.groups is not None) == (len(set(values)) == 2)
    assert title in " ".join(data.notes)


def test_a_mistyped_column_to_ignore_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text("x,outcome_code,label\n0.5,1,a\n0.7,2,b\n")
    with pytest.raises(InputError, match="no column 'outcome_cod'"):
        load(tmp_path / "t.csv", ignore_columns=["outcome_cod"])
