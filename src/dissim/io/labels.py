"""Labels as their owner means them: from folders, in one spelling, and without the unlabelled."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection

from dissim.base.errors import InputError
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource
from dissim.io.sources import shared_depth
from dissim.io.splits import UNLABELLED, parse_split

DECIMAL = re.compile(r"[-+]?\d+[.,]\d+(e[-+]?\d+)?", re.IGNORECASE)
# Labels with decimals and more values than this are measurements.
MOST_DECIMALS = 20


def label_by_folder(part: ParsedSource, options: Options, classes: Collection[str] = ()) -> None:
    """Label images by the first folder in which they differ. Further splits know the `classes`."""
    folders = [name.split("/")[:-1] for name in part.names or []]
    level = shared_depth(folders)
    if all(len(path) == level for path in folders):
        if options.labelled:
            raise InputError(
                f"{part.where} has all its images in one folder: put each class in a folder of its "
                "own, or add a table labels.csv with the columns file and label"
            )
        # A split may hold one class only, whose folder is then common to all its images.
        if known := [name for name in folders[0] if name in classes and not parse_split(name)[0]]:
            part.labels = known[-1:] * len(folders)
        return
    for entry, path in zip(part.objects, folders, strict=True):
        if len(path) <= level and options.labelled:
            raise InputError(f"{entry} lies outside the class folders: move it into one, or away")
    labels = [path[level] if path[level:] else "" for path in folders]
    part.labels = ["" if parse_split(label) == (UNLABELLED, "") else label for label in labels]
    part.notes.append("Labels from the names of the folders.")
    deeper = (path for path in folders if path[level + 1 :] and not parse_split(path[-1])[0])
    if deep := next(deeper, None):
        part.notes.append(
            f"Images in deeper folders, such as {'/'.join(deep)}, have the class of the outer one."
        )


def tidy_labels(part: ParsedSource, options: Options) -> None:
    """Give each class one spelling, and each unlabelled object the label ""."""
    if part.labels is None:
        return
    gaps, counts = options.gaps, Counter(part.labels)
    if marks := sorted(gaps.intersection(counts) - {""}):
        part.notes.append(
            f"Taken for no label: {', '.join(marks)}. To keep a class of that name, list the real "
            f"marks of a gap in {option('missing')}."
        )
    spellings = {label: "" if label in gaps else plain_number(label) for label in counts}
    spellings |= same_words([label for label, _ in counts.most_common() if label not in gaps])
    if merged := [
        f"{old} as {new}" for old, new in spellings.items() if new != old and new in counts and new
    ]:
        part.notes.append(f"Read the label {', '.join(merged[:5])}.")
    part.labels = [spellings[label] for label in part.labels]
    classes = set(part.labels) - {""}
    fractions = sum(map(bool, map(DECIMAL.fullmatch, classes)))
    if options.labelled and 2 * fractions > len(classes) > min(MOST_DECIMALS, len(part.labels) / 2):
        column = ""
        if part.roles and "label" in part.roles.of:
            column = f", {part.roles.table.column(part.roles.of['label'])},"
        raise InputError(
            f"The target of {part.where}{column} is continuous: its {len(classes):,} values are "
            f"measurements, not classes. Cut them into classes, or set {option('label_column')}"
        )


def same_words(labels: list[str]) -> dict[str, str]:
    """The first spelling for each label that differs from an earlier one as cat, Cat and CAT do.

    Letters, and genotypes such as Aa and AaBb, differ in case on purpose.
    """
    alike = defaultdict(list)
    for label in labels:
        alike[label.casefold()].append(label)
    return {
        label: own[0]
        for key, own in alike.items()
        if len(key) > 2 or key == "no"
        if set(own) <= {key, key.upper(), key.capitalize(), key.title()}
        for label in own[1:]
    }


def plain_number(label: str) -> str:
    """A whole number without its decimals, and any other label as it is."""
    # A comma before three digits may separate thousands.
    if DECIMAL.fullmatch(label) and not re.fullmatch(r"\d+,\d{3}", label):
        number = float(label.replace(",", "."))
        return str(int(number)) if number.is_integer() else label
    return label


def drop_unlabelled(part: ParsedSource, options: Options) -> None:
    """Leave out the objects that have no label, and in a training matrix their columns too."""
    labels = part.labels or []
    rows = [row for row, label in enumerate(labels) if label]
    if len(rows) == len(labels):
        return
    if not rows:
        raise InputError(f"No object of {part.where} has a label")
    dropped = [name for name, label in zip(part.row_names, labels, strict=True) if not label]
    part.keep(rows)
    if part.kind == "matrices" and part.columns and options.labelled:
        gone = set(dropped)
        columns = [column for column, name in enumerate(part.columns) if name not in gone]
        part.objects, part.columns = part.objects[:, columns], [part.columns[j] for j in columns]
    part.notes.append(
        f"Left out for want of a label: {len(dropped):,} of the objects, such as {dropped[0]!r}."
    )
