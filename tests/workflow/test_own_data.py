import base64
import html
import io
import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.spatial.distance import cdist

from dissim import load_model
from tests.model.test_series import waves
from tests.photos.samples import photos, saved
from tests.workflow.running import dissim, table

SHAPES = {"=round $x^$": "ellipse", "<b>bör {box}": "rectangle"}
QUICK = "experiment: {runs: 2}\nmodel: {count: 3}\n"


def draw(path, shape, rng):
    side = int(rng.integers(30, 60))
    image = Image.new("L", (side, side + 5), 255)
    corners = [*rng.integers(2, 8, 2), *(side - rng.integers(2, 8, 2))]
    getattr(ImageDraw.Draw(image), shape)(corners, outline=0, width=int(rng.integers(2, 5)))
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)


def run(folder, *words, settings=QUICK, **options):
    (folder / "quick.yaml").write_text(settings)
    return dissim(folder, "run", *words, "--configfile", "quick.yaml", **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("own"), np.random.default_rng(0)
    for (label, shape), count in zip(SHAPES.items(), (30, 12), strict=True):
        for k in range(count):
            draw(folder / "my {shapes}" / label / f"{k}.png", shape, rng)
    first, second = (folder / "my {shapes}" / label for label in SHAPES)
    draw(first / "mislabelled.png", "rectangle", rng)
    shutil.copy(second / "0.png", second / "copy of 0.png")
    done = run(folder, "my {shapes}")
    first, *_, report, last = done.stdout.splitlines()
    assert first.startswith("Read 44 objects of the kind images, in 2 classes")
    assert report == "Report: results/my-shapes/report.html"
    assert last.startswith("Held-out error: 2.3% (")
    assert "against 29.5% for always guessing the commonest class" in last
    return folder


def test_labels_stay_text_and_the_wrong_one_is_found(folder):
    results = folder / "results" / "my-shapes"
    page = (results / "report.html").read_text(encoding="utf-8")
    assert "<b>bör" not in page
    assert all(html.escape(label) in page for label in SHAPES)
    assert "compared by their balanced error" in page
    assert re.findall(r'<section id="(\w+)"', page)[:4] == [
        "performance",
        "data",
        "model",
        "answers",
    ]
    (doubted,) = table(results / "doubtful_labels.csv")
    assert doubted["object"] == "'=round $x^$/mislabelled.png"
    assert (doubted["label"], doubted["predicted"]) == ("'=round $x^$", "<b>bör {box}")


def test_each_object_is_held_out_once_and_with_its_copy(folder):
    rows = table(folder / "results" / "my-shapes" / "held_out.csv")
    splits = {row["object"]: row["split"] for row in rows}
    assert len(splits) == len(rows) == 44
    assert splits["<b>bör {box}/0.png"] == splits["<b>bör {box}/copy of 0.png"]


def test_the_model_labels_new_images(folder):
    rng = np.random.default_rng(1)
    for shape in SHAPES.values():
        draw(folder / "new" / f"{shape}.png", shape, rng)
    dissim(folder, "predict", "results/my-shapes/model.dissim", "new", "--output", "out.csv")
    rows = table(folder / "out.csv")
    assert [(row["object"], row["label"]) for row in rows] == [
        ("ellipse.png", "'=round $x^$"),
        ("rectangle.png", "<b>bör {box}"),
    ]
    assert all(0.5 < float(row["confidence"]) <= 1 for row in rows)


def test_a_second_run_does_nothing_and_one_more_run_measures_nothing_again(folder):
    assert "Nothing to be done" in run(folder, "my {shapes}", "--verbose").stderr
    more = QUICK.replace("runs: 2", "runs: 3")
    planned = run(folder, "my {shapes}", "--dry-run", settings=more).stdout
    assert "evaluate_runs" in planned
    assert not re.search("rule (load_data|compute_distances|assess_model|train_model)", planned)


def test_a_corrupt_image_is_noticed_and_named_and_the_last_results_stay(folder):
    before = (folder / "results" / "my-shapes" / "model.dissim").read_bytes()
    broken = folder / "my {shapes}" / "<b>bör {box}" / "broken.png"
    broken.write_bytes(b"not a picture")
    done = run(folder, "my {shapes}", ok=False)
    broken.unlink()
    assert done.stderr.startswith("Error: ")
    assert "broken.png" in done.stderr
    assert done.stderr.count("\n") == 1
    assert (folder / "results" / "my-shapes" / "model.dissim").read_bytes() == before


def test_a_mistake_that_shows_only_once_the_data_is_read_is_named_on_the_first_run(folder):
    done = run(folder, "my {shapes}", "--study", "new", "--representation", "gradiant", ok=False)
    assert done.stderr.startswith("Error: unknown representation 'gradiant': choose from ")
    assert done.stderr.count("\n") == 1


def test_matrices_with_a_taken_name_get_their_own_folder_and_a_model(folder):
    rng = np.random.default_rng(0)
    labels = np.repeat(["007", "NA", "x"], 12)
    points = rng.normal(size=(36, 3)) + 6 * np.eye(3).repeat(12, axis=0)
    (folder / "other").mkdir()
    matrices = {name: cdist(points, points, name) for name in ("cityblock", "chebyshev")}
    np.savez(folder / "other" / "my-shapes.npz", labels=labels, **matrices)
    before = (folder / "results" / "my-shapes" / "errors.csv").read_bytes()
    done = run(folder, "other/my-shapes.npz", "--missing", "?")
    model = re.search("Model: (.*)", done.stdout)[1]
    assert (folder / "results" / "my-shapes" / "errors.csv").read_bytes() == before
    measured = table((folder / model).with_name("errors.csv"))
    assert {row["representations"] for row in measured} == {*matrices, "chebyshev+cityblock"}

    new = {name: cdist(6 * np.eye(3), points, name) for name in matrices}
    np.savez(folder / "new.npz", **new)
    dissim(folder, "predict", model, "new.npz", "-o", "out.csv")
    assert [row["label"] for row in table(folder / "out.csv")] == ["007", "NA", "x"]


def test_one_row_a_class_is_assessed_on_a_given_test_set(tmp_path):
    rng, labels = np.random.default_rng(0), np.arange(33) % 3
    rows = [f"{rng.normal(k, 0.05)},{['red', 'blue', 'NA'][k]},{k}\n" for k in labels]
    for name, own in ("train", rows[:3]), ("test", rows[3:]):
        (tmp_path / f"{name}.data").write_text("".join(own))
    columns = "--label-column", "-1", "--feature-column", "2"
    done = run(tmp_path, "train.data", "--test", "test.data", *columns)
    assert "Test set: 30 of the objects" in done.stdout
    assert "Held-out error: 0.0%" in done.stdout
    results = tmp_path / "results" / "train"
    assert [row["object"] for row in table(results / "held_out.csv")] == [
        f"test/{k}" for k in range(1, 31)
    ]
    assert load_model(results / "model.dissim").prototype_names.tolist() == list("123")
    tested = results / "work" / "model" / "tested" / "model.dissim"
    assert (results / "model.dissim").read_bytes() == tested.read_bytes()


def test_the_study_series_scores_each_set_and_again_only_one_that_changed(tmp_path):
    def write(path, seed):
        series, labels = waves(12, seed)
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(tmp_path / path, np.c_[labels, np.squeeze(series)], "%g", "\t")

    for seed, name in enumerate(["a/A_TRAIN", "a/A_TEST", "{b c}_TRAIN", "{b c}_TEST"]):
        write(f"sets/{name}.tsv", seed)
    (tmp_path / "others.csv").write_text("name,<b>\nA,12.5\n")
    command = "run", "sets", "--study", "series", "--published", "others.csv"
    dissim(tmp_path, *command)
    rows = table(tmp_path / "results" / "series" / "series.csv")
    assert [(row["set"], row["<b>"]) for row in rows] == [("A", "0.125"), ("{b c}", "")]
    assert all(float(row["dissim"]) < 0.2 for row in rows)
    write("sets/a/A_TEST.tsv", 9)
    assert dissim(tmp_path, *command, "--dry-run").stdout.count("rule score_series:") == 1


def test_strings_with_groups_and_a_measure_of_ones_own(tmp_path):
    (tmp_path / "mine.py").write_text("def letters(a, b):\n    return len(set(a) ^ set(b))\n")
    rng = np.random.default_rng(0)
    rows = [
        f"{''.join(rng.choice(list(alphabet), 6))};{label};w{k // 3}"
        for label, alphabet in (("early", "abcdef"), ("late", "uvwxyz"))
        for k in range(18)
    ]
    (tmp_path / "words.csv").write_text("\n".join(["word;label;writer", *rows]))
    measures = "--representation", "mine:letters", "--representation", "levenshtein"
    settings = QUICK + "parts: [curves, model]"
    run(tmp_path, "words.csv", "--group-column", "writer", *measures, settings=settings)
    held_out = table(tmp_path / "results" / "words" / "held_out.csv")
    splits = np.array([row["split"] for row in held_out]).reshape(2, 6, 3)
    assert (splits == splits[:1, :, :1]).all()
    assert all(row["label"] == row["predicted"] for row in held_out)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "nowhere"], "nowhere"),
        (["run", "--representaton", "rings"], "unrecognized arguments: --representaton"),
        (["run", "--cores", "many"], "--cores"),
        (["run", "--forceall", "notes"], "put it before Snakemake's options"),
        (["run", "--study", "nsit"], "there is no study 'nsit'"),
        (["predict", "notes.csv", ".", "-o", "notes.csv"], "would overwrite an input"),
        (["predict", "notes.csv", ".", "-o", "out.xlsx"], "ends in .csv"),
        (["predict", "notes.csv", ".", "-o", "out.csv", "-c", "all"], "notes.csv"),
    ],
)
def test_a_mistake_is_one_plain_line(tmp_path, words, message):
    (tmp_path / "notes.csv").write_text("no model")
    done = dissim(tmp_path, *words, ok=False)
    assert message in done.stderr
    assert done.stderr.count("\n") == 1
    assert (tmp_path / "notes.csv").read_text() == "no model"


