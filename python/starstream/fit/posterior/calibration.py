"""The test of a posterior's intervals, on mock observations of runs that the learning never saw."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom

from starstream._common import Floats
from starstream.fit.posterior.entries import Table
from starstream.fit.posterior.inference import Inference

LEVELS = (0.68, 0.95)
LEAST_MOCKS = 100
_MOST_MOCKS = 200
_FALSE_ALARMS = 0.01
"""The chance that right intervals fail the test, for all parameters and both levels together."""


def interval(samples: Floats, level: float) -> Floats:
    """The central one, along the first axis."""
    return np.quantile(samples, [(1 - level) / 2, (1 + level) / 2], axis=0)


def held_out(table: Table) -> NDArray[np.bool_]:
    """The rows that serve as mocks: the first, up to half of them. Those that failed there go unused."""
    successes = np.cumsum(table.succeeded)
    wanted = min(max(LEAST_MOCKS, successes[-1] // 20), _MOST_MOCKS, successes[-1] // 2)
    return np.asarray(successes - table.succeeded < wanted)


@dataclass(frozen=True)
class Calibration:
    hits: NDArray[np.int64]
    """For each level and parameter, the mocks whose interval holds the truth."""
    widths: Floats
    """For each parameter, the median width of the 68% interval in the unit cube."""
    misfits: Floats
    """Of each mock."""

    @property
    def mocks(self) -> int:
        return len(self.misfits)

    @property
    def allowed(self) -> NDArray[np.int64]:
        """For each level, the fewest and the most hits that binomial scatter explains."""
        confidence = 1 - _FALSE_ALARMS / self.hits.size
        return np.array([binom.interval(confidence, self.mocks, level) for level in LEVELS], int)

    @property
    def too_narrow(self) -> NDArray[np.bool_]:
        return np.asarray((self.hits < self.allowed[:, :1]).any(axis=0))

    @property
    def too_wide(self) -> NDArray[np.bool_]:
        return np.asarray((self.hits > self.allowed[:, 1:]).any(axis=0))


def calibrate(inference: Inference, mocks: Iterable[Table], seed: int) -> Calibration:
    """Each of `mocks` is one row. One that gets no posterior is a miss."""
    hits, widths, misfits = [], [], []
    for index, mock in enumerate(mocks):
        random = np.random.default_rng([seed, 2, index])
        values = inference.likelihood.observed(mock.values, random)
        found = inference.posterior(values, random, quick=True)
        if found is None:
            hits.append(np.zeros((len(LEVELS), len(mock.places)), bool))
            widths.append(np.ones(len(mock.places)))
            misfits.append(np.nan)
            continue
        intervals = [interval(found.places, level) for level in LEVELS]
        hits.append(np.array([(low <= mock.places) & (mock.places <= high) for low, high in intervals]))
        widths.append(intervals[0][1] - intervals[0][0])
        misfits.append(found.misfit)
    return Calibration(np.sum(hits, axis=0), np.median(widths, axis=0), np.array(misfits))
