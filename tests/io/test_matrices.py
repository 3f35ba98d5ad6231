import shutil

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.io.matlab import MatlabObject

from dissim import InputError, load
from dissim.io.fingerprint import fingerprint

D = np.array([[0, 1.5, 4, 5], [1.5, 0, 3, 6.25], [4, 3, 0, 2], [5, 6.25, 2, 0]])
NAMES, LABELS = ["p", "class", "=r", "s é"], ["007", "007", "x y", "x y"]


def frame(values=D, rows=(0, 1, 2, 3), columns=(0, 1, 2, 3)):
    table = pd.DataFrame(values, NAMES, NAMES).iloc[list(rows), list(columns)]
    table.insert(0, "label", [LABELS[row] for row in rows])
    return table


def cells(*items, shape=(-1, 1)):
    array = np.empty(len(items), object)
    for index, item in enumerate(items):
        array[index] = item
    return array.reshape(shape)


def save_v73(path, variables):
    """Write as MATLAB does: axes reversed, characters as uint16, cells as references."""

    def write(group, key, value):
        if isinstance(value, dict):
            node = group.create_group(key)
            for field, content in value.items():
                write(node, field, content)
        elif isinstance(value, str):
            node = group.create_dataset(key, data=np.array([[ord(c)] for c in value], "u2"))
            node.attrs["MATLAB_class"] = np.bytes_("char")
        elif value.dtype == object:
            store = group.file.require_group("#refs#")
            references = [write(store, f"{key}{i}", cell).ref for i, cell in enumerate(value.flat)]
            data = np.array(references, h5py.ref_dtype).reshape(value.shape).T
            node = group.create_dataset(key, data=data)
        else:
            node = group.create_dataset(key, data=value.T)
        return node

    with h5py.File(path, "w", userblock_size=512) as file:
        for key, value in variables.items():
            write(file, key, value)


def save_workbook(path, sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
            for cell in sheet[sheet.max_row]:
                cell.data_type = "s" if cell.data_type == "f" else cell.data_type
    book.save(path)


def rows_of(table):
    return [["object", *table.columns], *map(list, table.itertuples())]


def assert_is(data, values=D, names=NAMES):
    assert data.kind == "matrices"
    assert np.array_equal(data.objects, values)
    assert data.labels.tolist() == LABELS
    assert data.names.tolist() == data.columns.tolist() == list(names)


@pytest.mark.parametrize("style", [{}, {"sep": "\t"}, {"sep": ";", "decimal": ","}])
def test_a_table_is_aligned_by_name(style):
    frame(columns=(2, 0, 3, 1)).to_csv("d.csv", **style)
    data = load("d.csv")
    assert_is(data)
    assert data.matrices == ("d",)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("d.npy", lambda path: np.save(path, D)),
        ("d.txt", lambda path: np.savetxt(path, D)),
        ("d.csv", lambda path: np.savetxt(path, D, "%g", ",")),
        ("d.csv", lambda path: pd.DataFrame(D).to_csv(path, index=False)),
    ],
)
def test_a_bare_matrix_with_a_file_of_labels(tmp_path, name, write):
    write(name)
    (tmp_path / "y.txt").write_text("\n".join(LABELS))
    data = load(name, labels="y.txt")
    assert_is(data, names=data.names)
    with pytest.raises(InputError, match="has no labels"):
        load(name)
    before = fingerprint(name, labels="y.txt")
    (tmp_path / "y.txt").write_text("label\na\nb\nb\n")
    assert fingerprint(name, labels="y.txt") != before
    with pytest.raises(InputError, match=r"y\.txt has 3 labels, but .* has 4 objects"):
        load(name, labels="y.txt")


@pytest.mark.parametrize("save", [savemat, save_v73])
def test_matlab_keeps_rows_as_rows(save):
    skewed = D + np.triu(D)
    save("d.mat", {"D": skewed, "labels": cells(*LABELS), "names": cells(*NAMES)})
    assert_is(load("d.mat"), skewed)


@pytest.mark.parametrize("several_lists", [False, True])
def test_prtools_objects(several_lists):
    fields = {"data": D, "lablist": np.array(["x y", "007"]), "nlab": np.array([[2, 2, 1, 1]]).T}
    if several_lists:
        one = np.ones((1, 1))
        rows = [
            one,
            one,
            one,
            "crisp",
            cells("x y", "007"),
            one,
            one,
            "crisp",
            "x",
            2 * one,
            one,
            one,
        ]
        fields["lablist"] = cells(*rows, shape=(3, 4))
        fields["nlab"] = np.column_stack([np.ones(4), fields["nlab"]])
        save_v73("new.mat", {"d": fields})
        assert_is(load("new.mat"), names="1234")
    record = np.empty((1, 1), [(key, object) for key in fields])
    record[0, 0] = tuple(fields.values())
    savemat("d.mat", {"d": MatlabObject(record, "prdataset")})
    assert_is(load("d.mat"), names="1234")


