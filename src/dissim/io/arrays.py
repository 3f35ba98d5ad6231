"""Files of arrays: NumPy's, MATLAB's and IDX."""

import math
from typing import Any

import numpy as np

from dissim.base.errors import InputError, reading
from dissim.datasets.idx import read_idx
from dissim.datasets.limits import check_bytes
from dissim.datasets.series import could_be_series
from dissim.io.entry import Entry, printable
from dissim.io.matlab import from_prtools, read_mat
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource
from dissim.io.readers import IDX

ROLES = {
    "labels": ("labels", "label", "y", "lab", "classes", "class", "target", "targets"),
    "groups": ("groups", "group", "writers", "writer", "patients", "subjects"),
    "names": ("names", "name", "ids", "id", "rows"),
    "columns": ("columns", "prototypes", "features"),
}


def array_parts(entry: Entry, options: Options) -> list[ParsedSource]:
    """Read the variables that hold objects, each with the file's labels, groups and names."""
    variables = _variables(entry)
    roles = _roles(variables, options)
    for key in options.variables:
        if key not in variables:
            raise InputError(f"{entry} has no variable {key!r}, only {', '.join(variables)}")
    data = {
        key: value
        for key, value in variables.items()
        if key in options.variables
        or (not options.variables and key not in roles.values() and _holds_objects(value))
    }
    if not data:
        raise InputError(f"{entry} holds no matrix, images or strings")
    if not all(map(_is_list, data.values())):
        # Beside a matrix, a list of text or a single row is something else, such as class names.
        lists = [key for key, value in data.items() if _is_list(value)]
        data = {key: value for key, value in data.items() if key not in lists}
        sizes = {size for value in data.values() for size in np.shape(value)[:1]}
        repeating = [key for key in lists if _may_be_labels(variables[key], sizes)]
        if len(repeating) == 1 and not (options.label_column or options.labels):
            roles.setdefault("labels", repeating[0])
    parts: list[ParsedSource] = []
    for key, value in data.items():
        where = f"{entry}, variable {key!r}" if len(variables) > 1 else str(entry)
        part = ParsedSource(where, key)
        columns = {role: variables[name] for role, name in roles.items()}
        if isinstance(value, dict):
            with reading(where, "a PRTools dataset"):
                value, labels = from_prtools(value)
            columns |= {} if labels is None else {"labels": labels}
        for role, column in columns.items():
            if options.wants_labels or role in ("names", "columns"):
                setattr(part, role, _role_texts(column, role, entry))
        if options.labelled and "labels" in roles and not parts:
            part.notes.append(f"In {entry.stem}: labels from variable {roles['labels']!r}.")
        _set_objects(part, value, options)
        _check_sizes(part)
        if part.kind == "numbers" and roles.get("columns", "").lower() == "prototypes":
            part.kind = "matrices"
        parts.append(part)
    if len({(part.kind, np.shape(part.objects[0]), len(part.objects)) for part in parts}) > 1:
        raise InputError(
            f"{entry} holds {', '.join(data)}, which differ: choose with {option('variables')}"
        )
    return parts


def array_labels(entry: Entry, options: Options) -> ParsedSource:
    """Read a file of labels."""
    variables = _variables(entry)
    roles = _roles(variables, options)
    if len(variables) == 1:
        roles = {"labels": next(iter(variables))}
    if "labels" not in roles:
        raise InputError(f"{entry} has no variable 'labels'")
    part = ParsedSource(str(entry), entry.stem)
    for role, key in roles.items():
        setattr(part, role, _role_texts(variables[key], role, entry))
    return part


def _variables(entry: Entry) -> dict[str, Any]:
    if entry.reader is IDX:
        with reading(entry, "IDX"), entry.open() as file:
            return {entry.stem: read_idx(file, entry.name)}
    if entry.name.lower().endswith(".mat"):
        with reading(entry, "a MATLAB file"):
            variables = read_mat(entry)
        if _holds_objects(variables):
            return {entry.stem: variables}
        # A file with one plain struct stands for the struct's fields.
        only = next(iter(variables.values())) if len(variables) == 1 else None
        return only if isinstance(only, dict) and not _holds_objects(only) else variables
    with reading(entry, "a NumPy file"), entry.open() as file:
        check_bytes(entry, entry.size)
        if not file.read(6).startswith((b"\x93NUMPY", b"PK")):
            raise ValueError("it is damaged or of another type")
        file.seek(0)
        try:
            content = np.load(file, allow_pickle=False)
            if isinstance(content, np.ndarray):
                return {entry.stem: content}
            check_bytes(entry, sum(info.file_size for info in content.zip.infolist()))
            return {key: np.asarray(content[key]) for key in content}
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
            raise ValueError(
                "it holds Python objects, which are unsafe to load: save text with .astype(str)"
            ) from None


def _is_list(value: Any) -> bool:
    """Whether a variable is one number or text an object."""
    if not isinstance(value, np.ndarray) or value.ndim == 0 or value.size != max(value.shape):
        return False
    return value.dtype != object or all(np.size(cell) <= 1 for cell in value.flat)


