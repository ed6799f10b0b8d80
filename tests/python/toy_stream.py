"""An analytic stand-in for a simulation: a stream's counts, widths and track, with counting noise."""

import numpy as np
from starstream.fit.posterior.entries import Entries, Table

ALONG = np.linspace(-1, 1, 12)
MEASURED = np.array([0, 3, 6, 11])
ENTRIES = Entries(
    np.repeat(["counts", "beta_dispersion", "beta_mean"], [12, 4, 4]),
    np.r_[:12, MEASURED, MEASURED],
    np.zeros(20),
    np.repeat([40.0, 0.1, 0.1], [12, 4, 4]),
)


def runs(places, random, bodies=600):
    """The parameters are a mass, a length, and a time whose effect is the same at 0.5 - x and 0.5 + x."""
    mass, length, time = places.T[:, :, None]
    share = np.exp(-0.5 * (ALONG / (0.3 + 0.7 * length)) ** 2)
    stars = random.poisson(bodies * share / share.sum(axis=1, keepdims=True))
    behind = stars[:, MEASURED]
    width = 0.5 + mass
    noise = random.standard_normal((2, *behind.shape)) / np.sqrt(np.maximum(behind, 1))
    wobble = 0.1 * random.standard_normal(mass.shape)  # of the whole track
    track = 12 * (time - 0.5) ** 2 * (1 + ALONG[MEASURED]) + wobble + width * noise[0]
    statistics = np.where(np.tile(behind > 10, 2), np.hstack([width * (1 + 0.7 * noise[1]), track]), np.nan)
    values = np.hstack([stars * 2000 * 5**mass / bodies, statistics])
    return Table(places, values, np.hstack([stars, behind, behind]).astype(float))


def bank(count, seed=1):
    random = np.random.default_rng(seed)
    return runs(random.random((count, 3)), random)
