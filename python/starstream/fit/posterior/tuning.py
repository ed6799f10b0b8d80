"""How far each quantity's posterior may trust the likelihood.

An emulator's own error can mimic a change of a parameter, and then no scatter about its mean accounts for it.
So one is learnt without some of the runs, and these serve as mocks for it.
"""

import functools

import numpy as np
from scipy.special import ndtri

from starstream._common import Floats
from starstream.fit.posterior.emulator import learnable
from starstream.fit.posterior.entries import Entries, Table
from starstream.fit.posterior.inference import Derived, Inference
from starstream.fit.posterior.progress import Progress
from starstream.fit.posterior.region import Region

_POWERS = np.geomspace(0.04, 1, 25)
_LEAST_MOCKS, _MOST_MOCKS = 100, 200


def learn_and_tune(
    entries: Entries, table: Table, region: Region, seed: int, progress: Progress, derived: Derived = ()
) -> Inference:
    """With the highest powers, up to 1, that make the posteriors as wide as their errors."""
    successes = np.flatnonzero(table.succeeded)
    progress.say(f"Learning from {len(successes)} runs")
    mocks = successes[: min(max(_LEAST_MOCKS, len(successes) // 25), _MOST_MOCKS, len(successes) // 3)]
    rest = table[np.delete(np.arange(len(table)), mocks)]
    powers = np.full(table.places.shape[1] + len(derived), _POWERS[0])
    if (known := learnable(rest)).any():
        trial = Inference(entries[known], rest.of_entries(known), region, seed, derived)
        found = progress.each_mock(functools.partial(_ranks, trial), table[mocks].of_entries(known), "Tuning")
        if ranks := [each for each in found if each is not None]:
            powers = _highest_powers(np.array(ranks))
        if known.all() and len(mocks) <= len(successes) / 10:  # the mocks would teach it little more
            return trial.tempered(powers)
    return Inference(entries, table, region, seed, derived).tempered(powers)


def _ranks(inference: Inference, index: int, mock: Table) -> Floats | None:
    """For each power and quantity, the share of the posterior that is below the truth."""
    random = np.random.default_rng([inference.seed, 6, index])
    stages = inference.stages(inference.likelihood.observed(mock.values, random), random, quick=True)
    if not stages:
        return None
    truth, ranks = inference.quantities(mock.places[None]), []
    for stage, limit in zip(stages, [*(each.power for each in stages[1:]), np.inf], strict=True):
        if len(own := _POWERS[(stage.power <= _POWERS) & (limit > _POWERS)]):
            below = inference.quantities(stage.places) < truth
            ranks += [stage.weights(power) @ below for power in own]
    return np.array(ranks)


def _highest_powers(ranks: Floats) -> Floats:
    # With right posteriors the truth's rank is uniform, and so each of these variances is 1. They are noisy,
    # so each leans on the others.
    variances = (np.clip(ndtri(np.clip(ranks, 0, 1)), -3, 3) ** 2).mean(axis=0)
    variances = 0.8 * variances + 0.2 * variances.mean(axis=1, keepdims=True)
    # A quantity that the data hardly confine has nearly the same variance at every power.
    allowed = np.maximum(1, variances.min(axis=0) + np.sqrt(2 / len(ranks)))
    return np.asarray(np.where(variances <= allowed, _POWERS[:, None], 0).max(axis=0))
