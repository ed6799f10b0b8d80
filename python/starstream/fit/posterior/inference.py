"""From a table of runs to the posterior of any data with the same entries and errors."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from starstream._common import Floats
from starstream.fit.posterior.emulator import Prediction, learnable
from starstream.fit.posterior.entries import Entries, Table
from starstream.fit.posterior.likelihood import Likelihood
from starstream.fit.posterior.sampler import Samples, anneal, stage_for

_LOG2_PRIOR_POINTS = 12
_WALKERS_FOR_DATA = 512
_SAMPLES = 4000
_POWERS = np.geomspace(0.04, 1, 25)
_MOST_TUNING_RUNS = 100


class Estimated(NamedTuple):
    places: Floats
    """Equally weighted samples."""
    best: Floats
    """The likeliest place that the sampler has seen."""
    misfit: float
    """χ² for each entry with a value, as the median over the samples of the highest power."""


class Inference:
    """Each parameter's posterior is that of the likelihood to its own power, which `tuned_powers` finds."""

    def __init__(self, entries: Entries, table: Table, seed: int, powers: Floats) -> None:
        self.powers = powers
        self.likelihood = Likelihood(entries, table, seed)
        self._emulator = self.likelihood.emulator
        self._prior = qmc.Sobol(len(powers), rng=seed).random_base2(_LOG2_PRIOR_POINTS)
        self._predicted = self._emulator(self._prior)

    def _anneal(
        self, of: Callable[[Prediction], Floats], power: float, quick: bool, random: np.random.Generator
    ) -> list[Samples]:
        walkers = max(80 if quick else _WALKERS_FOR_DATA, 12 * len(self.powers))
        prior = Samples(self._prior, of(self._predicted))
        return anneal(lambda places: of(self._emulator(places)), prior, power, walkers, random)

    def stages(self, values: Floats, random: np.random.Generator, *, quick: bool = False) -> list[Samples]:
        """From the prior to the highest power. `quick` takes fewer walkers, for one mock of many."""
        return self._anneal(lambda each: self.likelihood(values, each), self.powers.max(), quick, random)

    def posterior(
        self, values: Floats, random: np.random.Generator, *, quick: bool = False
    ) -> Estimated | None:
        """None if no model has a value for every entry."""
        stages = self.stages(values, random, quick=quick)
        return self._estimate(values, stages, self.powers, random) if stages else None

    def plausible(self, values: Floats, random: np.random.Generator) -> Estimated:
        """Samples that spread further than the posterior, and in which an empty entry excludes nothing."""
        powers = self.powers / 2
        stages = self._anneal(lambda each: self.likelihood.lenient(values, each), powers.max(), False, random)
        return self._estimate(values, stages, powers, random)

    def _estimate(
        self, values: Floats, stages: list[Samples], powers: Floats, random: np.random.Generator
    ) -> Estimated:
        """The samples of the middle power say how the parameters' ranks go together."""

        def drawn(power: float) -> Floats:
            return stage_for(stages, power).resampled(power, _SAMPLES, random).places

        ranks = drawn(float(np.median(powers))).argsort(axis=0, kind="stable").argsort(axis=0)
        places = [np.sort(drawn(power)[:, i])[ranks[:, i]] for i, power in enumerate(powers)]
        last = stages[-1]
        distance = self.likelihood.distance(values, self._emulator(random.choice(last.places, 100)))
        misfit = float(np.median(distance.chi_squared) / distance.entries)
        return Estimated(np.transpose(places), last.places[last.log_likelihoods.argmax()], misfit)

    def shifts(self, place: Floats, values: Floats, random: np.random.Generator) -> Floats | None:
        """How far the medians move, in standard deviations, if `values` replace the emulator's at `place`."""
        emulated = self._emulator.scale.inverse(self._emulator(place[None]).mean[0])
        before = self.posterior(np.where(np.isfinite(values), emulated, np.nan), random)
        after = self.posterior(values, random)
        if before is None or after is None:
            return None
        moved = np.median(after.places, axis=0) - np.median(before.places, axis=0)
        return np.asarray(moved / before.places.std(axis=0))


def tuned_powers(
    entries: Entries, table: Table, seed: int, progress: Callable[[range], Iterable[int]] = iter
) -> Floats:
    """For each parameter the highest power of the likelihood, up to 1, that makes it as wide as its errors.

    An emulator's own error can mimic a change of a parameter, and then no scatter about its mean accounts
    for it. So one is learnt without some of the runs, and these serve as mocks for it.
    """
    lowest = np.full(table.places.shape[1], _POWERS[0])
    mocks = np.flatnonzero(table.succeeded)[: min(table.succeeded.sum() // 3, _MOST_TUNING_RUNS)]
    rest = table[np.delete(np.arange(len(table)), mocks)]
    if not (known := learnable(rest)).any():
        return lowest
    trial = Inference(entries[known], rest.of_entries(known), seed, np.ones_like(lowest))
    ranks = []
    for index in progress(range(len(mocks))):
        mock, random = table[mocks[index]], np.random.default_rng([seed, 6, index])
        values = trial.likelihood.observed(mock.values[known], random)
        if stages := trial.stages(values, random, quick=True):
            ranks.append([stage_for(stages, power).share_below(mock.places, power) for power in _POWERS])
    if not ranks:
        return lowest
    # With right posteriors the truth's rank is uniform, and so each of these variances is 1. They are noisy,
    # so each leans on the others.
    variances = (np.clip(ndtri(np.clip(ranks, 0, 1)), -3, 3) ** 2).mean(axis=0)
    variances = 0.8 * variances + 0.2 * variances.mean(axis=1, keepdims=True)
    # A parameter that the data hardly confine has nearly the same variance at every power.
    allowed = np.maximum(1, variances.min(axis=0) + np.sqrt(2 / len(ranks)))
    return np.asarray(np.where(variances <= allowed, _POWERS[:, None], 0).max(axis=0))
