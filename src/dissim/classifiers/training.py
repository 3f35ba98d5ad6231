"""Training the default model: every choice is made on the training objects alone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dissim.base.errors import InputError, naming
from dissim.base.threads import serial_blas
from dissim.classifiers import fitting
from dissim.classifiers.candidates import candidate_views
from dissim.classifiers.fitting import Pool
from dissim.classifiers.framing import class_ranges, framings
from dissim.classifiers.model import Fallback, Model, Rule, column_names, matrix_names
from dissim.classifiers.partition import object_groups
from dissim.classifiers.search import Search, Setting, Validation
from dissim.classifiers.stacking import can_judge
from dissim.classifiers.views import (
    Embedded,
    Given,
    Space,
    View,
    describe_rows,
    is_framed,
    map_objects,
    renumbering,
    subset,
)
from dissim.datasets.dataset import Dataset
from dissim.datasets.options import KEPT

# The search runs on a sample: a third of the objects, within these limits.
SAMPLE = 1000, 2000
# Virtual objects are copies of the hardest real ones, turned by these angles in radians.
TURNS = 0.15, -0.15
MOST_CLASSES = 1000


def train(
    dataset: Dataset,
    rows: np.ndarray | None = None,
    *,
    representations: Any = "auto",
    random_state: Any = 0,
    n_jobs: int = -1,
) -> Model:
    """Choose and fit a model on the objects at `rows`, all by default.

    Parameters
    ----------
    representations : "auto", or a list
        What the model may choose from and combine: names of `EMBEDDINGS`, of presets or of
        measures, `Representation` objects, or for matrices their names.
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
    views = candidate_views(data, representations, rng)
    fallback = None
    with serial_blas(), naming(data.names):
        rule, summary = _learn(data, views, labels, groups, rng, n_jobs)
        framed = [view.name for view in rule.space.views if is_framed(view)]
        if framed:
            relied = "where and how large" if "frame" in framed else "how large"
            summary["description"] += f" It relies on {relied} the ink is in the image."
        if framed and (others := [view for view in views if not is_framed(view)]):
            blind, summary["fallback"] = _learn(data, others, labels, groups, rng, n_jobs)
            found = map_objects(framings, data.objects, np.arange(len(data)), n_jobs)
            fallback = Fallback(blind, class_ranges(found, labels, framed))
            summary["description"] += (
                " An image that is cut, placed or sized unlike the training images goes to a "
                f"second rule, on {_distance_words(summary['fallback']['representations'])}."
            )
    kept = {key: data.reading[key] for key in KEPT if data.reading.get(key) is not None}
    columns = column_names(data)
    return Model(data.kind, classes, rule, summary, columns, data.matrices, kept, fallback)


def _subset(dataset: Dataset, rows: np.ndarray) -> Dataset:
    """The objects at `rows`, without the columns of a matrix that stand for other objects."""
    changes: dict[str, Any] = {
        key: np.asarray(values)[rows]
        for key in ("labels", "names", "groups")
        if (values := getattr(dataset, key)) is not None
    }
    if dataset.kind != "matrices":
        return replace(dataset, objects=subset(dataset.objects, rows), **changes)
    columns = column_names(dataset)
    allowed = np.flatnonzero(np.isin(columns, changes["names"]) | ~np.isin(columns, dataset.names))
    if not len(allowed):
        raise InputError("Every prototype of the matrix is an object outside the training set")
    objects = np.atleast_3d(dataset.objects)[np.ix_(rows, allowed)]
    changes |= {"columns": columns[allowed], "matrices": matrix_names(dataset)}
    return replace(dataset, objects=objects, **changes)


def _search(
    objects: Any, views: list[View], pool: Pool, sample: np.ndarray
) -> tuple[Space, Setting, list[dict[str, Any]]]:
    """Choose among `views` on the objects at `sample`."""
    labels, groups, n_jobs = pool.labels[sample], pool.groups[sample], pool.n_jobs
    every, adapted, squares = np.arange(len(sample)), [], []
    for view in views:
        items = describe_rows(view, objects, sample, n_jobs)
        if isinstance(view, Embedded):
            view, items = view.adapted(items, labels)
        adapted.append(view)
        if isinstance(view, Given):
            view = replace(view, columns=view.columns[sample])
        with renumbering(sample):
            squares.append(view.keeping(items, every, n_jobs).squared(items, n_jobs))
        if not np.isfinite(squares[-1]).all():
            raise InputError(f"The {view.name} distances are too large or not numbers")
    euclidean = [isinstance(view, Embedded) for view in views]
    search = Search([view.name for view in views], squares, euclidean, labels, groups)
    setting, compared = search.choose()
    used, factors = search.factors(setting)
    return Space([adapted[view] for view in used], factors), setting, compared


