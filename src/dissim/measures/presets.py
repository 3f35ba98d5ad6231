"""The representations that come ready, as plain data."""

from typing import Any

_CENTRED = [{"step": "binarise"}, {"step": "centre", "size": 128}]
_FITTED = [{"step": "fit", "size": 128, "binary": True}]
_FITTED_GREY = [{"step": "fit", "size": 128}]
_SMALL_GREY = [{"step": "fit", "size": 20, "margin": 2}]

PRESETS: dict[str, dict[str, Any]] = {
    # Those of Pękalska and Duin.
    "hamming": {"measure": "hamming", "preprocess": _CENTRED},
    "blurred": {"measure": "blurred", "preprocess": _CENTRED, "options": {"sigma": 8}},
    "modified_hausdorff": {"measure": "modified_hausdorff", "preprocess": _FITTED},
    "hausdorff": {"measure": "hausdorff", "preprocess": _FITTED},
    # These fit each image to the frame, so they suit images of any size.
    "hamming_fit": {"measure": "hamming", "preprocess": _FITTED},
    "blurred_fit": {"measure": "blurred", "preprocess": _FITTED_GREY, "options": {"sigma": 8}},
    "jaccard": {"measure": "jaccard", "preprocess": _FITTED},
    "distortion": {"measure": "distortion", "preprocess": [{"step": "moments", "size": 20}]},
    "tangent": {"measure": "tangent", "preprocess": _SMALL_GREY},
    # Point sets need no scaling.
    "modified_hausdorff_points": {"measure": "modified_hausdorff"},
    # Euclidean distances between features of images ...
    "gradient": {"measure": "euclidean", "features": "gradient"},
    "slanted_gradient": {"measure": "euclidean", "features": "slanted_gradient"},
    "rings": {"measure": "euclidean", "features": "rings"},
    "frame": {"measure": "euclidean", "features": "frame"},
    "pose": {"measure": "euclidean", "features": "pose", "scaling": "pose"},
    # ... of vectors, of mixed tables, of strings, and of the rows of a matrix of dissimilarities.
    "standardised": {"measure": "euclidean", "features": "values", "scaling": "standardise"},
    "relevant": {"measure": "euclidean", "features": "values", "scaling": "relevance"},
    "unit_length": {"measure": "euclidean", "features": "unit_length"},
    "scores": {"measure": "euclidean", "features": "scores"},
    "steps": {"measure": "euclidean", "features": "steps"},
    "bigrams": {"measure": "euclidean", "features": "bigrams"},
    "profile": {"measure": "euclidean", "features": "values"},
}
