"""From a user's files to a `Dataset`."""

import warnings
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dissim.base.errors import InputError
from dissim.datasets.dataset import Dataset
from dissim.io.appending import append
from dissim.io.entry import Entry, joint_checksum
from dissim.io.gathering import gather
from dissim.io.labels import drop_unlabelled
from dissim.io.options import KEPT, Options, for_parsing, option, parse_options
from dissim.io.parsed import ParsedSource
from dissim.io.sources import Paths, Sources, as_paths, find_sources
from dissim.io.splits import TEST, TRAIN, VALIDATION, parse_split


def load(paths: Paths, *, n_jobs: int | None = -1, **options: Any) -> Dataset:
    """Read images, dissimilarity matrices, tables, strings or time series.

    Parameters
    ----------
    paths : path or sequence of paths
        A folder or zip with one folder of images a class, a table, a file of arrays (`.npy`,
        `.npz`, `.mat`, IDX), or several matrices. docs/formats.md describes each form.
    n_jobs : int
        Threads that decode images.
    labelled : bool or "auto", default True
        False reads objects to be classified, which need no labels and are given none. "auto" reads
        them likewise, but keeps any labels that they have.
    kind : str, optional
        Such as "images", "photos", "vectors", "tables", "strings", "series" or "matrices".
        Inferred by default.
    test : path or sequence of paths, optional
        A test set, which is read as the training objects were and marked in `Dataset.test`.
    labels : path, optional
        A file of labels, with optional names and groups.
    match : {"names", "order"}, optional
        How to join labels or prototypes, where the files leave that open.
    ink : {"auto", "dark", "light", "mostly_dark", "mostly_light", "mixed"}
        The last three say what an image gets whose own polarity is unclear: dark ink, light ink,
        or its own best guess. "auto" picks among them by the majority of the images.
    max_side : int, optional
        Images with a longer side are reduced to this: by default 512 for ink, and 224 for photos.
    tones : (black, white), optional
        The range of photographs of more than eight bits. By default, that of the training set.
    label_column, group_column, name_column, object_column : str, optional
        The columns, or variables, with these roles. The last holds file names or strings. A number
        that is no column's title is a position, from 1 or back from -1.
    ignore_columns, feature_columns : sequence of str
        Columns to leave out, and columns to use though they look like identifiers or labels.
    header : sequence of str
        The training table's titles, which a new table without a header takes.
    missing : sequence of str
        The texts that stand for a gap, besides an empty cell. By default ?, NA, #N/A and the like.
    skip_faults : bool, default False
        For new objects: list those that cannot be read in `Dataset.faults`, and go on.
    transpose : bool, default False
        The table has its objects as columns.
    image_shape : (height, width), optional
        Each row of numbers is an image.
    decimal : {".", ","}, optional
    encoding : str, default "utf-8"
    variables : sequence of str
        The variables or sheets to read. All that hold objects by default.
    symmetrise : bool, default False
        Average each square matrix with its transpose.
    similarities : bool, optional
        True converts the matrices to dissimilarities, and False accepts them as they are.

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
    with ExitStack() as stack:
        splits = find_sources(given, for_parsing(parsed), stack)
        skipped = [entry for sources in splits.values() for entry in sources.skipped]
        data = _read(splits.pop(TRAIN), given, parsed, n_jobs)
        assert data is not None
        # Further splits are read as new objects are, so that they decide nothing.
        alike = replace(parsed, labelled=False, scored=True, **data.reading)
        classes = set() if data.labels is None else set(data.labels.tolist())
        further = {}
        for split, sources in splits.items():
            is_named = split == TEST and parsed.test
            own = as_paths(parsed.test) if is_named else given
            if (other := _read(sources, own, alike, n_jobs, classes)) is not None:
                further[split] = other
            elif is_named:
                raise InputError(
                    f"The test set {parsed.test[0]} has no labels. Give it labels as the "
                    f"training set has them, or a file labels.csv as one more {option('test')}"
                )
            else:
                first = (sources.data + sources.images)[0].name
                note = f"The {split} objects, such as {first}, have no labels and are not used."
                data = replace(data, notes=(*data.notes, note))
    for split, other in further.items():
        # Validation objects are trained on, unless they are the only ones to test on.
        data = append(data, other, split, is_test=split == TEST or TEST not in further)
    if skipped:
        note = f"Files not read: {len(skipped):,}, such as {skipped[0].name}."
        data = replace(data, notes=(*data.notes, note))
    return data


def _read(
    sources: Sources,
    given: list[Path],
    options: Options,
    n_jobs: int | None,
    classes: Collection[str] = (),
) -> Dataset | None:
    """One split. With the `classes` of the training split, it is None if it has no labels."""
    where = ", ".join(map(str, given)) if len(given) < 4 else f"{given[0]} and the other files"
    part, matrices = gather(sources, where, for_parsing(options), classes)
    if classes and not any(part.labels or ()):
        return None
    if classes or options.labelled:
        drop_unlabelled(part, options)
    if not options.wants_labels:
        part.labels = part.groups = None
    files = part.objects if part.kind == "files" else []
    if part.kind in ("files", "images"):
        _read_pixels(part, options, n_jobs)
    if part.groups:
        # An object whose group is unknown shares it with no other.
        pairs = zip(part.groups, part.row_names, strict=True)
        part.groups = [f"({name})" if group in options.gaps else group for group, name in pairs]
    labels, groups, columns = (
        None if texts is None else np.array(texts, dtype=str)
        for texts in (part.labels, part.groups, part.columns)
    )
    return Dataset(
        kind=str(part.kind),
        objects=part.objects,
        labels=labels,
        names=np.array(part.row_names, dtype=str),
        groups=groups,
        matrices=matrices,
        columns=columns,
        notes=tuple(part.notes),
        checksums=_checksums(given, sources, files),
        reading=_reading(part, options),
        test=_test_set(part.splits or []) if options.labelled and not options.test else None,
        faults=part.faults,
    )


def _reading(part: ParsedSource, options: Options) -> dict[str, Any]:
    """The options, given or inferred, that read new objects as these were read."""
    kind = str(part.kind)
    settled = vars(options) | part.reading | {"kind": kind}
    unused = {"images": ["tones"], "photos": ["ink"]}.get(kind, ["ink", "max_side", "tones"])
    kept = {key: settled[key] for key in KEPT if settled[key] and key not in unused}
    return {key: list(each) if isinstance(each, tuple) else each for key, each in kept.items()}


def _test_set(splits: list[str]) -> np.ndarray | None:
    """The objects that a column of splits holds out."""
    named = [parse_split(split)[0] for split in splits]
    held = next((split for split in (TEST, VALIDATION) if split in named), None)
    return np.array(named) == held if held else None


def _read_pixels(part: ParsedSource, options: Options, n_jobs: int | None) -> None:
    """Turn image files or arrays of pixels into images of ink, or into photographs."""
    from dissim.io.image_files import read_ink
    from dissim.io.photos import holds_photos, read_photos

    with warnings.catch_warnings():
        # Pillow warns of sizes that are refused here, and of metadata that is not used.
        warnings.filterwarnings("ignore", module=r"PIL\.")
        is_open = options.kind is None and options.ink == "auto"
        if options.kind == "photos" or (is_open and holds_photos(part, n_jobs)):
            read_photos(part, options, n_jobs)
        else:
            read_ink(part, options, n_jobs)


def _checksums(given: list[Path], sources: Sources, images: list[Entry]) -> dict[str, str]:
    checksums = {entry.name: entry.checksum().hex() for entry in sources.data + sources.labels}
    if images:
        checksums[f"images of {given[0].resolve().name}"] = joint_checksum(images)
    return checksums
