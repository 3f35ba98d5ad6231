"""The model file: an uncompressed `.npz` of plain arrays, one of which is a JSON header.

Reading it never unpickles, and never imports a module that only the file names.
"""

import json
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dissim import __version__
from dissim.base.errors import InputError
from dissim.base.files import atomic
from dissim.classifiers.stacking import Stack
from dissim.datasets.packing import from_arrays, to_arrays
from dissim.io.options import KEPT
from dissim.measures.features import is_users
from dissim.measures.presets import PRESETS
from dissim.measures.representation import Representation
from dissim.measures.scalings import Learned
from dissim.measures.sources import Computed, Stored
from dissim.model.distance import Products, Source, WeightedSum
from dissim.model.familiarity import Familiarity
from dissim.model.format1 import migrate
from dissim.model.framing import SLACK
from dissim.model.model import Fallback, Model, Rule
from dissim.photos.pretrained import PREFIX, locate

FORMAT, VERSION = "dissim model", 2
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
    if (known := model.familiarity) and model.prototype_names is not None:
        header["prototype_names"] = model.prototype_names.tolist()
        arrays["prototype_rows"] = model.prototype_rows
        fields = {key: value for key, value in vars(known).items() if value is not None}
        arrays |= {f"familiarity.{key}": value for key, value in fields.items()}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez(file, **arrays)


def _pack_rule(rule: Rule, prefix: str, arrays: dict[str, Any]) -> dict[str, Any]:
    """Move a rule's arrays into `arrays`, and return the rest of it."""
    arrays |= {f"{prefix}weights": rule.weights, f"{prefix}prototype_labels": rule.prototype_labels}
    terms = enumerate(zip(rule.distance.names, rule.distance.sources, strict=True))
    return {
        "terms": [_pack(name, source, f"{prefix}term{k}.", arrays) for k, (name, source) in terms],
        "factors": rule.distance.factors,
        "gamma": rule.gamma,
        "power": rule.power,
        "member_weights": rule.stack.weights.tolist(),
        "offsets": rule.stack.offsets.tolist(),
    }


def _pack(name: str, source: Source, prefix: str, arrays: dict[str, Any]) -> dict[str, Any]:
    """Move the arrays of one term of the distance into `arrays`, and return the rest of it."""
    term: dict[str, Any] = {"name": name, "source": type(source).__name__.lower()}
    if not isinstance(source, Computed) and source.columns is not None:
        term["matrix"], arrays[f"{prefix}columns"] = source.matrix, source.columns
    if not isinstance(source, Stored):
        representation = source.representation
        if not isinstance(representation.measure, str) or callable(representation.features):
            raise InputError(f"To save this model, give {name} as module:function")
        term["representation"] = representation.to_dict()
        own = to_arrays(source.prototypes)
        if learned := representation.learned:
            term["bound"] = learned.bound
            own |= {"centre": learned.centre, "scale": learned.scale}
            own |= {f"state.{key}": array for key, array in learned.state.items()}
        arrays |= {prefix + key: array for key, array in own.items()}
    return term


def load_model(path: str | Path, *, measure: str | Sequence[str] | None = None) -> Model:
    """Read a model that `Model.save` wrote.

    Parameters
    ----------
    measure : "module:function", or several
        A model that uses a function of your own loads only if you name that function here, since
        using it runs its code. Likewise, a pretrained network is downloaded only if it is named.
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
        if header["version"] == 1:
            header, arrays = migrate(header, arrays)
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
    model = Model(kind, classes, rule, summary, columns, matrices, reading, fallback=fallback)
    if "prototype_names" not in header:
        return model
    rows, names = arrays["prototype_rows"], np.array(header["prototype_names"], str)
    familiarity = Familiarity(**_under("familiarity.", arrays))
    if len(rows) != len(names) or familiarity.priors.shape != classes.shape:
        raise ValueError("its parts differ in size")
    return replace(model, prototype_rows=rows, prototype_names=names, familiarity=familiarity)


def _unpack_rule(
    packed: dict[str, Any], arrays: Mapping[str, Any], n_classes: int, trusted: list[str]
) -> Rule:
    terms = packed["terms"]
    sources = [_unpack(term, _under(f"term{k}.", arrays), trusted) for k, term in enumerate(terms)]
    factors = [float(factor) for factor in packed["factors"]]
    stack = Stack(np.array(packed["member_weights"], float), np.array(packed["offsets"], float))
    weights, labels = arrays["weights"], arrays["prototype_labels"]
    kept: list[Any] = [
        each.columns if isinstance(each, Stored) else each.prototypes for each in sources
    ]
    if (
        set(map(len, kept)) != {len(labels)}
        or weights.shape != (len(labels), n_classes)
        or (len(sources), n_classes) != (len(factors), len(stack.offsets))
        or len(stack.weights) not in (1, 2)
    ):
        raise ValueError("its parts differ in size")
    distance = WeightedSum([term["name"] for term in terms], sources, factors)
    return Rule(distance, float(packed["gamma"]), packed["power"], weights, labels, stack)


def _unpack(term: dict[str, Any], arrays: Mapping[str, Any], trusted: list[str]) -> Source:
    if term["source"] == "stored":
        return Stored(None, arrays["columns"], term["matrix"])
    representation = Representation.from_dict(term["representation"])
    for named in representation.measure, representation.features or "":
        if not isinstance(named, str):
            raise ValueError("a measure has no name")
        if is_users(named) and named not in trusted:
            raise InputError(
                f"it would run the code of {named!r}. If you trust that code, name it with "
                "--measure, or in Python with load_model(path, measure=...)"
            )
        if named.startswith(PREFIX):
            # A preset's name stands for its own model, whatever the file calls by that name.
            allowed = [PRESETS.get(each, {}).get("features", each) for each in trusted]
            download = named.partition("@")[0] in [each.partition("@")[0] for each in allowed]
            locate(named.removeprefix(PREFIX), str(arrays["state.revision"]), download=download)
    if "scale" in arrays:
        state = _under("state.", arrays)
        learned = Learned(arrays["centre"], arrays["scale"], state, term.get("bound"))
        representation = replace(representation, learned=learned)
    if term["source"] == "computed":
        return Computed(representation, None).with_prototypes(from_arrays(arrays))
    matrix, columns = term.get("matrix", 0), arrays.get("columns")
    products = Products(representation, None, matrix=matrix, columns=columns)
    return products.with_prototypes(from_arrays(arrays))
