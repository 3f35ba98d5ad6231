"""Recognising the owner's split into training, validation and test objects, by names."""

import re
from collections import defaultdict
from functools import cache

from dissim.base.errors import InputError
from dissim.io.entry import Entry
from dissim.io.options import option
from dissim.io.readers import IMAGE

TRAIN, VALIDATION, TEST, UNLABELLED = "train", "validation", "test", "unlabelled"
WORDS = re.compile(
    r"(?<![a-z])(?:(?P<train>train(?:ing)?)|(?P<test>test(?:ing)?|t10k|holdout)"
    r"|(?P<validation>val(?:id(?:ation)?)?|dev|eval(?:uation)?)"
    r"|(?P<unlabelled>pred(?:ict(?:ion)?)?|unlabell?ed))(?:set|data)?s?(?![a-z])"
)
FILLERS = re.compile(r"set|data|images?|imgs?|files|samples?|[\W\d_]")


@cache
def parse_split(name: str) -> tuple[str | None, str]:
    """The split that a name speaks of, if any, and the rest of the name: `seg` of `seg_train`."""
    words = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()
    found = WORDS.search(words)
    return (found.lastgroup, FILLERS.sub("", WORDS.sub("", words))) if found else (None, "")


def _steps(entry: Entry) -> list[str]:
    """The names on the way to a file that may speak of a split. That of an image never does."""
    return entry.name.split("/")[:-1] + ([entry.stem] if entry.reader not in (IMAGE, None) else [])


def _split_names(entries: list[Entry]) -> set[str]:
    """The names that stand beside one of another split, and differ from it in nothing else.

    So `train` beside `test` is a split, but beside `car` and `test_tube` it is a class.
    """
    siblings: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for steps in {tuple(_steps(entry)) for entry in entries}:
        for depth, name in enumerate(steps):
            siblings[(*steps[:depth], parse_split(name)[1])].add(name)
    names = set()
    for alike in siblings.values():
        if len({parse_split(name)[0] for name in alike} - {None}) > 1:
            names |= {name for name in alike if parse_split(name)[0]}
    return names


def split_up(entries: list[Entry]) -> tuple[dict[str, list[Entry]], list[Entry]]:
    """The entries of each split, training first, and the entries that are in none."""
    names = _split_names(entries)
    if not names:
        return {TRAIN: entries}, []
    splits: dict[str | None, list[Entry]] = defaultdict(list)
    for entry in entries:
        steps = _steps(entry)
        # Beside split folders, a table such as train.csv needs no counterpart.
        named = [name for name in steps if name in names or parse_split(name)[0] == UNLABELLED]
        named += steps[-1:] if entry.reader is not IMAGE else []
        splits[parse_split(named[0])[0] if named else None].append(entry)
    if stray := next((entry for entry in splits[None] if entry.reader is IMAGE), None):
        raise InputError(
            f"{stray} lies outside the split folders {', '.join(sorted(names))}: move it, or give "
            f"the training folder alone, and the test folder as {option('test')}"
        )
    found = {split: splits[split] for split in (TRAIN, VALIDATION, TEST) if splits[split]}
    first = found.pop(next(iter(found)))
    return {TRAIN: first, **found}, splits[None] + splits[UNLABELLED]
