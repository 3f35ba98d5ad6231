import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy.spatial.distance import cdist

from dissim import load
from dissim.cli import main
from dissim.model.training import train
from tests.model.shapes import silhouettes

LABELS = np.array(["oak", "elm"] * 20)
POINTS = np.random.default_rng(0).normal(size=(40, 2)) + 8 * (LABELS == "oak")[:, None]
NAMES = [f"{k:03d}" for k in range(40)]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def predict(training, *words):
    train(load(training)).save("m.dissim")
    done = CliRunner().invoke(main, ["predict", "m.dissim", *words, "-o", "out.csv"])
    assert done.exit_code == 0, done.output
    return done, list(csv.reader(Path("out.csv").read_text().splitlines()))


@pytest.mark.parametrize("kind", ["vectors", "matrices"])
def test_a_table_is_explained_and_scored_though_one_row_is_bad(kind):
    values, titles = (POINTS, ["u", "v"]) if kind == "vectors" else (cdist(POINTS, POINTS), NAMES)
    table = pd.DataFrame(values, NAMES, titles).assign(label=LABELS)
    table.to_csv("t.csv", index_label="id")
    new = table[:5].astype(object)
    new.iloc[1, 0], new.iloc[2, -1] = "oops", "elm"
    new.iloc[4, :-1] *= 50
    new.to_csv("new.csv", index_label="id")
    done, (header, *rows) = predict("t.csv", "new.csv", "--neighbours", "2")
    assert header == ["object", "label", "confidence", "familiar", "nearest", "nearest_2"]
    assert rows[0][:2] + rows[0][3:5] == ["000", "oak", "true", "000"]
    assert rows[1] == ["001", "", "", "", "", ""]
    assert (rows[4][3], float(rows[4][2])) == ("false", pytest.approx(0.5, abs=0.01))
    assert "Not classified: 001 has " in done.stderr
    assert "Unfamiliar objects: 1 of 4." in done.stderr
    wrong = 1 + (rows[4][1] != "oak")
    assert done.stdout.endswith(f"{wrong} of 4 labelled objects.\n")


def test_a_blank_or_broken_image_gets_an_empty_row():
    for k, (image, label) in enumerate(zip(*silhouettes(2, 6), strict=True)):
        for folder in Path("shapes", str(label)), Path("new", f"day {k % 3}"):
            folder.mkdir(parents=True, exist_ok=True)
            Image.fromarray(image).save(folder / f"{k:02d}.png")
    Path("new/day 0/00.png").write_text("broken")
    Image.new("L", (9, 9)).save("new/day 0/03.png")
    done, (_, *rows) = predict("shapes", "new")
    assert [row[1] for row in rows[:4]] == ["", "", "0", "1"]
    assert rows[2][4] == "0/06.png"
    assert "00.png cannot be read" in done.stderr
    assert "03.png has no ink" in done.stderr
    assert done.stdout == "Wrote 10 predictions to out.csv\n"