def test_prtools_images_are_stored_by_columns():
    images = np.zeros((2, 5, 4), np.uint8)
    images[0, 1:4, 1] = images[1, 2, 1:3] = 255
    data = np.array([image.ravel(order="F") for image in images])
    savemat(
        "d.mat", {"a": {"data": data, "lablist": [5, 9], "nlab": [[2], [1]], "featsize": [5, 4]}}
    )
    assert np.array_equal(load("d.mat").objects, images)
    assert load("d.mat").labels.tolist() == ["9", "5"]


def test_several_matrices_in_every_container(tmp_path):
    other = frame(2 * D, rows=(3, 1, 0, 2), columns=(1, 0, 3, 2))
    (tmp_path / "set").mkdir()
    frame().to_csv("set/a.csv")
    other.to_csv("set/b.tsv", sep="\t")
    (tmp_path / "set/README.txt").write_text("Two matrices, one label each")
    shutil.make_archive("set", "zip", ".", "set")
    np.savez("d.npz", a=D, b=2 * D, labels=LABELS, names=NAMES, class_names=["x", "y"])
    savemat("d.mat", {"a": D, "b": 2 * D, "labels": cells(*LABELS), "names": cells(*NAMES)})
    sheets = {
        "About": [["Two matrices"]],
        "a": [["Title"], [" "], *rows_of(frame())],
        "b": rows_of(other),
    }
    save_workbook("d.xlsx", sheets)
    for source in (["set/a.csv", "set/b.tsv"], "set", "set.zip", "d.npz", "d.mat", "d.xlsx"):
        data = load(source)
        assert_is(data, np.dstack([D, 2 * D]))
        assert data.matrices == ("a", "b")
    for source in ("d.npz", "d.xlsx"):
        assert_is(load(source, variables=["a"]))
    for stack in (np.dstack([D, 2 * D]), np.array([D, 2 * D])):
        np.savez("stack.npz", D=stack, labels=LABELS, names=NAMES)
        assert_is(load("stack.npz"), np.dstack([D, 2 * D]))


def test_labels_apart_are_matched_by_name(tmp_path):
    bare = frame().drop(columns="label")
    labels = frame(rows=(2, 3, 1, 0))[["label"]].assign(group=list("cdba"))
    bare.to_csv("d.csv")
    labels.to_csv("labels.csv")
    for data in (load("."), load(["labels.csv", "d.csv"]), load("d.csv", labels="labels.csv")):
        assert_is(data)
        assert data.groups.tolist() == list("abcd")
    save_workbook("d.xlsx", {"labels": rows_of(labels), "d": rows_of(bare)})
    assert_is(load("d.xlsx"))


def test_labels_are_found_under_other_names_and_along_the_top():
    np.savez("d.npz", D, LABELS)
    savemat("d.mat", {"study": {"D": D, "diagnosis": cells(*LABELS)}})
    pd.DataFrame(D, LABELS, LABELS).to_csv("d.csv", index_label="class")
    pd.DataFrame(D, LABELS, LABELS).to_csv("e.csv")
    for name in ("d.npz", "d.mat", "d.csv", "e.csv"):
        assert_is(load(name), names="1234")


def test_objects_by_prototypes():
    frame(columns=(3, 0)).to_csv("named.csv")
    data = load("named.csv")
    assert (data.kind, data.columns.tolist()) == ("matrices", ["s é", "p"])
    assert np.array_equal(data.objects, D[:, [3, 0]])
    np.savez("bare.npz", X=D[:, [3, 0]], labels=LABELS)
    data = load("bare.npz")
    assert data.kind == "vectors"
    assert "not as dissimilarities" in data.notes[0]
    assert "--kind matrices" in data.notes[0]
    data = load("bare.npz", kind="matrices")
    assert not set(data.columns) & set(data.names)


@pytest.mark.parametrize(
    ("name", "titles", "shift", "kind"),
    [
        ("dtw_distances.csv", [0, 1], 1, "matrices"),
        ("d.csv", ["proto1", "proto2"], 1, "matrices"),
        ("d.csv", ["dist to Oslo", "dist to Roma"], 1, "matrices"),
        ("distances.csv", ["eye to eye", "nose to chin"], 1, "vectors"),
        ("distances.csv", [0, 1], -1, "vectors"),
        ("districts.csv", [0, 1], 1, "vectors"),
    ],
)
def test_names_tell_an_oblong_matrix_from_features(name, titles, shift, kind):
    pd.DataFrame(D[:, :2] + shift, columns=titles).assign(label=LABELS).to_csv(name)
    data = load(name)
    assert (data.kind, data.reading["kind"]) == (kind, kind)
    assert np.array_equal(data.objects, D[:, :2] + shift)
    assert kind == "vectors" or not set(data.columns) & set(data.names)


