"""From a table to its objects: listed images, strings, or a block of numbers."""

from dataclasses import replace

from dissim.base.errors import InputError, reading
from dissim.io.entry import Entry, plain_path
from dissim.io.headers import lay_out
from dissim.io.label_tables import labels_part
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource, check_unique, repeats
from dissim.io.readers import is_image
from dissim.io.roles import Roles, assign_roles, settle_identifiers, titled_identifiers
from dissim.io.series_files import find_series_labels
from dissim.io.table import Table, is_quantity
from dissim.io.table_files import open_texts, transposed
from dissim.io.titles import FILE_TITLES, POSITION, title_key
from dissim.io.triangles import pair_list, ragged_matrix


def table_parts(entry: Entry, options: Options) -> list[ParsedSource]:
    """Read a table of objects, or each sheet of a workbook. A sheet "labels" holds labels."""
    texts = open_texts(entry, options)
    labels = [text for text in texts if texts[1:] and text.name.lower() == "labels"]
    own = _for_objects(options, bool(options.labels or labels))
    parts, tables = [], []
    with reading(entry, "a table"):
        for text in texts:
            if options.kind in (None, "matrices") and (matrix := ragged_matrix(text)):
                parts.append(matrix)
            elif text not in labels:
                table = lay_out(text, replace(own, header=()) if options.transpose else own)
                tables.append(transposed(table, own) if options.transpose else table)
        label_tables = [lay_out(text, options) for text in labels if options.wants_labels]
    # A sheet with a single column holds notes, unless the workbook has nothing else.
    tables = [table for table in tables if table.header[1:]] or tables[: not parts]
    parts += [_data_part(table, entry, own) for table in tables]
    return parts + [labels_part(table, options) for table in label_tables]


def _for_objects(options: Options, has_label_file: bool) -> Options:
    """The options for a table of objects. A label's position speaks of the file of labels."""
    if not has_label_file:
        return options
    by_position = POSITION.fullmatch(options.label_column or "")
    label_column = None if by_position else options.label_column
    return replace(options, labels=options.labels or "labels", label_column=label_column)


def _data_part(table: Table, entry: Entry, options: Options) -> ParsedSource:
    roles = assign_roles(table, options)
    if "label" not in roles.of and options.kind in (None, "matrices"):
        unignored = [j for j in range(len(table.header)) if roles.left_out.get(j) != "as asked"]
        if pairs := pair_list(table, unignored, options):
            return pairs
    if options.kind == "series":
        find_series_labels(roles, options)
    words = [column for column in roles.free if not table.is_numeric(column, options)]
    numbers = sorted(set(roles.free) - set(words))
    files = [j for j in (*roles.of.values(), *words) if is_image(table.sample[0][j])]
    kind = _kind(roles, entry, words, numbers, files, options)
    part = ParsedSource(table.where, table.name, kind, roles=roles)
    if kind in ("files", "strings"):
        named = [roles.of["name"]] if "name" in roles.of else []
        candidates = files if kind == "files" else words or numbers or named
        if "object" in roles.of and (options.object_column or kind == "strings"):
            candidates = [roles.of["object"]]
        _place_objects(roles, candidates, options)
        part.objects = roles.texts("object")
    else:
        _fill_numbers(part, roles, words, options)
    part.labels, part.groups, part.names = map(roles.texts, ("label", "group", "name"))
    if kind == "files":
        part.names = [*map(plain_path, part.objects)]
        part.objects = [entry.beside(name) for name in part.names]
    return part


