"""Tables of labels, with their keys and groups."""

from collections import Counter
from dataclasses import replace

from dissim.base.errors import InputError
from dissim.io.entry import Entry
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource
from dissim.io.roles import assign_roles, listed, settle_identifiers, titled_identifiers
from dissim.io.table import Table
from dissim.io.table_files import read_tables


def table_labels(entry: Entry, options: Options) -> ParsedSource:
    """Read a table of labels, with optional names and groups."""
    # These options speak of the table of objects.
    own = replace(options, header=(), decimal=None)
    return labels_part(read_tables(entry, own)[0], options)


def labels_part(table: Table, options: Options) -> ParsedSource:
    """The labels and groups in a table. Every column that never repeats may be its key."""
    ignored = [title for title in options.ignore_columns if title in table.header]
    roles = assign_roles(
        table, replace(options, header=(), ignore_columns=ignored, feature_columns=())
    )
    if "label" not in roles.of and not options.label_column:
        others = [j for j in roles.free if j not in titled_identifiers(roles)] or roles.free
        repeating = [j for j in others if table.repeats(j)]
        if len(table.header) <= 2 and others:
            roles.give("label", (repeating or others)[-1])
        elif len(others) == 1 or len(repeating) == 1:
            roles.give("label", (repeating or others)[0])
    if "label" not in roles.of and ("group" not in roles.of or roles.free[1:]):
        if not options.labelled:
            return ParsedSource(table.where, table.name)
        raise InputError(
            f"{table.where} has no column {options.label_column or 'label'!r}: name one of "
            f"{listed(table.titles)} with {option('label_column')}"
        )
    columns = [j for j in range(len(table.header)) if j != roles.of.get("label")]
    declared = [roles.of[role] for role in ("object", "name") if role in roles.of]
    keys = [j for j in columns if j in declared or not table.repeats(j)]
    keys.sort(key=lambda column: column not in declared)
    settle_identifiers(roles, titled_identifiers(roles), options)
    part = ParsedSource(table.where, table.name)
    part.labels, part.groups, part.splits = map(roles.texts, ("label", "group", "split"))
    for column in keys:
        part.keys.setdefault(table.header[column], table.texts(column))
    # A later column that happens never to repeat does not say that the rows have names.
    part.names = table.texts(keys[0]) if keys and (keys[0] in declared or keys[0] == 0) else None
    part.may_have_title = not table.has_header and _may_be_title(part.labels or [""])
    roles.left_out.clear()
    roles.of = {role: roles.of[role] for role in ("label", "group", "split") if role in roles.of}
    part.notes = roles.notes()
    return part


def _may_be_title(labels: list[str]) -> bool:
    """Whether the first of some labels is unlike the others, or is pandas' title for a column."""
    return labels[0] == "0" or Counter(labels)[labels[0]] == 1
