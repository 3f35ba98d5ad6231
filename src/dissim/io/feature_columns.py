"""Choosing the features of a table, once its labels are known."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dissim.base.errors import InputError
from dissim.datasets.dataset import numbered
from dissim.io.leaks import leave_out_leaks, numbering
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource
from dissim.io.roles import Roles, listed, settle_identifiers
from dissim.io.table import is_quantity

# A column of whole numbers with more values than this is no rival for the labels.
MOST_CODES = 20


def infer_labels(part: ParsedSource, roles: Roles, options: Options) -> None:
    """Take the labels from a column of text, if no other column could hold them."""
    table, words = roles.table, [j for j in roles.words if j not in roles.kept]
    rivals = [roles.of["group"]] if "group" in roles.of and not options.group_column else []
    rivals = [j for j in rivals if table.distinct(j) <= MOST_CODES / 4]
    if part.kind == "numbers":
        most = min(MOST_CODES, max(2, len(table) / 2))
        for column, values in zip(roles.numbers, part.objects.T, strict=True):
            is_whole = (values[:100] == values[:100].round()).all()
            if is_whole and 1 < len(np.unique(values)) <= most:
                rivals.append(column)
        truths = [j for j in rivals[:MOST_CODES] if table.sample[0][j].lower() in ("true", "false")]
        words += truths
        rivals = [j for j in rivals if j not in truths and j not in roles.kept]
    # Without a header, a table has its labels last by custom.
    is_last = not table.has_header and words == [len(table.header) - 1]
    if len(words) == 1 and (is_last or not rivals):
        roles.give("label", words[0])
        part.labels = roles.texts("label")
    elif words or rivals:
        titles = listed([table.title(column) for column in sorted(words + rivals)], most=25)
        raise InputError(
            f"{table.where} has no labels under a title such as 'label', and they could be in "
            f"{titles}: name their column, or its position such as 1 or -1, with "
            f"{option('label_column')}, or give a file of them with {option('labels')}"
        )


def choose_times(part: ParsedSource, roles: Roles, options: Options) -> None:
    """Keep the columns of a table of series that are points in time, and no identifiers."""
    roles.leave_out(roles.words, "text")
    identifiers = roles.identifiers
    if options.labelled and roles.numbers[:1] == [0] and roles.table.has_header:
        identifiers += numbering(replace(part, objects=part.objects[:, :1]), roles)
    settle_identifiers(roles, identifiers, options)
    _drop_unused(part, roles)


def _drop_unused(part: ParsedSource, roles: Roles) -> None:
    """Keep the numbers of the free columns only, and note how to read new tables alike."""
    if not (is_free := np.isin(roles.numbers, roles.free)).all():
        part.objects = part.objects[:, is_free]
    part.reading["header"] = roles.table.titles
    part.reading["ignore_columns"] = [*map(roles.table.title, roles.left_out)]


def choose_features(part: ParsedSource, roles: Roles, options: Options) -> None:
    """Replace the block of numbers by the features, and say whether they are vectors or mixed."""
    table = roles.table
    if options.labelled:
        leave_out_leaks(part, roles, options)
    else:
        settle_identifiers(roles, roles.identifiers, options)
    if options.kind == "vectors" or (options.header and not options.labelled):
        roles.leave_out([column for column in roles.words if column not in roles.kept], "text")
    words = roles.words
    for column in words:
        if options.labelled and column not in roles.kept and is_quantity(table, column):
            raise InputError(
                f"{table.cell(0, column)} holds {table.texts(column)[0]!r}, which is not a number: "
                f"take away the unit, or name the column in {option('ignore_columns')}"
            )
    if not roles.free:
        raise InputError(f"{table.where} has no features. {' '.join(roles.notes())}")
    _drop_unused(part, roles)
    if words:
        cells = np.empty((len(table), len(roles.free)), object)
        is_word = np.isin(roles.free, words)
        cells[:, ~is_word] = part.objects
        cells[:, is_word] = np.column_stack([table.categories(column, options) for column in words])
        part.objects = cells
    titles = [table.title(column) for column in roles.free]
    part.columns = titles if table.has_header or titles != numbered(len(titles)) else None
    facts = [f"{len(words):,} of categories"] if words else []
    if gaps := int(pd.isna(part.objects).sum()):
        facts.append(f"with {gaps:,} empty cells")
    part.notes.append(f"Features ({', '.join([f'{len(titles):,}', *facts])}): {listed(titles)}.")
