"""The part of the unit cube in which a round's points lie.

Data confine some combinations of the parameters far more than any one of them. A box around a posterior is
then nearly all waste, and so planes cut its corners off.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from starstream._common import Floats

_TAIL = 0.005
_MARGIN = 0.1
_SWEEPS = 30
_ROWS_AT_ONCE = 4096
_AIMED_CUTS = 4


def ends_around(samples: Sequence[Floats]) -> tuple[Floats, Floats]:
    """For each column, limits that hold every set of samples with room to spare."""
    ends = np.array([np.quantile(each, [_TAIL, 1 - _TAIL], axis=0) for each in samples])
    low, high = ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)
    margin = _MARGIN * (high - low) + 1e-6
    return low - margin, high + margin


@dataclass(frozen=True)
class Region:
    """The places of the unit cube for which `low` ≤ `normals` · place ≤ `high`."""

    centre: Floats
    """A place inside."""
    normals: Floats
    """One to a row. If there are any, the first are a basis along which the region is about a box."""
    low: Floats
    high: Floats

    @staticmethod
    def cube(dimensions: int) -> "Region":
        return Region(np.full(dimensions, 0.5), np.empty((0, dimensions)), np.empty(0), np.empty(0))

    @staticmethod
    def around(samples: Sequence[Floats], random: np.random.Generator) -> "Region":
        """Cut across the samples' principal axes, and then towards wherever most waste is left."""

        def cut(normals: Floats) -> Region:
            return Region(centre, normals, *ends_around([each @ normals.T for each in samples]))

        pooled = np.vstack(samples)
        centre, covariance = pooled.mean(axis=0), _covariance(pooled)
        region = cut(np.linalg.eigh(covariance)[1].T)
        for _ in range(_AIMED_CUTS):
            normal = np.linalg.solve(covariance, region.draw(1000, random).mean(axis=0) - centre)
            region = cut(np.vstack([region.normals, normal / np.linalg.norm(normal)]))
        return region

    @staticmethod
    def from_lists(fields: dict[str, Any]) -> "Region":
        return Region(**{name: np.array(value, float) for name, value in fields.items()})

    def as_lists(self) -> dict[str, Any]:
        return {name: value.tolist() for name, value in vars(self).items()}

    def between_planes(self, places: Floats) -> Floats:
        """A column for each pair of planes, which is 0 on the lower and 1 on the upper."""
        return np.asarray((places @ self.normals.T - self.low) / (self.high - self.low))

    def holds(self, places: Floats) -> NDArray[np.bool_]:
        shares = np.hstack([places, self.between_planes(places)])
        return np.asarray(((shares >= 0) & (shares <= 1)).all(axis=1))

    def draw(self, count: int, random: np.random.Generator) -> Floats:
        """Independent, uniform places. A larger count adds to the end."""
        if not len(self.normals):
            return random.random((count, len(self.centre)))
        sizes = np.diff([*range(0, count, _ROWS_AT_ONCE), count])
        return np.vstack([self._walked(random.random((size, _SWEEPS, len(self.centre)))) for size in sizes])

    def _walked(self, uniform: Floats) -> Floats:
        """Gibbs sampling from the centre, since rejection could keep under one place in a million.

        It multiplies no matrices, so that every machine comes to the same places.
        """
        size = len(self.centre)
        walls = np.vstack([np.eye(size), self.normals])
        ends = np.array([[*np.zeros(size), *self.low], [*np.ones(size), *self.high]])
        heights = np.tile(sum(self.centre[:, None] * walls.T), (len(uniform), 1))
        for sweep in uniform.transpose(1, 2, 0):
            for direction, shares in zip(self.normals[:size], sweep, strict=True):
                slopes = np.asarray(sum(direction[:, None] * walls.T))
                met = abs(slopes) > 1e-12
                reach = (ends[:, None, met] - heights[:, met]) / slopes[met]
                back, ahead = reach.min(axis=0).max(axis=1), reach.max(axis=0).min(axis=1)
                heights += (back + shares * (ahead - back))[:, None] * slopes
        return np.asarray(np.clip(heights[:, :size], 0, 1))


class Rounding:
    """The least linear change that makes places as evenly spread as those of the unit cube."""

    def __init__(self, places: Floats) -> None:
        self._centre = places.mean(axis=0)
        variances, axes = np.linalg.eigh(_covariance(places))
        self._matrix = axes / np.sqrt(12 * variances) @ axes.T

    def __call__(self, places: Floats) -> Floats:
        return np.asarray(0.5 + (places - self._centre) @ self._matrix)


def _covariance(places: Floats) -> Floats:
    """Never singular, even for fewer places than dimensions."""
    return np.asarray(np.atleast_2d(np.cov(places.T)) + 1e-8 * np.eye(places.shape[1]))
