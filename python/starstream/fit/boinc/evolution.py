"""The demand of an asynchronous evolution, which the journal lets a restarted fit rebuild."""

import heapq
from collections.abc import Container, Sequence

import numpy as np

from starstream.fit.boinc.ledger import Job
from starstream.fit.evaluator import Record
from starstream.fit.population import Population
from starstream.fit.space import Axes, Parameter, given_start, starting_point
from starstream.fit.verdict import Trial, Verdict, merit

_POPULATIONS_OUT = 2
"""The runs that are out are made without knowing of each other. With two populations of them, an evolution
gains as much from a run as a local fit's does, and with more it gains less."""

_MOST_REPEATS = 1000
"""A population that proposes only known points so many times in a row has collapsed."""


class Evolution:
    """Ends when `population` × (`generations` + 1) runs are back, whichever they are."""

    def __init__(
        self,
        parameters: Sequence[Parameter],
        record: Record,
        *,
        population: int,
        generations: int,
        tolerance: float,
        draw: int,
        seed: int,
        keep: int,
    ) -> None:
        axes = Axes(parameters, starting_point(parameters))
        self.population = Population(axes, population, seed, given_start(parameters))
        self._parameters = parameters
        self._record = record
        self._tolerance = tolerance
        self._draw = draw
        self._keep = keep
        self._best: list[tuple[float, tuple[float, ...]]] = []
        self._left = population * (generations + 1)
        self.breadth = min(_POPULATIONS_OUT * population, self._left)
        self.met = False

        record.begin("Runs", self._left)
        start = Trial(tuple(self.population.founders[0].tolist()), draw)
        start_is_foreign = start in record.journal  # from a fit on this machine
        for (point, verdict, its_draw), member in record.journal.of_evolution():
            job = Job(Trial(tuple(point), its_draw), member)
            start_is_foreign &= job.trial != start
            self.tell(job, verdict)
        if start_is_foreign:
            self._consider(0, start, record.journal[start])
        self._founders = list(enumerate(self.population.founders))[::-1]
        self._proposed = len(record.journal)
        self._random = np.random.default_rng([seed, self._proposed])

    @property
    def window(self) -> int:
        """Towards the end there are runs to spare, so that the slowest are not needed."""
        return min(self.breadth, self._left + self.breadth // 2)

    def best_points(self) -> list[tuple[float, ...]]:
        """The `keep` best of all that it has been told, the best first."""
        return [point for _, point in sorted(self._best, reverse=True)]

    def wants(self, job: Job) -> bool:
        point, draw = job.trial
        within = all(p.low <= value <= p.high for p, value in zip(self._parameters, point, strict=True))
        return not self.met and job.member is not None and draw == self._draw and within

    def tell(self, job: Job, verdict: Verdict) -> None:
        """Call it once for each new line of the journal."""
        if job.member is None or not self.wants(job):
            return
        self._record.count([verdict])
        self._record.advance()
        self._consider(job.member % len(self.population), job.trial, verdict)
        self._left -= 1
        self.met = self._left == 0 or self.population.has_converged(self._tolerance)

    def _consider(self, member: int, trial: Trial, verdict: Verdict) -> None:
        self.population.tell(member, np.array(trial.point), merit(verdict))
        entry = merit(verdict), trial.point
        if len(self._best) < self._keep:
            if entry not in self._best:
                heapq.heappush(self._best, entry)
        elif entry > self._best[0] and entry not in self._best:
            heapq.heapreplace(self._best, entry)

    def next_job(self, out: Container[Trial]) -> Job | None:
        repeats = 0
        while repeats < _MOST_REPEATS:
            if self._founders:
                member, point = self._founders.pop()
            else:
                member = self._proposed % len(self.population)
                point = self.population.propose(member, self._random)
                self._proposed += 1
            trial = Trial(tuple(point.tolist()), self._draw)
            if trial not in out and trial not in self._record.journal:
                return Job(trial, member)
            repeats += not self._founders
        self.met = True
        return None
