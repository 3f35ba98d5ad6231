"""Judging a claim by the confidence intervals of what it predicts."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from dissim.evaluation.statistics import Estimate

CLAIM_COLUMNS = (
    *("section", "claim", "paper", "verdict", "checks", "supported", "contradicted"),
    *("weakest_check", "ours", "low", "high"),
)


class Check(NamedTuple):
    """A measured quantity, and the range in which a claim puts it."""

    what: str
    estimate: Estimate
    above: float = 0
    below: float = np.inf

    @property
    def supported(self) -> bool:
        return self.above < self.estimate.low and self.estimate.high < self.below

    @property
    def contradicted(self) -> bool:
        return self.estimate.high < self.above or self.below < self.estimate.low

    @property
    def margin(self) -> float:
        return min(self.estimate.value - self.above, self.below - self.estimate.value)


def judge(section: str, claim: str, paper: str, checks: Iterable[Check]) -> dict[str, Any]:
    """One row of `claims.csv`, showing the check that favours the claim least."""
    checks = list(checks)
    supported = sum(check.supported for check in checks)
    contradicted = sum(check.contradicted for check in checks)
    if contradicted:
        verdict = "contradicted"
    elif supported == len(checks):
        verdict = "confirmed"
    elif supported:
        verdict = "likely" if all(check.margin > 0 for check in checks) else "mixed"
    else:
        verdict = "inconclusive"
    weakest = min(checks, key=lambda check: (not check.contradicted, check.supported, check.margin))
    counts = len(checks), supported, contradicted
    values = section, claim, paper, verdict, *counts, weakest.what, *weakest.estimate
    return dict(zip(CLAIM_COLUMNS, values, strict=True))
