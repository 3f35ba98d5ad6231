"""Deciding what each column of a table is for."""

import posixpath
import re
from itertools import compress

import numpy as np

from dissim.base.errors import InputError
from dissim.io.layout import ROLES, header_key
from dissim.io.numerals import NUMBER
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource, check_unique
from dissim.io.readers import is_image
from dissim.io.sources import Entry
from dissim.io.table import Table
from dissim.io.tables import read_tables

MISSING = {"", "na", "n/a", "#n/a", "null", "none", "-", "?"}
QUANTITY = re.compile(r"[-+]?[$€£]?\s?[-+]?\d[\d.,]*\s?\D*")
ID = re.compile(r"(?:^|[\W_])(?i:id)$|[a-z]I[dD]$")
NUMBERING = re.compile(r"(?:^|[\W_])(?:index|idx|no\.?|nr|num|number|row|serial)$|#$", re.I)


def table_parts(entry: Entry, options: Options) -> list[ParsedSource]:
    """Read a table of objects, or each sheet of a workbook. A sheet "labels" holds labels."""
    tables = read_tables(entry, options)
    labels = [table for table in tables if tables[1:] and table.name.lower() == "labels"]
    # A sheet with a single column holds notes, unless the workbook has nothing else.
    data = [table for table in tables if table not in labels and table.header[1:]] or tables[:1]
    parts = [_data_part(table, entry, options) for table in data]
    return parts + [_labels_part(table, options) for table in labels if options.labelled]


def table_labels(entry: Entry, options: Options) -> ParsedSource:
    """Read a table of labels, with optional names and groups."""
    return _labels_part(read_tables(entry, options)[0], options)


def _titled(table: Table, options: Options) -> tuple[dict[str, int], list[int], list[int]]:
    """The columns that have a role by their title, the free ones, and the ones left out."""
    keys = [header_key(title) for title in table.header]
    titles = [title.lower() for title in table.header]
    ignored = {title.lower() for title in options.ignore_columns}
    free = [column for column, title in enumerate(titles) if title not in ignored]
    roles, spare = {}, []
    for role in ROLES:
        chosen = getattr(options, f"{role}_column")
        if chosen is not None and chosen.lower() in titles:
            exact = chosen in table.header
            roles[role] = table.header.index(chosen) if exact else titles.index(chosen.lower())
    free = [column for column in free if column not in roles.values()]
    if free[:1] == [0] and any(keys) and not keys[0]:
        keys[0] = "unnamed: 0"
    prototypes: set[str] = set()
    for role in ROLES:
        found = [j for word in ROLES[role] for j in free if keys[j] == word]
        # In a matrix, an object may well be called "sample" or "class".
        if role == "name" and (found or role in roles):
            prototypes = set(table.texts(roles.get(role, min(found, default=0))))
        found = [column for column in found if table.header[column] not in prototypes]
        if role == "label" and role not in roles and found[1:] and options.labelled:
            raise InputError(
                f"{table.where} has labels in {' and '.join(map(table.column, found))}: "
                f"choose one with {option('label_column')}"
            )
        free = [column for column in free if column not in found]
        # New objects may come under the usual title, whatever it was in training.
        missed = role != "name" and options.labelled and getattr(options, f"{role}_column")
        if found and role not in roles and not missed:
            roles[role] = found.pop(0)
        spare += found
    return roles, free, spare


def _filled(table: Table, column: int | None) -> list[str] | None:
    if column is None:
        return None
    texts = table.texts(column)
    if not all(texts):
        raise InputError(f"{table.cell(texts.index(''), column)} is empty")
    return texts


def _file_names(names: list[str]) -> list[str]:
    return [posixpath.normpath(name.replace("\\", "/")) for name in names]


