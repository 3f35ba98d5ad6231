import gzip
from itertools import combinations, product
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.io import savemat
from scipy.sparse import csc_array
from scipy.spatial.distance import cdist

from dissim import InputError, load, load_builtin
from dissim.datasets.similarities import holds_similarities

LABELS, NAMES = ["oak", "elm"] * 6, [f"S{k}" for k in range(12)]
POINTS = np.random.default_rng(0).normal(size=(12, 2)).round(2)
D = cdist(POINTS, POINTS).round(4)
TREES = pd.DataFrame({"width": POINTS[:, 0], "soil": ["1", "2", "é"] * 4, "tree": LABELS})


def orange(flags):
    top = f"width\tsoil\ttree\tnote\ncontinuous\t1 2 é\td\tstring\n{flags}\n"
    return top + TREES.assign(note="a").to_csv(sep="\t", header=False, index=False)


@pytest.mark.parametrize("name", ["t.csv.gz", "t.arff", "t.parquet", "t.tab"])
def test_tables_in_other_formats(name):
    TREES.to_csv("t.csv.gz", index=False)
    TREES.to_parquet("t.parquet")
    attributes = "% trees\n@RELATION t\n@attribute width numeric\n@attribute soil {1,2,é}\n"
    body = TREES.to_csv(header=False, index=False)
    Path("t.arff").write_text(f"{attributes}@attribute tree {{oak, elm}}\n@data\n{body}", "utf-8")
    Path("t.tab").write_text(orange("\t\tclass\tmeta"), "utf-8")
    data = load(name, label_column=None if name in ("t.arff", "t.tab") else "tree")
    assert (data.columns.tolist(), data.labels.tolist()) == (["width", "soil"], LABELS)
    assert data.objects.tolist() == TREES[["width", "soil"]].to_numpy().tolist()


def test_a_gzipped_table_is_limited_by_its_unpacked_size(monkeypatch):
    monkeypatch.setattr("dissim.datasets.limits.TABLE_BYTES", 1000)
    Path("t.csv.gz").write_bytes(gzip.compress(b"1,a\n" * 1000))
    with pytest.raises(InputError, match="over the limit"):
        load("t.csv.gz")


def lines(cut, separator="\t", names=NAMES):
    rows = ([*names[k : k + 1], *map(str, cut(row, k))] for k, row in enumerate(D))
    return "".join(separator.join(row) + "\n" for row in rows)


def pairs(indices, separator=","):
    return "".join(f"S{i}{separator}S{j}{separator}{D[i, j]}\n" for i, j in indices)


MATRICES = {
    "square PHYLIP": "  12\n" + lines(lambda row, k: row, "  "),
    "lower PHYLIP": "12\n" + lines(lambda row, k: row[:k]),
    "upper PHYLIP": "12\n" + lines(lambda row, k: row[k + 1 :], " "),
    "wrapped PHYLIP": "12\n" + lines(lambda row, k: [*row[:7], "\n ", *row[7:]], " "),
    "lower with diagonal": lines(lambda row, k: row[: k + 1], ","),
    "bare lower": lines(lambda row, k: row[:k], ";", ()).replace(".", ","),
    "bare upper": lines(lambda row, k: [""] * k + list(row[k:]), ",", ()),
    "blank triangle": pd.DataFrame(D, NAMES, NAMES).where(np.tri(12, k=-1) > 0).to_csv(),
    "zero triangle": pd.DataFrame(np.triu(D), NAMES, NAMES).to_csv(),
    "all pairs": pairs(product(range(12), repeat=2)),
    "each pair once": "sample1\tsample2\tsnps\n" + pairs(combinations(range(12), 2), "\t"),
}


@pytest.mark.parametrize("form", MATRICES)
def test_matrices_in_other_forms(form):
    Path("d.txt").write_text(MATRICES[form])
    pd.DataFrame({"name": NAMES, "label": LABELS}).to_csv("y.csv", index=False)
    data = load("d.txt", labels="y.csv")
    assert (data.kind, data.labels.tolist()) == ("matrices", LABELS)
    assert data.names.tolist() == data.columns.tolist() == NAMES
    assert np.array_equal(data.objects, D)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MATRICES["lower PHYLIP"].replace("12\n", "13\n", 1), "PHYLIP matrix of 13 objects"),
        (pairs(list(combinations(range(12), 2))[1:]), "not 'S0' with 'S1'"),
        (MATRICES["all pairs"] + "S0,S1,9\n", "another value"),
    ],
    ids=["count", "missing pair", "repeated pair"],
)
def test_a_faulty_matrix_is_named(text, message):
    Path("d.dist").write_text(text)
    with pytest.raises(InputError, match=message):
        load("d.dist", kind="matrices")


