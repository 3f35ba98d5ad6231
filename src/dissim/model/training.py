"""Training the default model: every choice is made on the training objects alone."""

from dataclasses import replace
from typing import Any

import numpy as np

from dissim.base.checks import check_number
from dissim.base.errors import InputError, naming, renumbering
from dissim.base.sampling import Seed, proportional_sample
from dissim.base.threads import serial_blas
from dissim.classifiers.stacking import can_judge
from dissim.classifiers.weighting import Candidate, Hyperparameters, Search
from dissim.datasets.columns import column_names, matrix_names
from dissim.datasets.dataset import Dataset, take_lazily
from dissim.datasets.groups import object_groups
from dissim.datasets.kinds import KINDS
from dissim.io.options import KEPT
from dissim.measures.presets import STARTING_WEIGHTS
from dissim.measures.sources import Computed, Stored
from dissim.model import fitting
from dissim.model.augmentation import augmented, is_rotatable
from dissim.model.candidates import Choice, candidates
from dissim.model.distance import Products, Source, WeightedSum, all_squares, with_objects
from dissim.model.familiarity import Familiarity
from dissim.model.fitting import Fit, TrainingSet
from dissim.model.framing import class_ranges, framed, framings
from dissim.model.model import Model
from dissim.model.reduction import fit_reduced
from dissim.model.summary import summarise

# The search runs on a sample: a third of the objects, within these limits.
SAMPLE = 1000, 2000
MOST_CLASSES = 1000


def train(
    dataset: Dataset,
    rows: np.ndarray | None = None,
    *,
    representations: Choice = "auto",
    max_prototypes: int | None = None,
    random_state: Seed = 0,
    n_jobs: int = -1,
) -> Model:
    """Choose and fit a model on the objects at `rows`: by default, all outside any test set.

    Parameters
    ----------
    representations : "auto", or a list
        What the model may choose from and combine: anything that `get_representation` takes or,
        for matrices, their names. "auto" is the defaults of the kind of data.
    max_prototypes : int, optional
        Select at most this many prototypes, so that the model is small and predicts fast.
    random_state : int, Generator or None
        Draws the samples. Up to 1,000 objects, and with all prototypes, nothing is random.
    """
    return Trainer(dataset, rows, representations, max_prototypes, random_state, n_jobs).model()


