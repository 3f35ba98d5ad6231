"""Summaries of held-out predictions: errors, confusions, rejection and calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np

from dissim.evaluation.results import error_rates


class HeldOut(TypedDict):
    """One split's test `rows`, what its model said of each, and the `description` of that model.

    `predicted` is a class number, and `own_posterior` is the posterior of the given label.
    `neighbours` (n, K) are the rows of the nearest training objects. `plain` is the class
    that the baseline 1-NN gives.
    """

    rows: np.ndarray
    predicted: np.ndarray
    confidence: np.ndarray
    own_posterior: np.ndarray
    familiar: np.ndarray
    neighbours: np.ndarray
    plain: np.ndarray
    description: str


@dataclass(frozen=True)
class Predictions:
    """One entry for each time that an object was tested. Classes are numbers."""

    split: np.ndarray
    rows: np.ndarray
    labels: np.ndarray
    predicted: np.ndarray
    confidence: np.ndarray
    own_posterior: np.ndarray
    familiar: np.ndarray
    neighbours: np.ndarray
    plain: np.ndarray

    @classmethod
    def join(cls, splits: Sequence[Any], labels: np.ndarray) -> "Predictions":
        """Pool the `HeldOut` of several splits."""
        rows = np.concatenate([split["rows"] for split in splits])
        numbers = np.repeat(np.arange(len(splits)), [len(split["rows"]) for split in splits])
        keys = HeldOut.__annotations__.keys() - {"rows", "description"}
        columns = {key: np.concatenate([split[key] for split in splits]) for key in keys}
        return cls(numbers, rows, labels[rows], **columns)

    @property
    def wrong(self) -> np.ndarray:
        return self.predicted != self.labels

    def confusion(self, n_classes: int) -> np.ndarray:
        """Counts (C, C), with a row for each given label and a column for each prediction."""
        cells = np.bincount(self.labels * n_classes + self.predicted, minlength=n_classes**2)
        return cells.reshape(n_classes, n_classes)

    def errors(self) -> tuple[float, float]:
        """The error and the balanced error."""
        mistakes = np.bincount(self.labels, self.wrong)
        (error,), (balanced,) = error_rates(mistakes[None], np.bincount(self.labels))
        return error, balanced

    def rejection_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """The share rejected, least confident first, and the error among the rest."""
        order = np.argsort(-self.confidence, kind="stable")
        # Objects of equal confidence are rejected together, since no threshold separates them.
        ends = np.flatnonzero(np.append(np.diff(self.confidence[order]), 1)) + 1
        return 1 - ends[::-1] / len(order), (np.cumsum(self.wrong[order])[ends - 1] / ends)[::-1]

    def reliability(self) -> np.ndarray:
        """Rows of mean confidence, share right and count, for each band of confidence in use."""
        bands = np.digitize(self.confidence, [0.4, 0.6, 0.8, 0.9, 0.99])
        members = [bands == band for band in np.unique(bands)]
        return np.array(
            [(self.confidence[m].mean(), 1 - self.wrong[m].mean(), m.sum()) for m in members]
        )
