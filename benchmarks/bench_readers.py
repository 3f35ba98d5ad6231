"""Reading users' files and the built-in data sets."""

import atexit
import gzip
import hashlib
import io
import shutil
import tempfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Case, case, measure, real_data
from benchmarks.inputs import mnist, nist_digits


def scratch() -> Path:
    # Inputs are built in a fork, which runs no exit handlers, so the parent owns the folder.
    return Path(tempfile.mkdtemp(dir=SCRATCH))


CHORES = "also finds the ink and takes checksums"
SCRATCH = tempfile.mkdtemp(prefix="dissim-readers-")
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)


def alone(what: str, work: Callable[[], Any]) -> Callable[[Any, Any], str]:
    """A remark that gives the time of the library call that bounds a row."""
    return lambda *_: f"{what} alone takes {measure(work).warm * 1000:.3g} ms"


def decoding(folder: Path, cores: int, rest: str) -> Callable[[Any, Any], str]:
    from dissim.io.png import decode_pngs, parse_png

    from dissim.base.threads import blocks, thread_map

    pngs: Any = [parse_png(file.read_bytes()) for file in sorted(folder.glob("*/*"))]
    parts = [pngs[block] for block in blocks(len(pngs), 64 if cores > 1 else 512)]
    where = "two threads" if cores > 1 else "one thread"
    work = partial(thread_map, lambda part: len(decode_pngs(part)), parts, cores)
    return alone(f"{rest}; decoding from memory, on {where},", work)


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


def against_pillow(folder: Path, share: float = 1, remark: Any = "") -> Case:
    peers = {"Pillow loop": partial(pillow_loop, folder)}
    return Case(partial(load, folder), peers, partial(same_ink, share=share), remark=remark)


def unpacked_letters() -> Path:
    shutil.unpack_archive(real_data() / "sd19-letters.zip", folder := scratch())
    return folder


@case("Reading: folder of 2,000 PNGs, 128×128 RGB")
def letters() -> Case:
    folder = unpacked_letters()
    return against_pillow(folder, remark=decoding(folder, 2, CHORES))


@case("Reading: zip of 2,000 PNGs, 128×128 RGB")
def zipped_letters() -> Case:
    path = real_data() / "sd19-letters.zip"

    def loop() -> list[np.ndarray]:
        from PIL import Image

        with zipfile.ZipFile(path) as archive:
            files = (io.BytesIO(archive.read(name)) for name in sorted(archive.namelist()))
            return [np.asarray(Image.open(file).convert("L")) for file in files]

    remark = decoding(unpacked_letters(), 2, CHORES)
    return Case(partial(load, path), {"Pillow loop": loop}, same_ink, remark=remark)


@case("Reading: 10,000 PNGs, 28×28 grey")
def small_images() -> Case:
    folder = save_images(mnist("t10k")[0], "png")
    return against_pillow(folder, 0.999, decoding(folder, 1, CHORES))


@case("Reading: 2,000 tightly cropped PNGs of mixed sizes")
def crops() -> Case:
    folder = save_images(nist_digits()[0], "png")
    return against_pillow(folder, 0.999, decoding(folder, 1, "also judges the ink by its shape"))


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


def distances(size: int) -> tuple[np.ndarray, np.ndarray]:
    from scipy.spatial.distance import cdist

    points = np.random.default_rng(0).random((size, 5))
    return cdist(points, points), np.arange(size) % 3


def framed(values: np.ndarray, prefix: str = "p") -> Any:
    import pandas as pd

    rows = [f"p{i}" for i in range(len(values))]
    table = pd.DataFrame(values, rows, [f"{prefix}{j}" for j in range(values.shape[1])])
    table.insert(0, "label", np.arange(len(values)) % 3)
    return table


def number_table(values: np.ndarray, prefix: str = "p", **style: str) -> Case:
    import pandas as pd

    table, path = framed(values, prefix), scratch() / "d.csv"
    table.to_csv(path, **style)
    peers = {"pandas": lambda: pd.read_csv(path, index_col=0, **style).iloc[:, 1:].to_numpy()}
    lines = [",".join(map(repr, row)) for row in values.tolist()]
    parser = "NumPy's parser, which rounds correctly and spares the import of pandas,"
    remark = alone(parser, lambda: np.loadtxt(lines, delimiter=",").shape)
    return Case(partial(load, path), peers, np.allclose, remark=remark)


def matrix_table(size: int, decimals: int = 5, **style: str) -> Case:
    return number_table(distances(size)[0].round(decimals), **style)


case("Reading: CSV matrix, 200×200")(partial(matrix_table, 200))
case("Reading: CSV matrix, 1,500×1,500")(partial(matrix_table, 1500))
case("Reading: CSV matrix with decimal commas, 1,500×1,500")(
    partial(matrix_table, 1500, sep=";", decimal=",")
)


case("Reading: CSV matrix in full precision, 700×700")(partial(matrix_table, 700, 17))


@case("Reading: CSV of features, 20,000×30")
def features() -> Case:
    return number_table(np.random.default_rng(0).normal(size=(20_000, 30)).round(4), "x")


@case("Reading: CSV of 20,000 strings")
def strings() -> Case:
    import pandas as pd

    letters = np.random.default_rng(0).choice(list("ACGT"), (20_000, 80))
    table = pd.DataFrame({"sequence": list(map("".join, letters)), "label": letters[:, 0]})
    table.to_csv(path := scratch() / "s.csv", index=False)
    peers = {"pandas": lambda: pd.read_csv(path, dtype=str)["sequence"].tolist()}
    return Case(partial(load, path), peers, remark="also checks every row, and takes a checksum")


@case("Reading: xlsx matrix, 300×300")
def workbook() -> Case:
    import pandas as pd
    from python_calamine import CalamineWorkbook

    framed(distances(300)[0].round(5)).to_excel(path := scratch() / "d.xlsx")

    def read() -> np.ndarray:
        return pd.read_excel(path, index_col=0, engine="calamine").iloc[:, 1:].to_numpy()

    def cells() -> int:
        return len(CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python())

    remark = alone("both call calamine, which", cells)
    return Case(partial(load, path), {"pandas with calamine": read}, np.allclose, remark=remark)


def array_file(name: str, save: Callable[..., Any], peer: str, read: Callable[..., Any]) -> Case:
    values, labels = distances(2000)
    save(path := scratch() / name, {"D": values, "labels": labels})
    remark = alone(
        "calls the peer, then checks the matrix; the file's SHA-256",
        lambda: hashlib.sha256(path.read_bytes()).digest(),
    )
    return Case(partial(load, path), {peer: lambda: read(path)["D"]}, remark=remark)


@case("Reading: npz matrix, 2,000×2,000")
def npz() -> Case:
    return array_file("d.npz", lambda path, arrays: np.savez(path, **arrays), "np.load", np.load)


@case("Reading: mat matrix, 2,000×2,000, compressed")
def mat() -> Case:
    from scipy.io import loadmat, savemat

    return array_file("d.mat", partial(savemat, do_compression=True), "SciPy loadmat", loadmat)


@case("Reading: IDX, 10,000 digits, gzipped")
def idx() -> Case:
    path = real_data() / "mnist" / "t10k-images-idx3-ubyte.gz"

    def read() -> np.ndarray:
        return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=16)

    def agree(ours: Any, theirs: np.ndarray) -> bool:
        return same_ink(ours, 255 - theirs.reshape(-1, 28, 28), 0.999)

    remark = "calls the peer, then finds each image's ink and stretches its contrast"
    return Case(partial(load, path), {"gzip and NumPy": read}, agree, remark=remark)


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
