"""The roles that options, declarations and titles give to the columns of a table."""

from dataclasses import dataclass, field

from dissim.base.errors import InputError
from dissim.io.options import Options, option
from dissim.io.splits import TEST, TRAIN, VALIDATION, parse_split
from dissim.io.table import Table
from dissim.io.titles import IDENTIFIER, POSITION, ROLES, title_key


@dataclass
class Roles:
    """What is known of a table's columns, by their numbers.

    Attributes
    ----------
    of : the column of each role: "name", "object", "label", "group" or "split"
    free : the columns that have no role yet
    kept : those of them that are features, whatever they look like
    left_out : the columns that are not used, each with the reason
    numbers : the columns that were read as the block of numbers
    """

    table: Table
    free: list[int]
    of: dict[str, int] = field(default_factory=dict)
    kept: set[int] = field(default_factory=set)
    left_out: dict[int, str] = field(default_factory=dict)
    numbers: list[int] = field(default_factory=list)

    @property
    def words(self) -> list[int]:
        """The free columns that hold text."""
        return sorted(set(self.free) - set(self.numbers))

    @property
    def identifiers(self) -> list[int]:
        """The columns that were left out as identifiers."""
        return [column for column, reason in self.left_out.items() if reason == "identifier"]

    def give(self, role: str, column: int) -> None:
        self.of[role] = column
        self.left_out.pop(column, None)
        self.free = [other for other in self.free if other != column]

    def leave_out(self, columns: list[int], reason: str) -> None:
        self.left_out |= dict.fromkeys(columns, reason)
        self.free = [column for column in self.free if column not in self.left_out]

    def texts(self, role: str) -> list[str] | None:
        """The cells of the column with this role. Names and objects have no gaps."""
        if role not in self.of:
            return None
        texts = self.table.texts(self.of[role])
        if role in ("name", "object") and not all(texts):
            raise InputError(f"{self.table.cell(texts.index(''), self.of[role])} is empty")
        return texts

    def notes(self) -> list[str]:
        """What became of the columns, as sentences."""
        table = self.table
        uses = [f"{role}s from {table.column(column)}" for role, column in self.of.items()]
        for reason in dict.fromkeys(self.left_out.values()):
            titles = [table.title(j) for j, own in self.left_out.items() if own == reason]
            uses.append(f"left out {listed(titles)} ({reason})")
        uses += [f"line {line} is not part of the table" for line in table.remarks[:5]]
        return [f"In {table.name}: {'; '.join(uses)}."] if uses else []


def listed(titles: list[str], most: int = 12) -> str:
    """Some titles for a message."""
    more = f" and {len(titles) - most:,} more" if titles[most:] else ""
    return ", ".join(map(repr, titles[:most])) + more


def find_column(table: Table, wanted: str, options: Options) -> int | None:
    """The column with this title in any letter case or, if none has it, at this position."""
    for titles, title in (table.header, wanted), ([*map(str.lower, table.header)], wanted.lower()):
        if title in titles:
            return titles.index(title)
    # The training table's titles may be numbers, and then they are no positions in this one.
    is_position = POSITION.fullmatch(wanted) and wanted not in options.header
    if is_position and abs(position := int(wanted)) <= len(table.header):
        return position - 1 if position > 0 else len(table.header) + position
    return None


def assign_roles(table: Table, options: Options) -> Roles:
    """Follow the options, then what the format declares, then the usual titles."""
    roles = Roles(table, list(range(len(table.header))))
    roles.leave_out(_named_in("ignore_columns", table, options), "as asked")
    roles.kept = set(_named_in("feature_columns", table, options))
    for role in ROLES:
        wanted = getattr(options, f"{role}_column")
        if wanted is not None and (column := find_column(table, wanted, options)) is not None:
            roles.give(role, column)
    trained = set(options.header)
    roles.kept |= {column for column in roles.free if table.header[column] in trained}
    open_columns = [column for column in roles.free if column not in roles.kept]
    declared = {column: table.declared.get(table.header[column]) for column in open_columns}
    if "label" in declared.values() and not options.label_column:
        roles.give("label", next(column for column in declared if declared[column] == "label"))
    _by_title(roles, options)
    if splits := [j for j in roles.free if j not in roles.kept and _holds_splits(table, j)]:
        roles.give("split", splits[0])
    roles.leave_out([j for j in roles.free if declared.get(j) == "meta"], "as the file says")
    return roles


