"""A posterior's runs, on volunteers."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from threading import Event
from typing import Any

import numpy as np

from starstream._common import FileGuard
from starstream.engine import Engine
from starstream.errors import InputError
from starstream.fit.boinc.applications import WorkunitApplication
from starstream.fit.boinc.demand import EachOf
from starstream.fit.boinc.ledger import Job
from starstream.fit.boinc.reports import FaultyReport, require_fields
from starstream.fit.boinc.venue import Venue
from starstream.fit.posterior.entries import entries_of, tabulate
from starstream.fit.posterior.runs import BankProblem, Binned, Probe, Run, Source, binned
from starstream.fit.problems import WorkunitProblem
from starstream.fit.verdict import Trial

_BYTES_PER_BIN = 500
"""A histogram's row has under 20 numbers, of some 20 characters each."""


class BinnedWorkunit(WorkunitApplication[Binned]):
    def __init__(self, problem: WorkunitProblem, probe: Probe, files: FileGuard) -> None:
        super().__init__(problem, files)
        self._data = probe.data
        self._entries = entries_of(probe.data, probe.terms)
        self.report_bytes += _BYTES_PER_BIN * probe.data.lambda_.size

    def command(self) -> str:
        return f"{super().command()} --report-histograms"

    def _success(self, record: dict[str, Any]) -> Binned:
        """A bank keeps a histogram for good, so it takes only one that a posterior can read."""
        require_fields(record, likelihood=float, measured_entries=int, empty_entries=int, histogram=str)
        try:
            run = binned(record["histogram"].encode("ascii").decode())
            model = run.histogram()
            if model.lambda_.shape != self._data.lambda_.shape:
                raise FaultyReport("a histogram does not have the data's bins")
            tabulate(self._entries, self._data, np.zeros((1, 0)), [model])
        except (InputError, UnicodeError):
            raise FaultyReport("a histogram is malformed") from None
        return run

    def _load(self, engine: Engine, stop: Event) -> Any:
        return BankProblem(self._problem).load(engine, self._files, stop)


@contextlib.contextmanager
def volunteer_source(
    venue: Venue, problem: WorkunitProblem, probe: Probe, files: FileGuard, stop: Event
) -> Iterator[Source]:
    """It answers every trial, so the bank is that of a local search. A slow host's runs go to another."""
    with venue.dispatching(BinnedWorkunit(problem, probe, files), problem.identity(files), []) as dispatcher:

        def source(trials: Sequence[Trial], report: Callable[[Trial, Run], None]) -> None:
            demand = EachOf(trials)

            def deliver(answers: Sequence[tuple[Job, Run]]) -> None:
                for job, run in answers:
                    report(job.trial, run)
                    demand.missing.discard(job.trial)

            dispatcher.meet(demand, deliver, stop)

        yield source
