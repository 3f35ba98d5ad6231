"""Sequences in FASTA files."""

import re

from dissim.base.errors import InputError
from dissim.io.entry import Entry, printable
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource, repeats
from dissim.io.titles import POSITION

FIELDS = re.compile(r"[\s|]+")


def read_fasta(entry: Entry, options: Options) -> list[ParsedSource]:
    """Sequences in capitals. Headers that recur are labels, and in others the first word is a name.

    `label_column` picks a field of the header instead. Spaces or bars separate the fields.
    """
    headers: list[str] = []
    pieces: list[list[str]] = []
    for number, line in enumerate(entry.lines(options.encoding), 1):
        if line.startswith(">"):
            headers.append(printable(line[1:].strip()))
            pieces.append([])
        elif line and not line.startswith((";", "#")):
            if not pieces:
                raise InputError(
                    f"{entry}, line {number}: FASTA starts with a header, such as >one"
                )
            pieces[-1].append(line)
    sequences = ["".join("".join(lines).split()).upper() for lines in pieces]
    if not sequences:
        raise InputError(f"{entry} holds no sequences")
    part = ParsedSource(str(entry), entry.stem, "strings", sequences, file_is_class=True)
    for row, sequence in enumerate(sequences):
        if not sequence:
            part.faults[row] = f"{entry} has no sequence under >{headers[row]}"
            if not options.skip_faults:
                raise InputError(part.faults[row])
    names = [header.partition(" ")[0].partition("\t")[0] for header in headers]
    is_named = all(names) and not repeats(names)
    part.names = names if is_named else None
    if options.label_column and POSITION.fullmatch(options.label_column) and not options.labels:
        position = int(options.label_column)
        fields = [FIELDS.split(header) for header in headers]
        # In new sequences, a header of one field is a name.
        fewest = max(abs(position), 1 if options.labelled else 2)
        place = position - 1 if position > 0 else position
        part.labels = [own[place] if len(own) >= fewest else "" for own in fields]
        part.notes.append(f"Labels from field {position} of the headers.")
    elif not is_named and not options.labels:
        if 2 * len(set(headers)) <= len(headers):
            part.labels = headers
            part.notes.append("Labels from the headers.")
        elif not repeats(headers):
            part.names = headers
    if part.labels is None:
        part.advice = (
            f"give one file a class, a table of them with {option('labels')}, or the field of the "
            f"header that holds them, such as -1 for the last, with {option('label_column')}"
        )
    return [part]
