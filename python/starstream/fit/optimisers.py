"""SciPy's optimisers, set up to take whole batches of likelihoods and to repeat themselves exactly."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize
from scipy.stats import qmc

from starstream._common import Floats
from starstream.fit.evaluator import Evaluator
from starstream.fit.space import Axes

_FAILED = 1e12
"""The cost of a point without a likelihood. SciPy's statistics and line searches need a finite one."""


class Candidate(NamedTuple):
    point: Floats
    likelihood: float


def better(first: Candidate, second: Candidate) -> Candidate:
    return second if second.likelihood > first.likelihood else first


def evolve(
    evaluate: Evaluator,
    axes: Axes,
    random: np.random.Generator,
    *,
    population: int,
    generations: int,
    start: Floats | None = None,
    tolerance: float = 0,
    after_generation: Callable[[list[Candidate]], None] = lambda _: None,
) -> Candidate:
    """Differential evolution, until the likelihoods' standard deviation is `tolerance` at most."""
    members = (
        qmc.LatinHypercube(len(axes.low), rng=random).random(population) * (axes.high - axes.low) + axes.low
    )
    if start is not None:
        members[0] = axes.place(start)
    best = Candidate(axes.point(members[0]), -math.inf)

    def costs(places: Any) -> Any:
        nonlocal best
        points = [axes.point(place) for place in places.T]
        likelihoods = evaluate(points)
        top = int(np.argmax(likelihoods))
        best = better(best, Candidate(points[top], float(likelihoods[top])))
        after_generation(list(map(Candidate, points, likelihoods.tolist())))
        return np.minimum(-likelihoods, _FAILED)

    optimize.differential_evolution(
        costs,
        optimize.Bounds(axes.low, axes.high),
        maxiter=generations,
        init=members,
        tol=0,
        atol=tolerance,
        rng=random,
        polish=False,
        updating="deferred",
        vectorized=True,
    )
    return best


class Descent:
    """A quasi-Newton climb on a smooth likelihood, of which `nats` times is the natural logarithm.

    `to_point` may map coordinates beyond the axes' bounds: then `low` and `high` are the wider ones.
    """

    def __init__(
        self,
        evaluate: Evaluator,
        to_point: Callable[[Floats], Floats],
        low: Floats,
        high: Floats,
        nats: float,
    ) -> None:
        self._evaluate = evaluate
        self._to_point = to_point
        self._low, self._high = low, high
        self._nats = nats

    def climb(self, place: Floats, *, tolerance: float, iterations: int) -> Candidate:
        """One run of SLSQP, to a gain of `tolerance` nats, on axes scaled by the curvature at `place`."""
        best = self._candidate(place)
        if best.likelihood == -math.inf or len(place) == 0:
            return best
        origin = best.likelihood
        scale = self._scale(place, origin)

        def cost(steps: Floats) -> float:
            nonlocal best
            found = self._candidate(place + steps * scale)
            best = better(best, found)
            return min((origin - found.likelihood) * self._nats, _FAILED)

        def gradient(steps: Floats) -> Floats:
            here = place + steps * scale
            # A thousandth of a standard error is well above the quadrature's noise of about 1e-7 nats.
            step = np.where(here + 1e-3 * scale > self._high, -1e-3, 1e-3)
            likelihoods = self._likelihoods(np.vstack([here, here + np.diag(step * scale)]))
            usable = np.isfinite(likelihoods)
            likelihoods[~usable] = 0
            return np.where(usable[0] & usable[1:], (likelihoods[0] - likelihoods[1:]) * self._nats / step, 0)

        optimize.minimize(
            cost,
            np.zeros(len(place)),
            jac=gradient,
            method="SLSQP",
            bounds=optimize.Bounds((self._low - place) / scale, (self._high - place) / scale),
            options={"maxiter": iterations, "ftol": tolerance},
        )
        return best

    def _likelihoods(self, places: Floats) -> Floats:
        return self._evaluate([self._to_point(place) for place in places])

    def _candidate(self, place: Floats) -> Candidate:
        point = self._to_point(place)
        return Candidate(point, float(self._evaluate([point])[0]))

    def _scale(self, place: Floats, origin: float) -> Floats:
        """Each axis's standard error with the others held, but no more than keeps the first step short."""
        reach = np.minimum((self._high - self._low) / 20, 0.5)
        step = np.where(place + reach / 50 > self._high, -reach, reach) / 100
        probes = np.array([place + k * row for row in np.diag(step) for k in (1, 2)])
        with np.errstate(invalid="ignore", divide="ignore"):
            one, two = (self._likelihoods(probes).reshape(-1, 2).T - origin) * self._nats
            stiffness = np.maximum(abs(two - 2 * one) / step**2, abs(one / step) / reach)
            return np.where(np.isfinite(stiffness), np.minimum(stiffness**-0.5, reach), abs(step))
