"""Features from random dilated filters, run along a series and along its differences.

Saved models depend on every number here, so a change needs a new name.

References: Dempster, Schmidt and Webb, "MiniRocket" (2021), for `responses`, and "Hydra: competing
convolutional kernels" (2023), for `contests`.
"""

from collections.abc import Mapping

import numpy as np

from dissim.base.compiled import kernel
from dissim.base.simd import LANES, broadcast, load, maximum, minimum, multiply_add, store, total
from dissim.datasets.dataset import Objects, take
from dissim.series.steps import shorten
from dissim.series.training import LONGEST, learn_shape, standardised

TAPS, GROUP = 9, 8
# The groups of filters in all, which the dilations and the two inputs share.
GROUPS = 320
MOST_MIXED = 3

State = Mapping[str, np.ndarray]


def _draw(objects: Objects, seed: int) -> dict[str, np.ndarray]:
    """Draw the groups of filters, and for each filter a threshold among its training outputs.

    A group has a dilation, and reads a mixture of channels or of their differences.
    """
    state, rng = learn_shape(objects), np.random.default_rng(seed)
    channels, numbers = len(state["levels"]), np.arange(GROUPS)
    octaves = np.log2(max(1, (state["length"] - 1) / (TAPS - 1)))
    state["dilations"] = (2 ** rng.uniform(0, octaves + 0.3, GROUPS)).astype(np.int64)
    state["sources"] = (
        rng.integers(channels, size=(GROUPS, MOST_MIXED)) + channels * (numbers % 2)[:, None]
    )
    mixed = np.arange(MOST_MIXED) <= rng.integers(min(MOST_MIXED, channels), size=(GROUPS, 1))
    state["mixing"] = (mixed * rng.choice([-1, 1], mixed.shape)).astype(np.float32)
    weights = rng.normal(size=(GROUPS, GROUP, TAPS))
    weights -= weights.mean(axis=2, keepdims=True)
    state["weights"] = (weights / abs(weights).sum(axis=2, keepdims=True)).astype(np.float32)
    state["thresholds"] = np.empty((GROUPS, GROUP), np.float32)
    examples = _inputs(take(objects, rng.permutation(len(objects))[:GROUPS]), state)
    for group in range(GROUPS):
        inputs = examples[group % len(examples)]
        outputs = _empty_outputs(inputs.shape[1])
        _convolve(inputs, _bank(state), group, outputs)
        times = rng.integers(inputs.shape[1], size=GROUP)
        # A threshold just beside an output keeps that output from depending on the rounding.
        state["thresholds"][group] = outputs[np.arange(GROUP), times] + 1e-4
    return state


def learn_responses(objects: Objects, labels: np.ndarray | None) -> dict[str, np.ndarray]:
    """The filters of `responses`."""
    return _draw(objects, seed=0)


def learn_contests(objects: Objects, labels: np.ndarray | None) -> dict[str, np.ndarray]:
    """Other filters, for `contests`."""
    return _draw(objects, seed=1)


def responses(objects: Objects, state: State) -> np.ndarray:
    """For each filter, the share of its outputs that pass its threshold."""
    bank, thresholds = _bank(state), state["thresholds"]
    return np.array(
        [_responses(each, bank, thresholds).ravel() for each in _inputs(objects, state)]
    )


def contests(objects: Objects, state: State) -> np.ndarray:
    """For each filter, the roots of how strongly it wins in its group and how often it is last."""
    found = [_contests(each, _bank(state)).ravel() for each in _inputs(objects, state)]
    return np.sqrt(np.maximum(found, 0))


def _bank(state: State) -> tuple[np.ndarray, ...]:
    return state["weights"], state["dilations"], state["sources"], state["mixing"]


def _inputs(objects: Objects, state: State) -> list[np.ndarray]:
    """For each series, its channels and then their differences."""
    series = (shorten(each, length=LONGEST) for each in standardised(objects, state))
    return [
        np.vstack([each, np.diff(each, prepend=each[:, :1])], dtype=np.float32) for each in series
    ]


@kernel
def _empty_outputs(length: int) -> np.ndarray:
    """An array for a group's outputs, whose rows are a whole number of lanes long."""
    return np.empty((GROUP, -(-length // LANES) * LANES), np.float32)


@kernel(fastmath=True)
def _convolve(inputs: np.ndarray, bank: tuple, group: int, outputs: np.ndarray) -> None:
    """Fill `_empty_outputs` with one group's outputs. The signal goes on as zeros past its ends."""
    weights, dilations, sources, mixing = bank
    length, dilation = inputs.shape[1], dilations[group]
    signal = np.zeros(outputs.shape[1] + (TAPS - 1) * dilation, np.float32)
    middle = signal[TAPS // 2 * dilation :]
    for k in range(MOST_MIXED):
        share, source = mixing[group, k], inputs[sources[group, k]]
        if share:
            for t in range(length):
                middle[t] += share * source[t]
    for start in range(0, length, LANES):
        for member in range(GROUP):
            summed = broadcast(np.float32(0))
            for tap in range(TAPS):
                weight = broadcast(weights[group, member, tap])
                summed = multiply_add(weight, load(signal, start + tap * dilation), summed)
            store(outputs, member * outputs.shape[1] + start, summed)


@kernel(fastmath=True)
def _responses(inputs: np.ndarray, bank: tuple, thresholds: np.ndarray) -> np.ndarray:
    length = inputs.shape[1]
    outputs, found = _empty_outputs(length), np.empty_like(thresholds)
    for group in range(len(thresholds)):
        _convolve(inputs, bank, group, outputs)
        for member in range(GROUP):
            out, threshold, count = outputs[member], thresholds[group, member], np.float32(0)
            for t in range(length):
                count += np.float32(out[t] > threshold)
            found[group, member] = count / length
    return found


@kernel
def _contests(inputs: np.ndarray, bank: tuple) -> np.ndarray:
    length = inputs.shape[1]
    outputs, sums = _empty_outputs(length), np.empty((2, GROUP, LANES), np.float32)
    found = np.empty((2, len(bank[0]), GROUP), np.float32)
    zero, one = broadcast(np.float32(0)), broadcast(np.float32(1))
    steep = broadcast(np.float32(1e20))
    for group in range(len(bank[0])):
        _convolve(inputs, bank, group, outputs)
        outputs[:, length:] = sums[:] = 0
        for start in range(0, length, LANES):
            # Where the signal is flat, only rounding would pick a winner.
            highest, lowest = broadcast(np.float32(1e-5)), broadcast(np.float32(-1e-5))
            for member in range(GROUP):
                out = load(outputs, member * outputs.shape[1] + start)
                highest, lowest = maximum(highest, out), minimum(lowest, out)
            for member in range(GROUP):
                out, at = load(outputs, member * outputs.shape[1] + start), member * LANES
                # These are 1 where the output is the extreme, and 0 elsewhere.
                wins = maximum(multiply_add(out - highest, steep, one), zero)
                loses = maximum(multiply_add(lowest - out, steep, one), zero)
                store(sums, at, multiply_add(wins, out, load(sums, at)))
                store(sums, GROUP * LANES + at, loses + load(sums, GROUP * LANES + at))
        for member in range(GROUP):
            for side in range(2):
                found[side, group, member] = (
                    total(load(sums, (side * GROUP + member) * LANES)) / length
                )
    return found