def _labels_part(table: Table, options: Options) -> ParsedSource:
    roles, free, _ = _titled(table, options)
    name = roles.get("object", roles.get("name"))
    if name is None and free and len(free) + ("label" in roles) > 1:
        name = free.pop(0)
    if "label" not in roles and len(free) == 1:
        roles["label"] = free[0]
    if "label" not in roles and "group" not in roles:
        raise InputError(
            f"{table.where} has no column 'label': name one with {option('label_column')}"
        )
    labels, groups = _filled(table, roles.get("label")), _filled(table, roles.get("group"))
    names = _filled(table, name)
    if names and is_image(names[0]):
        names = _file_names(names)
    return ParsedSource(table.where, table.name, labels=labels, groups=groups, names=names)


def _data_part(table: Table, entry: Entry, options: Options) -> ParsedSource:
    titles_given = {title.lower() for title in table.header}
    for title in options.ignore_columns:
        if options.labelled and title.lower() not in titles_given:
            raise InputError(
                f"{table.where} has no column {title!r} for {option('ignore_columns')}"
            )
    roles, free, spare = _titled(table, options)
    sample = list(zip(*table.sample, strict=True))
    words = [column for column in free if not _is_numeric(sample[column])]
    numbers = sorted(set(free) - set(words))
    files = [j for j in (*roles.values(), *words) if is_image(sample[j][0])]
    kind = options.kind or _kind(table, entry, roles, numbers, files, options)
    part = ParsedSource(table.where, table.name, kind)
    if kind in ("images", "strings"):
        named = [roles["name"]] if "name" in roles else []
        candidates = files if kind == "images" else words or numbers or named
        if "object" in roles and (options.object_column or kind == "strings"):
            candidates = [roles["object"]]
        spare += _place_objects(table, roles, free, candidates, options)
        part.objects = _filled(table, roles["object"])
    else:
        spare += _fill_numbers(part, table, roles, words, numbers, options)
    if not options.labelled:
        roles = {role: column for role, column in roles.items() if role in ("name", "object")}
    part.labels, part.groups, part.names = (
        _filled(table, roles.get(role)) for role in ("label", "group", "name")
    )
    if kind == "images":
        part.kind, part.names = "files", _file_names(part.objects)
        part.objects = [entry.beside(name) for name in part.names]
    titles = {f"{role}_column": table.header[column] for role, column in roles.items()}
    part.reading = {key: title for key, title in titles.items() if title}
    uses = [f"{role}s from {table.column(column)}" for role, column in roles.items()]
    uses += [f"{table.column(j)} is not used" for j in spare if j not in roles.values()]
    uses += [f"line {line} is not part of the table" for line in table.remarks[:5]]
    part.notes = [f"In {table.name}: {'; '.join(uses)}."] if uses else []
    return part


def _fill_numbers(
    part: ParsedSource,
    table: Table,
    roles: dict[str, int],
    words: list[int],
    numbers: list[int],
    options: Options,
) -> list[int]:
    """Give `part` the features or the matrix, and return the columns left over."""
    spare = []
    if "object" in roles:
        spare.append(roles["object"])
        roles.setdefault("name", roles.pop("object"))
    if not (options.labelled and _needs_label(roles, options)):
        flags = [j for j in words if {cell.lower() for cell in table.texts(j)} <= {"true", "false"}]
        words, numbers = [j for j in words if j not in flags], sorted(numbers + flags)
    spare += _place_words(table, roles, words, options)
    if not numbers:
        raise InputError(f"{table.where} has no columns of numbers")
    part.objects = table.numbers(numbers, options.decimal)
    if any(table.header) and options.kind != "matrices" and 1 < len(numbers) != len(table):
        titles = [table.header[column] for column in numbers]
        for place in _identifiers(titles, part.objects, options.labelled)[: len(numbers) - 1]:
            spare.append(numbers[place])
            if len(set(table.texts(numbers[place]))) == len(table):
                roles.setdefault("name", numbers[place])
        features = [column not in spare for column in numbers]
        if not all(features):
            part.objects, numbers = part.objects[:, features], [*compress(numbers, features)]
    # A square matrix may have its objects' labels along the top as well as down the side.
    top = [table.header[column] for column in numbers]
    if "name" in roles and len(set(top)) < len(top) and table.texts(roles["name"]) == top:
        roles.setdefault("label", roles.pop("name"))
    if any(table.header) and not ("label" in roles and table.texts(roles["label"]) == top):
        part.columns = [table.header[column] or str(column + 1) for column in numbers]
        check_unique(part.columns, table.where, "columns")
    return spare


