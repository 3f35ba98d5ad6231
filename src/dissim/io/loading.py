"""From a user's files to a `Dataset`."""

from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from dissim.base.errors import InputError
from dissim.datasets.dataset import Dataset, numbered
from dissim.io.matrices import (
    check_finite,
    default_names,
    join_matrices,
    looks_like_matrix,
    word_for_distances,
)
from dissim.io.options import KEPT, Options, option, parse_options
from dissim.io.parsed import ParsedSource, add_labels, check_unique
from dissim.io.sources import (
    Entry,
    Paths,
    Sources,
    as_paths,
    find_sources,
    joint_checksum,
    shared_depth,
)

SPLIT_FOLDERS = {"train", "training", "test", "testing", "val", "valid", "validation"}


def load(paths: Paths, *, n_jobs: int | None = -1, **options: Any) -> Dataset:
    """Read images, dissimilarity matrices, feature vectors or strings.

    Parameters
    ----------
    paths : path or sequence of paths
        A folder or zip with one folder of images a class, a table, a file of arrays (`.npy`,
        `.npz`, `.mat`, IDX), or several matrices. docs/formats.md describes each form.
    n_jobs : int
        Threads that decode images.
    labelled : bool, default True
        False reads objects to be classified, which need no labels and are given none.
    kind : {"images", "vectors", "strings", "matrices"}, optional
        Inferred by default.
    labels : path, optional
        A file of labels, with optional names and groups.
    ink : {"auto", "dark", "light", "mostly_dark", "mostly_light", "mixed"}
        The last three say what an image gets whose own polarity is unclear: dark ink, light ink,
        or its own best guess. "auto" picks among them by the majority of the images.
    max_side : int, default 512
        Images with a longer side are reduced to this.
    label_column, group_column, name_column, object_column : str, optional
        The columns, or variables, with these roles. The last holds file names or strings.
    ignore_columns : sequence of str
    decimal : {".", ","}, optional
    encoding : str, default "utf-8"
    variables : sequence of str
        The variables or sheets to read. All that hold objects by default.
    symmetrise : bool, default False
        Average each square matrix with its transpose.

    Returns
    -------
    Dataset
        `load(new, labelled=False, **dataset.reading)` reads new objects in the same way.

    Raises
    ------
    InputError
        Names the file, the cell where there is one, and the cause.
    """
    parsed, given = parse_options(options), as_paths(paths)
    where = ", ".join(map(str, given)) if len(given) < 4 else f"{given[0]} and the other files"
    with ExitStack() as stack:
        sources = find_sources(given, parsed, stack)
        part, matrices = _gather(sources, where, parsed)
        if parsed.labelled:
            _check_labels(part, parsed)
        files = part.objects if part.kind == "files" else []
        if part.kind in ("files", "images"):
            _find_ink(part, parsed, n_jobs)
        checksums = _checksums(given, sources, files)
    if sources.skipped:
        part.notes.append(
            f"Files not read: {len(sources.skipped):,}, such as {sources.skipped[0].name}."
        )
    labels, groups, columns = (
        None if texts is None else np.array(texts, dtype=str)
        for texts in (part.labels, part.groups, part.columns)
    )
    kind = str(part.kind)
    names = np.array(part.names or numbered(len(part.objects)), dtype=str)
    settled = vars(parsed) | part.reading | {"kind": kind}
    settled["ignore_columns"] = list(parsed.ignore_columns)
    unused = () if kind == "images" else ("ink", "max_side")
    reading = {key: settled[key] for key in KEPT if settled[key] and key not in unused}
    return Dataset(
        kind,
        part.objects,
        labels,
        names,
        groups,
        matrices,
        columns,
        tuple(part.notes),
        checksums,
        reading,
    )


def _gather(sources: Sources, where: str, options: Options) -> tuple[ParsedSource, tuple[str, ...]]:
    """Read all but the pixels of image files, and join it into one part."""
    parts: list[ParsedSource] = []
    labels = [_read(entry, "labels", options) for entry in sources.labels]
    for entry in sources.data:
        found = _read(entry, "objects", options)
        data = [part for part in found if part.kind]
        for part in data:
            part.title = part.name
            if not data[1:]:
                part.name = entry.stem
            elif sources.data[1:]:
                part.name = f"{entry.stem}_{part.name}"
        parts += data
        labels += [part for part in found if not part.kind]
    if sources.images:
        names = [entry.name for entry in sources.images]
        parts = [ParsedSource(where, "", "files", sources.images, names=names)]
    if len(labels) == len(parts) > 1 and all(part.kind == "images" for part in parts):
        for part, source in zip(parts, labels, strict=True):
            add_labels(part, source)
        labels = []

    kind, matrices = _kind(parts, where, options), ()
    if kind == "matrices":
        part, matrices = join_matrices(parts, options)  # type: ignore[assignment]
    else:
        part = _concatenated(parts, where) if parts[1:] else parts[0]
    for source in labels:
        add_labels(part, source)
    if kind == "matrices":
        default_names(part, options)
    elif kind == "vectors":
        part.objects = np.ascontiguousarray(part.objects, dtype=np.float64)
        check_finite(part)
        if options.kind is None and part.objects.min() >= 0:
            part.notes.insert(
                0,
                "The columns of numbers were read as features, not as "
                "dissimilarities: objects are compared by the distances between their rows. If "
                f"they are dissimilarities to prototypes, set {option('kind', 'matrices')}.",
            )
    elif sources.images and options.labelled and part.labels is None:
        _label_by_folder(part)
    part.kind = kind
    return part, matrices