def test_prototypes_are_found_among_the_objects_by_their_zeros():
    values = D[:, [3, 0, 2]]
    savemat("bare.mat", {"M": values, "labels": cells(*LABELS)})
    pd.DataFrame(values).assign(label=LABELS).to_csv("numbered.csv")
    pd.DataFrame(values, NAMES, list("uvw")).assign(label=LABELS).to_csv("renamed.csv")
    for name in ("bare.mat", "numbered.csv", "renamed.csv"):
        data = load(name)
        assert (data.kind, len(set(data.names))) == ("matrices", 4)
        assert data.columns.tolist() == data.names[[3, 0, 2]].tolist()
    assert data.columns.tolist() == list("uvw")
    np.savez("scaled.npz", X=values / values.max(axis=0), labels=LABELS)
    assert load("scaled.npz").kind == "vectors"


def test_the_names_of_matrices_are_unique_and_have_no_plus():
    np.savez("d.npz", **{"a+b": D, "a": D}, labels=LABELS)
    assert load("d.npz").matrices == ("a_b", "a")
    for name in ("a+b.csv", "a_b.csv"):
        frame().to_csv(name)
    with pytest.raises(InputError, match=r"a\+b.csv and a_b.csv are both called 'a_b'"):
        load(["a+b.csv", "a_b.csv"])


def test_new_objects_by_named_prototypes(tmp_path):
    (tmp_path / "new.csv").write_text("object,q,p\nx,3,1\ny,2,4\n")
    data = load("new.csv", labelled=False, kind="matrices", symmetrise=True)
    assert (data.names.tolist(), data.columns.tolist()) == (["x", "y"], ["q", "p"])
    assert (data.objects.tolist(), data.labels) == ([[3, 1], [2, 4]], None)
    np.save("one.npy", D[0])
    assert load("one.npy", labelled=False, kind="matrices").columns.tolist() == list("1234")


def test_an_asymmetric_matrix_is_symmetrised_only_on_request():
    frame(D + np.triu(D)).to_csv("d.csv")
    data = load("d.csv")
    assert_is(data, D + np.triu(D))
    assert "asymmetric" in data.notes[-1]
    assert_is(load("d.csv", symmetrise=True), 1.5 * D)


def test_rounding_below_zero_is_zero():
    frame(D - 1e-16 * np.eye(4)).to_csv("d.csv")
    assert_is(load("d.csv"))


def changed(row, column, value):
    values = D.copy()
    values[row, column] = value
    return values


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (changed(2, 0, np.nan), "row '=r', column 'p' is NaN"),
        (changed(2, 0, np.inf), "row '=r', column 'p' is inf"),
        (changed(2, 0, -1), "row '=r', column 'p' is -1, but .* negative"),
        (changed(0, 0, 9), "row 'p', column 'p' is 9, where .* should be 0"),
        (np.exp(-D), "similarities"),
        (1 - D / 4, "similarities"),
        (D[:3, :3], "3 objects but 4 labels"),
        (D.astype(object), "Python objects"),
        (D.astype(complex), "no real numbers"),
    ],
)
def test_bad_values_are_named(values, message):
    np.savez("d.npz", D=values, labels=LABELS, names=NAMES)
    with pytest.raises(InputError, match=message):
        load("d.npz")


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (frame().assign(label=list("abab")), "object 'p' has '007' in a.csv and 'a' in b.csv"),
        (frame(rows=(0, 1, 2), columns=(0, 1, 2)), "'s é' is in a.csv but not in b.csv"),
        (frame().rename(columns={"p": "P"}), "'p' is in the rows of b.csv but not in its columns"),
        (frame(np.exp(-D), columns=(0, 2)), "similarities"),
    ],
)
def test_matrices_that_do_not_match(other, message):
    frame().to_csv("a.csv")
    other.to_csv("b.csv")
    with pytest.raises(InputError, match=message):
        load(["a.csv", "b.csv"])


@pytest.mark.parametrize("name", ["d.npy", "d.npz", "d.mat", "d.xlsx", "d.zip", "d.pickle"])
def test_a_damaged_or_unknown_file_is_named(tmp_path, name):
    with pytest.raises(InputError, match=f"{name} does not exist"):
        load(name)
    (tmp_path / name).write_text("not what its name says")
    with pytest.raises(InputError, match=f"{name} (cannot be read|is not of a known type)"):
        load(name)


def test_a_stray_cell_far_out_is_refused_before_the_sheet_is_built():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save("d.xlsx")
    with pytest.raises(InputError, match="reaches cell XFD1048576"):
        load("d.xlsx")


@pytest.mark.parametrize(
    ("name", "counts", "value"),
    [("protein.csv", [72, 72, 39, 30], 3.61), ("catcortex.mat", [10, 19, 18, 18], 1.5)],
)
def test_real_matrices(real_data, name, counts, value):
    data = load(real_data / "matrices" / name)
    assert (data.kind, data.objects.shape) == ("matrices", (sum(counts),) * 2)
    assert np.unique(data.labels, return_counts=True)[1].tolist() == counts
    assert data.objects[0, 1] == value
