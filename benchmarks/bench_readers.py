"""Reading users' files."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Case, case
from benchmarks.inputs import mnist

# Inputs are built in a fork, which runs no exit handlers, so the parent owns the folder.
SCRATCH = tempfile.TemporaryDirectory()


def load(path: Path) -> Any:
    import dissim

    return dissim.load(path).objects


@case("Reading: 20,000 PNGs of 28×28")
def images() -> Case:
    from PIL import Image

    folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    for index, image in enumerate(mnist()[0][:20_000]):
        (folder / str(index % 2)).mkdir(exist_ok=True)
        Image.fromarray(255 - image).save(folder / f"{index % 2}/{index:05d}.png")

    def loop() -> list[np.ndarray]:
        return [np.asarray(Image.open(file).convert("L")) for file in sorted(folder.glob("*/*"))]

    def same_ink(ours: Any, theirs: Any) -> bool:
        return np.mean((np.array(ours) > 127) == (np.array(theirs) < 128)) > 0.999

    remark = "dissim calls Pillow too, then finds the ink and takes checksums"
    return Case(partial(load, folder), {"a loop around Pillow": loop}, same_ink, remark=remark)


@case("Reading: A CSV matrix of 5,000 × 5,000")
def matrix() -> Case:
    from scipy.spatial.distance import cdist

    points = np.random.default_rng(0).random((5000, 5))
    path = Path(SCRATCH.name, "matrix.csv")
    with path.open("w") as file:
        file.write(",label," + ",".join(f"p{row}" for row in range(5000)) + "\n")
        for row, distances in enumerate(cdist(points, points).round(5)):
            file.write(f"p{row},{row % 3}," + ",".join(map(repr, distances.tolist())) + "\n")

    def peer() -> np.ndarray:
        import pandas as pd

        return pd.read_csv(path, index_col=0).iloc[:, 1:].to_numpy()

    remark = "dissim calls pandas too, then checks the matrix and takes a checksum"
    return Case(partial(load, path), {"pandas": peer}, np.allclose, remark=remark)
