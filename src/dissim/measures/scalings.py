"""Scalings of features, which are learned from training objects."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from dissim.base.arrays import refuse
from dissim.base.errors import InputError

# The scaling `bounded` cuts at this many deviations, so that no one feature can decide.
BOUND = 5


class Learned(NamedTuple):
    """A `centre` and a `scale` for each feature, and the `state` of features that are learned."""

    centre: np.ndarray
    scale: np.ndarray
    state: Mapping[str, np.ndarray] = {}
    bound: float | None = None

    def apply(self, vectors: np.ndarray) -> np.ndarray:
        """Scale vectors. A gap is put at the centre, and nothing lies further than any `bound`."""
        if vectors.shape[1] != len(self.scale):
            raise InputError(
                f"the objects have {vectors.shape[1]} features and the prototypes "
                f"{len(self.scale)}: this representation needs one size"
            )
        scaled = (vectors - self.centre) * self.scale
        scaled[np.isnan(vectors)] = 0
        return scaled if self.bound is None else scaled.clip(-self.bound, self.bound, out=scaled)


def _standardise(
    vectors: np.ndarray, labels: np.ndarray | None, relative: float = 1e-12, absolute: float = 0
) -> np.ndarray:
    deviations = vectors.std(axis=0)
    # Rounding gives a constant feature a tiny deviation, which must not be blown up.
    varies = deviations > relative * np.abs(vectors).max(axis=0) + absolute
    return np.divide(1, deviations, out=np.zeros_like(deviations), where=varies)


def _bounded(vectors: np.ndarray, labels: np.ndarray | None) -> np.ndarray:
    """Standardise features that have the rounding of float32."""
    return _standardise(vectors, labels, relative=1e-5, absolute=1e-6)


def _relevance(vectors: np.ndarray, labels: np.ndarray | None) -> np.ndarray:
    """Standardise, and weight by the share of variance that the classes explain beyond chance.

    Chance is what the luckiest of this many useless features would reach, so that choosing among
    them does not flatter the validation that follows.
    """
    if labels is None:
        raise InputError(
            "the scaling relevance learns from labels: first call the representation's "
            "fit(objects, labels) with training objects"
        )
    scale = _standardise(vectors, labels)
    members = labels == np.unique(labels)[:, None]
    sums = members @ ((vectors - vectors.mean(axis=0)) * scale)
    explained = (sums**2 / members.sum(axis=1)[:, None]).sum(axis=0)
    freedom, luck = len(members) - 1, np.log(vectors.shape[1]) + 1
    chance = freedom + 2 * np.sqrt(freedom * luck) + 2 * luck
    return scale * np.sqrt(np.maximum(explained - chance, 0) / len(vectors))


def _spread(logs: np.ndarray, labels: np.ndarray | None) -> np.ndarray:
    """Standardise logarithms, but take no notice of differences under a few percent."""
    return 1 / np.maximum(logs.std(axis=0), 0.05)


def _pose(poses: np.ndarray, labels: np.ndarray | None) -> np.ndarray:
    """Standardise the features `pose`, and keep only one of their two measures of size."""
    scale = _spread(poses, labels)
    in_pixels, in_frame = 0, 1
    frames_differ = np.ptp(poses[:, in_pixels] - poses[:, in_frame]) > 2e-4
    # Where all frames are alike, size counts as a share of the frame, which a rescaled scan keeps.
    scale[in_frame if frames_differ else in_pixels] = 0
    return scale


# Each gives a factor for every feature, from (n, d) vectors and their labels, if there are any.
SCALINGS: dict[str, Callable[[np.ndarray, np.ndarray | None], np.ndarray]] = {
    "standardise": _standardise,
    "bounded": _bounded,
    "relevance": _relevance,
    "spread": _spread,
    "pose": _pose,
}


def learn_scaling(name: str | None, vectors: np.ndarray, labels: np.ndarray | None) -> Learned:
    """Learn the scaling `name`. Without a name, the vectors are only centred."""
    refuse(~np.isfinite(vectors).all(axis=1), "has a gap or infinity: for gaps, set kind to tables")
    # The median leaves a constant feature exactly zero, and does not follow an outlier.
    centre = np.median(vectors[:: 1 + len(vectors) // 100], axis=0)
    scale = SCALINGS[name](vectors, labels) if name else np.ones_like(centre)
    return Learned(centre, scale, bound=BOUND if name == "bounded" else None)