@pytest.mark.parametrize("diagonal", [1, 0])
def test_similarities_are_refused_or_converted_as_in_training(diagonal):
    S = np.where(np.eye(12), diagonal, np.exp(-D))
    np.savez("s.npz", S=S, labels=LABELS)
    with pytest.raises(InputError, match="--similarities"):
        load("s.npz")
    data = load("s.npz", similarities=True)
    np.testing.assert_allclose(data.objects, (S.max() - S) * (1 - np.eye(12)))
    np.save("new.npy", S[:2] / 2)
    new = load("new.npy", labelled=False, **data.reading)
    np.testing.assert_allclose(new.objects, S.max() - S[:2] / 2)
    np.savez("d.npz", D=D, labels=LABELS)
    with pytest.raises(InputError, match="dissimilarities already"):
        load("d.npz", similarities=True)


@given(
    st.integers(30, 90),
    st.integers(2, 20),
    st.sampled_from(["euclidean", "sqeuclidean", "chebyshev", "cosine", "canberra"]),
)
def test_distances_and_similarities_are_told_apart(count, dimensions, metric):
    points = np.random.default_rng(count).normal(size=(count, dimensions))
    distances = cdist(points, points, metric)
    assert not holds_similarities(distances)
    assert holds_similarities((distances.max() - distances) * (1 - np.eye(count)))


def test_a_sparse_variable_of_matlab_v73():
    sparse = csc_array(D)
    with h5py.File("d.mat", "w", userblock_size=512) as file:
        group = file.create_group("D")
        group.attrs["MATLAB_sparse"] = np.uint64(12)
        group["data"], group["ir"] = sparse.data, sparse.indices.astype("u8")
        group["jc"], file["labels"] = sparse.indptr.astype("u8"), np.arange(12)[None] % 2
    assert np.array_equal(load("d.mat").objects, D)


def test_the_older_layout_of_prtools():
    classes = np.empty((1, 1), object)
    classes[0, 0] = np.array(["elm", "oak"])
    savemat("a.mat", {"a": {"d": D, "l": np.array([[2, 1] * 6]).T, "ll": classes, "s": 0}})
    data = load("a.mat")
    assert (data.objects.tolist(), data.labels.tolist()) == (D.tolist(), LABELS)


def test_rows_of_pixels():
    digits = load_builtin("digits", classes=[0, 1], per_class=3, enlarge=False)
    images = np.array(digits.objects) // 128 * 255
    for width, options in (28, {"kind": "images"}), (24, {"image_shape": (28, 24)}):
        rows = images[:, :, :width].reshape(6, -1)
        pd.DataFrame(rows).add_prefix("pixel").assign(label=digits.labels).to_csv(
            "t.csv", index=False
        )
        np.savez("t.npz", X=rows, y=digits.labels)
        for name in "t.csv", "t.npz":
            data = load(name, **options)
            assert np.array_equal(data.objects, images[:, :, :width])
            assert np.array_equal(load(name, labelled=False, **data.reading).objects, data.objects)
    with pytest.raises(InputError, match=r"672 pixels.*--image-shape"):
        load("t.csv", kind="images")


@pytest.mark.parametrize("header", ["", "path label\n"])
def test_a_list_of_paths_and_labels(header):
    Path("my scans").mkdir()
    for k in range(3):
        Image.fromarray(np.pad(np.full((k + 2, 3), 255, np.uint8), 2)).save(f"my scans/{k}.png")
    Path("list.txt").write_text(header + "".join(f"/my scans/{k}.png {k % 2}\n" for k in range(3)))
    data = load("list.txt")
    assert ([len(image) for image in data.objects], data.labels.tolist()) == (
        [6, 7, 8],
        list("010"),
    )


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_a_tiff_in_which_white_is_zero(dtype):
    ink = np.pad(np.full((4, 3), 255, np.uint8), 2)
    tifffile.imwrite("scan.tif", ink.astype(dtype), photometric="miniswhite")
    assert np.array_equal(load("scan.tif", labelled=False, ink="dark").objects[0], ink)


@pytest.mark.parametrize(
    ("name", "options", "shape", "classes"),
    [
        ("matrices/AuraSonar.mat", {"similarities": True}, (100, 100), 2),
        (
            "matrices/moving_pictures_dm.tsv",
            {"labels": "moving_pictures_mf.tsv", "label_column": "BodySite"},
            (33, 33),
            4,
        ),
        ("tables/credit.csv", {"label_column": "default"}, (1000, 20), 2),
        ("tables/penguins.csv", {}, (344, 6), 3),
        ("tables/ravel_otutable.txt", {"labels": "ravel_task.txt"}, (342, 586), 2),
    ],
)
def test_real_files(real_data, monkeypatch, name, options, shape, classes):
    monkeypatch.chdir((real_data / name).parent)
    data = load(real_data / name, **options)
    assert (data.objects.shape, len(set(data.labels))) == (shape, classes)


def test_the_two_forms_of_mothur_agree(real_data):
    paths = (
        real_data / f"matrices/mice{form}.dist" for form in (".braycurtis", "_simple.braycurtis_sq")
    )
    lower, square = (load(path, labelled=False) for path in paths)
    rows = [lower.names.tolist().index(name) for name in square.names]
    assert np.array_equal(lower.objects[np.ix_(rows, rows)], square.objects)