def _read(entry: Entry, what: str, options: Options) -> Any:
    """Call the function of the file's `Reader` that reads `what`."""
    function = getattr(entry.reader, what, None)
    if function is None:
        raise InputError(f"{entry} is not of a type that holds {what}: give a table, such as a CSV")
    return resolve_name(function)(entry, options)


def _kind(parts: list[ParsedSource], where: str, options: Options) -> str:
    kinds = {"numbers" if part.kind in ("vectors", "matrices") else part.kind for part in parts}
    if len(kinds) > 1:
        raise InputError(f"{where} holds data of different kinds: give just the files to be read")
    kind = str(kinds.pop())
    found = "images" if kind == "files" else kind
    if options.kind not in (None, *(("vectors", "matrices") if kind == "numbers" else (found,))):
        raise InputError(f"{where} holds {found}, where {options.kind} are needed")
    if kind != "numbers":
        return kind
    if options.kind == "vectors" and parts[1:]:
        raise InputError(f"{where} holds several tables of features: give one")
    if options.kind:
        return options.kind
    if any(part.kind == "matrices" or looks_like_matrix(part) for part in parts):
        return "matrices"
    if word := next(filter(None, map(word_for_distances, parts)), None):
        parts[0].notes.append(
            f"The numbers were read as dissimilarities to prototypes, because of the name {word!r}."
            f" If they are features, set {option('kind', 'vectors')}."
        )
        return "matrices"
    if parts[1:]:
        raise InputError(
            f"{where} holds several tables of numbers. If they are dissimilarities to prototypes, "
            f"set {option('kind', 'matrices')}; if they are features, give one"
        )
    return "vectors"


def _concatenated(parts: list[ParsedSource], where: str) -> ParsedSource:
    whole = ParsedSource(
        where, "", parts[0].kind, [item for part in parts for item in part.objects]
    )
    whole.names = [
        name if part.kind == "files" else f"{part.name}/{name}"
        for part in parts
        for name in part.names or numbered(len(part.objects))
    ]
    for role in ("labels", "groups"):
        if lacking := [part for part in parts if getattr(part, role) is None]:
            if len(lacking) < len(parts):
                raise InputError(f"{lacking[0].where} has no {role}, unlike the other files")
        else:
            setattr(whole, role, [text for part in parts for text in getattr(part, role)])
    whole.reading = parts[0].reading
    whole.notes = [note for part in parts for note in part.notes]
    return whole


def _label_by_folder(part: ParsedSource) -> None:
    names = part.names or []
    folders = [name.split("/")[:-1] for name in names]
    level = shared_depth(folders)
    if all(len(path) == level for path in folders):
        raise InputError(
            f"{part.where} has all its images in one folder: put each class in a folder of its "
            "own, or add a table labels.csv with the columns file and label"
        )
    if all(path[level + 1 :] and path[level].lower() in SPLIT_FOLDERS for path in folders):
        level += 1
        part.notes.append(
            "The training and test folders were pooled: a study makes its own splits."
        )
    for entry, path in zip(part.objects, folders, strict=True):
        if len(path) <= level:
            raise InputError(f"{entry} lies outside the class folders: move it into one, or away")
    part.labels = [path[level] for path in folders]
    if deep := next((path for path in folders if path[level + 1 :]), None):
        part.notes.append(
            f"Images in deeper folders, such as {'/'.join(deep)}, have the class of the outer one."
        )


def _check_labels(part: ParsedSource, options: Options) -> None:
    for role, found in (("label", part.labels), ("group", part.groups), ("name", part.names)):
        if found is None and (chosen := getattr(options, f"{role}_column")):
            named = option(f"{role}_column")
            raise InputError(f"{part.where} has no column {chosen!r}, which {named} names")
    if part.labels is None:
        raise InputError(
            f"{part.where} has no labels: call their column or variable 'label', name it with "
            f"{option('label_column')}, or give a file of them with {option('labels')}"
        )
    advice = f": if that marks a group, name its column in {option('group_column')}"
    check_unique(part.names, part.where, "objects", "" if part.kind == "files" else advice)


def _find_ink(part: ParsedSource, options: Options, n_jobs: int | None) -> None:
    from dissim.io.image_files import images_from_arrays, read_images

    if part.kind == "files":
        inked = read_images(part.objects, options, n_jobs)
    else:
        names = part.names or numbered(len(part.objects))
        inked = images_from_arrays(part.objects, names, part.where, options, n_jobs)
    part.kind, part.objects, part.notes = "images", inked.images, inked.notes + part.notes
    part.reading["ink"] = inked.ink


def _checksums(given: list[Path], sources: Sources, images: list[Entry]) -> dict[str, str]:
    checksums = {entry.name: entry.checksum().hex() for entry in sources.data + sources.labels}
    if images:
        checksums[f"images of {given[0].resolve().name}"] = joint_checksum(images)
    return checksums
