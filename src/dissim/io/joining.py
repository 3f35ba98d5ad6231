"""Joining objects with a file of their labels: by a key that both really have, or by order."""

import posixpath
from typing import NamedTuple

from dissim.base.errors import InputError
from dissim.datasets.columns import is_counting
from dissim.io.entry import plain_path
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource, check_unique, repeats
from dissim.io.readers import is_image
from dissim.io.titles import MADE_UP


class Key(NamedTuple):
    """Texts that may name rows, under a `title`. `column` is their place in a table of objects."""

    texts: list[str]
    title: str
    column: int | None = None

    @property
    def made_up(self) -> bool:
        """Whether these are the row numbers that pandas, R or dissim give."""
        return is_counting(self.texts) and bool(MADE_UP.fullmatch(self.title))


def add_labels(part: ParsedSource, source: ParsedSource, options: Options) -> None:
    """Give `part` the labels, groups and splits of `source`. One that it lacks is left empty."""
    places = _places(part, source, options)
    for role in "labels", "groups", "splits":
        own, given = getattr(part, role), getattr(source, role)
        if given is None:
            continue
        given = ["" if place is None else given[place] for place in places]
        if own is not None and own != given:
            row = next(row for row in range(len(own)) if own[row] != given[row])
            raise InputError(
                f"The {role} do not match: object {part.row_names[row]!r} has "
                f"{own[row]!r} in {part.where} and {given[row]!r} in {source.where}"
            )
        setattr(part, role, given)
    part.notes += [note for note in source.notes if source.kind is None]


def names_columns(source: ParsedSource, part: ParsedSource) -> bool:
    """Whether a file of labels names the columns of a table, and none of its rows."""
    columns = set(part.columns or ())
    if is_counting(part.columns or []) or not columns.isdisjoint(part.names or ()):
        return False
    listed = [set(key.texts) for key in _source_keys(source)]
    return any(
        2 * len(columns & texts) > min(len(columns), len(texts)) > 2
        and texts.isdisjoint(part.names or ())
        for texts in listed
    )


def shares_names(part: ParsedSource, source: ParsedSource) -> bool:
    """Whether a file of labels names most of the objects."""
    pairs = ((own, other) for own in _object_keys(part) for other in _source_keys(source))
    return any(_overlap(own, other) > 0.5 and not own.made_up for own, other in pairs)


def _source_keys(source: ParsedSource) -> list[Key]:
    keys = source.keys or ({"": source.names} if source.names else {})
    return [
        Key([*map(plain_path, texts)] if is_image(texts[0]) else texts, title)
        for title, texts in keys.items()
    ]


def _object_keys(part: ParsedSource) -> list[Key]:
    """Whatever may name the objects, their names first."""
    if part.kind == "files":
        whole = part.names or []
        depth = max(name.count("/") for name in whole)
        # A table may list the paths without their outer folders, and without their extensions.
        forms = [["/".join(name.split("/")[k:]) for name in whole] for k in range(depth)]
        forms.append([posixpath.basename(name) for name in whole])
        forms += [[posixpath.splitext(name)[0] for name in form] for form in forms]
        return [Key(form, "file") for form in forms if not repeats(form)]
    roles = part.roles
    title = roles.table.header[roles.of["name"]] if roles and "name" in roles.of else ""
    keys = [Key(part.names, title)] if part.names else []
    if roles and part.kind != "matrices":
        from dissim.io.leaks import never_repeating

        columns = [
            *roles.left_out,
            *(j for role, j in roles.of.items() if role in ("group", "object")),
        ]
        if roles.numbers:
            columns += [roles.numbers[place] for place in never_repeating(part.objects)[:10]]
        keys += [Key(roles.table.texts(j), roles.table.header[j], j) for j in columns]
    return keys


def _places(part: ParsedSource, source: ParsedSource, options: Options) -> list[int | None]:
    """The row of `source` for each object."""
    pairs = [(own, other) for own in _object_keys(part) for other in _source_keys(source)]
    shared = [pair for pair in pairs if _overlap(*pair) > 0.5]
    real = [pair for pair in shared if not (pair[0].made_up or pair[1].made_up)]
    if options.match == "order" or not (real or (shared and options.match == "names")):
        places = _in_order(part, source, options)
        if options.match is None:
            _refuse_other_readings(part, source, shared, places)
        if source.names and _really_named(source) and not _really_named(part):
            part.names = [source.names[place] for place in places]
        return list(places)
    own, other = max(real or shared, key=lambda pair: _overlap(*pair))
    check_unique(other.texts, source.where, "rows")
    rows = {text: row for row, text in enumerate(other.texts)}
    unlisted = [text for text in own.texts if text not in rows]
    # Names left over on both sides are more likely misspelt than meant.
    spare = sorted(rows.keys() - set(own.texts), key=rows.__getitem__)
    if unlisted and spare and options.match is None and options.labelled:
        raise InputError(
            f"The object {unlisted[0]!r} is in {part.where} but not in {source.where}, which has "
            f"{spare[0]!r} and others to spare. Mend the names or, to use only those that both "
            f"have, set {option('match', 'names')}"
        )
    if part.roles and own.column in part.roles.free:
        part.roles.leave_out([own.column], "identifier")
    by = f", in {other.title!r}" if other.title else ""
    part.notes.append(f"The labels in {source.name} were matched by name{by}.")
    return [rows.get(text) for text in own.texts]


def _overlap(own: Key, other: Key) -> float:
    """The share of the shorter key that is in the other."""
    first, second = set(own.texts), set(other.texts)
    return len(first & second) / min(len(first), len(second))


def _really_named(part: ParsedSource) -> bool:
    """Whether the rows have names that are more than their numbers."""
    keys = _source_keys(part) if part.kind is None else _object_keys(part)
    return bool(part.names) and not keys[0].made_up


def _in_order(part: ParsedSource, source: ParsedSource, options: Options) -> range:
    count, needed = len(source.labels or source.groups or ()), len(part.objects)
    both_named = _really_named(part) and _really_named(source)
    if options.match == "names" or (both_named and options.match is None):
        first = f" such as {part.names[0]!r}" if part.names else ""
        raise InputError(
            f"The objects of {part.where} have names{first} that are not in {source.where}. Give "
            "both the same names or, if their rows are in one order, set "
            f"{option('match', 'order')}"
        )
    if part.kind == "files" and options.match is None:
        raise InputError(f"{source.where} needs a column 'file' that names each label's image")
    if count != needed and not (count == needed + 1 and source.may_have_title):
        raise InputError(
            f"{source.where} has {count:,} labels, but {part.where} has {needed:,} objects"
        )
    part.notes.append(f"The labels in {source.name} were matched by the order of the rows.")
    return range(count - needed, count)


def _refuse_other_readings(
    part: ParsedSource, source: ParsedSource, shared: list[tuple[Key, Key]], places: range
) -> None:
    """Stop if one file's row numbers might be the other's names, and that would change a label."""
    labels = source.labels or source.groups or []
    for own, other in shared:
        if own.made_up != other.made_up and set(own.texts) <= set(other.texts):
            by_name = dict(zip(other.texts, labels, strict=True))
            if [by_name[text] for text in own.texts] != [labels[place] for place in places]:
                counted, named = (part, source) if own.made_up else (source, part)
                raise InputError(
                    f"The rows of {counted.where} are numbered as R and pandas do it, and those of "
                    f"{named.where} have the same numbers in another order. If the numbers are "
                    f"names, set {option('match', 'names')}; if the rows are in one order, set "
                    f"{option('match', 'order')}"
                )
