"""Telling what kind of objects an estimator was given."""

from collections.abc import Sequence, Set
from typing import Any

import numpy as np

from dissim.base.checks import check_choice
from dissim.base.errors import InputError
from dissim.datasets.cells import holds_text
from dissim.datasets.dataset import Objects
from dissim.datasets.kinds import KINDS, is_ink
from dissim.datasets.photos import colours_last, is_picture
from dissim.datasets.series import could_be_series
from dissim.images.batches import is_point_set
from dissim.io.photos import are_photos


def is_mixed(X: Any) -> bool:
    """Whether rows of one length have text, a categorical column or a gap among them."""
    if hasattr(X, "dtypes"):
        return any(dtype.kind not in "biufc" for dtype in X.dtypes) or X.isna().any(axis=None)
    cells = np.array(X, object) if isinstance(X, list) else X
    if not isinstance(cells, np.ndarray) or cells.ndim != 2:
        return False
    if cells.dtype == object:
        return holds_text(cells) or any(cell is None or cell != cell for cell in cells.flat)
    return cells.dtype.kind == "U" or (cells.dtype.kind == "f" and bool(np.isnan(cells).any()))


def kind_of(given: str | None, X: Objects, unchanged: bool, takes: Set[str] | None) -> str:
    """The kind of X, unless one is `given`.

    `takes` holds the kinds that the named representations take. It is empty where the model chooses
    them itself, and None for an estimator that has a measure instead.
    """
    if given == "matrices":
        raise InputError("For matrices, give 'precomputed' as the representation, and no kind")
    if given is not None:
        check_choice("kind", given, KINDS)
    kind = given or _infer_kind(X, unchanged)
    if takes == set() and not given and kind != "strings":
        if kind == "arrays" or (
            kind == "images" and all(np.ndim(each) == 2 and len(each) == 1 for each in X)
        ):
            return "series"
        if kind == "images" and could_be_series(X):
            raise InputError(
                "X could hold images or time series: set kind to 'images', or to 'series' for "
                "objects of the shape (channels, length)"
            )
    if kind == "images" and not given:
        is_named = takes and "photos" in takes and "images" not in takes
        is_open = takes is not None and takes <= {"anything"}
        kind = "photos" if is_named or (is_open and are_photos(X)) else kind
    # Arrays that stay on a scale of their own are not the images that a model would read in files.
    if kind == "photos" and unchanged and any(np.asarray(each).dtype != np.uint8 for each in X):
        return "arrays"
    if kind == "images" and unchanged and not all(is_ink(np.asarray(each)) for each in X):
        return "arrays"
    return kind


def _infer_kind(X: Objects, unchanged: bool) -> str:
    """What is not clearly another kind counts as vectors, whose faults scikit-learn names."""
    is_listed = isinstance(X, Sequence) and not isinstance(X, str)
    if not (is_listed or (isinstance(X, np.ndarray) and X.ndim)) or not len(X):
        return "vectors"
    if all(isinstance(each, str) for each in X):
        return "strings"
    axes = np.ndim(X[0])
    if axes == 2:
        return "points" if all(map(is_point_set, X)) else "images"
    if axes == 3 and is_picture(colours_last(np.asarray(X[0]))):
        return "images"
    if axes == 1:
        return "arrays" if len({len(each) for each in X}) > 1 else "vectors"
    return "arrays" if unchanged else "vectors"
