"""From a table of runs to the posterior of any data with the same entries and errors."""

import copy
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from starstream._common import Floats
from starstream.fit.posterior.emulator import Prediction
from starstream.fit.posterior.entries import Entries, Table
from starstream.fit.posterior.likelihood import Likelihood
from starstream.fit.posterior.region import Region
from starstream.fit.posterior.sampler import Samples, anneal, stage_for

Derived: TypeAlias = Sequence[Callable[[Floats], Floats]]
"""Functions of places. The *quantities* are the places' own columns, and then these."""

_PRIOR_POINTS = 4096
_WALKERS_FOR_DATA = 512
_MOST_THINNING_FOR_DATA = 8
_SAMPLES = 4000


class Estimated(NamedTuple):
    places: Floats
    """Equally weighted samples of the joint posterior, at the middle power."""
    quantities: Floats
    """Each column follows its own power, and has the ranks that it has at `places`."""
    best: Floats
    """The likeliest place that the sampler has seen."""
    misfit: float
    """χ² for each entry with a value, as the median over the samples of the highest power."""


class Inference:
    """Each quantity's posterior is that of the likelihood to its own power, and the prior is `region`."""

    def __init__(
        self, entries: Entries, table: Table, region: Region, seed: int, derived: Derived = ()
    ) -> None:
        self.seed, self.region, self.derived = seed, region, derived
        self.powers: Floats = np.ones(table.places.shape[1] + len(derived))
        self.likelihood = Likelihood(entries, table, seed)
        self._emulator = self.likelihood.emulator
        self.prior = region.draw(_PRIOR_POINTS, np.random.default_rng([seed, 8]))
        self._predicted = self._emulator(self.prior)

    def tempered(self, powers: Floats) -> "Inference":
        changed = copy.copy(self)
        changed.powers = powers
        return changed

    def deriving(self, derived: Derived) -> "Inference":
        """With other functions for the same quantities."""
        changed = copy.copy(self)
        changed.derived = derived
        return changed

    def quantities(self, places: Floats) -> Floats:
        return np.column_stack([places, *(function(places) for function in self.derived)])

    def _anneal(
        self, of: Callable[[Prediction], Floats], power: float, quick: bool, random: np.random.Generator
    ) -> list[Samples]:
        def log_likelihood(places: Floats) -> Floats:
            found, inside = np.full(len(places), -np.inf), self.region.holds(places)
            if inside.any():
                found[inside] = of(self._emulator(places[inside]))
            return found

        walkers = max(80 if quick else _WALKERS_FOR_DATA, 12 * self.prior.shape[1])
        prior = Samples(self.prior, of(self._predicted))
        return anneal(log_likelihood, prior, power, walkers, random, 1 if quick else _MOST_THINNING_FOR_DATA)

    def stages(self, values: Floats, random: np.random.Generator, *, quick: bool = False) -> list[Samples]:
        """From the prior to the highest power. `quick` walks less, for one mock of many."""
        return self._anneal(lambda each: self.likelihood(values, each), self.powers.max(), quick, random)

    def posterior(
        self, values: Floats, random: np.random.Generator, *, quick: bool = False
    ) -> Estimated | None:
        """None if no model has a value for every entry."""
        stages = self.stages(values, random, quick=quick)
        return self.estimate(values, stages, random) if stages else None

    def lenient_stages(self, values: Floats, random: np.random.Generator) -> list[Samples]:
        """As `stages`, but an empty entry excludes nothing."""
        return self._anneal(
            lambda each: self.likelihood.lenient(values, each), self.powers.max(), False, random
        )

    def plausible(self, values: Floats, random: np.random.Generator) -> Estimated:
        """Samples at one of the lower powers, for which an empty entry excludes nothing."""
        wider = self.tempered(np.full_like(self.powers, np.quantile(self.powers, 0.25)))
        return wider.estimate(values, wider.lenient_stages(values, random), random)

    def estimate(self, values: Floats, stages: list[Samples], random: np.random.Generator) -> Estimated:
        middle = np.sort(self.powers)[(len(self.powers) - 1) // 2]
        drawn = {
            power: stage_for(stages, power).resampled(power, _SAMPLES, random).places
            for power in np.unique(self.powers)
        }
        size, quantities = self.prior.shape[1], self.quantities(drawn[middle])
        for i in np.flatnonzero(self.powers != middle):
            own = drawn[self.powers[i]]
            column = own[:, i] if i < size else self.derived[i - size](own)
            quantities[quantities[:, i].argsort(kind="stable"), i] = np.sort(column)
        last = stages[-1]
        distance = self.likelihood.distance(values, self._emulator(random.choice(last.places, 100)))
        misfit = float(np.median(distance.chi_squared) / distance.entries)
        return Estimated(drawn[middle], quantities, last.places[last.log_likelihoods.argmax()], misfit)

    def emulated(self, place: Floats) -> Floats:
        """The entries of a typical run there."""
        return self._emulator.scale.inverse(self._emulator(place[None]).mean[0])

    def shifts(self, before: Floats, after: Floats, random: np.random.Generator) -> Floats | None:
        """How far the quantities' medians move from one set of values to another, in standard deviations."""
        shared = np.isfinite(before + after)
        first, second = (self.posterior(np.where(shared, each, np.nan), random) for each in (before, after))
        if first is None or second is None:
            return None
        moved = np.median(second.quantities, axis=0) - np.median(first.quantities, axis=0)
        return np.asarray(moved / np.maximum(first.quantities.std(axis=0), 1e-12))
