import io
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from dissim import Dataset, DissimilarityClassifier, InputError, load_builtin, load_model
from dissim.measures.representation import Representation, get_representation
from dissim.model.distance import WeightedSum
from dissim.model.training import train

FIXTURE = Path(__file__).with_name("version1.dissim")


def example(kind):
    if kind == "images":
        return load_builtin("digits", classes=[3, 8], per_class=6)
    labels = np.array(["=é", "007"] * 6)
    points = np.random.default_rng(0).normal(size=(12, 3)) + (labels == "007")[:, None]
    objects = {
        "vectors": points,
        "matrices": cdist(points, points),
        "strings": [label * k + "\0" for k, label in enumerate(labels.tolist())],
        "points": [points[k % 5 :, :2] + k for k in range(12)],
    }[kind]
    return Dataset(kind, objects, labels, np.arange(1, 13).astype(str))


def rewritten(path, change, **replaced):
    arrays = dict(np.load(path))
    header = json.loads(arrays["header"].tobytes())
    change(header)
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with path.open("wb") as file:
        np.savez(file, **arrays | replaced)
    return path


@pytest.fixture
def saved(tmp_path):
    train(example("vectors")).save(tmp_path / "model.dissim")
    return tmp_path / "model.dissim"


@pytest.mark.parametrize(
    ("kind", "representations"),
    [
        *((kind, "auto") for kind in ("images", "vectors", "strings", "matrices", "points")),
        ("images", ["hamming"]),
        ("vectors", ["manhattan"]),
        ("vectors", [Representation("scaled", "manhattan", scaling="standardise")]),
        ("strings", ["levenshtein"]),
    ],
)
def test_a_loaded_model_predicts_the_same_bits(kind, representations, tmp_path):
    data = replace(example(kind), reading={"ink": "dark", "labels": "labels.csv"})
    model = train(data, np.arange(1, 11), representations=representations)
    model.save(tmp_path / "first")
    loaded = load_model(tmp_path / "first")
    np.testing.assert_array_equal(loaded.posteriors(data), model.posteriors(data))
    np.testing.assert_array_equal(loaded.classes, model.classes)
    assert (loaded.summary, loaded.reading) == (model.summary, {"ink": "dark"})
    loaded.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_version_one_still_predicts_as_when_it_was_written():
    # The fixture sums all five views of images, so that a change to any of them shows.
    model = load_model(FIXTURE)
    assert len(model.rule.distance.sources) == 5
    expected = [0.99225, 0.90001, 0.92816, 0.72975, 0.15154, 0.28707]
    np.testing.assert_allclose(model.posteriors(example("images"))[::2, 0], expected, atol=1e-4)


def test_predicting_imports_nothing_heavy():
    script = (
        "import sys, numpy, dissim;"
        "data = dissim.Dataset('images', [numpy.eye(9, dtype='u1')], None, numpy.array(['x']));"
        "dissim.load_model(sys.argv[1]).posteriors(data);"
        "print(*{'numba', 'scipy', 'sklearn', 'pandas'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", script, FIXTURE]).strip()


def test_no_damage_goes_unnoticed(saved):
    data, content = example("vectors"), saved.read_bytes()
    expected, refused = load_model(saved).posteriors(data), 0
    for place in range(0, len(content), 7):
        saved.write_bytes(content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :])
        try:
            model = load_model(saved)
        except InputError as error:
            assert saved.name in str(error)
            refused += 1
        else:
            np.testing.assert_array_equal(model.posteriors(data), expected)
    assert refused > len(content) / 10


def test_other_files_are_refused(saved):
    with pytest.raises(InputError, match="parts differ in size"):
        load_model(rewritten(saved, lambda header: header["classes"].pop()))
    with pytest.raises(InputError, match=r"format version 3.*Upgrade"):
        load_model(rewritten(saved, lambda header: header.update(version=3)))
    pickled = io.BytesIO()
    np.savez(pickled, header=np.array([{}]))
    for content in b"", b"label,x\n", saved.read_bytes()[:-100], pickled.getvalue():
        saved.write_bytes(content)
        with pytest.raises(InputError, match="is damaged or is not a dissim model"):
            load_model(saved)
    with pytest.raises(InputError, match="No such file"):
        load_model(saved.with_name("absent"))


def test_an_own_measure_runs_only_when_the_caller_names_it(tmp_path, monkeypatch):
    (tmp_path / "own_gap.py").write_text("def gap(a, b):\n    return abs(a - b).max()\n")
    monkeypatch.syspath_prepend(tmp_path)
    data, path = example("vectors"), tmp_path / "model"
    model = train(data, representations=["own_gap:gap"])
    model.save(path)
    del sys.modules["own_gap"]
    for other in None, "own_gap:gap2":
        with pytest.raises(InputError, match="would run the code of 'own_gap:gap'"):
            load_model(path, measure=other)
    assert "own_gap" not in sys.modules
    loaded = load_model(path, measure="own_gap:gap")
    np.testing.assert_array_equal(loaded.posteriors(data), model.posteriors(data))


def test_two_own_measures_must_both_be_named(tmp_path):
    data, path, names = example("vectors"), tmp_path / "model", ("math:dist", "numpy:vdot")
    model = train(data, representations=[names[0]])
    (first,) = model.rule.distance.sources
    second = replace(first, representation=get_representation(names[1]))
    distance = WeightedSum(names, [first, second], [1, 1])
    replace(model, rule=replace(model.rule, distance=distance)).save(path)
    for trusted in (), names[:1], names[1:]:
        with pytest.raises(InputError, match="would run the code"):
            load_model(path, measure=trusted)
    assert len(load_model(path, measure=names).rule.distance.sources) == 2


def test_a_function_without_a_name_cannot_be_saved(tmp_path):
    data = example("vectors")
    model = DissimilarityClassifier([lambda a, b: abs(a - b).sum()]).fit(data.objects, data.labels)
    with pytest.raises(InputError, match="module:function"):
        model.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())
