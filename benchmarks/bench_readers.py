"""Reading users' files and the built-in data sets."""

import atexit
import io
import shutil
import tempfile
import zipfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Case, case, real_data
from benchmarks.inputs import mnist, nist_digits

DECODING = "most of the time is Pillow's decoder"


def scratch() -> Path:
    # Inputs are built in a fork, which runs no exit handlers, so the parent owns the folder.
    return Path(tempfile.mkdtemp(dir=SCRATCH))


SCRATCH = tempfile.mkdtemp(prefix="dissim-readers-")
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)


def load(path: Path, **options: Any) -> Any:
    import dissim

    return dissim.load(path, **options).objects


def pillow_loop(folder: Path) -> list[np.ndarray]:
    from PIL import Image

    return [np.asarray(Image.open(file).convert("L")) for file in sorted(folder.glob("*/*"))]


def same_ink(ours: Any, theirs: Any, share: float = 1) -> bool:
    """Whether the peer's dark pixels are our ink, but for `1 - share` of them."""
    agreeing = [np.mean((a > 127) == (b < 128)) for a, b in zip(ours, theirs, strict=True)]
    return bool(np.mean(agreeing) >= share)


def save_images(images: Any, suffix: str) -> Path:
    from PIL import Image

    folder = scratch()
    for index, image in enumerate(images):
        (folder / str(index % 2)).mkdir(exist_ok=True)
        Image.fromarray(255 - image).save(folder / f"{index % 2}/{index:05d}.{suffix}")
    return folder


def against_pillow(folder: Path, share: float = 1, remark: str = "") -> Case:
    peers = {"Pillow loop": partial(pillow_loop, folder)}
    return Case(partial(load, folder), peers, partial(same_ink, share=share), remark=remark)


@case("Reading: folder of 2,000 PNGs, 128×128 RGB")
def letters() -> Case:
    folder = scratch()
    shutil.unpack_archive(real_data() / "sd19-letters.zip", folder)
    return against_pillow(folder, remark=DECODING)


@case("Reading: zip of 2,000 PNGs, 128×128 RGB")
def zipped_letters() -> Case:
    path = real_data() / "sd19-letters.zip"

    def loop() -> list[np.ndarray]:
        from PIL import Image

        with zipfile.ZipFile(path) as archive:
            files = (io.BytesIO(archive.read(name)) for name in sorted(archive.namelist()))
            return [np.asarray(Image.open(file).convert("L")) for file in files]

    return Case(partial(load, path), {"Pillow loop": loop}, same_ink, remark=DECODING)


@case("Reading: 10,000 PNGs, 28×28 grey")
def small_images() -> Case:
    return against_pillow(
        save_images(mnist("t10k")[0], "png"),
        0.999,
        "bound by Python's own work a file, so on one core",
    )


@case("Reading: 2,000 tightly cropped PNGs of mixed sizes")
def crops() -> Case:
    remark = "also decides what is ink, which in a tight crop takes a count of the pieces"
    return against_pillow(save_images(nist_digits()[0], "png"), 0.999, remark)


@case("Reading: 8 JPEG photographs of 12 megapixels")
def photographs() -> Case:
    from PIL import Image

    grain = np.random.default_rng(0).integers(0, 12, (3000, 4000, 3), np.uint8)
    digits = (Image.fromarray(digit).resize((4000, 3000)) for digit in mnist("t10k")[0][:8])
    folder = save_images((np.maximum(np.asarray(d)[..., None], grain) for d in digits), "jpg")

    def loop() -> list[np.ndarray]:
        images = (Image.open(file).convert("L") for file in sorted(folder.glob("*/*")))
        return [np.asarray(image.resize((512, 384), Image.Resampling.BOX)) for image in images]

    return Case(partial(load, folder), {"Pillow loop": loop}, partial(same_ink, share=0.99))


def matrix_table(size: int, **style: str) -> Case:
    import pandas as pd
    from scipy.spatial.distance import cdist

    points, names = np.random.default_rng(0).random((size, 5)), [f"p{i}" for i in range(size)]
    table, path = pd.DataFrame(cdist(points, points).round(5), names, names), scratch() / "d.csv"
    table.insert(0, "label", np.arange(size) % 3)
    table.to_csv(path, **style)
    peers = {"pandas": lambda: pd.read_csv(path, index_col=0, **style).iloc[:, 1:].to_numpy()}
    remark = "NumPy's parser, which spares the import of pandas; also checks the matrix"
    return Case(partial(load, path), peers, np.allclose, remark=remark)


case("Reading: CSV matrix, 200×200")(partial(matrix_table, 200))
case("Reading: CSV matrix, 1,500×1,500")(partial(matrix_table, 1500))
case("Reading: CSV matrix with decimal commas, 1,500×1,500")(
    partial(matrix_table, 1500, sep=";", decimal=",")
)


@case("Reading: 10,000 MNIST digits, enlarged")
def enlarging() -> Case:
    digits = mnist("t10k")[0]

    def ours() -> np.ndarray:
        from dissim.datasets.builtin import enlarged

        return enlarged(digits)

    def loop() -> np.ndarray:
        from PIL import Image

        large = (Image.fromarray(d).resize((63, 63), Image.Resampling.BILINEAR) for d in digits)
        return np.array([np.asarray(image) > 127 for image in large])

    return Case(ours, {"Pillow loop": loop}, lambda a, b: np.mean((a > 0) == b) > 0.999)
