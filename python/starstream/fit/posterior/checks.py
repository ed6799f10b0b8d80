"""Fresh runs of the best model: its score, and whether more bodies would change the posterior."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from starstream._common import Floats
from starstream.fit.posterior.findings import Check
from starstream.fit.posterior.inference import Inference
from starstream.fit.posterior.rounds import MOST_ROUNDS, Box, Plan, draw_of
from starstream.fit.posterior.stock import Stock
from starstream.fit.verdict import Trial
from starstream.histogram import Histogram, match


class Checks:
    """Making one makes the runs.

    Runs with changes are compared with unchanged ones, since the emulator's own error at that one place would
    pass for the changes' effect.
    """

    def __init__(self, stock: Stock, box: Box, best: Floats, plan: Plan) -> None:
        def fill(runs: int, changes: Mapping[str, float], stage: str) -> list[Trial]:
            changed, draws = box.changed(changes), (draw_of(MOST_ROUNDS + 1, index) for index in range(runs))
            return stock.fill([changed.trial(best, draw) for draw in draws], stage)

        self._stock, self._box, self._best, self._plan = stock, box, best, plan
        self._trials = [fill(each.runs, each.changes, f"Check {k + 1}") for k, each in enumerate(plan.check)]
        if any(each.changes for each in plan.check):
            self._control = fill(max(each.runs for each in plan.check), {}, "Control")

    def findings(self, data: Histogram, inference: Inference, known: NDArray[np.bool_]) -> list[Check]:
        def mean(trials: list[Trial]) -> Floats:
            values = self._stock.table(self._box, trials).values[:, known]
            return np.asarray(np.ma.masked_invalid(values).mean(axis=0).filled(np.nan))

        checks = []
        for plan, trials in zip(self._plan.check, self._trials, strict=True):
            models = filter(None, map(self._stock.histogram, trials))
            scores = [match(data, model, self._stock.probe.terms) for model in models]
            reference = mean(self._control) if plan.changes else inference.emulated(self._best)
            shifts = inference.shifts(reference, mean(trials), np.random.default_rng([self._plan.seed, 5]))
            checks.append(Check(plan, scores, shifts))
        return checks
