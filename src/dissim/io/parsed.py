"""What one table or variable holds, before it is joined with others and with its labels."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from dissim.base.errors import InputError
from dissim.datasets.dataset import numbered, take

if TYPE_CHECKING:
    from dissim.io.roles import Roles


@dataclass(eq=False)
class ParsedSource:
    """Objects, with whatever their file says of them. Other modules call one a part.

    Attributes
    ----------
    where : how messages name it
    name : its short name, which a matrix keeps
    kind : one of a `Dataset`'s, "numbers" for a block that may be several of those, "files" for
        the entries of images, or None for a part that holds only labels
    title : its variable's or sheet's own name
    reading : the options that the reader settled by itself
    splits : each object's split, where a column gives them
    keys : in a table of labels, the columns that could name its rows, by title
    may_have_title : whether the first label could be a header
    file_is_class : whether, as one of several files without labels, it is labelled by its name
    advice : how labels can be given, if it has none
    roles : in a table of objects, what the columns are for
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
    splits: list[str] | None = None
    keys: dict[str, list[str]] = field(default_factory=dict)
    faults: dict[int, str] = field(default_factory=dict)
    may_have_title: bool = False
    file_is_class: bool = False
    advice: str = ""
    roles: "Roles | None" = None

    @property
    def row_names(self) -> list[str]:
        """The objects' names or, if they have none, their numbers."""
        return self.names or numbered(len(self.objects))

    def keep(self, rows: list[int]) -> None:
        """Drop all objects but `rows`. Those without names keep their numbers."""
        self.names = self.row_names
        self.objects = take(self.objects, np.array(rows, np.intp))
        for role in "labels", "groups", "names", "splits":
            if texts := getattr(self, role):
                setattr(self, role, [texts[row] for row in rows])


def repeats(texts: list[str]) -> bool:
    """Whether any text occurs twice."""
    return len(set(texts)) < len(texts)


def check_unique(names: list[str] | None, where: str, what: str, advice: str = "") -> None:
    """Refuse names that occur twice."""
    if names and repeats(names):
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
