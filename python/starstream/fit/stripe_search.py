"""The global search of a stripe: restarts that each place some streams anew, and then climb.

Differential evolution of all parameters at once would pay for every density at every point, and
converges slowly in 20 or 30 dimensions. One stream has 6, and costs one density.
"""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from starstream._common import Floats
from starstream.fit.evaluator import Evaluator
from starstream.fit.optimisers import Candidate, Descent, better, evolve
from starstream.fit.problems import split_name
from starstream.fit.space import Axes, Parameter, starting_point

_PLACING_WEIGHTS = (-4.5, 0.0)
"""The ε at which a stream is placed: 1% to 100% of the background. A weaker one has no pull on a climb."""

_PARENTS = 3
_SAME_PEAK = 1.0
"""In nats: candidates this close count as one."""


class StripeSearch:
    def __init__(
        self, parameters: Sequence[Parameter], nats: float, population: int, generations: int
    ) -> None:
        self._parameters = parameters
        self._nats = nats
        self._population = population
        self._generations = generations
        fields: dict[int, dict[str, int]] = {}
        for index, parameter in enumerate(parameters):
            if parameter.free:
                field, stream = split_name(parameter.name)
                fields.setdefault(stream, {})[field] = index
        self._background = list(fields.pop(0, {}).values())
        self._streams = list(fields.values())
        self._whole_turns = [
            (stream["theta"], stream["phi"])
            for stream in self._streams
            if all(angle in stream and self._spans_half_turn(stream[angle]) for angle in ("theta", "phi"))
        ]

    def run(
        self, evaluate: Evaluator, *, start: Floats | None, restarts: int, batch: int, seed: int
    ) -> Candidate:
        """The best of a climb from `start` and of the restarts.

        The first batch of restarts builds models from nothing. Each later one varies the best so far.
        """
        record = evaluate.record
        peaks = []
        if start is not None:
            record.begin("Climbing from the start", 1)
            peaks.append(self._polish(evaluate, start))
        record.begin("Restarts", restarts)
        for first in range(0, restarts, batch):
            parents = self._distinct(peaks) if first else []

            def restart(team: Evaluator, index: int, parents: list[Candidate] = parents) -> Candidate:
                random = np.random.default_rng([seed, index])
                found = self._vary(team, parents, index, random) if parents else self._build(team, random)
                record.advance()
                return found

            peaks += evaluate.each(restart, range(first, min(first + batch, restarts)))
        record.begin("Polishing", 1)
        return self._polish(evaluate, max(peaks, key=lambda peak: peak.likelihood).point)

    def finish(self, evaluate: Evaluator, points: Sequence[Floats]) -> Candidate:
        """The best of the climbs from points that another search has found."""
        record = evaluate.record
        record.begin("Climbing", len(points))

        def climb(team: Evaluator, point: Floats) -> Candidate:
            found = self._climb(team, point, range(len(point)))
            record.advance()
            return found

        peaks = evaluate.each(climb, points)
        record.begin("Polishing", 1)
        return self._polish(evaluate, max(peaks, key=lambda peak: peak.likelihood).point)

    def _distinct(self, peaks: list[Candidate]) -> list[Candidate]:
        kept: list[Candidate] = []
        for peak in sorted(peaks, key=lambda peak: -peak.likelihood):
            apart = not kept or (kept[-1].likelihood - peak.likelihood) * self._nats > _SAME_PEAK
            if apart and peak.likelihood > -math.inf:
                kept.append(peak)
        return kept[:_PARENTS]

    def _build(self, evaluate: Evaluator, random: np.random.Generator) -> Candidate:
        point = starting_point([p.starting_at(None) for p in self._parameters])
        point = self._without(point, self._streams)
        moving = list(self._background)
        found = self._climb(evaluate, point, moving, rough=True)
        for stream in self._streams:
            moving += stream.values()
            found = self._climb(
                evaluate, self._place(evaluate, found.point, stream, random), moving, rough=True
            )
        return self._climb(evaluate, found.point, moving)

    def _vary(
        self, evaluate: Evaluator, parents: list[Candidate], index: int, random: np.random.Generator
    ) -> Candidate:
        """Takes out a stream or two, may let the rest settle, and puts them back where they help most."""
        if not self._streams:
            return parents[0]
        parent = parents[min(int(random.geometric(0.6)), len(parents)) - 1]
        chosen = {index % len(self._streams)}
        if random.random() < 0.4:
            chosen.add(int(random.integers(len(self._streams))))
        taken = [self._streams[k] for k in sorted(chosen)]
        point = self._without(parent.point, taken)
        moving = [i for i in range(len(point)) if not any(i in stream.values() for stream in taken)]
        if random.random() < 0.5:
            point = self._climb(evaluate, point, moving, rough=True).point
        for stream in taken:
            point = self._place(evaluate, point, stream, random)
        return self._climb(evaluate, point, range(len(point)))

    def _without(self, point: Floats, streams: Sequence[dict[str, int]]) -> Floats:
        point = point.copy()
        for index in (stream["epsilon"] for stream in streams if "epsilon" in stream):
            point[index] = self._parameters[index].low
        return point

    def _place(
        self, evaluate: Evaluator, point: Floats, stream: dict[str, int], random: np.random.Generator
    ) -> Floats:
        parameters = list(self._parameters)
        if "epsilon" in stream:
            weight = parameters[stream["epsilon"]]
            low, high = max(weight.low, _PLACING_WEIGHTS[0]), min(weight.high, _PLACING_WEIGHTS[1])
            if low < high:
                parameters[stream["epsilon"]] = dataclasses.replace(weight, low=low, high=high)
        axes = Axes(parameters, point, list(stream.values()))
        return evolve(
            evaluate, axes, random, population=self._population, generations=self._generations
        ).point

    def _polish(self, evaluate: Evaluator, point: Floats) -> Candidate:
        """Climbs with fresh scales and a fresh curvature, until that gains nothing."""
        best = Candidate(point, float(evaluate([point])[0]))
        for _ in range(10):
            found = better(best, self._climb(evaluate, best.point, range(len(point)), tolerance=1e-5))
            gain, best = (found.likelihood - best.likelihood) * self._nats, found
            if not gain > 1e-2:
                break
        return best

    def _climb(
        self,
        evaluate: Evaluator,
        point: Floats,
        moving: Sequence[int],
        rough: bool = False,
        tolerance: float = 3e-3,
    ) -> Candidate:
        axes = Axes(self._parameters, point, moving)
        turning = np.isin(axes.indices, self._whole_turns)
        low, high = np.where(turning, -np.inf, axes.low), np.where(turning, np.inf, axes.high)
        descent = Descent(
            evaluate,
            lambda place: axes.bounded(self._fold(axes.unbounded_point(place))),
            low,
            high,
            self._nats,
        )
        return descent.climb(
            axes.place(point), tolerance=0.1 if rough else tolerance, iterations=20 if rough else 150
        )

    def _spans_half_turn(self, index: int) -> bool:
        return self._parameters[index].low <= 0 and self._parameters[index].high >= 3.14

    def _fold(self, point: Floats) -> Floats:
        """Brings axes into θ, φ ∈ [0, π]. An axis is its own opposite, so those bounds are no walls."""
        for theta, phi in self._whole_turns:
            if not (0 <= point[theta] <= math.pi and 0 <= point[phi] <= math.pi):
                half_turns, point[phi] = divmod(point[phi], math.pi)
                point[theta] = (-point[theta] if half_turns % 2 else point[theta]) % math.pi
        return point
