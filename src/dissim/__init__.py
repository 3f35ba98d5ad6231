"""Classify objects by their dissimilarities to prototypes.

Names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "InputError": "base.errors",
    "Dataset": "datasets.dataset",
    "load": "datasets.loading",
    "pairwise": "measures.driver",
    "Representation": "measures.representation",
    "get_representation": "measures.representation",
    "multiedit": "prototypes.multiedit",
    "edit": "prototypes.methods",
    "select": "prototypes.methods",
    "EditingSampler": "prototypes.samplers",
    "DissimilarityTransformer": "classifiers.transformer",
    "LinearNormalClassifier": "classifiers.linear",
    "NearestPrototypeClassifier": "classifiers.neighbours",
    "NeighboursClassifier": "classifiers.neighbours",
    "ParzenClassifier": "classifiers.neighbours",
    "FixedCombiner": "classifiers.ensembles",
    "TrainedCombiner": "classifiers.ensembles",
    "load_model": "classifiers.model_file",
    "DissimilarityClassifier": "classifiers.classifier",
    "diagnose": "evaluation.diagnostics",
    "embed": "evaluation.embedding",
    "load_builtin": "datasets.builtin",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dissim' has no attribute {name!r}")
    return getattr(import_module(f"dissim.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