def _kind(
    roles: Roles,
    entry: Entry,
    words: list[int],
    numbers: list[int],
    files: list[int],
    options: Options,
) -> str:
    """Whether the objects are the "files" or "strings" that the table lists, or its "numbers"."""
    table = roles.table
    if options.kind == "images":
        return "numbers" if options.image_shape or (numbers[3:] and not files) else "files"
    if options.kind:
        return "strings" if options.kind == "strings" else "numbers"
    column = files[0] if files else roles.of.get("object")
    listed = "files" if files else "strings"
    needs_label = "label" not in roles.of and not options.labels
    if column is None:
        # Several columns of words that all recur hold categories.
        recurring = [j for j in words if 2 * table.distinct(j) <= len(table)]
        return "numbers" if numbers or len(recurring) > 1 + needs_label else listed
    if options.object_column or len(numbers) <= needs_label:
        return listed
    texts = table.texts(column)
    if not set(texts).isdisjoint(table.header):
        return "numbers"
    if files and entry.beside(texts[0]).exists():
        # A few columns of numbers beside existing images are taken for metadata, such as sizes.
        if len(numbers) <= 4:
            return listed
    elif files or title_key(table.header[column]) in FILE_TITLES:
        return "numbers"
    objects = "images" if files else "strings"
    raise InputError(
        f"{table.where} has both {objects}, in {table.column(column)}, and numbers: set "
        f"{option('kind')} to {objects}, vectors, tables or matrices"
    )


def _place_objects(roles: Roles, candidates: list[int], options: Options) -> None:
    """Settle the column of file names or strings, and with it the others."""
    table = roles.table
    identifiers = titled_identifiers(roles)
    candidates = [column for column in candidates if column not in identifiers] or candidates
    if len(candidates) != 1:
        raise InputError(
            f"It is unclear which column of {table.where} holds {options.kind or 'the objects'}: "
            f"give it the header 'file' or 'string', or name it with {option('object_column')}. "
            f"If the columns hold categories, set {option('kind', 'tables')}"
        )
    roles.give("object", candidates[0])
    needs_label = "label" not in roles.of and not (options.label_column or options.labels)
    if not needs_label or roles.free[1:]:
        settle_identifiers(roles, titled_identifiers(roles), options)
    if needs_label and len(roles.free) == 1:
        roles.give("label", roles.free[0])
    elif needs_label and not table.has_header and len(roles.free) == 2:
        roles.give("label", roles.free[0])
        roles.give("group", roles.free[0])
    roles.leave_out(roles.free, "not needed")


def _fill_numbers(part: ParsedSource, roles: Roles, words: list[int], options: Options) -> None:
    """Give `part` the block of numbers, be it features or a matrix, and find the names."""
    table = roles.table
    if "object" in roles.of:
        column = roles.of.pop("object")
        roles.leave_out([column], "identifier")
        roles.give("name", roles.of.get("name", column))
    if "name" not in roles.of:
        # The rows of a matrix are named as its columns are, even if the names are numbers.
        titles = set(table.header) - {""}
        first = [j for j in roles.free[:1] if j in words or titles & set(table.texts(j))]
        matching = [j for j in first if 2 * len(titles & set(table.texts(j))) > len(titles) > 2]
        distinct = [j for j in words if j not in roles.kept and all(table.texts(j))]
        distinct = [j for j in distinct if not is_quantity(table, j)]
        for column in [j for j in (*matching, *distinct) if not table.repeats(j)][:1]:
            roles.give("name", column)
    prototypes = set(roles.texts("name") or ()) if options.labelled else set()
    if options.kind != "matrices" or options.labelled:
        named = [j for j in titled_identifiers(roles) if table.header[j] not in prototypes]
        roles.leave_out(named, "identifier")
    roles.numbers = sorted(set(roles.free) - set(words))
    part.objects = table.numbers(roles.numbers, options)
    # A square matrix may have its objects' labels along the top as well as down the side.
    top = [table.header[column] for column in roles.numbers]
    if "name" in roles.of and repeats(top) and roles.texts("name") == top:
        roles.of.setdefault("label", roles.of.pop("name"))
    if table.has_header and not (repeats(top) and roles.texts("label") == top):
        part.columns = [table.title(column) for column in roles.numbers]
        check_unique([*map(table.title, roles.free)], table.where, "columns")