def _with_turned(objects: Any, pool: Pool, rows: np.ndarray, margins: np.ndarray) -> Pool:
    """Add turned copies of those `rows` that have the smallest margins."""
    count = min(300 + len(rows) // 4, fitting.MOST_PROTOTYPES)
    hardest = rows[np.argsort(margins, kind="stable")[:count]]
    items = [
        [describe_rows(view, objects, hardest, pool.n_jobs, turn) for turn in TURNS]
        for view in pool.space.views
    ]
    return pool.with_copies(np.tile(hardest, len(TURNS)), items)


def _learn(
    data: Dataset,
    views: list[View],
    labels: np.ndarray,
    groups: np.ndarray,
    rng: np.random.Generator,
    n_jobs: int,
) -> tuple[Rule, dict[str, Any]]:
    count, objects = len(labels), data.objects
    pool = Pool(Space([], []), [], labels, groups, n_jobs)
    sample = fitting.stratified_sample(labels, int(np.clip(count // 3, *SAMPLE)), rng)
    space, setting, compared = _search(objects, views, pool, sample)
    items = [describe_rows(view, objects, np.arange(count), n_jobs) for view in space.views]
    pool = replace(pool, space=space, items=items)
    can_turn = space.euclidean and any(getattr(view, "turns", False) for view in space.views)

    if count <= fitting.MOST_PROTOTYPES:
        fit = fitting.fit_whole(pool, setting, count)
        compared.append(fit.validation(labels).row("fitted to all objects"))
        if can_turn and can_judge(labels[fit.rows]):
            margins = fitting.margins(fit.scores[0], labels[fit.rows])
            larger = _with_turned(objects, pool, fit.rows, margins)
            turned = fitting.fit_whole(larger, setting, count)
            compared.append(turned.validation(labels).row("with turned copies"))
            if not fit.validation(labels).beats(turned.validation(labels)):
                pool, fit = larger, turned
    else:
        held = fitting.hold_out(labels, groups, rng)
        rest = np.flatnonzero(~held)
        prototypes, margins = fitting.border_prototypes(pool, setting, rest, rng)
        if can_turn:
            pool = _with_turned(objects, pool, rest, margins)
        fit = fitting.fit_streamed(pool, setting, prototypes, np.flatnonzero(held))
        compared.append(fit.validation(labels).row("fitted to all objects"))

    alone, combined = fit.validation(labels), fit.validation(labels, members=2)
    compared.append(combined.row("combined with the nearest-prototype rule"))
    final = combined if combined.beats(alone) else alone
    rule = replace(fit.rule, stack=final.stack)
    summary = _summary(rule, replace(setting, ridge=fit.ridge), len(pool.labels) - count, final)
    return rule, summary | {"candidates": compared}


def _summary(rule: Rule, setting: Setting, virtual: int, validation: Validation) -> dict[str, Any]:
    names = [view.name for view in rule.space.views]
    shares = dict(zip(names, filter(None, setting.shares), strict=True))
    prototypes, combined = len(rule.weights), len(rule.stack.weights) > 1
    description = (
        f"A ridge rule on {_distance_words(shares)} to {prototypes:,} prototypes"
        + (f", trained with {virtual:,} turned copies of hard objects" if virtual else "")
        + (", combined with the nearest-prototype rule" if combined else "")
        + ("." if len(validation.losses) else "; too few objects or groups to validate it.")
    )
    return {
        "description": description,
        "representations": shares,
        "combiner": "trained" if combined else "weighted_sum" if len(names) > 1 else "none",
        "sharpness": setting.sharpness,
        "power": setting.power,
        "ridge": setting.ridge,
        "prototypes": prototypes,
        "virtual_objects": virtual,
        "validated_on": len(validation.losses),
        "validation_error": validation.error,
    }


def _distance_words(shares: dict[str, float]) -> str:
    if len(shares) == 1:
        return f"the {next(iter(shares))} distance"
    terms: Sequence[str] = [f"{name} ({share:.0%})" for name, share in shares.items()]
    return f"a weighted sum of the {', '.join(terms[:-1])} and {terms[-1]} distances"