def _named_in(key: str, table: Table, options: Options) -> list[int]:
    """The columns that the option `key` lists. A table of new objects may lack them."""
    columns = []
    for title in getattr(options, key):
        if (column := find_column(table, title, options)) is not None:
            columns.append(column)
        elif options.labelled:
            raise InputError(f"{table.where} has no column {title!r} for {option(key)}")
    return columns


def _by_title(roles: Roles, options: Options) -> None:
    table = roles.table
    keys = {j: title_key(table.header[j]) for j in roles.free if j not in roles.kept}
    if 0 in keys and table.has_header and not table.header[0]:
        keys[0] = "object"
    prototypes: set[str] = set()
    for role, words in ROLES.items():
        found = [column for word in words for column, key in keys.items() if key == word]
        # In a matrix, an object may well be called "sample" or "class".
        if role == "name" and (found or role in roles.of):
            prototypes = set(table.texts(roles.of.get(role, min(found, default=0))))
        found = [column for column in found if table.header[column] not in prototypes]
        # New objects may come under the usual title, whatever it was in training.
        is_open = role == "name" or not (options.labelled and getattr(options, f"{role}_column"))
        if found and role not in roles.of and is_open:
            if role == "label" and options.labelled and not _are_one_partition(table, found):
                raise InputError(
                    f"{table.where} has labels in {' and '.join(map(table.column, found))}: "
                    f"choose one with {option('label_column')}"
                )
            roles.give(role, found.pop(0))
        if role == "name":
            roles.leave_out(found, "identifier")


def _holds_splits(table: Table, column: int) -> bool:
    """Whether a column says of each object that it is for training, validation or testing."""
    if not parse_split(table.sample[0][column])[0]:
        return False
    splits = {parse_split(text) for text in set(table.texts(column))}
    return {(TRAIN, "")} < splits <= {(TRAIN, ""), (VALIDATION, ""), (TEST, "")}


def _are_one_partition(table: Table, columns: list[int]) -> bool:
    """Whether some columns say the same in other words."""
    combinations = set(zip(*map(table.texts, columns), strict=True))
    return all(table.distinct(column) == len(combinations) for column in columns)


def titled_identifiers(roles: Roles) -> list[int]:
    """The free columns whose titles say that they identify something."""
    header = roles.table.header
    return [j for j in roles.free if j not in roles.kept and IDENTIFIER.search(header[j])]


def settle_identifiers(roles: Roles, columns: list[int], options: Options) -> None:
    """Of some identifiers, one that never repeats gives the names, and one that does the groups."""
    table = roles.table
    roles.leave_out(columns, "identifier")
    distinct = [j for j in columns if not table.repeats(j) and all(table.texts(j))]
    if distinct and "name" not in roles.of:
        roles.give("name", distinct[0])
    # Row numbers repeat where pandas joined tables, and that makes no groups.
    titled = [
        j for j in columns if not table.has_header or table.header[j][:7] not in ("", "Unnamed")
    ]
    repeating = [j for j in titled if 1 < table.distinct(j) < len(table)]
    if repeating and "group" not in roles.of and not options.group_column:
        if repeating[1:] and options.labelled:
            raise InputError(
                f"{table.where} has identifiers that repeat in "
                f"{' and '.join(map(table.column, repeating))}: name the one whose objects belong "
                f"together in {option('group_column')}"
            )
        roles.give("group", repeating[0])
