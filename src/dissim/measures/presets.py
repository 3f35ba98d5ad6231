"""The representations that come ready, as plain data."""

from typing import Any

_CENTRED = [{"step": "binarise"}, {"step": "centre", "size": 128}]
_FITTED = [{"step": "fit", "size": 128, "binary": True}]
_FITTED_GREY = [{"step": "fit", "size": 128}]
_SMALL_GREY = [{"step": "fit", "size": 20, "margin": 2}]
_OF_INK = {"measure": "euclidean", "preprocess": [{"step": "dust"}]}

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
    "gradient": {**_OF_INK, "features": "gradient"},
    "slanted_gradient": {**_OF_INK, "features": "slanted_gradient"},
    "rings": {**_OF_INK, "features": "rings"},
    "proportions": {**_OF_INK, "features": "proportions", "scaling": "spread"},
    "size": {**_OF_INK, "features": "size", "scaling": "spread"},
    "frame": {**_OF_INK, "features": "frame"},
    "pose": {**_OF_INK, "features": "pose", "scaling": "pose"},
    # ... of vectors, of mixed tables, of strings, and of the rows of a matrix of dissimilarities.
    "standardised": {"measure": "euclidean", "features": "values", "scaling": "standardise"},
    "relevant": {"measure": "euclidean", "features": "values", "scaling": "relevance"},
    "unit_length": {"measure": "euclidean", "features": "unit_length"},
    "scores": {"measure": "euclidean", "features": "scores"},
    "steps": {"measure": "euclidean", "features": "steps"},
    "bigrams": {"measure": "euclidean", "features": "bigrams"},
    "profile": {"measure": "euclidean", "features": "values"},
}
