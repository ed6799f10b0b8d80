"""Which runs a posterior asks for: rounds of random points, each in a box of the parameters."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from starstream._common import Floats
from starstream.errors import InputError
from starstream.fit.space import Parameter
from starstream.fit.verdict import Trial

MOST_RUNS = 2**24 - 1
MOST_ROUNDS = 100
"""With these two limits every run of every round and check has a draw of its own, and none has draw 0."""

_TAIL = 0.001
_MARGIN = 0.1


@dataclass(frozen=True)
class Round:
    runs: int
    changes: Mapping[str, float] = field(default_factory=dict)
    """Other values for some fixed parameters, such as the count of bodies."""


def draw_of(number: int, index: int) -> int:
    """For a run of the round or check of this number."""
    return number * (MOST_RUNS + 1) + index + 1


class Box:
    """The parameters with their bounds. A place is in the unit cube, where the prior is uniform."""

    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self.parameters = list(parameters)
        self.free = [p for p in parameters if p.free]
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

    def holds(self, point: Sequence[float]) -> bool:
        return bool(((self._low <= point) & (point <= self._high)).all())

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
        places = np.random.default_rng([seed, 0, number]).random((count, len(self.free)))
        return [self.trial(place, draw_of(number, index)) for index, place in enumerate(places)]

    def changed(self, changes: Mapping[str, float]) -> "Box":
        fixed = [p.name for p in self.parameters if not p.free]
        if unknown := sorted(changes.keys() - set(fixed)):
            there = f"those are {', '.join(fixed)}" if fixed else "there is none"
            raise InputError(
                f"a round can change only a fixed number of the bounds, not {unknown[0]!r}; {there}"
            )
        return self.within({name: (value, value) for name, value in changes.items()})

    def within(self, bounds: Mapping[str, Sequence[float]]) -> "Box":
        """With other bounds for some parameters."""
        return Box([
            dataclasses.replace(p, low=float(bounds[p.name][0]), high=float(bounds[p.name][1]))
            if p.name in bounds else p
            for p in self.parameters
        ])  # fmt: skip

    def bounds_around(self, samples: Sequence[Floats]) -> dict[str, list[float]]:
        """Bounds that hold each set of places with room to spare, since no later round widens them."""
        ends = np.array([np.quantile(places, [_TAIL, 1 - _TAIL], axis=0) for places in samples])
        low, high = ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)
        margin = _MARGIN * (high - low) + 1e-6
        corners = self.points(np.array([low - margin, high + margin]))[:, self.is_free]
        return dict(zip((p.name for p in self.free), corners.T.tolist(), strict=True))
