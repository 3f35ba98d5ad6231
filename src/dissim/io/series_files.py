"""Time series in the `.ts` files of the UEA archive, and in the rows of a table."""

import numpy as np

from dissim.base.errors import InputError
from dissim.io.entry import Entry
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource
from dissim.io.roles import Roles

# The labels of a table with no header are whole numbers, and no more than this many.
MOST_CLASSES = 100


def read_ts(entry: Entry, options: Options) -> list[ParsedSource]:
    """A line is a series: its channels and any label between colons, its values between commas."""
    settings: dict[str, str] = {}
    series, labels = [], []
    for number, line in enumerate(entry.lines(options.encoding), 1):
        if line.startswith("@"):
            key, *values = line.lower().split()
            settings[key] = values[0] if values else ""
        elif line and "@data" in settings and not line.startswith(("#", "%")):
            if "true" in (settings.get("@timestamps"), settings.get("@targetlabel")):
                raise InputError(
                    f"{entry} has time stamps or a continuous target, which are not read"
                )
            channels = line.replace("?", "NaN").split(":")
            if settings.get("@classlabel") == "true":
                labels.append(line.rpartition(":")[2].strip())
                channels.pop()
            try:
                series.append(_padded([np.array(each.split(","), float) for each in channels]))
            except ValueError as error:
                raise InputError(f"{entry}, line {number} is no series: {error}") from None
    if not series:
        raise InputError(f"{entry} holds no series after a line @data")
    return [ParsedSource(str(entry), entry.stem, "series", series, labels or None)]


def _padded(channels: list[np.ndarray]) -> np.ndarray:
    longest = max(map(len, channels))
    return np.array([np.append(each, np.full(longest - len(each), np.nan)) for each in channels])


def find_series_labels(roles: Roles, options: Options) -> None:
    """Find the labels in a table of series that has no header. UCR's archive has them first."""
    table = roles.table
    if table.has_header or "label" in roles.of or options.labels:
        return
    # New series without their labels are one column narrower than the training table.
    if len(table.header) == len(options.header) - 1 and "_test" not in table.name.lower():
        return
    if len(table.header) == len(options.header) and str(options.label_column).isdigit():
        roles.give("label", int(str(options.label_column)) - 1)
        return

    def could_be_labels(column: int) -> bool:
        texts = set(table.texts(column))
        if not table.is_numeric(column, options):
            return len(texts) < len(table)
        values = table.numbers([column], options)
        return len(texts) <= MOST_CLASSES and bool((values == values.round()).all())

    found = [column for column in (0, len(table.header) - 1) if could_be_labels(column)]
    # Series of counts have whole numbers everywhere, so there it takes the archive's own names.
    is_archive = "_train" in table.name.lower() or "_test" in table.name.lower()
    is_clear = len(found) == 1 and not could_be_labels(1 if found == [0] else found[0] - 1)
    if (found[:1] == [0] and is_archive) or is_clear:
        roles.give("label", found[0])
    elif found and (options.labelled or options.header):
        raise InputError(
            f"It is unclear whether {table.where} has labels beside its series. Name their "
            f"position, such as 1 or -1, in {option('label_column')}, or add a header"
        )
