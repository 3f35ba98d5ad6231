"""Training the default model: every choice is made on the training objects alone."""

from dataclasses import replace
from typing import Any

import numpy as np

from dissim.base.errors import InputError, naming, renumbering
from dissim.base.sampling import Seed, proportional_sample
from dissim.base.threads import serial_blas
from dissim.classifiers.stacking import can_judge
from dissim.classifiers.weighting import Candidate, Hyperparameters, Search
from dissim.datasets.columns import column_names, matrix_names
from dissim.datasets.dataset import Dataset, take_lazily
from dissim.datasets.groups import object_groups
from dissim.io.options import KEPT
from dissim.measures.features import FEATURES
from dissim.measures.sources import Computed, Stored
from dissim.model import fitting
from dissim.model.candidates import Choice, candidates
from dissim.model.distance import Products, Source, WeightedSum, squares, with_objects
from dissim.model.fitting import TrainingSet
from dissim.model.framing import class_ranges, framings
from dissim.model.model import Fallback, Model, Rule, Summary
from dissim.model.summary import distance_words, summarise

# The search runs on a sample: a third of the objects, within these limits.
SAMPLE = 1000, 2000
# Rotation augmentation adds copies of the hardest images, rotated by these angles in radians.
ROTATIONS = 0.15, -0.15
MOST_CLASSES = 1000


def train(
    dataset: Dataset,
    rows: np.ndarray | None = None,
    *,
    representations: Choice = "auto",
    random_state: Seed = 0,
    n_jobs: int = -1,
) -> Model:
    """Choose and fit a model on the objects at `rows`, all by default.

    Parameters
    ----------
    representations : "auto", or a list
        What the model may choose from and combine: anything that `get_representation` takes or,
        for matrices, their names. "auto" is the defaults of the kind of data.
    random_state : int, Generator or None
        Draws the samples. Up to 1,000 objects, nothing is random.
    """
    if dataset.labels is None:
        raise InputError("Training needs labelled objects")
    every = np.arange(len(dataset))
    data = _subset(dataset, every if rows is None else every[rows])
    classes, labels = np.unique(np.asarray(data.labels), return_inverse=True)
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise InputError(f"Training takes 2 to {MOST_CLASSES:,} classes, not {len(classes):,}")
    groups = object_groups(data)
    rng = np.random.default_rng(random_state)
    sources = candidates(data, representations, rng, np.setdiff1d(dataset.names, data.names))
    fallback = None
    with serial_blas(), naming(data.names):
        rule, summary = _learn(sources, labels, groups, rng, n_jobs)
        framed = [name for source in rule.distance.sources if (name := _framed_features(source))]
        if framed:
            relied = "where and how large" if "frame" in framed else "how large"
            summary["description"] += f" It relies on {relied} the ink is in the image."
        others = {name: each for name, each in sources.items() if not _framed_features(each)}
        if framed and others:
            blind, summary["fallback"] = _learn(others, labels, groups, rng, n_jobs)
            found = framings(data.objects, np.arange(len(data)), n_jobs)
            fallback = Fallback(blind, class_ranges(found, labels, framed))
            summary["description"] += (
                " An image that is cut, placed or sized unlike the training images goes to a "
                f"second rule, on {distance_words(summary['fallback']['representations'])}."
            )
    kept = {key: data.reading[key] for key in KEPT if data.reading.get(key) is not None}
    columns = column_names(data)
    return Model(data.kind, classes, rule, summary, columns, data.matrices, kept, fallback)


def _subset(dataset: Dataset, rows: np.ndarray) -> Dataset:
    """The objects at `rows`."""
    changes: dict[str, Any] = {
        key: np.asarray(values)[rows]
        for key in ("labels", "names", "groups")
        if (values := getattr(dataset, key)) is not None
    }
    objects = take_lazily(dataset.objects, rows)
    if dataset.kind == "matrices":
        objects, changes["matrices"] = np.atleast_3d(objects), matrix_names(dataset)
    return replace(dataset, objects=objects, test=None, **changes)


def _framed_features(source: Source) -> str | None:
    """The name of the source's features, if they see where or how large the ink is."""
    name = None if isinstance(source, Stored) else source.representation.features
    return name if name and FEATURES[name].uses_frame else None


def _fitted_on(source: Source, sample: np.ndarray, labels: np.ndarray, n_jobs: int) -> Source:
    """The distances among the objects `sample` alone, with any scaling learned from them."""
    objects = take_lazily(source.objects, sample)
    if isinstance(source, Stored):
        return replace(source.to(sample), objects=objects)
    if isinstance(source, Products):
        return replace(source, objects=objects).fitted(labels[sample], n_jobs)
    return Computed(source.representation.fit(objects, labels[sample], n_jobs), objects)


