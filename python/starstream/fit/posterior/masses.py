"""The progenitor's mass at the start, in all and inside 300 pc, for each sample of a posterior.

Only a model's bodies tell how its parameters make a mass. So some samples' models are set up, though not
run, and a smooth function through their masses averages out the luck of their draws.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from starstream import _core
from starstream._common import Floats
from starstream._loaded import Loaded
from starstream.fit.posterior.learner import Processes

NAMES = ("total_mass", "mass_within_300pc")
MODELS = 96
_RADIUS = 0.3


class Mass(NamedTuple):
    samples: Floats
    """In solar masses."""
    is_resolved: bool
    """Whether the error of the smooth function is small, in itself or beside the posterior's width."""


def masses_of(model: Loaded) -> tuple[float, float]:
    """Of its first system, in solar masses. The stars mark the centre, since a halo can be diffuse."""
    bodies = model.bodies(_core.initial_bodies(model.native), 0.0)[model.rows[0]]
    centre = np.median((bodies if bodies.dark.all() else bodies.stars).position, axis=0)
    inside = np.linalg.norm(bodies.position - centre, axis=1) < _RADIUS
    return bodies.mass.sum() * _core.SOLAR_MASSES_PER_UNIT, bodies.mass[
        inside
    ].sum() * _core.SOLAR_MASSES_PER_UNIT


def derive(places: Floats, measured: Iterable[tuple[float, float] | None]) -> dict[str, Mass]:
    """`measured` are the masses at the first places, with None where a model could not be made."""
    found = {row: masses for row, masses in enumerate(measured) if masses}
    if len(found) < 3:
        return {}
    spread = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-12)
    columns = np.array(list(found.values())).T
    return {name: _smoothed(spread, list(found), each) for name, each in zip(NAMES, columns, strict=True)}


def _smoothed(places: Floats, rows: list[int], masses: Floats) -> Mass:
    if np.ptp(masses) <= 1e-9 * masses.max():
        return Mass(np.full(len(places), np.median(masses)), bool(masses.any()))
    logarithms = np.log(np.maximum(masses, masses[masses > 0].min() / 2))
    mean, deviation = logarithms.mean(), logarithms.std()
    process = Processes(places[rows], ((logarithms - mean) / deviation)[:, None], [0])
    smooth = mean + deviation * process(places)[:, 0]
    # The mean of a noisy mass's logarithm is below the logarithm of its mean.
    correction = np.mean(masses / np.exp(smooth[rows]))
    noise = np.std(logarithms - deviation * process.left_out[:, 0])
    error = noise * np.sqrt((places.shape[1] + 1) / len(rows))
    return Mass(correction * np.exp(smooth), bool(error < max(smooth.std() / 2, 0.02)))
