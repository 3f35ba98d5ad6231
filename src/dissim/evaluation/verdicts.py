"""Judging a claim by the confidence intervals of what it predicts."""

from collections.abc import Iterable
from typing import NamedTuple, TypedDict

import numpy as np

from dissim.evaluation.statistics import Estimate


class JudgedClaim(TypedDict):
    """One row of `claims.csv`. The last four describe the check that favours the claim least."""

    section: str
    claim: str
    paper: str
    verdict: str
    checks: int
    supported: int
    contradicted: int
    weakest_check: str
    ours: float
    low: float
    high: float


CLAIM_COLUMNS = tuple(JudgedClaim.__annotations__)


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


def judge(section: str, claim: str, paper: str, checks: Iterable[Check]) -> JudgedClaim:
    """Give a claim its verdict, by how many of its checks support and contradict it."""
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
    return JudgedClaim(
        section=section,
        claim=claim,
        paper=paper,
        verdict=verdict,
        checks=len(checks),
        supported=supported,
        contradicted=contradicted,
        weakest_check=weakest.what,
        ours=weakest.estimate.value,
        low=weakest.estimate.low,
        high=weakest.estimate.high,
    )
