"""The Euclidean distance between images' planes of gradient directions."""

from functools import partial
from typing import Any

import numpy as np

from dissim.images.batches import map_images
from dissim.images.directions import direction_features
from dissim.measures.measure import Measure
from dissim.measures.vector_kernels import euclidean_pair
from dissim.measures.vectors import Vectors, as_vectors, euclidean_tile


def prepare(images: Any, n_jobs: int = -1, *, bends: bool = False) -> Vectors:
    """Describe grey images of one size by `direction_features`, with `bends` if asked."""
    describe = partial(direction_features, bends=bool(bends))
    parts = map_images(describe, images, n_jobs, one_size=True, exact=True)
    return as_vectors(np.concatenate(parts), np.shape(images[0]))


GRADIENT = Measure("images", True, prepare, euclidean_tile, euclidean_pair, tile_size=384)
