"""What a stage of a search asks of the volunteers."""

from collections.abc import Container, Sequence
from typing import Protocol

from starstream.fit.boinc.ledger import Job
from starstream.fit.verdict import Trial


class Demand(Protocol):
    @property
    def met(self) -> bool: ...

    @property
    def breadth(self) -> int:
        """The runs that may be out at once, at the height of the stage."""

    @property
    def window(self) -> int:
        """The runs that may be out now, besides the overdue."""

    def wants(self, job: Job) -> bool: ...

    def next_job(self, out: Container[Trial]) -> Job | None:
        """One whose trial is neither answered nor `out`. None if there is none for now."""


class EachOf:
    """Wants an answer for every trial of a list."""

    def __init__(self, trials: Sequence[Trial]) -> None:
        self.missing = set(trials)
        self.breadth = self.window = len(self.missing)
        self._unasked = iter(dict.fromkeys(trials))

    @property
    def met(self) -> bool:
        return not self.missing

    def wants(self, job: Job) -> bool:
        return job.trial in self.missing

    def next_job(self, out: Container[Trial]) -> Job | None:
        return next(
            (Job(trial) for trial in self._unasked if trial in self.missing and trial not in out), None
        )
