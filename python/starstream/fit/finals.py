"""The last stage of an N-body fit.

A likelihood scatters with the draw of the bodies, and a search on one draw ends on a model which that draw
favours. So the best few are scored again on fresh draws, and the best mean wins.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from starstream.errors import Error
from starstream.fit.evaluator import Evaluator
from starstream.fit.verdict import Counted, Trial, Verdict, may_win

ROUNDS = 3
"""Where no finalist may win, the next best take their place, so many times in all."""


@dataclass(frozen=True)
class Finalist:
    point: tuple[float, ...]
    verdicts: dict[int, Verdict]
    """By draw."""

    @property
    def scored(self) -> dict[int, Counted]:
        return {draw: verdict for draw, verdict in self.verdicts.items() if isinstance(verdict, Counted)}

    @property
    def may_win(self) -> bool:
        """Most draws must give a model that has most of the measured entries."""
        return 2 * sum(map(may_win, self.verdicts.values())) > len(self.verdicts)

    @property
    def rank(self) -> tuple[int, float]:
        """A draw that fails or is mostly empty could flatter the mean, so the fewest of those comes first."""
        return sum(map(may_win, self.verdicts.values())), self.mean

    @property
    def mean(self) -> float:
        return statistics.mean(score.likelihood for score in self.scored.values())

    @property
    def typical_draw(self) -> int:
        """That whose likelihood is nearest to the mean."""
        offsets = {d: abs(s.likelihood - self.mean) for d, s in self.scored.items() if may_win(s)}
        return min(offsets, key=offsets.__getitem__)

    def describe(self) -> dict[str, Any]:
        """Its part of a result."""
        likelihoods = [score.likelihood for score in self.scored.values()]
        return {
            **self.scored[self.typical_draw]._asdict(),
            "draw": self.typical_draw,
            "mean_likelihood": self.mean,
            "mean_error": statistics.stdev(likelihoods) / math.sqrt(len(likelihoods)),
            "draws": [
                {"draw": draw, **(v._asdict() if isinstance(v, Counted) else {"failure": v})}
                for draw, v in self.verdicts.items()
            ],
        }


def winner(
    evaluate: Evaluator,
    ranked: Sequence[tuple[float, ...]],
    holder: tuple[float, ...] | None,
    *,
    finalists: int,
    draws: Sequence[int],
) -> Finalist:
    """The best on `draws` of the first of `ranked`, and of the `holder` of an earlier result."""
    for first in range(0, ROUNDS * finalists, finalists):
        points = list(dict.fromkeys([*([holder] if holder else []), *ranked[first : first + finalists]]))
        if eligible := [each for each in _score(evaluate, points, draws) if each.may_win]:
            return max(eligible, key=lambda each: each.rank)
    raise Error(
        "on most fresh draws, the best models of the search fail or lack most of the measured entries: "
        "give the model more bodies, or change the bounds"
    )


def _score(evaluate: Evaluator, points: Sequence[tuple[float, ...]], draws: Sequence[int]) -> list[Finalist]:
    trials = [Trial(point, draw) for point in points for draw in draws]
    verdicts = iter(evaluate.verdicts(trials, "Fresh draws"))
    return [Finalist(point, {draw: next(verdicts) for draw in draws}) for point in points]
