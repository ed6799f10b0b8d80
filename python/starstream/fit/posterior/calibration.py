"""The test of a posterior's intervals, on mock observations of runs that the learning never saw."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom

from starstream._common import Floats
from starstream.fit.posterior.entries import Table
from starstream.fit.posterior.inference import Inference
from starstream.fit.posterior.progress import Progress

LEVELS = (0.68, 0.95)
LEAST_MOCKS = 100
_MOST_MOCKS = 200
_FALSE_ALARMS = 0.01
"""The chance that right intervals fail the test, for all quantities and both levels together."""


def interval(samples: Floats, level: float) -> Floats:
    """The central one, along the first axis."""
    return np.quantile(samples, [(1 - level) / 2, (1 + level) / 2], axis=0)


def width(samples: Floats) -> Floats:
    """Of the 68% interval."""
    return np.asarray(np.ptp(interval(samples, LEVELS[0]), axis=0))


def held_out(table: Table) -> NDArray[np.bool_]:
    """The rows that serve as mocks: the first, up to half of them. Those that failed there go unused."""
    successes = np.cumsum(table.succeeded)
    wanted = min(max(LEAST_MOCKS, successes[-1] // 20), _MOST_MOCKS, successes[-1] // 2)
    return np.asarray(successes - table.succeeded < wanted)


@dataclass(frozen=True)
class Calibration:
    hits: NDArray[np.int64]
    """For each level and quantity, the mocks whose interval holds the truth."""
    widths: Floats
    """For each quantity, the median width of the 68% interval."""
    box_widths: Floats
    """The same without any data."""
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


def calibrate(inference: Inference, mocks: Table, progress: Progress) -> Calibration:
    found = progress.each_mock(functools.partial(_test, inference), mocks, "Testing on mocks")
    hits, widths, misfits = zip(*found, strict=True)
    box_widths = width(inference.quantities(inference.prior))
    return Calibration(np.sum(hits, axis=0), np.median(widths, axis=0), box_widths, np.array(misfits))


def _test(inference: Inference, index: int, mock: Table) -> tuple[NDArray[np.bool_], Floats, float]:
    """The hits, the widths and the misfit. A mock that gets no posterior is a miss."""
    random = np.random.default_rng([inference.seed, 2, index])
    found = inference.posterior(inference.likelihood.observed(mock.values, random), random, quick=True)
    (truth,) = inference.quantities(mock.places[None])
    if found is None:
        return np.zeros((len(LEVELS), len(truth)), bool), width(inference.quantities(inference.prior)), np.nan
    intervals = [interval(found.quantities, level) for level in LEVELS]
    hits = np.array([(low <= truth) & (truth <= high) for low, high in intervals])
    return hits, width(found.quantities), found.misfit
