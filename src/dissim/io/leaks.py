"""Keeping out of the features whatever gives the labels away: identifiers, and recodings."""

import numpy as np
import pandas as pd

from dissim.base.errors import InputError
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource
from dissim.io.roles import Roles, settle_identifiers
from dissim.io.table import is_quantity
from dissim.io.titles import NUMBERING

# Fewer objects than this say too little of their columns.
FEWEST = 10


def never_repeating(values: np.ndarray) -> list[int]:
    """The places of the columns of whole numbers in which no value occurs twice."""
    wide = np.flatnonzero(
        (values[:20] == values[:20].round()).all(axis=0)
        & (np.ptp(values, axis=0) >= len(values) - 1)
    )
    ordered = np.sort(values[:, wide], axis=0)
    return wide[np.diff(ordered, axis=0).all(axis=0) & ~(ordered % 1).any(axis=0)].tolist()


def leave_out_leaks(part: ParsedSource, roles: Roles, options: Options) -> None:
    """Give each column that is no feature another role, or leave it out."""
    table, places = roles.table, {column: k for k, column in enumerate(roles.numbers)}

    def codes(column: int) -> np.ndarray:
        if column in places:
            return part.objects[:, places[column]]
        return pd.factorize(np.array(table.texts(column), object))[0]

    titled = roles.identifiers
    if "name" in roles.of and not options.name_column and table.repeats(roles.of["name"]):
        titled.insert(0, roles.of.pop("name"))
        part.names = None
    found = numbering(part, roles)
    texts = [j for j in roles.words if j not in roles.kept]
    roles.leave_out([j for j in texts if table.distinct(j) == 1], "the same in every row")
    empty = np.compress(np.isnan(part.objects).all(axis=0), roles.numbers).tolist()
    roles.leave_out([column for column in empty if column in roles.free], "empty")
    if len(table) >= 2 * FEWEST:
        seldom = [j for j in texts if 2 * table.distinct(j) > len(table)]
        roles.leave_out(
            [j for j in seldom if not is_quantity(table, j)], "text that seldom repeats"
        )
    labelled = np.flatnonzero(np.array(part.labels) != "")
    labels, classes = pd.factorize(np.array(part.labels)[labelled])
    if len(classes) > 1 and len(labels) >= max(FEWEST, 3 * len(classes)):
        grouping = [roles.of["group"]] if "group" in roles.of and not options.group_column else []
        suspects = [j for j in (*roles.free, *titled, *grouping) if j not in roles.kept]
        first = np.unique(labels, return_index=True)[1][labels]
        recodings = [j for j in suspects if _recodes(codes(j)[labelled], first)]
        roles.leave_out(recodings, "a recoding of the label")
        titled = [column for column in titled if column not in recodings]
        if grouping and grouping[0] in recodings:
            del roles.of["group"]
            part.groups = None
        found += [
            column
            for column in roles.free
            if column not in roles.kept
            and _names_groups(codes(column)[labelled], labels, column in places)
        ]
    settle_identifiers(roles, titled, options)
    settle_identifiers(roles, found, options)


def numbering(part: ParsedSource, roles: Roles) -> list[int]:
    """The columns of whole numbers that number the objects, as far as that is certain."""
    table, found = roles.table, []
    places = never_repeating(part.objects) if len(table) > 4 else []
    for place in places:
        column, values = roles.numbers[place], part.objects[:, place]
        if column in roles.kept or column not in roles.free:
            continue
        steps = np.diff(values)
        # Measurements that lie this close together would not all differ.
        dense = len(values) >= 20 * np.median(np.diff(np.sort(values)))
        in_order = len(values) >= FEWEST and ((steps > 0).all() or (steps < 0).all())
        counts_up = (steps == 1).all() or (in_order and np.median(abs(steps)) == 1)
        leading = column == 0 and not table.has_header and len(values) >= 2 * FEWEST
        if counts_up or NUMBERING.search(table.header[column]) or (dense and len(places) < FEWEST):
            found.append(column)
        elif in_order or (leading and len(places) <= 2):
            raise InputError(
                f"{table.where} has whole numbers that never repeat in {table.column(column)}. If "
                f"they identify the objects, name it in {option('name_column')}; if they are "
                f"measurements, in {option('feature_columns')}"
            )
    return found


def _recodes(values: np.ndarray, first: np.ndarray) -> bool:
    """Whether a column varies, but within no class. `first` is the first of each object's class."""
    usual = values[first]
    return bool((values == usual).all() and (usual != usual[0]).any())


def _names_groups(values: np.ndarray, labels: np.ndarray, numeric: bool) -> bool:
    """Whether a column has many values that recur, each within one class, as patients' codes do."""
    if numeric and (values[:20] % 1 != 0).any():
        return False
    _, first, codes, counts = np.unique(values, True, True, True)
    if len(counts) < FEWEST or np.median(counts) < 2 or (labels != labels[first][codes]).any():
        return False
    agreement = np.square(np.bincount(labels) / len(labels)).sum()
    if agreement ** (len(values) - len(counts)) > 1e-4 or np.bincount(labels[first]).min() < 2:
        return False
    # A measurement may separate the classes too, but then by ranges, and in no order of rows.
    in_runs = np.count_nonzero(np.diff(codes)) == len(counts) - 1
    interleaved = np.count_nonzero(np.diff(labels[first])) > max(len(counts) / 4, labels.max())
    return bool(not numeric or in_runs or interleaved)
