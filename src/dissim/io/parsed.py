"""What one table or variable holds, before it is joined with others and with its labels."""

import posixpath
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from dissim.base.errors import InputError
from dissim.datasets.dataset import numbered


@dataclass(eq=False)
class ParsedSource:
    """Objects, with whatever their file says of them. A part with no objects holds labels.

    `kind` is one of a `Dataset`'s, "numbers" for vectors or a matrix, or "files" for the
    entries of images. `title` is its variable's or sheet's own name, and `reading` holds
    the options that the reader settled by itself.
    """

    where: str
    name: str
    kind: str | None = None
    objects: Any = None
    labels: list[str] | None = None
    groups: list[str] | None = None
    names: list[str] | None = None
    columns: list[str] | None = None
    title: str = ""
    notes: list[str] = field(default_factory=list)
    reading: dict[str, Any] = field(default_factory=dict)


def check_unique(names: list[str] | None, where: str, what: str, advice: str = "") -> None:
    """Refuse names that occur twice."""
    if names is not None and len(set(names)) < len(names):
        name, count = Counter(names).most_common(1)[0]
        raise InputError(f"{where} has {count} {what} named {name!r}{advice}")


def positions(wanted: list[str], held: list[str], wanter: str, holder: str, what: str) -> list[int]:
    """Where each of `wanted` stands in `held`, which must have the same names."""
    places = {name: place for place, name in enumerate(held)}
    for names, others, here, there in (
        (wanted, places, wanter, holder),
        (held, set(wanted), holder, wanter),
    ):
        if missing := [name for name in names if name not in others]:
            more = f" (and {len(missing) - 1:,} more)" if missing[1:] else ""
            raise InputError(f"The {what} {missing[0]!r}{more} is in {here} but not in {there}")
    return [places[name] for name in wanted]


def add_labels(part: ParsedSource, source: ParsedSource) -> None:
    """Give `part` the labels and groups of `source`, by name if both have names."""
    count, order = len(source.labels or source.groups or ()), None
    if part.names is not None and source.names is not None:
        check_unique(source.names, source.where, "rows")
        names = _as_listed(part.names, source.names) if part.kind == "files" else part.names
        order = positions(names, source.names, part.where, source.where, "object")
    elif part.kind == "files":
        raise InputError(f"{source.where} needs a column 'file' that names each label's image")
    elif count != len(part.objects):
        raise InputError(
            f"{source.where} has {count:,} labels, but {part.where} has "
            f"{len(part.objects):,} objects"
        )
    if part.names is None:
        part.names = source.names
    for role in ("labels", "groups"):
        own, given = getattr(part, role), getattr(source, role)
        if given is None:
            continue
        given = [given[place] for place in order] if order else given
        if own is not None and own != given:
            row = next(row for row in range(count) if own[row] != given[row])
            raise InputError(
                f"The {role} do not match: object {(part.names or numbered(count))[row]!r} has "
                f"{own[row]!r} in {part.where} and {given[row]!r} in {source.where}"
            )
        setattr(part, role, given)


def _as_listed(names: list[str], listed: list[str]) -> list[str]:
    """Images' names in the form that a list of them uses: whole, bare, or without extension."""
    bare = [posixpath.basename(name) for name in names]
    forms = [names, bare, [posixpath.splitext(name)[0] for name in bare]]
    forms = [names, *(form for form in forms if len(set(form)) == len(form))]
    return max(forms, key=lambda form: len(set(form).intersection(listed)))
