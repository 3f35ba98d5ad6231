from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from dissim import Dataset, InputError
from dissim.datasets.dataset import take
from dissim.datasets.groups import linked_groups, object_groups
from dissim.datasets.kinds import KINDS
from dissim.datasets.lazy import LazyImages
from dissim.datasets.store import open_store, save

SHAPES = array_shapes(min_dims=2, max_dims=2, max_side=5)
IMAGES = arrays(np.uint8, SHAPES) | arrays(np.uint8, SHAPES, elements=st.sampled_from([0, 255]))


def dataset(kind, objects, **facts):
    return Dataset(kind, objects, None, np.arange(len(objects)).astype(str), **facts)


@given(st.lists(IMAGES, min_size=1, max_size=8))
def test_images_come_back_as_they_were(tmp_path_factory, images):
    folder = tmp_path_factory.getbasetemp() / "store"
    save(dataset("images", images), folder)
    stored = open_store(folder)
    lists = [image.tolist() for image in images]
    assert [image.tolist() for image in stored.objects] == lists
    assert [image.tolist() for image in stored.objects[1:3]] == lists[1:3]
    assert [image.tolist() for image in take(stored.objects, [-1, 0])] == [lists[-1], lists[0]]
    assert stored.objects[0].tolist() == lists[0]
    assert np.array_equal(
        object_groups(stored, near=False),
        np.unique([lists.index(x) for x in lists], return_inverse=True)[1],
    )


@pytest.mark.parametrize(
    ("kind", "objects"),
    [
        ("vectors", np.array([[0.0, 1], [2, 3], [-0.0, 1]])),
        ("matrices", np.arange(12.0).reshape(3, 2, 2) % 8),
        ("strings", ["é\n", "", "é\n"]),
    ],
)
def test_other_kinds_and_every_field(tmp_path, kind, objects):
    facts = {"matrices": ("a", "b"), "notes": ("Né.",), "checksums": {"f": "0"}}
    facts["reading"] = {"kind": kind, "ignore_columns": ["year"]}
    texts = {"labels": ["007", "NA", "é"], "groups": ["w", "w", "v"], "columns": ["p", "q"]}
    save(replace(dataset(kind, objects, **facts), **texts), tmp_path / "store")
    stored = open_store(tmp_path / "store")
    assert np.array_equal(stored.objects, objects)
    assert {key: getattr(stored, key) for key in facts} == facts
    assert {key: getattr(stored, key).tolist() for key in texts} == texts
    assert linked_groups(KINDS[stored.kind].keys(stored.objects), None).tolist() == [0, 1, 0]


def test_binary_images_stream_in_and_take_a_bit_a_pixel(tmp_path):
    asked = []

    def read(indices):
        asked.append(len(indices))
        return np.full((len(indices), 128, 128), 255, np.uint8)

    save(dataset("images", LazyImages(1000, read)), tmp_path / "store")
    assert (sum(asked), max(asked)) == (1000, 256)
    assert (tmp_path / "store/objects/pixels.bin").stat().st_size == 1000 * 2048


@pytest.mark.parametrize("file", ["objects/index.npy", "names.npy", "dataset.json"])
def test_a_truncated_or_missing_file_is_noticed(tmp_path, file):
    save(dataset("images", np.ones((3, 4, 4), np.uint8)), tmp_path / "store")
    path = tmp_path / "store" / file
    for damage in (lambda: path.write_bytes(path.read_bytes()[:-4]), path.unlink):
        damage()
        with pytest.raises(InputError, match="damaged"):
            open_store(tmp_path / "store")


def test_a_failed_save_leaves_the_earlier_store(tmp_path):
    save(dataset("strings", ["kept"]), tmp_path / "store")
    with pytest.raises(ZeroDivisionError):
        save(dataset("images", LazyImages(5, lambda _: 1 / 0)), tmp_path / "store")
    assert open_store(tmp_path / "store").objects == ["kept"]
    assert [path.name for path in tmp_path.iterdir()] == ["store"]