def _holds_objects(value: Any) -> bool:
    if isinstance(value, dict):
        return {"data", "nlab", "lablist"} <= value.keys() or {"d", "l", "ll"} <= value.keys()
    return value is not None and value.size > 1


def _may_be_labels(column: np.ndarray, sizes: set[int]) -> bool:
    return column.size in sizes and 2 * len(set(map(str, column.flat))) <= column.size


def _roles(variables: dict[str, Any], options: Options) -> dict[str, str]:
    """The variable of each role: the one that an option names, or else one of the usual names."""
    roles = {}
    for role, words in ROLES.items():
        chosen = getattr(options, f"{role.removesuffix('s')}_column", None)
        if chosen in variables or (chosen and options.labelled):
            keys = [chosen] if chosen in variables else []
        else:
            keys = [key for word in words for key in variables if key.lower() == word]
            keys = [key for key in keys if role == "labels" or _is_list(variables[key])]
        if keys:
            roles[role] = keys[0]
    return roles


def _role_texts(column: Any, role: str, entry: Entry) -> list[str]:
    return _texts(column, f"the {role} of {entry}", gaps=role == "labels")


def _texts(column: Any, what: str, gaps: bool = False) -> list[str]:
    if not _is_list(column):
        raise InputError(
            f"Expected one number or text an object in {what} (from MATLAB, save them with cellstr)"
        )
    if column.dtype.kind in "biu":
        return list(map(str, column.ravel().tolist()))
    texts = []
    for index, cell in enumerate(column.ravel().tolist()):
        if isinstance(cell, np.ndarray):
            cell = cell.item() if cell.size else ""
        if isinstance(cell, float):
            cell = "" if math.isnan(cell) else repr(cell).removesuffix(".0")
        text = cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)
        texts.append(printable(text.strip(" \0")))
        if not texts[-1] and not gaps:
            raise InputError(f"Entry {index + 1} of {what} is empty")
    return texts


def _set_objects(part: ParsedSource, value: Any, options: Options) -> None:
    """Put objects on the first axis, and say what they are."""
    if not isinstance(value, np.ndarray) or not value.size or value.dtype.kind not in "biufUSO":
        raise InputError(f"{part.where} holds no real numbers or text")
    count = len(part.labels or part.names or ())
    if value.dtype.kind in "USO" and _is_list(value):
        part.kind, value = "strings", _texts(value, part.where)
    elif options.kind == "series" and value.dtype.kind not in "US":
        # MATLAB's cells hold a series of one channel as a row or as a column.
        cells = [np.squeeze(cell) for cell in value.ravel()] if value.dtype == object else None
        part.kind, value = "series", cells or np.atleast_2d(value)
    elif value.dtype == object:
        part.kind, value = "images", [np.asarray(cell) for cell in value.ravel()]
    elif value.dtype.kind in "US":
        raise InputError(f"{part.where} holds text where numbers belong")
    elif value.ndim < 2 and options.labelled:
        raise InputError(
            f"{part.where} has one axis, where a matrix has two (for the output of pdist, "
            "apply squareform)"
        )
    elif value.ndim <= 2:
        part.kind, value = "numbers", np.atleast_2d(value)
        if options.kind == "images" and not (options.labelled or options.image_shape):
            part.kind, value = "images", value[None]
    elif value.ndim == 3 and (options.kind == "matrices" or _are_matrices(value, options)):
        stacked_first = value.shape[1] == value.shape[2] != value.shape[0]
        part.kind, value = "matrices", np.moveaxis(value, 0, 2) if stacked_first else value
    elif options.kind is None and could_be_series(value) and count in (0, len(value)):
        raise InputError(
            f"{part.where} could hold images or time series: set {option('kind', 'images')}, or "
            "to series if its axes are objects, channels and time"
        )
    else:
        # MATLAB's habit is to stack images along the last axis.
        last = len(value) != count == value.shape[-1]
        part.kind, value = "images", np.moveaxis(value, -1, 0) if last else value
    part.objects = value
    if part.kind not in ("numbers", "matrices"):
        part.columns = None


def _check_sizes(part: ParsedSource) -> None:
    """Refuse labels, groups or names that are not one for each object or column."""
    count = len(part.objects)
    for role in "labels", "groups", "names":
        if (texts := getattr(part, role)) and len(texts) != count:
            raise InputError(f"{part.where} has {count:,} objects but {len(texts):,} {role}")
    if part.columns and len(part.columns) != (width := part.objects.shape[1]):
        raise InputError(
            f"{part.where} has {width:,} columns but {len(part.columns):,} names for them"
        )


def _are_matrices(value: np.ndarray, options: Options) -> bool:
    """Whether a 3-D array is a stack of square matrices, zero on the diagonal and hardly else."""
    for axes in ((0, 1), (1, 2)):
        if options.kind is None and value.shape[axes[0]] == value.shape[axes[1]]:
            diagonal = value.diagonal(0, *axes)
            if not diagonal.any() and 2 * np.count_nonzero(value) > value.size - diagonal.size:
                return True
    return False
