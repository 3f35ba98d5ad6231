"""The model file: an uncompressed `.npz` of plain arrays, one of which is a JSON header.

Reading it never unpickles, and never imports a module that only the file names.
"""

import json
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from dissim import __version__
from dissim.base.errors import InputError
from dissim.base.files import atomic
from dissim.classifiers.embeddings import EMBEDDINGS
from dissim.classifiers.framing import SLACK
from dissim.classifiers.model import Fallback, Model, Rule
from dissim.classifiers.stacking import Stack
from dissim.classifiers.views import Embedded, Given, Measured, Space, View
from dissim.datasets.options import KEPT

FORMAT, VERSION = "dissim model", 1
VIEWS = {"embedded": Embedded, "given": Given, "measured": Measured}
DAMAGE = (zipfile.BadZipFile, EOFError, LookupError, TypeError, ValueError, MemoryError)


def save_model(model: Model, path: str | Path) -> None:
    """Write `model`, atomically. The same model always gives the same bytes."""
    arrays: dict[str, Any] = {}
    header = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"dissim {__version__}",
        "kind": model.kind,
        "classes": model.classes.tolist(),
        "columns": model.columns.tolist(),
        "matrices": model.matrices,
        "reading": model.reading,
        "summary": model.summary,
        "rule": _pack_rule(model.rule, "", arrays),
        "fallback": model.fallback and _pack_rule(model.fallback.rule, "fallback.", arrays),
    }
    if model.fallback:
        arrays["fallback.ranges"] = model.fallback.ranges
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez(file, **arrays)


def _pack_rule(rule: Rule, prefix: str, arrays: dict[str, Any]) -> dict[str, Any]:
    """Move a rule's arrays into `arrays`, and return the rest of it."""
    arrays |= {f"{prefix}weights": rule.weights, f"{prefix}prototype_labels": rule.prototype_labels}
    views = enumerate(rule.space.views)
    return {
        "views": [_pack(view, f"{prefix}view{k}.", arrays) for k, view in views],
        "factors": rule.space.factors,
        "sharpness": rule.sharpness,
        "power": rule.power,
        "member_weights": rule.stack.weights.tolist(),
        "offsets": rule.stack.offsets.tolist(),
    }


def _pack(view: View, prefix: str, arrays: dict[str, Any]) -> dict[str, Any]:
    """Move a view's arrays into `arrays`, and return the rest of it."""
    values = {field.name: getattr(view, field.name) for field in fields(view)}
    if isinstance(view, Measured):
        if not isinstance(view.representation.measure, str):
            raise InputError(f"To save this model, give its measure {view.name} as module:function")
        values["representation"] = view.representation.to_dict()
        prototypes = view.prototypes
        if isinstance(prototypes[0], str):
            values["prototypes"] = list(prototypes)
        elif not isinstance(prototypes, np.ndarray):
            values["shapes"] = np.array([each.shape for each in prototypes])
            values["prototypes"] = np.concatenate([each.ravel() for each in prototypes])
    for key in [key for key, value in values.items() if isinstance(value, np.ndarray)]:
        arrays[prefix + key] = values.pop(key)
    return {"type": type(view).__name__.lower(), **values}


def load_model(path: str | Path, *, measure: str | Sequence[str] | None = None) -> Model:
    """Read a model that `Model.save` wrote.

    Parameters
    ----------
    measure : "module:function", or several
        A model that uses a measure of your own loads only if you name that measure here, since
        using it runs its code.
    """
    trusted = [measure] if isinstance(measure, str) else list(measure or ())
    try:
        arrays = _read_arrays(path)
        header = json.loads(arrays["header"].tobytes())
        if header["format"] != FORMAT:
            raise ValueError("another format")
        if header["version"] > VERSION:
            raise InputError(
                f"it has format version {header['version']}, and this dissim reads up to "
                f"{VERSION}. Upgrade dissim"
            )
        return _assemble(header, arrays, trusted)
    except InputError as error:
        raise InputError(f"Cannot load the model {path}: {error}") from None
    except OSError as error:
        raise InputError(f"Cannot load the model {path}: {error.strerror or error}") from None
    except (*DAMAGE, AttributeError, RuntimeError) as error:
        raise InputError(f"{path} is damaged or is not a dissim model ({error})") from None


def _read_arrays(path: str | Path) -> dict[str, np.ndarray]:
    arrays = {}
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            # With nothing compressed, the file's size bounds the memory that it can take.
            if member.compress_type != zipfile.ZIP_STORED:
                raise ValueError(f"{member.filename} is compressed")
            with archive.open(member) as file:
                array = np.lib.format.read_array(file, allow_pickle=False)
                # Only reading to the end makes zipfile compare the checksum.
                if file.read(1):
                    raise ValueError(f"{member.filename} is too long")
            arrays[member.filename.removesuffix(".npy")] = array
    return arrays


def _under(prefix: str, arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}


def _assemble(header: dict[str, Any], arrays: Mapping[str, Any], trusted: list[str]) -> Model:
    classes, fallback = np.array(header["classes"]), None
    rule = _unpack_rule(header["rule"], arrays, len(classes), trusted)
    if header["fallback"]:
        own = _under("fallback.", arrays)
        ranges = own["ranges"].astype(float).reshape(2, len(classes), len(SLACK))
        fallback = Fallback(_unpack_rule(header["fallback"], own, len(classes), trusted), ranges)
    columns, matrices = np.array(header["columns"], str), tuple(header["matrices"])
    reading = {key: value for key, value in header["reading"].items() if key in KEPT}
    kind, summary = header["kind"], header["summary"]
    return Model(kind, classes, rule, summary, columns, matrices, reading, fallback)


def _unpack_rule(
    packed: dict[str, Any], arrays: Mapping[str, Any], n_classes: int, trusted: list[str]
) -> Rule:
    views = [
        _unpack(values | _under(f"view{k}.", arrays), trusted)
        for k, values in enumerate(packed["views"])
    ]
    stack = Stack(np.array(packed["member_weights"], float), np.array(packed["offsets"], float))
    space = Space(views, [float(factor) for factor in packed["factors"]])
    weights, labels = arrays["weights"], arrays["prototype_labels"]
    counts = {len(view.columns if isinstance(view, Given) else view.prototypes) for view in views}
    if (
        counts != {len(labels)}
        or weights.shape != (len(labels), n_classes)
        or (len(views), n_classes) != (len(space.factors), len(stack.offsets))
        or len(stack.weights) not in (1, 2)
    ):
        raise ValueError("its parts differ in size")
    return Rule(space, float(packed["sharpness"]), packed["power"], weights, labels, stack)


def _unpack(values: dict[str, Any], trusted: list[str]) -> View:
    kind = VIEWS[values.pop("type")]
    if kind is Embedded and values["embedding"] not in EMBEDDINGS:
        raise ValueError(f"unknown embedding {values['embedding']}")
    if kind is Measured:
        measure = values["representation"]["measure"]
        if not isinstance(measure, str):
            raise ValueError("a measure has no name")
        if ":" in measure and measure not in trusted:
            raise InputError(
                f"it would run the code of {measure!r}. If you trust that code, name it with "
                "--measure, or in Python with load_model(path, measure=...)"
            )
        from dissim.measures.representation import Representation

        values["representation"] = Representation.from_dict(values["representation"])
        if (shapes := values.pop("shapes", None)) is not None:
            pieces = np.split(values["prototypes"], shapes.prod(axis=1).cumsum()[:-1])
            values["prototypes"] = list(map(np.reshape, pieces, shapes))
    return kind(**values)