def test_the_accuracy_study_scores_ones_own_images_and_records_them(tmp_path):
    rng = np.random.default_rng(0)
    for shape in SHAPES.values():
        for k in range(12):
            draw(tmp_path / "mine" / shape / f"{k}.png", shape, rng)
    run(tmp_path, "--study", "accuracy", settings="accuracy: {tasks: [], letters: mine}")
    results = tmp_path / "results" / "accuracy"
    assert float(table(results / "accuracy.csv")[0]["error"]) < 0.1
    provenance = json.loads((results / "provenance.json").read_text())
    assert list(provenance["data_checksums"]) == ["images of mine"]


COUNTING = """
def embed(images):
    with open("calls.txt", "a") as file:
        print(len(images), file=file)
    return [image.mean(axis=(0, 1)) for image in images]
"""


def test_photographs_are_shown_and_a_function_embeds_each_of_them_once(tmp_path):
    (tmp_path / "mine.py").write_text(COUNTING)
    saved(tmp_path / "pictures", *photos(30))
    done = run(
        tmp_path, "pictures", "--representation", "mine:embed", "--representation", "patches"
    )
    assert "of the kind photos" in done.stdout and "Held-out error: 0.0%" in done.stdout
    assert sum(map(int, (tmp_path / "calls.txt").read_text().split())) == 30
    page = (tmp_path / "results/pictures/report.html").read_text(encoding="utf-8")
    shown = re.search(r'class="object" src="data:image/png;base64,([^"]+)', page)[1]
    assert np.array_equal(Image.open(io.BytesIO(base64.b64decode(shown))), photos(1)[0][0])
    saved(tmp_path / "new", *photos(6, seed=1))
    words = "predict", "results/pictures/model.dissim", "new", "-o", "out.csv"
    assert "The error is 0.0%" in dissim(tmp_path, *words, "--measure", "mine:embed").stdout
