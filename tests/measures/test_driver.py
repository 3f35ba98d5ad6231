import json
import sys

import numpy as np
import pandas as pd
import pytest

from dissim import InputError, Representation, pairwise
from dissim.base.errors import ObjectError
from dissim.datasets.lazy import LazyImages
from dissim.measures import driver
from dissim.measures.presets import PRESETS
from dissim.measures.representation import get_representation
from tests.measures.samples import blobs

WITH_STEPS = [
    name
    for name, preset in PRESETS.items()
    if "preprocess" in preset and preset["measure"] not in ("euclidean", "adtw")
]
UNSCALED = ["hamming", "blurred"]


@pytest.mark.parametrize("n_jobs", [1, 2, 5])
def test_lazy_rows_are_read_in_blocks_and_errors_keep_their_index(monkeypatch, n_jobs):
    monkeypatch.setattr(driver, "ROW_BLOCK", 8)
    X, sizes = blobs(75), []
    lazy = LazyImages(len(X), lambda at: sizes.append(len(at)) or X[at])
    representation = get_representation("hamming")
    assert np.array_equal(
        representation.pairwise(lazy, X[:5], n_jobs), representation.pairwise(X)[:, :5]
    )
    assert max(sizes) <= 8
    X[61] = 0
    with pytest.raises(ObjectError, match="object 61 has no ink"):
        representation.pairwise(lazy, X[:5], n_jobs)


def test_a_function_is_used_as_given_with_its_options():
    D = pairwise([1, 2, 4], measure=lambda a, b, power=1: max(a - b, 0) ** power, power=2)
    assert D.tolist() == [[0, 0, 0], [1, 0, 0], [9, 4, 0]]


@pytest.mark.parametrize("value", [np.nan, -1, None, "far", [1, 2]])
def test_a_function_must_return_a_dissimilarity(value):
    with pytest.raises(InputError, match="the measure <lambda>"):
        pairwise([1, 2], measure=lambda a, b: value)


def test_a_module_in_the_current_folder_is_found(tmp_path, monkeypatch):
    (tmp_path / "my_lengths.py").write_text("def gap(a, b):\n    return abs(len(a) - len(b))\n")
    monkeypatch.chdir(tmp_path)
    path = list(sys.path)
    assert get_representation("my_lengths:gap").pairwise(["a"], ["abc"]).tolist() == [[2]]
    assert sys.path == path
    with pytest.raises(InputError, match="cannot be imported"):
        pairwise(["a"], measure="my_lengths:gaps")


def test_tables_and_columns_are_read_by_position():
    table = pd.DataFrame({"a": [0.0, 4.0], "b": [True, False], "c": [0, 8]}, index=[5, 3])
    assert pairwise(table, measure="euclidean")[0, 1] == 9
    assert pairwise(pd.Series(["ab", "b"], index=[5, 3]), measure="levenshtein")[0, 1] == 1


@pytest.mark.parametrize(
    ("A", "B", "measure", "message"),
    [
        (blobs(2), None, "haming", "unknown measure 'haming'"),
        (blobs(1)[0], None, "hamming", "not an image"),
        (np.ones((2, 5, 5, 3)), None, "hamming", "not an image"),
        ([np.ones((4, 4)), np.ones((4, 5))], None, "hamming", "object 1 has shape"),
        (blobs(2, (8, 16)), blobs(2, (16, 8)), "hamming", "one size"),
        (blobs(2, (8, 16)), blobs(2, (16, 8)), "blurred", "one size"),
        (np.ones((2, 3)), np.ones((2, 4)), "manhattan", "one size"),
        (np.ones(3), None, "euclidean", "objects, features"),
        (blobs(2), blobs(2) * 0, "hamming", r"object 0 \(of the prototypes\) has no ink"),
        ("word", None, "levenshtein", "not a str"),
    ],
)
def test_mistakes_are_explained(A, B, measure, message):
    with pytest.raises(InputError, match=message):
        pairwise(A, B, measure)


@pytest.mark.parametrize("name", WITH_STEPS)
def test_presets_survive_json_and_reuse_preprocessed_prototypes(name):
    representation = get_representation(name)
    copy = Representation.from_dict(json.loads(json.dumps(representation.to_dict())))
    assert copy == representation and hash(copy) == hash(representation)
    X = [*blobs(3, (16, 16)), *blobs(3, (50, 31))]
    prototypes = copy.prepare(copy.describe(X[2:]), described=True)
    assert np.array_equal(copy.against(X, prototypes), representation.pairwise(X)[:, 2:])


@pytest.mark.parametrize("name", [name for name in WITH_STEPS if name not in UNSCALED])
def test_scaled_presets_take_large_images_with_thin_strokes(name):
    def cross(size):
        return np.eye(size, dtype=bool) | np.eye(size, dtype=bool)[::-1]

    box = np.pad(np.zeros((1200, 1200), bool), 1, constant_values=True)
    D = get_representation(name).pairwise([cross(1500)], [cross(900), box])
    assert D[0, 0] < D[0, 1] / 2


@pytest.mark.parametrize("name", UNSCALED)
def test_an_unscaled_frame_never_crops(name):
    with pytest.raises(ObjectError, match=f"object 1 .*129×3.*{name}_fit"):
        get_representation(name).pairwise([np.ones((128, 128)), np.ones((129, 3))])


def test_point_sets_are_not_taken_for_images():
    with pytest.raises(InputError, match="point sets"):
        get_representation("hausdorff").pairwise([np.random.default_rng(0).random((9, 2))])


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ({}, "no measure"),
        ({"measure": "hamming", "steps": []}, "unknown key 'steps'"),
        ({"measure": "hamming", "preprocess": ["fit"]}, "looks like"),
        ({"measure": "hamming", "preprocess": [{"step": "center"}]}, "unknown step 'center'"),
        ({"measure": "blurred", "options": {"sigma": 0}}, "sigma must be"),
    ],
)
def test_bad_definitions_are_explained(definition, message):
    with pytest.raises(InputError, match=message):
        get_representation("mine", {"mine": definition}).pairwise(blobs(2))
