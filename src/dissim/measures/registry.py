"""The table of measures. A measure's module is imported when the measure is asked for."""

from pkgutil import resolve_name

from dissim.base.errors import InputError
from dissim.measures.measure import Measure, MeasureLike
from dissim.measures.own import as_measure, imported

MEASURES = {
    "hamming": "dissim.measures.overlap:HAMMING",
    "jaccard": "dissim.measures.overlap:JACCARD",
    "blurred": "dissim.measures.blurred:BLURRED",
    "modified_hausdorff": "dissim.measures.hausdorff:MODIFIED_HAUSDORFF",
    "hausdorff": "dissim.measures.hausdorff:HAUSDORFF",
    "tangent": "dissim.measures.tangent:TANGENT",
    "gradient": "dissim.measures.gradient:GRADIENT",
    "distortion": "dissim.measures.distortion:DISTORTION",
    "shape_context": "dissim.measures.shape_context:SHAPE_CONTEXT",
    "euclidean": "dissim.measures.vectors:EUCLIDEAN",
    "manhattan": "dissim.measures.vectors:MANHATTAN",
    "cosine": "dissim.measures.vectors:COSINE",
    "bray_curtis": "dissim.measures.vectors:BRAY_CURTIS",
    "tanimoto": "dissim.measures.vectors:TANIMOTO",
    "dtw": "dissim.measures.elastic:DTW",
    "adtw": "dissim.measures.elastic:ADTW",
    "msm": "dissim.measures.elastic:MSM",
    "kmers": "dissim.measures.kmers:KMERS",
    "levenshtein": "dissim.measures.levenshtein:LEVENSHTEIN",
}


def get_measure(measure: MeasureLike) -> Measure:
    """Find a measure from its name, from "module:function", or from a function of two objects.

    A `Measure` is returned as it is, and "module:name" may name one.
    """
    if isinstance(measure, str):
        check_measure(measure)
        found = resolve_name(MEASURES[measure]) if measure in MEASURES else imported(measure)
    else:
        found = measure
    if isinstance(found, Measure):
        return found
    if not callable(found):
        raise InputError(f"the measure {measure!r} is not a function of two objects")
    return as_measure(found)


def check_measure(name: str) -> None:
    """Refuse a name that cannot be a measure's, without importing anything."""
    if name not in MEASURES and ":" not in name:
        raise InputError(
            f"unknown measure {name!r}: choose from {', '.join(MEASURES)}, or give module:function"
        )
