"""Samples of a posterior with a uniform prior, with each mode in its right proportion.

It is waste-free sequential Monte Carlo (Dau and Chopin 2022): points of the prior are weighted by a rising
power of the likelihood, and at each power emcee's walkers start from some of them and supply the next.
"""

from collections.abc import Callable
from typing import NamedTuple

import emcee
import numpy as np
from scipy.optimize import brentq

from starstream._common import Floats

_SHARE_KEPT = 0.2
"""Of the effective sample size, from one power to the next."""
_USUAL_ACCEPTANCE = 0.25
"""About that of the walkers' moves on a Gaussian."""


class Samples(NamedTuple):
    """Equally weighted places, which follow the likelihood to this power."""

    places: Floats
    log_likelihoods: Floats
    power: float = 0

    def weights(self, power: float) -> Floats:
        """Those that make them follow a somewhat higher power."""
        return _weights((power - self.power) * self.log_likelihoods)

    def resampled(self, power: float, count: int, random: np.random.Generator) -> "Samples":
        rows = random.choice(len(self.places), count, p=self.weights(power))
        return Samples(self.places[rows], self.log_likelihoods[rows], power)


def anneal(
    log_likelihood: Callable[[Floats], Floats],
    prior: Samples,
    power: float,
    walkers: int,
    random: np.random.Generator,
    most_thinning: int = 1,
) -> list[Samples]:
    """Samples at rising powers, from 0 to `power`. There are none if the likelihood is 0 all over `prior`.

    It must be 0 wherever the prior is. Where few moves are accepted, as on a curved ridge or against several
    bounds, the walkers go on for up to `most_thinning` times as many steps.
    """
    possible = np.isfinite(prior.log_likelihoods)
    if not possible.any():
        return []
    stages = [Samples(prior.places[possible], prior.log_likelihoods[possible])]
    steps = 4 * prior.places.shape[1] + 4
    if _effective_size(stages[0].weights(power)) >= 3 * walkers:  # the prior's own points will do
        return [*stages, stages[0].resampled(power, walkers * steps, random)]
    while (last := stages[-1]).power < power:
        kept = _SHARE_KEPT * len(last.places)
        following = _next_power(last, power, kept if last.power else min(kept, walkers))
        start = last.resampled(following, walkers, random)
        length = steps * (2 if following == power else 1)
        stages.append(_walk(log_likelihood, start, length, most_thinning, random))
    return stages


def stage_for(stages: list[Samples], power: float) -> Samples:
    """The one whose weights for this power are the most even."""
    return [stage for stage in stages if stage.power <= power][-1]


def _weights(logarithms: Floats) -> Floats:
    weights = np.exp(logarithms - logarithms.max())
    return np.asarray(weights / weights.sum())


def _effective_size(weights: Floats) -> float:
    return float(1 / (weights**2).sum())


def _next_power(found: Samples, last: float, kept: float) -> float:
    def surplus(power: float) -> float:
        return _effective_size(found.weights(power)) - kept

    return last if surplus(last) >= 0 else float(brentq(surplus, found.power, last, xtol=1e-300, rtol=1e-4))


def _walk(
    log_likelihood: Callable[[Floats], Floats],
    start: Samples,
    steps: int,
    most_thinning: int,
    random: np.random.Generator,
) -> Samples:
    power = start.power

    def log_density(places: Floats) -> Floats:
        return power * log_likelihood(places)

    # A step of a whole difference between two walkers leads from one mode to another, and a short one suits
    # a mode that is narrower than the gaps between them.
    moves = [
        (emcee.moves.DEMove(), 0.6),
        (emcee.moves.DEMove(gamma0=1), 0.15),
        (emcee.moves.DEMove(gamma0=0.15), 0.25),
    ]
    ensemble = emcee.EnsembleSampler(*start.places.shape, log_density, moves=moves, vectorize=True)
    ensemble.log_prob_fn = log_density  # without emcee's wrapper, which prints every walker on Ctrl-C
    generator = np.random.RandomState(random.integers(2**32))
    state = emcee.State(start.places, power * start.log_likelihoods, random_state=generator.get_state())
    state = ensemble.run_mcmc(state, steps, skip_initial_state_check=True)
    acceptance = max(ensemble.acceptance_fraction.mean(), _USUAL_ACCEPTANCE / most_thinning)
    if (thinning := round(_USUAL_ACCEPTANCE / acceptance)) > 1:
        ensemble.reset()
        ensemble.run_mcmc(state, steps, thin_by=thinning, skip_initial_state_check=True)
    return Samples(ensemble.get_chain(flat=True), ensemble.get_log_prob(flat=True) / power, power)
