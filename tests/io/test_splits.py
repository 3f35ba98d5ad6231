import gzip
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.spatial.distance import cdist

from dissim import InputError, load
from dissim.io.fingerprint import fingerprint

INK = np.pad(np.full((4, 3), 255, np.uint8), 2)
TABLE = pd.DataFrame({"u": np.arange(8) / 4, "v": [1.5, 7] * 4, "label": list("aabb" * 2)})


def draw(*folders):
    for side, folder in enumerate(folders):
        for k, label in enumerate(["box", "train"]):
            Path("data", folder.format(label)).mkdir(parents=True, exist_ok=True)
            Image.fromarray(INK).save(f"data/{folder.format(label)}/{side}{k}.png")


@pytest.mark.parametrize(
    ("folders", "test"),
    [
        (["{}"], None),
        (["train/{}", "test/{}"], "0011"),
        (["seg_train/seg_train/{}", "seg_test/seg_test/{}", "seg_pred/seg_pred"], "0011"),
        (["training_set/{}", "TestSet/{}"], "0011"),
        (["train/{}", "dev/{}", "test/{}"], "000011"),
        (["train/{}", "val/{}", "test"], "0011"),
        (["train/{}", "test1"], None),
    ],
)
def test_split_folders_are_no_classes(folders, test):
    draw(*folders)
    data = load("data")
    assert data.labels.tolist() == ["box", "train"] * (len(test or "00") // 2)
    assert test == (None if data.test is None else "".join(map(str, data.test * 1)))


def test_splits_within_the_classes():
    for name in "a/train/1", "a/test/2", "b/train/3", "b/test/4":
        Path("data", name).parent.mkdir(parents=True)
        Image.fromarray(INK).save(f"data/{name}.png")
    data = load("data")
    assert (data.labels.tolist(), data.test.tolist()) == (list("abab"), [False, False, True, True])


def test_flat_splits_take_their_labels_from_tables():
    draw("train", "test")
    with pytest.raises(InputError, match="all its images in one folder"):
        load("data")
    Path("data/train.csv").write_text("id,label\n01,b\n00,a\n")
    Path("data/sample_submission.csv").write_text("id,label\n10,a\n11,a\n")
    Path("data/test.csv").write_text("id\n10\n11\n")
    data = load("data")
    assert (data.labels.tolist(), data.test) == (["a", "b"], None)
    Path("data/train.csv").rename("data/labels.csv")
    Path("data/test.csv").unlink()
    assert load("data").test is None
    Path("data/labels.csv").write_text("id,label\n01,b\n00,a\n10,b\n11,a\n")
    assert load("data").labels.tolist() == list("abba")


def test_images_beside_the_splits_are_refused():
    draw("train/{}", "test/{}", "more")
    with pytest.raises(InputError, match="outside the split folders test, train"):
        load("data")


def test_tables_as_files_as_an_option_and_by_a_column():
    TABLE[:6].to_csv("train.csv", index=False)
    TABLE[6:].iloc[:, ::-1].to_csv("test.csv", index=False)
    found = [load("."), load("train.csv", test="test.csv")]
    before = fingerprint("train.csv", test="test.csv")
    TABLE[6:].drop(columns="label").to_csv("test.csv", index=False)
    assert fingerprint("train.csv", test="test.csv") != before
    assert (len(load(".")), load(".").test) == (6, None)
    with pytest.raises(InputError, match=r"test set test\.csv has no labels"):
        load("train.csv", test="test.csv")
    TABLE.assign(part=["train"] * 6 + ["test"] * 2).to_csv("all.csv", index=False)
    for data in *found, load("all.csv"):
        assert (data.labels.tolist(), data.test.tolist()) == (list("aabbaabb"), [0] * 6 + [1] * 2)
        assert np.array_equal(data.objects, TABLE[["u", "v"]])
        assert len(set(data.names)) == 8


def test_a_test_matrix_holds_the_distances_to_the_training_objects():
    D = cdist(TABLE[["u", "v"]], TABLE[["u", "v"]][:6])
    np.savez("a.npz", D=D[:6], labels=list("aabbaa"))
    np.savez("b.npz", D=D[6:], labels=list("bb"))
    data = load("a.npz", test="b.npz")
    assert np.array_equal(data.objects, D)
    assert np.isin(data.names, data.columns).tolist() == (~data.test).tolist()


def test_the_raw_folder_of_torchvision():
    Path("MNIST/raw").mkdir(parents=True)
    for split, count in ("train", 3), ("t10k", 2):
        files = {
            "images-idx3": struct.pack(">4I", 0x803, count, *INK.shape) + INK.tobytes() * count,
            "labels-idx1": struct.pack(">2I", 0x801, count) + bytes(range(count)),
        }
        for name, content in files.items():
            Path(f"MNIST/raw/{split}-{name}-ubyte").write_bytes(content)
            Path(f"MNIST/raw/{split}-{name}-ubyte.gz").write_bytes(gzip.compress(content))
    data = load("MNIST")
    assert (data.labels.tolist(), data.test.tolist()) == (list("01201"), [0, 0, 0, 1, 1])


def test_an_unlabelled_test_object_takes_no_prototype_with_it():
    D = cdist(TABLE[["u", "v"]], TABLE[["u", "v"]][:5])
    np.savez("a.npz", D=D[:5], labels=list("aabba"))
    np.savez("b.npz", D=D[5:], labels=["a", "", "b"])
    assert np.array_equal(load("a.npz", test="b.npz").objects, np.delete(D, 6, axis=0))


def test_columns_of_splits_count_in_each_of_several_files():
    Path("p.csv").write_text("word,label,part\ncat,a,train\ndog,b,train\ncart,a,test\n")
    Path("q.csv").write_text("word,label,part\ndig,b,test\ncast,a,train\n")
    Path("r.csv").write_text("word,label\ndug,b\ncoat,a\n")
    assert load(["p.csv", "q.csv", "r.csv"]).test.tolist() == [0, 0, 1, 1, 0, 0, 0]


def test_new_objects_have_no_test_set():
    TABLE.to_csv("t.csv", index=False)
    with pytest.raises(InputError, match="test goes with training data"):
        load("t.csv", test="t.csv", labelled=False)


def test_a_gzipped_split_is_found_in_any_letter_case():
    for name in "TRAIN.CSV.GZ", "TEST.CSV.GZ":
        Path(name).write_bytes(gzip.compress(TABLE.to_csv(index=False).encode()))
    assert "In TRAIN:" in load(".").notes[0]
