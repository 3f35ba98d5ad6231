"""Bringing the content of a model file of format 1 into the present format."""

import re
from typing import Any

import numpy as np

from dissim.datasets.packing import to_arrays

# Format 1 called each term of the distance a view, and had three types of them.
SOURCES = {"embedded": "products", "measured": "computed", "given": "stored"}
# These embeddings took vectors as they are. Each of the others has features of its name.
PLAIN_VALUES = "standardised", "euclidean", "relevant", "profile"

Arrays = dict[str, np.ndarray]


def migrate(header: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    """The header and the arrays as format 2 has them."""
    arrays = {re.sub(r"\bview(?=\d)", "term", key): array for key, array in arrays.items()}
    for rule, prefix in (header["rule"], ""), (header["fallback"], "fallback."):
        if rule:
            views = enumerate(rule.pop("views"))
            rule["terms"] = [_term(view, f"{prefix}term{k}.", arrays) for k, view in views]
            rule["gamma"] = rule.pop("sharpness")
    return header, arrays


def _term(view: dict[str, Any], prefix: str, arrays: Arrays) -> dict[str, Any]:
    """The term for a view, whose arrays are renamed in place."""
    term = {"name": view["name"], "source": SOURCES[view["type"]], "matrix": view.get("matrix")}
    if view["type"] == "given":
        return term
    if view["type"] == "measured":
        term["representation"] = view["representation"]
    else:
        features = "values" if view["embedding"] in PLAIN_VALUES else view["embedding"]
        term["representation"] = {
            "name": view["name"],
            "measure": "euclidean",
            "features": features,
        }
    if "prototypes" in view:
        arrays[f"{prefix}text"] = to_arrays(view["prototypes"])["text"]
    else:
        key = "values" if f"{prefix}shapes" in arrays else "array"
        arrays[prefix + key] = arrays.pop(f"{prefix}prototypes")
    return term
