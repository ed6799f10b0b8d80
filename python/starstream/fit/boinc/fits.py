"""The fits, on volunteers."""

import contextlib
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from starstream._common import FileGuard, Floats
from starstream.fit import finals
from starstream.fit.boinc.applications import ScoredStripe, ScoredWorkunit
from starstream.fit.boinc.demand import EachOf
from starstream.fit.boinc.dispatcher import Dispatcher
from starstream.fit.boinc.evolution import Evolution
from starstream.fit.boinc.ledger import Job
from starstream.fit.boinc.venue import Venue
from starstream.fit.evaluator import Evaluator, Record
from starstream.fit.nbody_search import NbodySearch
from starstream.fit.problems import SeparationProblem, WorkunitProblem
from starstream.fit.space import Parameter, given_start
from starstream.fit.verdict import Trial, Verdict


class Volunteers(Evaluator):
    def __init__(self, dispatcher: Dispatcher[Verdict], record: Record, draw: int) -> None:
        super().__init__([], record, draw)
        self._dispatcher = dispatcher

    def share_out(self, trials: Sequence[Trial], report: Callable[[Trial, Verdict], None]) -> None:
        demand = EachOf(trials)

        def take(job: Job, verdict: Verdict) -> None:
            if demand.wants(job):
                demand.missing.remove(job.trial)
                report(job.trial, verdict)

        self._dispatcher.meet(demand, lambda answers: self._store(answers, take), self.record.stop)

    def evolve(self, parameters: Sequence[Parameter], **settings: Any) -> Evolution:
        """Returns it when it has ended."""
        evolution = Evolution(parameters, self.record, draw=self._draw, **settings)
        self._dispatcher.meet(
            evolution, lambda answers: self._store(answers, evolution.tell), self.record.stop
        )
        return evolution

    def stripe_starts(
        self, parameters: Sequence[Parameter], options: Namespace, generations: int
    ) -> list[Floats]:
        """The evolved models from which to climb. A climb has too many steps to wait for hosts at each."""
        population = options.population or 8 * sum(p.free for p in parameters)
        evolution = self.evolve(
            parameters, population=population, generations=generations, tolerance=0, seed=options.seed, keep=1
        )
        self.record.require_success()
        best = evolution.population.best_points()[: max(options.restarts, 1)]
        return best if (start := given_start(parameters)) is None else [*best, start]

    def _store(self, answers: Sequence[tuple[Job, Verdict]], then: Callable[[Job, Verdict], None]) -> None:
        """Journals whatever is new, also if the stage that asked for it is over."""
        journal = self.record.journal
        for job, verdict in answers:
            if job.trial not in journal:
                journal.add([job.trial.point], [verdict], job.trial.draw, job.member)
                then(job, verdict)
        journal.sync()


@dataclass(frozen=True)
class AsynchronousSearch(NbodySearch):
    def _explore(
        self, parameters: Sequence[Parameter], evaluate: Evaluator, population: int
    ) -> list[tuple[float, ...]]:
        assert isinstance(evaluate, Volunteers)
        return evaluate.evolve(
            parameters,
            population=population,
            generations=self.generations,
            tolerance=self.tolerance,
            seed=self.seed,
            keep=finals.ROUNDS * self.finalists,
        ).best_points()


@contextlib.contextmanager
def volunteers_for(
    venue: Venue,
    problem: WorkunitProblem | SeparationProblem,
    parameters: Sequence[Parameter],
    files: FileGuard,
    record: Record,
    draw: int,
) -> Iterator[Volunteers]:
    application = (
        ScoredWorkunit(problem, files)
        if isinstance(problem, WorkunitProblem)
        else ScoredStripe(problem, files)
    )
    with venue.dispatching(application, problem.identity(files), [p.name for p in parameters]) as dispatcher:
        yield Volunteers(dispatcher, record, draw)