def _kind(
    table: Table,
    entry: Entry,
    roles: dict[str, int],
    numbers: list[int],
    files: list[int],
    options: Options,
) -> str:
    """Whether the objects are the images or strings that the table lists, or its numbers."""
    column = files[0] if files else roles.get("object")
    listed = "images" if files else "strings"
    if column is None:
        return "numbers" if numbers else listed
    if options.object_column or len(numbers) <= ("label" not in roles and not options.labels):
        return listed
    texts = table.texts(column)
    if not set(texts).isdisjoint(table.header):
        return "numbers"
    if files and entry.beside(_file_names(texts[:1])[0]).exists():
        # A few columns of numbers beside existing images are taken for metadata, such as sizes.
        if len(numbers) <= 4:
            return listed
    elif files or header_key(table.header[column]) in ROLES["object"][:4]:
        return "numbers"
    raise InputError(
        f"{table.where} has both {listed}, in {table.column(column)}, and numbers: set "
        f"{option('kind')} to {listed}, vectors or matrices"
    )


def _is_numeric(cells: tuple[str, ...]) -> bool:
    if not "".join(cells).strip("0123456789.,"):
        return True
    present = [cell for cell in cells if cell.lower() not in MISSING]
    return 2 * sum(map(bool, map(NUMBER.fullmatch, present))) >= len(present)


def _identifiers(titles: list[str], values: np.ndarray, labelled: bool) -> list[int]:
    """The columns that number the objects, which in a table sorted by class give the labels away.

    Of new objects there may be too few to tell, so then only the clearest cases count.
    """
    found = []
    steps = (np.diff(values[:5], axis=0) == 1).all(axis=0) & (len(values) > 4)
    for place, title in enumerate(titles):
        numbering, column = NUMBERING.search(title), values[:, place]
        running = steps[place] and (np.diff(column) == 1).all()
        distinct = numbering and not (column % 1).any() and len(set(column)) == len(column)
        if ID.search(title) or (running and numbering) or (labelled and (running or distinct)):
            found.append(place)
    return found


def _needs_label(roles: dict[str, int], options: Options) -> bool:
    return "label" not in roles and not options.label_column and not options.labels


def _place_objects(
    table: Table, roles: dict[str, int], free: list[int], candidates: list[int], options: Options
) -> list[int]:
    """Settle the column of file names or strings, and return the columns left over."""
    if len(candidates) != 1:
        raise InputError(
            f"It is unclear which column of {table.where} holds {options.kind or 'the objects'}: "
            f"give it the header 'file' or 'string', or name it with {option('object_column')}"
        )
    roles["object"] = candidates[0]
    rest = [column for column in free if column != candidates[0]]
    if _needs_label(roles, options) and len(rest) == 1:
        roles["label"] = rest.pop()
    elif not any(table.header) and len(rest) == 2:
        roles["group"], roles["label"] = rest.pop(), rest.pop()
    return rest


def _place_words(
    table: Table, roles: dict[str, int], words: list[int], options: Options
) -> list[int]:
    """Among columns of text, one that never repeats holds names, and a single other one labels."""
    for column in words:
        texts = table.texts(column)
        if options.labelled and column > 0 and all(map(QUANTITY.fullmatch, texts)):
            raise InputError(
                f"{table.cell(0, column)} holds {texts[0]!r}, which is not a number: take away "
                f"the unit, or name the column in {option('label_column')} or "
                f"{option('ignore_columns')}"
            )
    distinct = [j for j in words if len(set(table.texts(j))) == len(table)]
    if "name" not in roles and distinct:
        roles["name"] = distinct[0]
    rest = [column for column in words if column != roles.get("name")]
    if _needs_label(roles, options) and len(rest) == 1:
        roles["label"] = rest.pop()
    return rest
