"""Deciding what each column of a table is for."""

import posixpath

from dissim.base.errors import InputError
from dissim.datasets.numerals import read_numbers
from dissim.datasets.options import Options
from dissim.datasets.parts import Part, check_unique
from dissim.datasets.sources import Entry, form_of
from dissim.datasets.tables import NUMBER, ROLES, Table, header_key, read_tables

MISSING = {"", "na", "n/a", "#n/a", "null", "none", "-", "?"}


def table_parts(entry: Entry, options: Options) -> list[Part]:
    """Read a table of objects, or each sheet of a workbook. A sheet "labels" holds labels."""
    tables = read_tables(entry, options)
    labels = [table for table in tables if tables[1:] and table.name.lower() == "labels"]
    # Beside tables, a sheet of one column is prose.
    data = [table for table in tables if table not in labels and table.header[1:]] or tables[:1]
    parts = [_data_part(table, entry, options) for table in data]
    return parts + [_labels_part(table, options) for table in labels if options.labelled]


def table_labels(entry: Entry, options: Options) -> Part:
    """Read a table of labels, with optional names and groups."""
    return _labels_part(read_tables(entry, options)[0], options)


def _titled(table: Table, options: Options) -> tuple[dict[str, int], list[int], list[int]]:
    """The columns that have a role by their title, the free ones, and the ones left out."""
    keys = [header_key(title) for title in table.header]
    ignored = set(map(header_key, options.ignore_columns))
    free = [column for column, key in enumerate(keys) if key not in ignored]
    roles, spare = {}, []
    for role in ROLES:
        chosen = getattr(options, f"{role}_column")
        if chosen is not None and header_key(chosen) in keys:
            exact = chosen in table.header
            roles[role] = table.header.index(chosen) if exact else keys.index(header_key(chosen))
    free = [column for column in free if column not in roles.values()]
    if free[:1] == [0] and any(keys) and not keys[0]:
        keys[0] = "unnamed: 0"
    prototypes: set[str] = set()
    for role in ("name", "object", "label", "group"):
        found = [j for word in ROLES[role] for j in free if keys[j] == word]
        # In a matrix, an object may well be called "sample" or "class".
        if role == "name" and (found or role in roles):
            prototypes = set(table.texts(roles.get(role, min(found, default=0))))
        found = [column for column in found if table.header[column] not in prototypes]
        if role == "label" and role not in roles and found[1:] and options.labelled:
            raise InputError(
                f"{table.where} has labels in {' and '.join(map(table.column, found))}: "
                "choose one with label_column"
            )
        free = [column for column in free if column not in found]
        if (
            found
            and role not in roles
            and (role == "name" or not getattr(options, f"{role}_column"))
        ):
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


def _labels_part(table: Table, options: Options) -> Part:
    roles, free, _ = _titled(table, options)
    name = roles.get("object", roles.get("name"))
    if name is None and free and len(free) + ("label" in roles) > 1:
        name = free.pop(0)
    if "label" not in roles and len(free) == 1:
        roles["label"] = free[0]
    if "label" not in roles and "group" not in roles:
        raise InputError(f"{table.where} has no column 'label': name one with label_column")
    labels, groups = _filled(table, roles.get("label")), _filled(table, roles.get("group"))
    names = _filled(table, name)
    if names and form_of(names[0]) == "image":
        names = _file_names(names)
    return Part(table.where, table.name, labels=labels, groups=groups, names=names)


def _data_part(table: Table, entry: Entry, options: Options) -> Part:
    roles, free, spare = _titled(table, options)
    sample = list(zip(*table.sample(), strict=True))
    words = [column for column in free if not _is_numeric(sample[column])]
    numbers = sorted(set(free) - set(words))
    files = [j for j in (*roles.values(), *words) if form_of(sample[j][0]) == "image"]
    kind = options.kind
    if kind is None:
        plain = "object" not in roles or (numbers and not options.object_column)
        kind = (
            "images"
            if files and len(numbers) < 2
            else "numbers"
            if numbers and plain
            else "strings"
        )
    if kind in ("images", "strings"):
        candidates = (
            [*files] if kind == "images" else [roles["object"]] if "object" in roles else words
        )
        if options.object_column and "object" in roles:
            candidates = [roles["object"]]
        if not candidates and options.kind == "strings":
            candidates = numbers or ([roles["name"]] if "name" in roles else [])
        if len(candidates) != 1 or (
            kind == "strings" and not any(table.header) and table.header[1:]
        ):
            raise InputError(
                f"{table.where} has no numbers, and it is unclear which column holds the objects: "
                "give it the header 'file' or 'string', or name it with object_column"
            )
        roles["object"] = candidates[0]
        rest = [column for column in free if column != roles["object"]]
        if "label" not in roles and rest and not rest[1:] and not options.label_column:
            roles["label"] = rest.pop()
        elif not any(table.header) and len(rest) == 2:
            roles["group"], roles["label"] = rest.pop(), rest.pop()
        spare += rest
    else:
        if "object" in roles:
            spare.append(roles["object"])
            roles.setdefault("name", roles.pop("object"))
        _guess_from_words(table, roles, words, options)
        spare += words
        if not numbers:
            raise InputError(f"{table.where} has no columns of numbers")

    part = Part(table.where, table.name, kind, names=_filled(table, roles.get("name")))
    if kind == "images":
        part.kind, part.names = "files", _file_names(_filled(table, roles["object"]) or [])
        part.objects = [entry.beside(name) for name in part.names]
    elif kind == "strings":
        part.objects = table.texts(roles["object"])
    else:
        part.objects = read_numbers(table, numbers, options.decimal)
        if any(table.header):
            part.columns = [table.header[column] or str(column + 1) for column in numbers]
            check_unique(part.columns, table.where, "columns")
    if options.labelled:
        part.labels = _filled(table, roles.get("label"))
        part.groups = _filled(table, roles.get("group"))
    else:
        roles = {role: column for role, column in roles.items() if role in ("name", "object")}
    uses = [f"{role}s from {table.column(column)}" for role, column in roles.items()]
    uses += [f"{table.column(j)} is not used" for j in spare if j not in roles.values()]
    part.notes = [f"In {table.name}: {'; '.join(uses)}."] if uses else []
    return part


def _is_numeric(cells: tuple[str, ...]) -> bool:
    present = [cell for cell in cells if cell.lower() not in MISSING]
    return 2 * sum(map(bool, map(NUMBER.fullmatch, present))) >= len(present)


def _guess_from_words(
    table: Table, roles: dict[str, int], words: list[int], options: Options
) -> None:
    """Among columns of text, one that never repeats holds names, and a single other one labels."""
    distinct = [j for j in words if len(set(table.texts(j))) == len(table.rows)]
    if "name" not in roles and distinct:
        roles["name"] = distinct[0]
        words.remove(distinct[0])
    if not options.labelled:
        return
    if "label" not in roles and len(words) == 1 and not (options.label_column or options.labels):
        roles["label"] = words.pop()
    if words:
        raise InputError(
            f"{table.cell(0, words[0])} holds {table.texts(words[0])[0]!r}, which is not a number: "
            "name that column in label_column, group_column or ignore_columns"
        )
