"""Telling photographs from drawings, and reading them with their tones as they are."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from PIL import Image

from dissim.base.errors import InputError, naming, reading
from dissim.base.threads import thread_map
from dissim.datasets.photos import Tones, as_photos, check_pictures, tone_range
from dissim.io.entry import Entry
from dissim.io.ink import SIDES
from dissim.io.options import Options, option
from dissim.io.parsed import ParsedSource
from dissim.io.pixels import Budget, decode_photo, fitted, open_image, reduction_notes

# This many images are looked at, at this size.
SAMPLE, GLANCE = 31, 128
# A drawing has at most this share of middle tones, or at least this share of paper.
MIDDLE, PAPER = 0.3, 0.7
# The share of pixels at each end of the tones that may be mere highlights or shadows.
STRAYS = 0.02
# Colour counts where the ink covers this share of the frame, and its tint varies by this much.
COVERED, TINTS = 0.1, 25


def _sample_rows(count: int) -> np.ndarray:
    return np.unique(np.linspace(0, count - 1, min(count, SAMPLE)).astype(int))


def are_photos(images: Sequence[np.ndarray]) -> bool:
    """Whether images hold more than ink on a background: many tones, or telling colours.

    What is no image has no say, and is left for the reader to name.
    """
    glances = []
    for row in _sample_rows(len(images)):
        with suppress(InputError):
            (each,) = check_pictures([images[row]])
            glances.append(each[:: 1 + len(each) // GLANCE, :: 1 + each.shape[1] // GLANCE])
    if 2 * sum(map(_is_drawing, glances)) < len(glances):
        return True
    if not any(each.ndim == 3 for each in glances):
        return False
    covered, tints = zip(*map(_colour_of_ink, as_photos(glances, tone_range(glances))), strict=True)
    return bool(np.median(covered) > COVERED and np.std(tints, axis=0).max() > TINTS)


def _is_drawing(pixels: np.ndarray) -> bool:
    grey = np.atleast_3d(pixels)[..., :3].mean(axis=2)
    low, high = np.quantile(grey, [STRAYS, 1 - STRAYS])
    if np.mean(abs(grey - (low + high) / 2) < (high - low) / 4) < MIDDLE:
        return True
    # Grainy or unevenly lit paper has many tones, but the ink stands apart from them all.
    quarters = np.histogram(grey, 4)[0] / grey.size
    quarters = quarters if quarters[:2].sum() > 0.5 else quarters[::-1]
    return bool(quarters[:2].sum() > PAPER and quarters[3] > quarters[2] / 2)


def _colour_of_ink(photo: np.ndarray) -> tuple[float, np.ndarray]:
    """The share of a drawing that differs from its border, and that ink's colour less its grey."""
    colours = np.atleast_3d(photo) * np.ones(3)
    paper = np.median(np.concatenate([colours[side] for side in SIDES]), axis=0)
    is_ink = abs(colours - paper).max(axis=2) > 64
    colour = colours[is_ink].mean(axis=0) if is_ink.any() else paper
    return float(is_ink.mean()), colour - colour.mean()


def holds_photos(part: ParsedSource, n_jobs: int | None) -> bool:
    """`are_photos` for a part's files or arrays."""
    if part.kind != "files":
        return are_photos(part.objects)

    def glance(row: int) -> np.ndarray | None:
        with suppress(InputError):
            return _read_file(part.objects[row], GLANCE, Image.Resampling.NEAREST)[0]
        return None

    found = thread_map(glance, _sample_rows(len(part.objects)), n_jobs)
    return are_photos([pixels for pixels in found if pixels is not None])


def _read_file(
    entry: Entry, max_side: int, resample: Image.Resampling = Image.Resampling.BOX
) -> tuple[np.ndarray, bool]:
    """A file's pixels, and whether they were reduced."""
    with reading(entry, "an image"):
        image = open_image(entry, entry.read(), max_side, "RGB")
        is_large = max(image.size) > max_side
        return decode_photo(entry, image, max_side, resample), is_large


def _read_array(pixels: np.ndarray, max_side: int, tones: Tones) -> tuple[np.ndarray, bool]:
    image = Image.fromarray(as_photos([pixels], tones)[0])
    small = image.resize(fitted(image.size, max_side), Image.Resampling.BOX)
    return np.asarray(small), max(image.size) > max_side


def read_photos(part: ParsedSource, options: Options, n_jobs: int | None) -> None:
    """Replace files or arrays of pixels by photographs. With `skip_faults`, a bad file is blank."""
    given, side, tones, budget = part.objects, options.side("photos"), options.tones, Budget()
    if part.kind != "files":
        with naming([f"Image {name} of {part.where}" for name in part.row_names]):
            given = check_pictures(given)
        tones = tones or tone_range(given)

    def read(row: int) -> tuple[np.ndarray, bool]:
        try:
            if part.kind == "files":
                photo, is_reduced = _read_file(given[row], side)
            else:
                photo, is_reduced = _read_array(given[row], side, tones)
        except InputError as error:
            if not options.skip_faults:
                raise
            part.faults[row] = str(error)
            return np.zeros((1, 1), np.uint8), False
        budget.spend(photo.nbytes)
        return photo, is_reduced

    photos, reduced = zip(*thread_map(read, range(len(given)), n_jobs, "Reading"), strict=True)
    tones = tones or tone_range(photos)
    grey = sum(photo.ndim == 2 for photo in photos)
    notes = [f"Kept as photographs: {len(photos) - grey:,} in colour and {grey:,} in grey tones."]
    if options.kind is None:
        notes[0] += f" If they are ink on a background, set {option('kind', 'images')}."
    if list(tones) != [0, 255]:
        notes.append(f"The values from {tones[0]:g} to {tones[1]:g} run from black to white.")
    part.kind, part.objects = "photos", as_photos(photos, tones)
    part.notes = [*notes, *reduction_notes(sum(reduced), side), *part.notes]
    part.reading |= {"tones": tones, "max_side": side}
