"""Telling photographs from drawings, and reading them with their tones as they are."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from PIL import Image

from dissim.base.errors import InputError, naming, reading
from dissim.base.threads import thread_map
from dissim.datasets.photos import Tones, as_photos, check_pictures, tone_range
from dissim.io.entry import Entry
from dissim.io.ink import SIDES
from dissim.io.options import Options, option
from dissim.io.pixels import Budget, decode_photo, fitted, open_image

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


def are_photo_files(entries: Sequence[Entry], n_jobs: int | None) -> bool:
    """`are_photos` for files."""

    def glance(row: int) -> np.ndarray | None:
        with suppress(InputError):
            return _read_file(entries[row], GLANCE, Image.Resampling.NEAREST)[0]
        return None

    found = thread_map(glance, _sample_rows(len(entries)), n_jobs)
    return are_photos([pixels for pixels in found if pixels is not None])


def _read_file(
    entry: Entry, max_side: int, resample: Image.Resampling = Image.Resampling.BOX
) -> tuple[np.ndarray, bool]:
    with reading(entry, "an image"):
        image = open_image(entry, entry.read(), max_side, "RGB")
        is_large = max(image.size) > max_side
        return decode_photo(entry, image, max_side, resample), is_large


def read_photos(
    entries: Sequence[Entry], options: Options, n_jobs: int | None, faults: dict[int, str]
) -> tuple[list[np.ndarray], Tones, list[str]]:
    """The photographs, their range of tones, and notes. With `skip_faults`, see `read_images`."""

    def read(row: int) -> tuple[np.ndarray, bool]:
        try:
            return _read_file(entries[row], options.side("photos"))
        except InputError as error:
            if not options.skip_faults:
                raise
            faults[row] = str(error)
            return np.zeros((1, 1), np.uint8), False

    return _settle(read, len(entries), options, options.tones, n_jobs)


def photos_from_arrays(
    arrays: Sequence[np.ndarray],
    names: Sequence[str],
    where: str,
    options: Options,
    n_jobs: int | None,
) -> tuple[list[np.ndarray], Tones, list[str]]:
    """The same for arrays of pixels."""
    with naming([f"Image {name} of {where}" for name in names]):
        pictures = check_pictures(arrays)
    tones, side = options.tones or tone_range(pictures), options.side("photos")

    def convert(row: int) -> tuple[np.ndarray, bool]:
        image = Image.fromarray(as_photos([pictures[row]], tones)[0])
        small = image.resize(fitted(image.size, side), Image.Resampling.BOX)
        return np.asarray(small), max(image.size) > side

    return _settle(convert, len(pictures), options, tones, n_jobs)


def _settle(
    convert: Callable[[int], tuple[np.ndarray, bool]],
    count: int,
    options: Options,
    tones: Tones,
    n_jobs: int | None,
) -> tuple[list[np.ndarray], Tones, list[str]]:
    budget = Budget()

    def run(row: int) -> tuple[np.ndarray, bool]:
        photo, is_reduced = convert(row)
        budget.spend(photo.nbytes)
        return photo, is_reduced

    photos, reduced = zip(*thread_map(run, range(count), n_jobs, "Reading"), strict=True)
    tones = tones or tone_range(photos)
    coloured = sum(photo.ndim == 3 for photo in photos)
    notes = [f"Kept as photographs: {coloured:,} in colour and {count - coloured:,} in grey tones."]
    if options.kind is None:
        notes[0] += f" If they are ink on a background, set {option('kind', 'images')}."
    if list(tones) != [0, 255]:
        notes.append(f"The values from {tones[0]:g} to {tones[1]:g} run from black to white.")
    if any(reduced):
        notes.append(f"Images reduced to {options.side('photos')} pixels a side: {sum(reduced):,}.")
    return as_photos(photos, tones), tones, notes
