"""The table of the kinds of object. All that differs between kinds stands in their entries."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from dissim.base.errors import ObjectError
from dissim.datasets.cells import as_cells, row_keys, row_words
from dissim.datasets.dataset import Objects
from dissim.datasets.image_store import image_keys, open_images, save_images
from dissim.datasets.packing import open_arrays, save_arrays
from dissim.datasets.photos import check_pictures, picture
from dissim.datasets.series import as_series
from dissim.datasets.series_pictures import draw_series


def content_keys(objects: Objects) -> Iterator[object]:
    """For each object of any type, a value that is equal for equal objects."""
    for each in objects:
        if isinstance(each, str):
            yield each
        elif isinstance(each, np.ndarray) and each.dtype.kind in "biufc":
            # Adding zero turns -0.0 into 0.0.
            yield each.shape, sha256((each + 0).tobytes()).digest()
        else:
            import joblib

            yield joblib.hash(each)


def as_arrays(objects: Objects) -> list[np.ndarray]:
    """Each object as an array."""
    return [np.asarray(each) for each in objects]


def as_strings(objects: Objects) -> list[str]:
    """Check that the objects are strings."""
    for index, each in enumerate(objects):
        if not isinstance(each, str):
            raise ObjectError(index, f"is of type {type(each).__name__}, not a string")
    return [str(each) for each in objects]


def is_ink(image: np.ndarray) -> bool:
    """Whether an array is an image in the form that a `Dataset` holds."""
    return image.ndim == 2 and image.dtype == np.uint8 and image.max(initial=0) == 255


def as_images(objects: Objects) -> list[np.ndarray]:
    """Check that the objects are images with no negative values."""
    images = check_pictures(objects)
    for index, image in enumerate(images):
        if image.dtype.kind in "if" and image.min() < 0:
            raise ObjectError(index, "has values that are negative")
    return images


@dataclass(frozen=True)
class ObjectKind:
    """What dissim must know about a kind of object. The defaults suit strings and arrays.

    Attributes
    ----------
    representations : the names of its default representations, the most trusted first
    offered : those that may rest on accidents. The report says what they would gain
    gamma : where the model's search starts. Thousands of features suit a flatter similarity
    check : brings the objects that an estimator is given into the form of a `Dataset`
    preview : turns one object into a text, a 2-D array of ink or a picture for the report
    measured_as : the other kinds whose measures suit it too
    has_columns : whether the objects are the rows of one array, whose columns have names
    save, open : write the objects into a folder, and read them from it
    keys : gives each object a hashable value, which is the same for exact copies
    near_copies : as "module:function", gives the (k, 2) pairs of objects that are all but equal
    """

    representations: tuple[str, ...]
    offered: tuple[str, ...] = ()
    gamma: float = 1
    check: Callable[[Objects], Objects] = as_arrays
    preview: Callable[[Any], object] | None = None
    measured_as: tuple[str, ...] = ()
    has_columns: bool = False
    save: Callable[[Objects, Path, int], None] = save_arrays
    open: Callable[[Path], Objects] = open_arrays
    keys: Callable[[Objects], Iterable[object]] = content_keys
    near_copies: str | None = None


KINDS = {
    "images": ObjectKind(
        ("gradient", "slanted_gradient", "rings", "proportions"),
        offered=("frame", "pose"),
        check=as_images,
        preview=np.asarray,
        measured_as=("vectors", "photos"),
        save=save_images,
        open=open_images,
        keys=image_keys,
        near_copies="dissim.images.near_copies:of_ink",
    ),
    "photos": ObjectKind(
        ("patches", "colour", "texture", "edges", "thumbnail"),
        check=check_pictures,
        preview=picture,
        measured_as=("vectors",),
        save=save_images,
        open=open_images,
        keys=image_keys,
        near_copies="dissim.images.near_copies:of_photos",
    ),
    "vectors": ObjectKind(
        ("standardised", "euclidean", "relevant", "unit_length"),
        preview=row_words,
        measured_as=("tables", "series"),
        has_columns=True,
    ),
    # Vectors with categories or gaps among their numbers.
    "tables": ObjectKind(
        ("scores", "steps"), check=as_cells, preview=row_words, has_columns=True, keys=row_keys
    ),
    "strings": ObjectKind(("levenshtein", "bigrams", "kmers"), check=as_strings, preview=str),
    "series": ObjectKind(
        ("contests", "responses", "intervals", "warped", "warped_slope"),
        gamma=0.125,
        check=as_series,
        preview=draw_series,
        measured_as=("vectors",),
    ),
    # The representations of matrices are the matrices themselves.
    "matrices": ObjectKind((), has_columns=True),
    "points": ObjectKind(("modified_hausdorff_points",), measured_as=("images", "vectors")),
    # Anything else that a measure of the user's own takes.
    "arrays": ObjectKind((), measured_as=("images", "photos", "vectors", "series")),
}
