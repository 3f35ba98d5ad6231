"""From image files and arrays of pixels to images of ink."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from PIL import Image

from dissim.base.errors import InputError, reading
from dissim.base.threads import blocks, thread_map
from dissim.datasets import limits
from dissim.io.entry import Entry
from dissim.io.ink import is_dark, majority, to_ink
from dissim.io.likeness import dark_by_likeness
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource
from dissim.io.pixels import (
    Budget,
    Grey,
    decode,
    fitted,
    from_array,
    one_at_a_time,
    open_image,
    reduction_notes,
)

BLOCK_PIXELS = 1 << 20
# Smaller images than this are decoded faster on one thread, since most of that work holds the GIL.
THREADED_PIXELS = 6000
# Arrays are no drawings if under this share of them have a clear background.
FEW_CLEAR = 0.25


class Inked(NamedTuple):
    """An image of ink, its vote on the ink's tone, and whether that ink came from opacity."""

    image: np.ndarray
    vote: float = 0
    opaque: bool = False
    reduced: bool = False


# Finds the ink of the images at some rows, given a value of the option `ink`.
Convert = Callable[[Sequence[int], str], list[Inked]]


def read_ink(part: ParsedSource, options: Options, n_jobs: int | None) -> None:
    """Replace files or arrays of pixels by their ink. With `skip_faults`, a bad one is blank."""
    given, names, side = part.objects, part.row_names, options.side("images")
    # A stack of grey images in whole numbers has nothing to convert, and no value to refuse.
    is_plain = isinstance(given, np.ndarray) and given.ndim == 3 and given.dtype.kind in "biu"

    def grey(row: int) -> Grey:
        if is_plain and row:
            return given[row], False
        return from_array(given[row], f"Image {names[row]} of {part.where}")

    def convert(rows: Sequence[int], ink: str) -> list[Inked]:
        try:
            if part.kind == "files":
                return _read_files([given[row] for row in rows], ink, side)
            return _finish([*map(grey, rows)], ink, side)
        except InputError as error:
            if not options.skip_faults:
                raise
            if rows[1:]:
                return [inked for row in rows for inked in convert([row], ink)]
            part.faults[rows[0]] = str(error)
            return [Inked(np.zeros((1, 1), np.uint8))]

    found, tones, ink = _convert_all(convert, len(names), options.ink, n_jobs)
    counts = Counter(tones).most_common()
    shares = [
        f"the {tone} pixels of {count:,} (such as {names[tones.index(tone)]})"
        for tone, count in counts
    ]
    inks = "; ".join(shares) if counts[1:] else f"the {counts[0][0]} pixels of every image"
    advice = f" If that is wrong, set {option('ink')} to dark or light."
    note = f"Taken for ink: {inks}.{advice if options.ink == 'auto' else ''}"
    part.kind, part.objects = "images", [each.image for each in found]
    part.notes = [note, *reduction_notes(sum(each.reduced for each in found), side), *part.notes]
    part.reading |= {"ink": ink, "max_side": side}


def ink_of_arrays(images: Sequence[np.ndarray], ink: str) -> tuple[list[np.ndarray], str]:
    """The ink of images at their own sizes, and the value of `ink` for others like them."""
    if not len(images):
        return [], ink

    def convert(rows: Sequence[int], tone: str) -> list[Inked]:
        greys = [from_array(images[row], f"Image {row}") for row in rows]
        return _finish(greys, tone, limits.IMAGE_PIXELS)

    if ink == "auto":
        some = range(0, len(images), 1 + len(images) // 200)
        votes = np.array([each.vote for each in convert(some, "mixed")])
        # Images with no common polarity and no clear background are no drawings.
        if majority(votes) == "mixed" and np.mean(abs(votes) == 1) < FEW_CLEAR:
            ink = "light"
    found, _, ink = _convert_all(convert, len(images), ink, 1)
    return [each.image for each in found], ink


def _convert_all(
    convert: Convert, count: int, wanted: str, n_jobs: int | None
) -> tuple[list[Inked], list[str], str]:
    """Convert all images, and again those whose own vote is overruled.

    Returns them, what was taken for the ink of each, and the value of `ink` for others like them.
    """
    first = "mixed" if wanted == "auto" else wanted
    found = _in_blocks(convert, range(count), first, n_jobs)
    votes = np.array([each.vote for each in found])
    opaque = np.array([each.opaque for each in found])
    ink, taken = majority(votes) if wanted == "auto" else wanted, is_dark(votes, first)
    dark = dark_by_likeness([each.image for each in found], votes, taken, ink)
    # What an image of one tone is, only the majority can say.
    overruled = ((dark != taken) | ((votes == 0) & (ink != first))) & ~opaque
    for tone, chosen in ("dark", dark), ("light", ~dark):
        if rows := np.flatnonzero(overruled & chosen).tolist():
            for row, inked in zip(rows, _in_blocks(convert, rows, tone, n_jobs), strict=True):
                found[row] = inked
    return found, np.where(opaque, "opaque", np.where(dark, "dark", "light")).tolist(), ink


def _in_blocks(convert: Convert, rows: Sequence[int], ink: str, n_jobs: int | None) -> list[Inked]:
    budget = Budget()

    def run(block: Sequence[int]) -> list[Inked]:
        results = convert(block, ink)
        budget.spend(sum(result.image.size for result in results))
        return results

    # The first few tell whether the images are small.
    few = min(8, 1 + len(rows) // 32)
    results, rest = run(rows[:few]), rows[few:]
    small = budget.spent < THREADED_PIXELS * few
    size = 512 if small else min(64, 1 + len(rest) // 32)
    parts = [rest[part] for part in blocks(len(rest), size)]
    for converted in thread_map(run, parts, 1 if small else n_jobs, "Reading"):
        results += converted
    return results


def _read_files(entries: Sequence[Entry], ink: str, max_side: int) -> list[Inked]:
    results: list[Inked] = []
    waiting: list[Grey] = []
    pixels = 0
    for entry in entries:
        with reading(entry, "an image"):
            image = open_image(entry, entry.read(), max_side, "L")
            size = image.width * image.height
            with one_at_a_time(image):
                waiting.append(decode(entry, image, ink))
                pixels += size
                if pixels > BLOCK_PIXELS:
                    results += _finish(waiting, ink, max_side)
                    waiting, pixels = [], 0
    return results + _finish(waiting, ink, max_side)


def _finish(greys: list[Grey], ink: str, max_side: int) -> list[Inked]:
    """Find the ink of several images together, and reduce those that are too large."""
    results = []
    for (_, opaque), run in groupby(greys, lambda item: (item[0].dtype, item[1])):
        images, votes = to_ink([grey for grey, _ in run], "light" if opaque else ink)
        for image, vote in zip(images, votes.tolist(), strict=True):
            if reduced := max(image.shape) > max_side:
                size = fitted(image.shape[::-1], max_side)
                small = Image.fromarray(image).resize(size, Image.Resampling.BOX)
                # Thin strokes fade when averaged, so the contrast is stretched again.
                image = to_ink([np.asarray(small)], "light")[0][0]
            results.append(Inked(image, vote, opaque, reduced))
    return results
