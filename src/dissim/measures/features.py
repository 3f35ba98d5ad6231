"""The table of features, which turn objects into vectors, and computing them in blocks."""

from collections.abc import Callable, Mapping
from functools import partial
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from dissim.base.checks import check_choice
from dissim.base.errors import renumbering
from dissim.base.threads import blocks, thread_map
from dissim.datasets.dataset import Objects
from dissim.datasets.photos import as_photos
from dissim.images import features as image_features
from dissim.images.batches import ink_levels
from dissim.measures import table_features, vector_features
from dissim.measures.own import call_features
from dissim.measures.recall import recalled
from dissim.photos import features as photo_features
from dissim.photos import patches, pretrained
from dissim.series import intervals

# BLAS rounds by the shape of a product, so the blocks must not depend on the number of threads.
BLOCK = 256

State = Mapping[str, np.ndarray]
# A name, "pretrained:model", "module:function", or a function from objects to vectors.
FeaturesLike = str | Callable[[Objects], Any]


class Features(NamedTuple):
    """`describe(objects)` gives an (n, d) array for objects of the kind that it `takes`.

    If it is `rotatable`, `describe(images, rotation)` gives the vectors of rotated copies. If it
    `uses_frame`, the vectors depend on where or how large the ink is. Features that depend
    on the training set have `learn(objects, labels)`, which gives arrays by name. These come back
    as `describe(objects, state)`. `costly` features are slow and take nothing from the training
    objects, so a study computes them just once.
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


def _of_filters(describe: str, learn: str) -> Features:
    """The features made by these functions of `series.filters`."""

    def call(function: str, *arguments: Any, **options: Any) -> Any:
        # The filters need numba, which other features should not wait for.
        return resolve_name(f"dissim.series.filters:{function}")(*arguments, **options)

    return Features("series", partial(call, describe), learn=partial(call, learn))


FEATURES = {
    "gradient": Features("images", image_features.gradient, rotatable=True),
    "slanted_gradient": Features("images", image_features.slanted_gradient, rotatable=True),
    "rings": Features("images", image_features.rings),
    "proportions": Features("images", image_features.proportions),
    "size": Features("images", image_features.size, uses_frame=True),
    "frame": Features("images", image_features.frame, uses_frame=True),
    "pose": Features("images", image_features.pose, uses_frame=True),
    "values": Features("vectors", vector_features.values),
    "unit_length": Features("vectors", vector_features.unit_length),
    "scores": _of_tables(table_features.scores),
    "steps": _of_tables(table_features.steps),
    "intervals": Features("series", intervals.describe, learn=intervals.learn),
    "responses": _of_filters("responses", "learn_responses"),
    "contests": _of_filters("contests", "learn_contests"),
    "bigrams": Features("strings", vector_features.bigrams),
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

    # A series or a photograph is slow and is described alone, so small blocks share the work out.
    size = BLOCK // 16 if features.takes in ("series", "photos") else BLOCK
    progress = "Describing" if features.costly else None
    return np.concatenate(thread_map(run, blocks(len(objects), size), n_jobs, progress))
