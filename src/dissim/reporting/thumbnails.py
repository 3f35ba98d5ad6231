"""Single objects, as the report shows them: a small picture or a text, with a name and a label."""

import base64
import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image

from dissim.datasets.dataset import Dataset, take
from dissim.datasets.kinds import KINDS
from dissim.measures.representation import Representation

SIDE = 96
SAMPLES = 12


def embedded(png: bytes) -> str:
    """An address that holds the picture itself, so that the report needs no other file."""
    return "data:image/png;base64," + base64.b64encode(png).decode()


def thumbnail(image: np.ndarray | Image.Image) -> str:
    """A picture as it is, or an array as dark ink on white, however its values are scaled."""
    if isinstance(image, np.ndarray):
        ink = image.astype(float)
        image = Image.fromarray((255 - 255 * ink / (ink.max() or 1)).round().astype(np.uint8))
    image.thumbnail((3 * SIDE, SIDE))
    png = io.BytesIO()
    image.save(png, "PNG")
    return embedded(png.getvalue())


def preview(data: Dataset, row: int) -> dict[str, Any]:
    """The object in `row`."""
    assert data.labels is not None
    show = KINDS[data.kind].preview
    shown = show(data.objects[row]) if show else None
    return {
        "name": str(data.names[row]),
        "label": str(data.labels[row]),
        "picture": thumbnail(shown) if isinstance(shown, np.ndarray | Image.Image) else None,
        "text": shown[:60] if isinstance(shown, str) else None,
    }


def samples(
    data: Dataset, labels: np.ndarray, definitions: Mapping[str, dict[str, Any]]
) -> dict[str, Any]:
    """Some objects of each class, and their pictures after each distinct preprocessing."""
    each = max(1, SAMPLES // (labels.max() + 1))
    members = [np.flatnonzero(labels == label) for label in range(min(SAMPLES, labels.max() + 1))]
    rows = np.concatenate([own[:: max(1, len(own) // each)][:each] for own in members])
    users: dict[str, list[str]] = {}
    for name, definition in definitions.items():
        # Features do their own normalising, so the steps before them show little.
        if (
            definition.get("preprocess")
            and not definition.get("features")
            and data.kind == "images"
        ):
            users.setdefault(repr(definition["preprocess"]), []).append(name)
    preprocessed = []
    for names in users.values():
        images = Representation.from_dict(definitions[names[0]]).apply(take(data.objects, rows), 1)
        preprocessed.append((names, [thumbnail(image) for image in images]))
    return {"objects": [preview(data, row) for row in rows], "preprocessed": preprocessed}
