import zipfile

import numpy as np
import pytest
from scipy.ndimage import center_of_mass
from skimage.transform import resize

from dissim import InputError, load_builtin
from dissim.datasets import downloads
from dissim.datasets.builtin import DIGITS_FILE
from dissim.datasets.shipped.rebuild import rebuild
from tests.datasets.archives import build_sd19, framed, serve


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(downloads, "MIRRORS", {})
    monkeypatch.delenv("DISSIM_MIRROR", raising=False)


def test_shipped_digits():
    digits = load_builtin("digits", enlarge=False)
    assert DIGITS_FILE.stat().st_size < 2_000_000
    assert digits.objects.shape == (10000, 28, 28)
    assert digits.labels.tolist() == [label for label in "0123456789" for _ in range(1000)]
    assert digits.names[5000] == "train/00000"


def test_enlarging_is_bilinear_with_a_threshold_of_one_half():
    grey = load_builtin("digits", per_class=10, enlarge=False).objects
    smooth = np.array([resize(image / 255, (63, 63), order=1, mode="edge") for image in grey])
    assert np.array_equal(load_builtin("digits", per_class=10).objects, 255 * (smooth > 0.5 - 1e-9))


def test_a_draw_depends_on_the_seed_and_not_on_the_other_classes():
    def names(classes, seed):
        return load_builtin("digits", classes=classes, per_class=5, seed=seed).names.tolist()

    assert names([8, "3"], 0)[5:] == names([8], 0) != names([8], 1)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("digit", {}, "no built-in data set"),
        ("digits", {"classes": [3, 11]}, "from 0 to 9"),
        ("digits", {"per_class": 1001}, "class 0 has 1000"),
        ("digits", {"copies": 0}, "at least 1"),
        ("digits", {"per_class": 2.5}, "a whole number"),
        ("digits", {"partitions": [0]}, "no option 'partitions'"),
        ("sd19", {"partitions": [5]}, "must be among"),
    ],
)
def test_bad_options(name, options, message):
    with pytest.raises(InputError, match=message):
        load_builtin(name, **options)


def test_the_shipped_file_is_what_the_script_builds(real_data, tmp_path):
    rebuild(tmp_path / "digits.npz")
    with np.load(tmp_path / "digits.npz") as built, np.load(DIGITS_FILE) as shipped:
        assert all(np.array_equal(built[key], shipped[key]) for key in shipped)


def test_mnist_and_nist(real_data):
    mnist = load_builtin("mnist", classes=[7])
    assert (len(mnist), mnist.names[6265]) == (6265 + 1028, "t10k/00000")
    nist = load_builtin("nist", classes=[3, 8])
    assert nist.names[[0, 1999]].tolist() == ["file_0016/000", "file_0045/199"]
    assert np.unique(nist.objects[0]).tolist() == [0, 255]


def test_sd19_from_a_mirror(tmp_path, monkeypatch):
    md5 = build_sd19(tmp_path / "origin/sd19/by_class.zip", per_partition=6, per_writer=3)
    monkeypatch.setenv("DISSIM_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serve(tmp_path / "origin") as server:
        monkeypatch.setenv("DISSIM_MIRROR", server.url)
        whole = load_builtin("sd19", classes=[3, 8], md5=md5)
    eights = load_builtin("digits", classes=[8]).objects[:42]
    assert whole.labels.tolist() == ["3"] * 42 + ["8"] * 42
    assert np.array_equal(whole.objects[42:], [framed(digit) for digit in eights])
    assert whole.groups[42:49].tolist() == ["f0000"] * 3 + ["f0001"] * 3 + ["f0500"]

    opened, read = [], zipfile.ZipFile.read
    monkeypatch.setattr(
        zipfile.ZipFile, "read", lambda z, name: opened.append(name) or read(z, name)
    )
    part = load_builtin("sd19", classes=[3, 8], partitions=[0, "hsf_4"], per_class=2, md5=md5)
    assert {name.split("/")[1] for name in part.names} <= {"hsf_0", "hsf_4"}
    assert len(list(part.objects)) == sum(name.endswith(".png") for name in opened) == 4
    with pytest.raises(InputError, match=r"by_class/31/hsf_0\.mit"):
        load_builtin("sd19", classes=[1], md5=md5)


def test_copies_are_slight_distinct_and_grouped_by_their_original():
    originals = load_builtin("digits", per_class=2)
    copies = load_builtin("digits", per_class=2, copies=5)
    frames = copies.objects[:]
    assert frames.shape == (100, 128, 128)
    assert np.array_equal(copies.groups, np.repeat(originals.names, 5))
    assert np.array_equal(copies.labels, np.repeat(originals.labels, 5))
    assert len(set(copies.names)) == len({frame.tobytes() for frame in frames}) == 100
    assert np.array_equal(copies.objects[np.array([57, 3])], frames[[57, 3]])
    areas = frames.sum(axis=(1, 2)) / np.repeat(originals.objects.sum(axis=(1, 2)), 5)
    assert 0.75 < areas.min() < 0.9 < 1.1 < areas.max() < 1.3
    assert 3 < abs(np.array([center_of_mass(frame) for frame in frames]) - 64).max() < 7
