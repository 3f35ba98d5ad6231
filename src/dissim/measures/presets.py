"""The representations that come ready, as plain data."""

from typing import Any

_CENTRED = [{"step": "binarise"}, {"step": "centre", "size": 128}]
_FITTED = [{"step": "fit", "size": 128, "binary": True}]
_FITTED_GREY = [{"step": "fit", "size": 128}]
_SMALL_GREY = [{"step": "fit", "size": 20, "margin": 2}]
_OF_INK = {"measure": "euclidean", "preprocess": [{"step": "dust"}]}
_AMERCED = {"measure": "adtw", "options": {"window": 0.25, "penalty": 0.1, "absolute": True}}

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
    "shape_context": {"measure": "shape_context", "preprocess": [{"step": "dust"}, *_FITTED]},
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
    "dna_kmers": {"measure": "kmers", "options": {"k": 6, "span": 9, "both_strands": True}},
    "protein_kmers": {"measure": "kmers", "options": {"k": 4, "span": 8, "masks": 35}},
    "profile": {"measure": "euclidean", "features": "values"},
    # Photographs.
    "colour": {"measure": "euclidean", "features": "colour"},
    "texture": {"measure": "euclidean", "features": "texture"},
    "edges": {"measure": "euclidean", "features": "edges"},
    "thumbnail": {"measure": "euclidean", "features": "thumbnail"},
    "patches": {"measure": "euclidean", "features": "patches"},
    "dinov2": {"measure": "euclidean", "features": "pretrained:facebook/dinov2-small"},
    # Time series.
    "warped": {**_AMERCED, "preprocess": [{"step": "shorten"}, {"step": "znormalise"}]},
    "warped_slope": {
        **_AMERCED,
        "preprocess": [{"step": "shorten"}, {"step": "derivative"}, {"step": "znormalise"}],
    },
    "intervals": {"measure": "euclidean", "features": "intervals", "scaling": "bounded"},
    "responses": {"measure": "euclidean", "features": "responses"},
    "contests": {"measure": "euclidean", "features": "contests"},
}

# The weights in the sum from which the default model starts, where they are not 1. Those at 0 tell
# too little for their cost, or may rest on an accident, and join the sum only on evidence.
STARTING_WEIGHTS = {
    **dict.fromkeys(["rings", "proportions", "size", "warped", "warped_slope"], 0),
    "contests": 2,
    "patches": 3,
    "shape_context": 6,
}
