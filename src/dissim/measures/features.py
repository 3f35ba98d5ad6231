"""The table of features, which turn objects into vectors, and those of vectors and strings.

Saved models depend on every number here, so a change needs a new name.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from dissim.base.checks import check_choice
from dissim.base.errors import ObjectError, renumbering
from dissim.base.threads import blocks, thread_map
from dissim.datasets.cells import as_numbers, holds_text
from dissim.datasets.dataset import Objects
from dissim.datasets.kinds import as_strings
from dissim.datasets.photos import as_photos
from dissim.images import features as image_features
from dissim.images.batches import ink_levels, numeric, stacked
from dissim.measures import table_features
from dissim.measures.own import call_features
from dissim.measures.recall import recalled
from dissim.photos import features as photo_features
from dissim.photos import patches, pretrained
from dissim.series import intervals

# BLAS rounds by the shape of a product, so the blocks must not depend on the number of threads.
BLOCK = 256
BUCKETS = 509

State = Mapping[str, np.ndarray]
# A name, "pretrained:model", "module:function", or a function from objects to vectors.
FeaturesLike = str | Callable[[Objects], Any]


def stack_vectors(objects: Objects) -> np.ndarray:
    """Objects of one shape as an array of numbers with two or more axes."""
    objects = objects[:]
    if isinstance(objects, np.ndarray) and objects.dtype.kind in "biuf":
        array = objects
    elif isinstance(objects, np.ndarray) and objects.ndim == 2 and holds_text(objects):
        array = as_numbers(objects)
    else:
        rows = [each.tolist() if _holds_objects(each) else each for each in objects]
        arrays = [numeric(row, index, "a vector") for index, row in enumerate(rows)]
        array = stacked(arrays, arrays[0].shape)
    if array.ndim == 1 or array.size == 0:
        raise ObjectError(0, f"has shape {array.shape[1:]}: give an array of (objects, features)")
    return array


def _holds_objects(row: object) -> bool:
    # A pandas table with columns of several types arrives so.
    return isinstance(row, np.ndarray) and row.dtype == object


def values(objects: Objects) -> np.ndarray:
    """Vectors as they are, and other arrays flattened."""
    array = stack_vectors(objects)
    return array.reshape(len(array), -1).astype(np.float64, copy=False)


def unit_length(objects: Objects) -> np.ndarray:
    """Vectors scaled to length one. A vector of zeros stays as it is."""
    vectors = values(objects)
    lengths = np.linalg.norm(np.nan_to_num(vectors), axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def bigrams(strings: Sequence[str]) -> np.ndarray:
    """Hashed counts of characters and of adjacent pairs, square-rooted and of unit length."""
    counts = np.empty((len(strings), BUCKETS))
    for row, string in zip(counts, as_strings(strings), strict=True):
        codes = np.array([0, *map(ord, string), 0])
        pairs = (codes[:-1] + 1) * 1_000_003 + codes[1:]
        row[:] = np.bincount(np.r_[codes[1:-1], pairs] % BUCKETS, minlength=BUCKETS)
    return unit_length(np.sqrt(counts))


class Features(NamedTuple):
    """`describe(objects)` gives an (n, d) array for objects of the kind that it `takes`.

    If it is `rotatable`, `describe(images, rotation)` gives the vectors of rotated copies. If it
    `uses_frame`, the vectors depend on where or how large the ink is. Features that depend
    on the training set have `learn(objects, labels)`, which gives arrays by name. These come back
    as `describe(objects, state)`. `costly` ones do not depend on it, so a study computes them
    just once.
    """

    takes: str
    describe: Callable[..., np.ndarray]
    rotatable: bool = False
    uses_frame: bool = False
    learn: Callable[[Objects, np.ndarray | None], State] | None = None
    costly: bool = False


def _of_tables(encoding: table_features.Encoding) -> Features:
    describe, learn = table_features.describe, table_features.learn
    return Features("tables", partial(describe, encoding), learn=partial(learn, encoding))


def _of_filters(name: str) -> Features:
    def call(function: str, *arguments: Any, **options: Any) -> Any:
        # The filters need numba, which other features should not wait for.
        return resolve_name(f"dissim.series.filters:{function}")(*arguments, **options)

    return Features("series", partial(call, name), learn=partial(call, f"learn_{name}"))


FEATURES = {
    "gradient": Features("images", image_features.gradient, rotatable=True),
    "slanted_gradient": Features("images", image_features.slanted_gradient, rotatable=True),
    "rings": Features("images", image_features.rings),
    "proportions": Features("images", image_features.proportions),
    "size": Features("images", image_features.size, uses_frame=True),
    "frame": Features("images", image_features.frame, uses_frame=True),
    "pose": Features("images", image_features.pose, uses_frame=True),
    "values": Features("vectors", values),
    "unit_length": Features("vectors", unit_length),
    "scores": _of_tables(table_features.scores),
    "steps": _of_tables(table_features.steps),
    "intervals": Features("series", intervals.describe, learn=intervals.learn),
    "responses": _of_filters("responses"),
    "contests": _of_filters("contests"),
    "bigrams": Features("strings", bigrams),
    "colour": Features("photos", photo_features.colour, costly=True),
    "texture": Features("photos", photo_features.texture, costly=True),
    "edges": Features("photos", photo_features.edges, costly=True),
    "thumbnail": Features("photos", photo_features.thumbnail),
    "patches": Features("photos", patches.describe, learn=patches.learn),
}
# How objects are checked before features that take their kind see them.
CHECKS: dict[str, Callable[[Objects], Objects]] = {"images": ink_levels, "photos": as_photos}


def get_features(name: FeaturesLike) -> Features:
    """Find features in `FEATURES`, as "pretrained:model", or as a user's function of objects."""
    if isinstance(name, str) and name.startswith(pretrained.PREFIX):
        model = name.removeprefix(pretrained.PREFIX)
        embed, learn = partial(pretrained.embed, model), partial(pretrained.learn, model)
        return Features("photos", embed, learn=learn, costly=True)
    if is_users(name):
        return Features("anything", partial(call_features, name), costly=True)
    check_choice("features", name, FEATURES)
    return FEATURES[str(name)]


def is_users(name: object) -> bool:
    """Whether a measure or features are a user's own code."""
    if isinstance(name, str):
        return ":" in name and not name.startswith(pretrained.PREFIX)
    return name is not None


def extract(
    name: FeaturesLike,
    objects: Objects,
    n_jobs: int | None,
    rotation: float = 0,
    state: State | None = None,
) -> np.ndarray:
    """The features `name` of each object. Those that are not rotatable ignore `rotation`."""
    features = get_features(name)
    options: dict[str, object] = {"rotation": rotation} if features.rotatable else {}
    if features.learn:
        options["state"] = state

    def run(part: slice) -> np.ndarray:
        some, check = objects[part], CHECKS.get(features.takes)
        if (known := recalled(name, some)) is not None:
            return known
        with renumbering(part):
            return features.describe(check(some) if check else some, **options)

    # Each of these takes long, and is described alone, so small blocks serve to share the work.
    size = BLOCK // 16 if features.takes in ("series", "photos") else BLOCK
    progress = "Describing" if features.costly else None
    return np.concatenate(thread_map(run, blocks(len(objects), size), n_jobs, progress))
