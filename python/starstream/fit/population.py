"""Asynchronous differential evolution: no generations, so no result is ever waited for.

Each trial point is made from the population as it stands, for one member, and replaces that member if it
is at least as good whenever it returns.
SciPy's optimiser cannot be told results out of order.
"""

import math

import numpy as np
from scipy.stats import qmc

from starstream._common import Floats
from starstream.fit.space import Axes

_CROSSOVER = 0.9
_WEIGHTS = (0.4, 0.9)
_ELITE = 0.1
"""A trial starts from one of this best share of the members."""


class Population:
    """Its state depends only on what it has been told, in order."""

    def __init__(self, axes: Axes, size: int, seed: int, start: Floats | None) -> None:
        self._axes = axes
        unit = qmc.LatinHypercube(len(axes.low), rng=np.random.default_rng(seed)).random(size)
        self._places = axes.low + unit * (axes.high - axes.low)
        self._points = np.array([axes.point(place) for place in self._places])
        if start is not None:
            self._points[0] = start
        self.founders = self._points.copy()
        self._merits = np.full(size, -math.inf)
        self._ranked: np.typing.NDArray[np.intp] | None = None

    def __len__(self) -> int:
        return len(self._merits)

    def tell(self, member: int, point: Floats, merit: float) -> None:
        if merit > -math.inf and merit >= self._merits[member]:
            self._points[member], self._places[member] = point, self._axes.place(point)
            self._merits[member] = merit
            self._ranked = None

    def has_converged(self, tolerance: float) -> bool:
        """Whether the merits' standard deviation is `tolerance` at most."""
        return bool(self._merits.min() > -math.inf and self._merits.std() <= tolerance)

    def best_points(self) -> list[Floats]:
        """The members that have a likelihood, the best first."""
        return list(self._points[self._living()])

    def propose(self, member: int, random: np.random.Generator) -> Floats:
        low, high = self._axes.low, self._axes.high
        living = self._living()
        anywhere = low + random.random(len(low)) * (high - low)
        # The first few to return are the fastest runs, and must not become the parents of all.
        if len(living) < max(4, len(self) // 4):
            return self._axes.point(anywhere)
        base = living[random.integers(max(2, round(_ELITE * len(living))))]
        first, second = random.choice(living, 2, replace=False)
        place = self._places[base] + random.uniform(*_WEIGHTS) * (self._places[first] - self._places[second])
        if self._merits[member] > -math.inf:
            kept = random.random(len(low)) > _CROSSOVER
            kept[random.integers(len(low))] = False
            place = np.where(kept, self._places[member], place)
        return self._axes.point(np.where((low <= place) & (place <= high), place, anywhere))

    def _living(self) -> np.typing.NDArray[np.intp]:
        if self._ranked is None:
            self._ranked = np.argsort(-self._merits, kind="stable")[
                : np.count_nonzero(self._merits > -math.inf)
            ]
        return self._ranked