def sample_size(objects: int) -> int:
    """About how many of the training objects the search runs on."""
    return min(objects, int(np.clip(objects // 3, *SAMPLE)))


class Trainer:
    """Searches among the representations, and then fits the model.

    The parameters are those of `train`.

    Attributes
    ----------
    sources : the distances of each representation, with whatever it learns already learned
    sample, search : the rows on which the search ran, and that search with its matrices
    setting : what the search chose
    """

    def __init__(
        self,
        dataset: Dataset,
        rows: np.ndarray | None,
        representations: Choice,
        max_prototypes: int | None,
        random_state: Seed,
        n_jobs: int,
    ) -> None:
        if dataset.labels is None:
            raise InputError("Training needs labelled objects")
        if max_prototypes is not None:
            check_number("max_prototypes", max_prototypes, 2)
        every = np.arange(len(dataset))
        untested = every if dataset.test is None else every[~dataset.test]
        data = self.data = _subset(dataset, untested if rows is None else every[rows])
        self.classes, self.labels = np.unique(np.asarray(data.labels), return_inverse=True)
        if not 2 <= (count := len(self.classes)) <= MOST_CLASSES:
            raise InputError(f"Training takes 2 to {MOST_CLASSES:,} classes, not {count:,}")
        self.groups, self.n_jobs = object_groups(data), n_jobs
        self.rng = np.random.default_rng(random_state)
        self.max_prototypes = max_prototypes if (max_prototypes or 0) < len(data) else None
        held_out = np.setdiff1d(dataset.names, data.names)
        sources = candidates(data, representations, self.rng, held_out, bool(self.max_prototypes))
        with serial_blas(), naming(data.names):
            self.sample = proportional_sample(self.labels, sample_size(len(data)), self.rng)
            self.sources, self.search = self.search_among(sources)
            self.setting, self.compared = self.search.choose(STARTING_WEIGHTS)

    def model(self) -> Model:
        """The model that `train` gives."""
        if self.max_prototypes:
            with serial_blas(), naming(self.data.names):
                training, counts = self._training_set(), [self.max_prototypes]
                ((fit, setting),) = fit_reduced(training, self.setting, counts, self.rng)
                return self._finish(fit, setting, 0, [*self.compared])
        return self._whole()

    def plain_nearest(self, dataset: Dataset, rows: np.ndarray) -> np.ndarray:
        """The labels that 1-NN on the first representation gives to more `rows` of the data set."""
        prototypes = proportional_sample(self.labels, fitting.MOST_PROTOTYPES, self.rng)
        first = WeightedSum(self.search.names[:1], self.sources[:1], [1])
        distance = first.to(prototypes, self.n_jobs).with_objects(dataset.objects)
        with naming(dataset.names):
            nearest = distance.map_blocks(lambda squared, _: squared.argmin(1), rows, self.n_jobs)
        return self.classes[self.labels[prototypes[np.concatenate(nearest)]]]

    def search_among(self, sources: dict[str, Source]) -> tuple[list[Source], Search]:
        """The sources once they have learned from the sample, and a search on their distances."""
        sample = self.sample
        matrices = []
        fitted: list[Any] = []
        for name, source in sources.items():
            with renumbering(sample):
                small = _fitted_on(source, sample, self.labels, self.n_jobs)
                matrices.append(all_squares(small, len(sample), self.n_jobs))
            if not np.isfinite(matrices[-1]).all():
                raise InputError(f"The {name} distances are too large or not numbers")
            if len(sample) < len(self.labels):
                small = (
                    source if isinstance(source, Stored) else with_objects(small, source.objects)
                )
            fitted.append(small)
        # A representation that finds all objects equal could find none unfamiliar.
        kept = [k for k, squared in enumerate(matrices) if squared.any()] or [0]
        names = [[*sources][k] for k in kept]
        fitted, matrices = [fitted[k] for k in kept], [matrices[k] for k in kept]
        euclidean = [isinstance(source, Products) for source in fitted]
        labels, groups, kind = self.labels[sample], self.groups[sample], KINDS[self.data.kind]
        return fitted, Search(names, matrices, euclidean, labels, groups, kind.gamma, self.n_jobs)

    def _training_set(self) -> TrainingSet:
        used, factors = self.search.factors(self.setting)
        for term in used:
            source = self.sources[term]
            # Fitting reads each object's features several times.
            if isinstance(source, Products) and source.vectors is None:
                vectors = source.describe(np.arange(len(self.labels)), self.n_jobs)
                self.sources[term] = replace(source, vectors=vectors)
        names, sources = [self.search.names[k] for k in used], [self.sources[k] for k in used]
        distance = WeightedSum(names, sources, factors)
        return TrainingSet(distance, self.labels, self.groups, self.n_jobs)

    def _whole(self) -> Model:
        """Fit with every object as a prototype or, of very many, with those near the borders."""
        labels, count, compared = self.labels, len(self.labels), [*self.compared]
        with serial_blas(), naming(self.data.names):
            training, setting = self._training_set(), self.setting
            if count > fitting.MOST_PROTOTYPES:
                held = fitting.hold_out(labels, self.groups, self.rng)
                rest = np.flatnonzero(~held)
                prototypes, margins = fitting.border_prototypes(training, setting, rest, self.rng)
                if is_rotatable(training.distance):
                    training = augmented(training, rest, margins)
                fit = fitting.fit_streamed(training, setting, prototypes, np.flatnonzero(held))
                return self._finish(fit, setting, len(training.labels) - count, compared)
            squared = self.search.sum(setting) if len(self.sample) == count else None
            fit = fitting.fit_whole(training, setting, count, squared)
            if is_rotatable(training.distance) and can_judge(labels[fit.rows]):
                margins = fitting.margins(fit.scores[0], labels[fit.rows])
                larger = fitting.fit_whole(augmented(training, fit.rows, margins), setting, count)
                plain, rotated = fit.validation(labels), larger.validation(labels)
                compared.append(plain.row("without rotation augmentation"))
                compared.append(rotated.row("with rotation augmentation"))
                fit = fit if plain.beats(rotated) else larger
            return self._finish(fit, setting, len(fit.rule.weights) - count, compared)

    def _finish(
        self, fit: Fit, setting: Hyperparameters, virtual: int, compared: list[Candidate]
    ) -> Model:
        """Calibrate a rule that was trained with `virtual` rotated copies, and describe it."""
        data, labels = self.data, self.labels
        validation, combined = fit.validation(labels), fit.validation(labels, members=2)
        compared.append(validation.row("fitted to all objects"))
        compared.append(combined.row("combined with the nearest-prototype rule"))
        if combined.beats(validation):
            validation = combined
        # A model keeps its prototypes, and none of the other training objects.
        distance = fit.rule.distance.with_objects(None)
        rule = replace(fit.rule, distance=distance, stack=validation.stack)
        familiarity = Familiarity.calibrate(fit.remote, labels)
        if used := [str(each.features) for each in framed(distance)]:
            found = framings(distance, data.objects, np.arange(len(data)), self.n_jobs)
            familiarity = replace(familiarity, ranges=class_ranges(found, labels, used))
        return Model(
            data.kind,
            self.classes,
            rule,
            summarise(rule, replace(setting, ridge=fit.ridge), virtual, validation, compared),
            column_names(data),
            data.matrices,
            {key: data.reading[key] for key in KEPT if data.reading.get(key) is not None},
            fit.prototypes,
            data.names[fit.prototypes],
            familiarity,
        )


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


def _fitted_on(source: Source, sample: np.ndarray, labels: np.ndarray, n_jobs: int) -> Source:
    """The distances among the objects `sample` alone, with any scaling learned from them."""
    is_whole = len(sample) == len(labels)
    objects = source.objects if is_whole else take_lazily(source.objects, sample)
    if isinstance(source, Stored):
        return replace(source.to(sample), objects=objects)
    if isinstance(source, Products):
        return replace(source, objects=objects).fitted(labels[sample], n_jobs)
    return Computed(source.representation.fit(objects, labels[sample], n_jobs), objects)
