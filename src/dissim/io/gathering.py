"""Reading the files of one split, and joining them into one set of objects with their labels."""

from collections.abc import Collection
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np

from dissim.base.errors import InputError
from dissim.io.entry import Entry
from dissim.io.joining import add_labels, names_columns, shares_names
from dissim.io.labels import label_by_folder, tidy_labels
from dissim.io.matrices import default_names, join_matrices, looks_like_matrix, word_for_distances
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource, check_unique
from dissim.io.settling import note_roles, settle_numbers, settle_series
from dissim.io.sources import Sources
from dissim.io.splits import TRAIN, WORDS

# The kinds that a block of numbers may turn out to be.
OF_NUMBERS = "vectors", "tables", "matrices", "images", "series"


def gather(
    sources: Sources, where: str, options: Options, classes: Collection[str] = ()
) -> tuple[ParsedSource, tuple[str, ...]]:
    """The objects, without the pixels of image files, and the names of any matrices."""
    if sources.labels:
        options = replace(options, labels=str(sources.labels[0]))
    parts, labels = _read_all(sources, where, options)
    may_transpose = len(parts) == 1 and parts[0].roles and not options.transpose
    if may_transpose and any(names_columns(source, parts[0]) for source in labels):
        return gather(sources, where, replace(options, transpose=True), classes)
    # Several stacks of images, as IDX files are, may each have their own file of labels.
    if len(labels) == len(parts) > 1 and all(part.kind == "images" for part in parts):
        for part, source in zip(parts, labels, strict=True):
            add_labels(part, source, options)
        labels = []

    kind = _kind(parts, where, options)
    matrices: tuple[str, ...] = ()
    needs_labels = options.labelled and not (labels or options.label_column)
    for part in parts:
        part.kind = "matrices" if kind == "matrices" else part.kind
        if needs_labels and part.roles and part.roles.free and part.labels is None:
            from dissim.io.feature_columns import infer_labels

            infer_labels(part, part.roles, options)
        if part.kind != "numbers":
            note_roles(part)
    if kind == "matrices":
        part, matrices = join_matrices(parts, options)
    else:
        part = _concatenated(parts, where, not labels) if parts[1:] else parts[0]
    # A file of labels that serves several splits cannot be in the order of each.
    joining = replace(options, match="names") if sources.shared else options
    for source in labels:
        if options.labelled or not sources.shared or shares_names(part, source):
            add_labels(part, source, joining)
    tidy_labels(part, options)
    if sources.images and options.wants_labels and part.labels is None:
        label_by_folder(part, options, classes)
    if options.labelled:
        _check_labels(part, options)
    if kind == "matrices":
        default_names(part, options)
        part.reading["header"] = options.header or (options.labelled and part.columns)
    elif part.kind == "numbers":
        settle_numbers(part, kind, options)
    if part.kind == "series":
        settle_series(part, options)
    if options.labelled:
        advice = f": if that marks a group, name its column in {option('group_column')}"
        check_unique(part.names, part.where, "objects", "" if part.kind == "files" else advice)
    if options.transpose:
        part.reading["transpose"] = True
        part.notes.insert(0, f"The objects are the columns of {part.name}.")
    return part, matrices


def _read_all(
    sources: Sources, where: str, options: Options
) -> tuple[list[ParsedSource], list[ParsedSource]]:
    """The parts that hold objects, and those that hold labels."""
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
    return parts, [source for source in labels if source.labels or source.groups]


def _read(entry: Entry, what: str, options: Options) -> Any:
    """Call the function of the file's `Reader` that reads `what`."""
    function = getattr(entry.reader, what, None)
    if function is None:
        raise InputError(f"{entry} is not of a type that holds {what}: give a table, such as a CSV")
    return resolve_name(function)(entry, options)


def _kind(parts: list[ParsedSource], where: str, options: Options) -> str:
    """What the parts hold together. "vectors" may yet turn out to be a mixed table."""
    kinds = {"numbers" if part.kind == "matrices" else part.kind for part in parts}
    if len(kinds) > 1:
        raise InputError(f"{where} holds data of different kinds: give just the files to be read")
    kind = str(kinds.pop())
    found = "images" if kind == "files" else kind
    if options.kind not in (None, *(OF_NUMBERS if kind == "numbers" else (found,))):
        raise InputError(f"{where} holds {found}, where {options.kind} are needed")
    if kind != "numbers":
        return kind
    if options.kind not in (None, "matrices") and parts[1:]:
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


def _concatenated(parts: list[ParsedSource], where: str, needs_labels: bool) -> ParsedSource:
    """The objects of several files as one part. Their names start with those of the files."""
    whole = ParsedSource(
        where, "", parts[0].kind, [item for part in parts for item in part.objects]
    )
    whole.names = [
        name if part.kind == "files" else f"{part.name}/{name}"
        for part in parts
        for name in part.row_names
    ]
    if all(part.file_is_class and part.labels is None for part in parts) and needs_labels:
        whole.notes.append("Labels from the names of the files.")
        for part in parts:
            part.labels = [_class_name(part.name)] * len(part.objects)
    for role in ("labels", "groups"):
        if lacking := [part for part in parts if getattr(part, role) is None]:
            if len(lacking) < len(parts):
                raise InputError(f"{lacking[0].where} has no {role}, unlike the other files")
        else:
            setattr(whole, role, [text for part in parts for text in getattr(part, role)])
    # A file that marks no split of its own holds training objects.
    if any(part.splits for part in parts):
        whole.splits = [
            split for part in parts for split in part.splits or [TRAIN] * len(part.objects)
        ]
    whole.reading = parts[0].reading
    whole.notes += dict.fromkeys(note for part in parts for note in part.notes)
    # Sequences keep their own names, if no two files share one.
    own = [name for part in parts if part.file_is_class for name in part.names or ()]
    if len(set(own)) == len(whole.objects):
        whole.names = own
    starts = np.cumsum([0, *(len(part.objects) for part in parts)]).tolist()
    whole.faults = {
        start + row: cause
        for start, part in zip(starts, parts, strict=False)
        for row, cause in part.faults.items()
    }
    return whole


def _class_name(stem: str) -> str:
    """The name of a file without its word for a split, so that pos_train and pos_test agree."""
    return WORDS.sub("", stem).strip("._- ") or stem


def _check_labels(part: ParsedSource, options: Options) -> None:
    for role, found in (("label", part.labels), ("group", part.groups), ("name", part.names)):
        if found is None and (chosen := getattr(options, f"{role}_column")):
            named = option(f"{role}_column")
            raise InputError(f"{part.where} has no column {chosen!r}, which {named} names")
    if part.labels is None:
        advice = part.advice or (
            f"call their column or variable 'label', name it with {option('label_column')}, or "
            f"give a file of them with {option('labels')}"
        )
        raise InputError(f"{part.where} has no labels: {advice}")