def _search(
    sources: dict[str, Source],
    sample: np.ndarray,
    labels: np.ndarray,
    groups: np.ndarray,
    n_jobs: int,
) -> tuple[WeightedSum, Hyperparameters, list[Candidate]]:
    """Choose among `sources` on the objects at `sample`."""
    names, within, fitted, matrices = list(sources), np.arange(len(sample)), [], []
    for name, source in sources.items():
        with renumbering(sample):
            small = _fitted_on(source, sample, labels, n_jobs)
            matrices.append(squares(small.to(within, n_jobs), within, n_jobs))
        if not np.isfinite(matrices[-1]).all():
            raise InputError(f"The {name} distances are too large or not numbers")
        fitted.append(source if isinstance(source, Stored) else with_objects(small, source.objects))
    euclidean = [isinstance(source, Products) for source in fitted]
    search = Search(names, matrices, euclidean, labels[sample], groups[sample])
    setting, compared = search.choose()
    used, factors = search.factors(setting)
    return (
        WeightedSum([names[k] for k in used], [fitted[k] for k in used], factors),
        setting,
        compared,
    )


def _keeping_features(distance: WeightedSum, count: int, n_jobs: int) -> WeightedSum:
    """Describe all `count` objects once, since fitting reads each several times."""
    sources = [
        replace(source, vectors=source.describe(np.arange(count), n_jobs))
        if isinstance(source, Products)
        else source
        for source in distance.sources
    ]
    return replace(distance, sources=sources)


def _is_rotatable(distance: WeightedSum) -> bool:
    sources: Any = distance.sources
    return distance.euclidean and any(
        FEATURES[source.representation.features].rotatable for source in sources
    )


def _augmented(training: TrainingSet, rows: np.ndarray, margins: np.ndarray) -> TrainingSet:
    """Add rotated copies of the `rows` with the smallest margins, in their originals' groups."""
    count = min(300 + len(rows) // 4, fitting.MOST_PROTOTYPES)
    hardest = rows[np.argsort(margins, kind="stable")[:count]]
    sources = []
    for source in training.distance.sources:
        assert isinstance(source, Products) and source.vectors is not None
        copies = [source.describe(hardest, training.n_jobs, angle) for angle in ROTATIONS]
        sources.append(replace(source, vectors=np.concatenate([source.vectors, *copies])))
    originals = np.tile(hardest, len(ROTATIONS))
    return replace(
        training,
        distance=replace(training.distance, sources=sources),
        labels=np.r_[training.labels, training.labels[originals]],
        groups=np.r_[training.groups, training.groups[originals]],
    )


def _learn(
    sources: dict[str, Source],
    labels: np.ndarray,
    groups: np.ndarray,
    rng: np.random.Generator,
    n_jobs: int,
) -> tuple[Rule, Summary]:
    count = len(labels)
    sample = proportional_sample(labels, int(np.clip(count // 3, *SAMPLE)), rng)
    distance, setting, compared = _search(sources, sample, labels, groups, n_jobs)
    training = TrainingSet(_keeping_features(distance, count, n_jobs), labels, groups, n_jobs)

    if count <= fitting.MOST_PROTOTYPES:
        fit = fitting.fit_whole(training, setting, count)
        validation = fit.validation(labels)
        compared.append(validation.row("fitted to all objects"))
        if _is_rotatable(distance) and can_judge(labels[fit.rows]):
            margins = fitting.margins(fit.scores[0], labels[fit.rows])
            larger = _augmented(training, fit.rows, margins)
            larger_fit = fitting.fit_whole(larger, setting, count)
            larger_validation = larger_fit.validation(labels)
            compared.append(larger_validation.row("with rotation augmentation"))
            if not validation.beats(larger_validation):
                training, fit, validation = larger, larger_fit, larger_validation
    else:
        held = fitting.hold_out(labels, groups, rng)
        rest = np.flatnonzero(~held)
        prototypes, margins = fitting.border_prototypes(training, setting, rest, rng)
        if _is_rotatable(distance):
            training = _augmented(training, rest, margins)
        fit = fitting.fit_streamed(training, setting, prototypes, np.flatnonzero(held))
        validation = fit.validation(labels)
        compared.append(validation.row("fitted to all objects"))

    combined = fit.validation(labels, members=2)
    compared.append(combined.row("combined with the nearest-prototype rule"))
    if combined.beats(validation):
        validation = combined
    # A model keeps its prototypes, and none of the other training objects.
    rule = replace(fit.rule, distance=fit.rule.distance.with_objects(None), stack=validation.stack)
    setting = replace(setting, ridge=fit.ridge)
    return rule, summarise(rule, setting, len(training.labels) - count, validation, compared)
