"""Which runs a posterior asks for: rounds of random points, each in a box of the parameters."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from starstream._common import Floats
from starstream.errors import InputError
from starstream.fit.posterior.region import Region, ends_around
from starstream.fit.space import Parameter
from starstream.fit.verdict import Trial

MOST_RUNS = 2**24 - 1
MOST_ROUNDS = 100
"""With these two limits each run of a round or a check has a draw of its own, and none has draw 0."""


@dataclass(frozen=True)
class Round:
    runs: int
    changes: Mapping[str, float] = field(default_factory=dict)
    """Other values for some fixed parameters, such as the count of bodies."""


@dataclass(frozen=True)
class Plan:
    runs: int
    narrow: Sequence[Round] = ()
    """The earlier rounds, each of which narrows the box for the next."""
    check: Sequence[Round] = ()
    """Runs of the best model."""
    both_beta_signs: bool = False
    seed: int = 1
    quiet: bool = False
    cores: int = 1
    """For learning and testing. No result depends on them."""

    def stage(self, number: int) -> str:
        return f"Round {number + 1} of {len(self.narrow) + 1}" if self.narrow else "Runs"


def draw_of(number: int, index: int) -> int:
    """For a run of the round of this number. The checks share the number after the last."""
    return number * (MOST_RUNS + 1) + index + 1


class Box:
    """The parameters with their bounds. A place is in the unit cube, and the prior is uniform in `region`."""

    def __init__(self, parameters: Sequence[Parameter], region: Region | None = None) -> None:
        self.parameters = list(parameters)
        self.free = [p for p in parameters if p.free]
        self.fixed = {p.name: p.low for p in parameters if not p.free}
        self.region = region or Region.cube(len(self.free))
        self.is_free = np.array([p.free for p in parameters])
        self._logarithmic = np.array([p.pole is not None for p in self.free])
        self._low, self._high = np.array([[p.low, p.high] for p in parameters], float).T
        self._origin = self._on_axes(self._low[self.is_free])
        self._span = self._on_axes(self._high[self.is_free]) - self._origin

    def _on_axes(self, values: Floats) -> Floats:
        return np.log(values, out=values.copy(), where=self._logarithmic)

    def places(self, points: Floats) -> Floats:
        return np.asarray((self._on_axes(points[:, self.is_free]) - self._origin) / self._span)

    def points(self, places: Floats) -> Floats:
        """The values of all the parameters, the fixed ones too."""
        points, along = np.tile(self._low, (len(places), 1)), self._origin + places * self._span
        points[:, self.is_free] = np.exp(along, out=along, where=self._logarithmic)
        return np.asarray(np.clip(points, self._low, self._high))

    def holds(self, points: Floats) -> NDArray[np.bool_]:
        alike = (points == self._low)[:, ~self.is_free].all(axis=1)
        return np.asarray(alike & self.region.holds(self.places(points)))

    def trial(self, place: Floats, draw: int) -> Trial:
        """Ten digits of the box's width, so that a bank is found again where exp has another last bit."""
        point = self.points(place[None])[0].tolist()
        for i in np.flatnonzero(self.is_free):
            p = self.parameters[i]
            unit = p.high - p.low if p.pole is None else min(p.high - p.low, p.low)
            point[i] = min(max(round(point[i], 9 - math.floor(math.log10(unit))), p.low), p.high)
        return Trial(tuple(point), draw)

    def trials(self, count: int, number: int, seed: int) -> list[Trial]:
        """Independent points of the prior, for the round of this number. A larger count adds to the end."""
        places = self.region.draw(count, np.random.default_rng([seed, 0, number]))
        return [self.trial(place, draw_of(number, index)) for index, place in enumerate(places)]

    def changed(self, changes: Mapping[str, float]) -> "Box":
        if unknown := sorted(changes.keys() - self.fixed.keys()):
            there = f"those are {', '.join(self.fixed)}" if self.fixed else "there is none"
            raise InputError(
                f"a round can change only a fixed number of the bounds, not {unknown[0]!r}; {there}"
            )
        return self.within({name: (value, value) for name, value in changes.items()}, self.region)

    def within(self, bounds: Mapping[str, Sequence[float]], region: Region | None = None) -> "Box":
        """With other bounds for some parameters."""
        return Box([
            dataclasses.replace(p, low=float(bounds[p.name][0]), high=float(bounds[p.name][1]))
            if p.name in bounds else p
            for p in self.parameters
        ], region)  # fmt: skip

    def around(self, samples: Sequence[Floats], random: np.random.Generator) -> "Box":
        """The part of this box that holds each set of points with room to spare."""
        corners = self.points(np.array(ends_around([self.places(points) for points in samples])))
        bounds = dict(zip((p.name for p in self.free), corners[:, self.is_free].T.tolist(), strict=True))
        inner = self.within(bounds)
        places = [np.clip(inner.places(points), 0, 1) for points in samples]
        return self.within(bounds, Region.around(places, random))
