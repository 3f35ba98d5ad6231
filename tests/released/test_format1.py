import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import dissim

ARCHIVE = zipfile.Path(Path(__file__).with_name("format1.zip"))
NAMES = sorted(file.stem for file in ARCHIVE.iterdir() if file.suffix == ".dissim")


def new_objects(record):
    kind, objects = record["kind"], record["objects"]
    if kind == "images":
        objects = [np.array(image, np.uint8) for image in objects]
    elif kind == "arrays":
        objects = [np.array(points) for points in objects]
    elif kind != "strings":
        objects = np.array(objects)
    names = np.array([f"new {number}" for number in range(len(objects))])
    columns = record["columns"] and np.array(record["columns"])
    matrices = tuple(record["matrices"])
    return dissim.Dataset(kind, objects, None, names, matrices=matrices, columns=columns)


@pytest.mark.parametrize("name", NAMES)
def test_a_released_model_gives_its_recorded_posteriors(name, tmp_path):
    record = json.loads((ARCHIVE / f"{name}.json").read_bytes())
    (tmp_path / "model.dissim").write_bytes((ARCHIVE / f"{name}.dissim").read_bytes())
    model = dissim.load_model(tmp_path / "model.dissim", measure="math:dist")
    assert model.classes.tolist() == record["classes"]
    # Image features are float32, and their last bits depend on the processor.
    tolerance = 1e-4 if record["kind"] == "images" else 1e-9
    found = model.posteriors(new_objects(record))
    np.testing.assert_allclose(found, record["posteriors"], atol=tolerance)

    model.save(tmp_path / "again.dissim")
    again = dissim.load_model(tmp_path / "again.dissim", measure="math:dist")
    np.testing.assert_array_equal(again.posteriors(new_objects(record)), found)
    assert again.summary == model.summary
