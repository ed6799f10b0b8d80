"""An N-body fit: differential evolution on one draw of the bodies, and then the finals on fresh ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from starstream.errors import Error
from starstream.fit import finals, results
from starstream.fit.evaluator import Evaluator
from starstream.fit.folder import Folder
from starstream.fit.optimisers import Candidate, evolve
from starstream.fit.problems import SimulatedProblem
from starstream.fit.space import Axes, Parameter, given_start, starting_point
from starstream.fit.verdict import Counted, may_win

LIMITS = {
    "population": (5, 100_000),
    "generations": (0, 100_000),
    "finalists": (1, 100_000),
    "draws": (2, 100_000),
    "draw": (0, 2**31),
}
"""Of the search's whole numbers."""


@dataclass(frozen=True)
class NbodySearch:
    """The fields are the flags of `starstream-fit nbody`, and the keywords of `starstream.fit`."""

    population: int | None = None
    generations: int = 30
    tolerance: float = 0.0
    finalists: int = 4
    draws: int = 8
    draw: int = 0
    seed: int = 1

    def run(
        self, problem: SimulatedProblem, parameters: Sequence[Parameter], evaluate: Evaluator, folder: Folder
    ) -> tuple[dict[str, Any], bool]:
        """The folder's result, and whether it is new."""
        rival = folder.rival(parameters)
        ranked = self._evolve(parameters, evaluate)
        # The earlier winner competes, and on no fewer draws than it won on.
        holder = tuple(results.values(rival).values()) if rival else None
        earlier_draws = [each["draw"] for each in rival["draws"]] if rival else []
        draws = [self.draw + 1 + k for k in range(max(self.draws, len(earlier_draws)))]
        best = finals.winner(evaluate, ranked, holder, finalists=self.finalists, draws=draws)
        if (
            rival
            and (best.point, draws) == (holder, earlier_draws)
            and evaluate.record.evaluations < rival["evaluations"]
        ):
            return rival, False
        result = {
            "command": problem.command(best.point, best.typical_draw, folder.model),
            **evaluate.record.effort(),
            **results.describe(parameters, Candidate(np.array(best.point), best.mean), None),
            **best.describe(),
        }
        folder.store(result, rival)
        return result, True

    def _evolve(self, parameters: Sequence[Parameter], evaluate: Evaluator) -> list[tuple[float, ...]]:
        """The points that the search has met and that may win, the best first."""
        record = evaluate.record
        ranked = self._explore(parameters, evaluate, self.population or 8 * sum(p.free for p in parameters))
        record.require_success()
        verdict = record.journal[ranked[0], self.draw]
        if isinstance(verdict, Counted) and verdict.mostly_empty:
            raise Error(
                f"every model lacks most of the data's {verdict.measured_entries} measured entries, and the "
                f"fullest has no value in {verdict.empty_entries}: give the model more bodies, "
                "or change the bounds"
            )
        return [point for point in ranked if may_win(record.journal[point, self.draw])]

    def _explore(
        self, parameters: Sequence[Parameter], evaluate: Evaluator, population: int
    ) -> list[tuple[float, ...]]:
        """The points that it has met, the best first."""
        merits: dict[tuple[float, ...], float] = {}

        def note(generation: list[Candidate]) -> None:
            merits.update((tuple(point.tolist()), merit) for point, merit in generation)
            evaluate.record.advance()

        evaluate.record.begin("Generations", self.generations + 1)
        evolve(
            evaluate,
            Axes(parameters, starting_point(parameters)),
            np.random.default_rng(self.seed),
            population=population,
            generations=self.generations,
            start=given_start(parameters),
            tolerance=self.tolerance,
            after_generation=note,
        )
        return sorted(merits, key=merits.__getitem__, reverse=True)
