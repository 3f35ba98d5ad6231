"""Giving the objects of a table or an array their final form, once their labels are known."""

import math

import numpy as np

from dissim.base.errors import InputError, naming
from dissim.datasets.columns import is_counting
from dissim.datasets.series import as_series
from dissim.io.matrix_values import check_finite
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource


def note_roles(part: ParsedSource) -> None:
    """Give the part of a table the names, groups and splits of its columns' final roles."""
    if not (roles := part.roles):
        return
    if part.kind == "matrices":
        roles.leave_out(roles.words, "text")
    if part.kind != "files" and (not part.names or is_counting(part.names)):
        part.names = roles.texts("name") or part.names
    part.groups = roles.texts("group") or part.groups
    part.splits = roles.texts("split") or part.splits
    part.reading |= dict.fromkeys(["label_column", "group_column", "name_column"])
    for role, column in roles.of.items():
        # A position means something in new data only with the header that it belongs to.
        if roles.table.header[column] or "header" in part.reading:
            part.reading[f"{role}_column"] = roles.table.title(column)
    part.notes = roles.notes() + part.notes


def settle_numbers(part: ParsedSource, kind: str, options: Options) -> None:
    """Turn a block of numbers into series, images, vectors or a mixed table."""
    if options.labelled and kind != "series":
        check_finite(part, gaps=options.kind != "vectors")
    if part.roles and kind != "images":
        # This imports pandas, which the reading of arrays should not wait for.
        from dissim.io.feature_columns import choose_features, choose_times

        choose = choose_times if kind == "series" else choose_features
        choose(part, part.roles, options)
    note_roles(part)
    if kind == "series":
        part.kind, part.columns = kind, None
    elif kind == "images":
        _settle_images(part, options)
    else:
        _settle_vectors(part, options)


def _settle_vectors(part: ParsedSource, options: Options) -> None:
    is_mixed = part.objects.dtype == object
    if not is_mixed:
        part.objects = np.ascontiguousarray(part.objects, dtype=np.float64)
        is_mixed = bool(np.isnan(part.objects).any())
    part.kind = options.kind or ("tables" if is_mixed else "vectors")
    if not options.labelled and not part.names:
        part.names = part.groups
    is_titled = part.roles and part.roles.table.has_header
    if not (options.kind or is_mixed or is_titled) and part.objects.min() >= 0:
        part.notes.insert(
            0,
            "The columns of numbers were read as features, not as "
            "dissimilarities: objects are compared by the distances between their rows. If "
            f"they are dissimilarities to prototypes, set {option('kind', 'matrices')}.",
        )


def _settle_images(part: ParsedSource, options: Options) -> None:
    """Make each row an image, whose pixels run along its lines."""
    check_finite(part)
    width = part.objects.shape[1]
    shape = list(options.image_shape or [math.isqrt(width)] * 2)
    if math.prod(shape) != width:
        raise InputError(
            f"The rows of {part.where} have {width:,} pixels, not {shape[0]} × {shape[1]}: "
            f"set {option('image_shape')} to their height and width, and name any other columns in "
            f"{option('label_column')} or {option('ignore_columns')}"
        )
    part.reading["image_shape"] = shape
    part.kind, part.objects, part.columns = "images", part.objects.reshape(-1, *shape), None


def settle_series(part: ParsedSource, options: Options) -> None:
    """Cut off padding and fill gaps. With `skip_faults`, the model will name a bad series."""
    if options.skip_faults:
        return
    given = part.objects
    with naming([f"In {part.where}, object {name}" for name in part.row_names]):
        part.objects = as_series(given)
    gaps = sum(bool(np.isnan(np.asarray(each, float)).any()) for each in given)
    lengths = sorted({each.shape[1] for each in part.objects})
    span = f"{lengths[0]:,}" + (f" to {lengths[-1]:,}" if lengths[1:] else "")
    filled = f" In {gaps:,} of them, padding was cut off or gaps were interpolated." if gaps else ""
    part.notes.append(f"Series: {span} points; channels: {len(part.objects[0])}.{filled}")
