"""Whole studies and the command line, from the start of the process to the last file."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.harness import Case, SkippedError, case, real_data
from benchmarks.inputs import mnist, nist_digits

DISSIM = str(Path(sys.executable).with_name("dissim"))
SCRATCH = tempfile.TemporaryDirectory()


def command(*words: Any, folder: str | Path = SCRATCH.name) -> str:
    done = subprocess.run(list(map(str, words)), cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def study(*words: Any, settings: dict[str, Any] | None = None, program: str = DISSIM) -> Path:
    """Run a study in a new folder, and return that of its results."""
    folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    (folder / "settings.json").write_text(json.dumps(settings or {}))
    said = command(program, "run", *words, "--configfile", "settings.json", folder=folder)
    return (folder / said.partition("Report: ")[2].splitlines()[0]).parent


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@case("Commands: The whole combining paper, study nist")
def whole_paper() -> Case:
    from dissim.evaluation.design import ObjectIndex, Protocol, draw_trials
    from dissim.study.digests import ROOT
    from dissim.study.settings import read_settings
    from dissim.study.sizes import size_grid

    crops, digits = nist_digits()
    every = np.arange(len(digits))
    index = ObjectIndex(np.unique(digits), (digits == 8).astype(int), every, every, every)
    grid = size_grid([1000, 1000], 0.5, read_settings(ROOT / "config.yaml")["experiment"])
    protocol = Protocol(seed=0, test_fraction=0.5, grid=grid)

    def ours() -> dict[Any, list[float]]:
        curves: dict[Any, list[float]] = {}
        for row in read_table(study("--study", "nist") / "summary.csv"):
            key = int(row["train_size"]), row["classifier"], row["representations"], row["combiner"]
            curves.setdefault(key, []).append(float(row["error"]))
        return curves

    def plain() -> dict[Any, Any]:
        from joblib import Parallel, delayed

        from benchmarks.plain_paper import draw, matrices, run_curves

        full = matrices(crops)
        tasks = (delayed(run_curves)(full, draw_trials(index, protocol, run)) for run in range(25))
        runs = Parallel(-1)(tasks)
        draw(full, runs, Path(SCRATCH.name))
        return {key: np.mean([run[key] for run in runs], axis=0) for key in runs[0]}

    def agree(ours: dict[Any, Any], theirs: dict[Any, Any]) -> bool:
        # Pillow rounds scaled contours differently, which moves a few test objects.
        return all(np.median(abs(ours[key] - curve)) < 0.005 for key, curve in theirs.items())

    remark = "dissim also tries 7 more combiners and writes a report"
    return Case(ours, {"a plain script on all cores": plain}, agree, remark=remark, commands=True)


def whole_study(name: str, cores: int = 2, settings: dict[str, Any] | None = None) -> Any:
    """Run a ready study from nothing, and return its errors and a note on its size."""
    results = study("--study", name, "--cores", cores, settings=settings)
    disk = sum(file.stat().st_size for file in results.rglob("*"))
    note = f"{disk / 1e9:.2f} GB on disk" if disk > 1e8 else ""
    errors = [file.read_bytes() for file in results.glob("errors.csv")]
    shutil.rmtree(results)
    return errors, note


def study_case(name: str, settings: dict[str, Any] | None = None, **options: Any) -> Case:
    if name not in ("multiedit", "large"):
        real_data()
    options = {"peers": {}, "remark": lambda ours, _: ours[1], "commands": True} | options
    return Case(partial(whole_study, name, settings=settings), **options)


def against_release(*words: Any, same_errors: bool = True, compiles: bool = False) -> Case:
    """A study beside the same by the `dissim` program that DISSIM_RELEASED names."""
    if not os.environ.get("DISSIM_RELEASED"):
        raise SkippedError("DISSIM_RELEASED is not set")

    def summary(program: str) -> list[str]:
        table = study(*words, program=program) / "summary.csv"
        return sorted(table.read_text(encoding="utf-8").splitlines())

    return Case(
        partial(summary, DISSIM),
        {"dissim 0.1.0": partial(summary, os.environ["DISSIM_RELEASED"])},
        lambda ours, theirs: ours == theirs or not same_errors,
        compiles=compiles,
        commands=True,
    )


@case("Commands: The study nist, against the release")
def released_paper() -> Case:
    real_data()
    return against_release("--study", "nist")


case("Commands: The default study")(partial(against_release, compiles=True))


@case("Commands: A model and a report from 200 images")
def few_images() -> Case:
    folder, (images, labels) = Path(tempfile.mkdtemp(dir=SCRATCH.name)), mnist()
    for k, (image, label) in enumerate(zip(images[:200], labels, strict=False)):
        (folder / str(label)).mkdir(exist_ok=True)
        Image.fromarray(image).save(folder / str(label) / f"{k}.png")
    # The release compared other representations, so its errors differ.
    return against_release(folder, same_errors=False)


case("Commands: The study multiedit")(partial(study_case, "multiedit"))
case("Large studies: The study mnist, 70,000 digits, 2,000 prototypes")(
    partial(study_case, "mnist")
)
case("Large studies: A tenth of the study large, 40,000 images")(
    partial(study_case, "large", {"data": {"options": {"copies": 4}}})
)
case("Large studies: The study large, 400,000 images, 1,000 prototypes")(
    partial(
        study_case,
        "large",
        peers={"itself on one core": partial(whole_study, "large", 1)},
        agree=lambda ours, theirs: ours[0] == theirs[0],
    )
)


@case("Commands: A second run, with nothing to do")
def second_run() -> Case:
    folder = study(settings={"parts": ["curves"], "experiment": {"runs": 2}}).parents[1]
    return Case(
        partial(command, DISSIM, "run", "--configfile", "settings.json", folder=folder),
        {},
        commands=True,
    )


TRAIN_SVC = """
import sys, pathlib, pickle, numpy as np, PIL.Image, sklearn.svm
files = sorted(pathlib.Path(sys.argv[1]).glob("*/*.png"))
pixels = [np.asarray(PIL.Image.open(file)).ravel() for file in files]
svc = sklearn.svm.SVC().fit(pixels, [file.parent.name for file in files])
pathlib.Path(sys.argv[2]).write_bytes(pickle.dumps(svc))
"""
PREDICT_SVC = """
import sys, pathlib, pickle, numpy as np, PIL.Image
svc = pickle.loads(pathlib.Path(sys.argv[1]).read_bytes())
files = sorted(pathlib.Path(sys.argv[2]).glob("*.png"))
print(*svc.predict([np.asarray(PIL.Image.open(file)).ravel() for file in files]))
"""


@case("Commands: Predict 10,000 images, model of 2,000 digits")
def predicting(count: int = 10_000) -> Case:
    folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    (images, labels), (new, truth) = mnist(), mnist("t10k")
    paths = [folder / "train" / str(label) / f"{k}.png" for k, label in enumerate(labels[:2000])]
    paths += [folder / "new" / f"{k:05d}.png" for k in range(count)]
    for path, image in zip(paths, [*images[:2000], *new[:count]], strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(path)
    train = "from dissim import load; from dissim.model.training import train; "
    command(sys.executable, "-c", train + "train(load('train')).save('m.dissim')", folder=folder)
    command(sys.executable, "-c", TRAIN_SVC, "train", "svc.pickle", folder=folder)

    def ours() -> float:
        command(DISSIM, "predict", "m.dissim", "new", "--output", "out.csv", folder=folder)
        return np.mean(
            [int(row["label"]) for row in read_table(folder / "out.csv")] != truth[:count]
        )

    def svc() -> float:
        said = command(sys.executable, "-c", PREDICT_SVC, "svc.pickle", "new", folder=folder)
        return np.mean(np.array(said.split(), int) != truth[:count])

    return Case(
        ours,
        {"a script with a saved SVC": svc},
        lambda ours, theirs: ours <= theirs,
        remark=lambda ours, theirs: f"errors {ours:.1%} and {theirs:.1%}",
        commands=True,
    )


SEARCH_SVC = """
import io, sys, zipfile, numpy as np, PIL.Image, PIL.ImageOps, skimage.feature
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.svm import SVC
archive = zipfile.ZipFile(sys.argv[1])
names = [name for name in archive.namelist() if name.endswith(".png")]
def features(name):
    image = PIL.ImageOps.invert(PIL.Image.open(io.BytesIO(archive.read(name))).convert("L"))
    return skimage.feature.hog(np.asarray(image.crop(image.getbbox()).resize((32, 32))))
X, y = np.array([features(name) for name in names]), [name.split("/")[-2] for name in names]
search = GridSearchCV(SVC(), {"C": [1, 10, 100], "gamma": [0.03, 0.1, 0.3, 1]}, n_jobs=-1)
print(1 - cross_val_score(search, X, y, cv=StratifiedKFold(5, shuffle=True, random_state=0)).mean())
search.fit(X, y)
"""


@case("Commands: A model and its held-out error, 2,000 letters")
def own_letters() -> Case:
    letters = real_data() / "sd19-letters.zip"

    def ours() -> float:
        rows = read_table(study(letters, settings={"parts": ["model"]}) / "held_out.csv")
        return np.mean([row["label"] != row["predicted"] for row in rows])

    return Case(
        ours,
        {
            "nested search of an SVC on HOG": lambda: float(
                command(sys.executable, "-c", SEARCH_SVC, letters)
            )
        },
        lambda ours, theirs: ours <= theirs,
        remark=lambda ours, theirs: f"errors {ours:.1%} and {theirs:.1%}",
        commands=True,
    )
