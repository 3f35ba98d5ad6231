"""From image files and arrays of pixels to images of ink."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from dissim.base.errors import InputError, reading
from dissim.base.threads import blocks, thread_map
from dissim.datasets import limits
from dissim.datasets.dataset import numbered
from dissim.io.entry import Entry
from dissim.io.ink import is_dark, majority, to_ink
from dissim.io.likeness import dark_by_likeness
from dissim.io.options import Options, option
from dissim.io.pixels import Budget, Grey, decode, fitted, from_array, open_image, turn_for

BLOCK_PIXELS = 1 << 20
# Smaller images than this are decoded faster on one thread, since most of that work holds the GIL.
THREADED_PIXELS = 6000
FEW_CLEAR = 0.25

# The ink of an image, its vote, whether it came from opacity, and whether it was reduced.
Result = tuple[np.ndarray, float, bool, bool]


class Inked(NamedTuple):
    """Images, the value of `ink` that reads others like them, and notes on what was decided."""

    images: list[np.ndarray]
    ink: str
    notes: list[str]


def read_images(
    entries: Sequence[Entry], options: Options, n_jobs: int | None, faults: dict[int, str]
) -> Inked:
    """Return the ink of each file. With `skip_faults`, a bad one is blank and joins `faults`."""

    def convert(rows: Sequence[int], ink: str) -> list[Result]:
        try:
            return _read_files([entries[row] for row in rows], ink, options.side("images"))
        except InputError as error:
            if not options.skip_faults:
                raise
            if rows[1:]:
                return [result for row in rows for result in convert([row], ink)]
            faults[rows[0]] = str(error)
            return [(np.zeros((1, 1), np.uint8), 0, False, False)]

    return _settle(convert, [entry.name for entry in entries], options, n_jobs)


def images_from_arrays(
    arrays: Any, names: Sequence[str], where: str, options: Options, n_jobs: int | None
) -> Inked:
    """The same for arrays of pixels, grey or with an axis of colours."""
    # In a stack of grey images in whole numbers, checking the first checks them all.
    plain = isinstance(arrays, np.ndarray) and arrays.ndim == 3 and arrays.dtype.kind in "biu"

    def convert(rows: Sequence[int], ink: str) -> list[Result]:
        greys = [
            (arrays[row], False)
            if plain and row
            else from_array(arrays[row], f"Image {names[row]} of {where}")
            for row in rows
        ]
        return _finish(greys, ink, options.side("images"))

    return _settle(convert, names, options, n_jobs)


def ink_of_arrays(images: Sequence[np.ndarray], ink: str) -> tuple[list[np.ndarray], str]:
    """The ink of images at their own sizes, and the value of `ink` for others like them."""
    if not len(images):
        return [], ink

    def convert(rows: Sequence[int], tone: str) -> list[Result]:
        return _finish(
            [from_array(images[row], f"Image {row}") for row in rows], tone, limits.IMAGE_PIXELS
        )

    if ink == "auto":
        votes = np.array(
            [each[1] for each in convert(range(0, len(images), 1 + len(images) // 200), "mixed")]
        )
        # Images with no common polarity and no clear background are no drawings.
        if majority(votes) == "mixed" and np.mean(abs(votes) == 1) < FEW_CLEAR:
            ink = "light"
    return _settle(convert, numbered(len(images)), Options(ink=ink), 1)[:2]


def _settle(
    convert: Callable[[Sequence[int], str], list[Result]],
    names: Sequence[str],
    options: Options,
    n_jobs: int | None,
) -> Inked:
    """Convert all images, and again those whose own vote is overruled."""
    first = "mixed" if options.ink == "auto" else options.ink
    results = _in_blocks(convert, range(len(names)), first, n_jobs)
    images, *facts = map(list, zip(*results, strict=True))
    votes, opaque, reduced = map(np.array, facts)
    ink, taken = majority(votes) if options.ink == "auto" else first, is_dark(votes, first)
    dark = dark_by_likeness(images, votes, taken, ink)
    # What an image of one tone is, only the majority can say.
    overruled = ((dark != taken) | ((votes == 0) & (ink != first))) & ~opaque
    for tone, chosen in ("dark", dark), ("light", ~dark):
        if rows := np.flatnonzero(overruled & chosen).tolist():
            for row, result in zip(rows, _in_blocks(convert, rows, tone, n_jobs), strict=True):
                images[row] = result[0]

    tones = np.where(opaque, "opaque", np.where(dark, "dark", "light")).tolist()
    counts = Counter(tones).most_common()
    shares = [
        f"the {tone} pixels of {count:,} (such as {names[tones.index(tone)]})"
        for tone, count in counts
    ]
    inks = "; ".join(shares) if counts[1:] else f"the {counts[0][0]} pixels of every image"
    advice = f" If that is wrong, set {option('ink')} to dark or light."
    notes = [f"Taken for ink: {inks}.{advice if options.ink == 'auto' else ''}"]
    if reduced.any():
        notes.append(
            f"Images reduced to {options.side('images')} pixels a side: {reduced.sum():,}."
        )
    return Inked(images, ink, notes)


def _in_blocks(
    convert: Callable[[Sequence[int], str], list[Result]],
    rows: Sequence[int],
    ink: str,
    n_jobs: int | None,
) -> list[Result]:
    budget = Budget()

    def run(block: Sequence[int]) -> list[Result]:
        results = convert(block, ink)
        budget.spend(sum(result[0].size for result in results))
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


def _read_files(entries: Sequence[Entry], ink: str, max_side: int) -> list[Result]:
    results: list[Result] = []
    waiting: list[Grey] = []
    pixels = 0
    for entry in entries:
        with reading(entry, "an image"):
            image = open_image(entry, entry.read(), max_side, "L")
            size = image.width * image.height
            with turn_for(image):
                waiting.append(decode(entry, image, ink))
                pixels += size
                if pixels > BLOCK_PIXELS:
                    results += _finish(waiting, ink, max_side)
                    waiting, pixels = [], 0
    return results + _finish(waiting, ink, max_side)


def _finish(greys: list[Grey], ink: str, max_side: int) -> list[Result]:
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
            results.append((image, vote, opaque, reduced))
    return results
