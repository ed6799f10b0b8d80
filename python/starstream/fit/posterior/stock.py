"""The runs that a posterior uses: from the bank where it has them, and else made and put there."""

from collections import Counter
from collections.abc import Sequence
from threading import Lock

import numpy as np

from starstream.errors import Error
from starstream.fit.posterior.bank import Bank
from starstream.fit.posterior.entries import Entries, Table, entries_of, tabulate
from starstream.fit.posterior.findings import Effort
from starstream.fit.posterior.progress import Progress
from starstream.fit.posterior.rounds import Box
from starstream.fit.posterior.runs import Binned, Probe, Run, Source
from starstream.fit.verdict import Trial
from starstream.histogram import Histogram


class Stock:
    def __init__(self, bank: Bank, source: Source, probe: Probe, progress: Progress) -> None:
        self.bank, self.probe, self.progress = bank, probe, progress
        self.entries = self.entries_of(probe.data)
        self.effort = Effort()
        self._source = source
        self._used: dict[Trial, None] = {}

    def entries_of(self, data: Histogram) -> Entries:
        return entries_of(data, self.probe.terms)

    def fill(self, trials: Sequence[Trial], stage: str) -> list[Trial]:
        """Has the missing ones run, and returns those that the bank then holds."""
        missing, lock = {trial: None for trial in trials if trial not in self.bank}, Lock()
        with self.progress.bar(None, stage, len(trials), "run", len(trials) - len(missing)) as bar:

            def report(trial: Trial, run: Run) -> None:
                self.bank.add(trial, run)
                with lock:
                    if trial in missing:
                        del missing[trial]
                        self.effort.new_runs += 1
                        bar.update()

            if missing:
                self._source(list(missing), report)
        held = [trial for trial in trials if trial not in missing]
        causes = {trial: run for trial in held if isinstance(run := self.bank.get(trial), str)}
        if len(causes) == len(held):
            raise Error(f"all {len(held)} runs failed; one said: {next(iter(causes.values()), 'nothing')}")
        self.effort.failures += Counter(cause for trial, cause in causes.items() if trial not in self._used)
        self._used |= dict.fromkeys(held)
        self.effort.runs = len(self._used)
        return held

    def round(self, box: Box, trials: Sequence[Trial], stage: str) -> tuple[list[Trial], list[Trial]]:
        """Its own trials, and those of earlier rounds that are in its box too."""
        earlier = list(self._used)
        if earlier:
            inside = box.holds(np.array([trial.point for trial in earlier]))
            earlier = [trial for trial, held in zip(earlier, inside, strict=True) if held]
        failed = self.effort.failures.total()
        own = self.fill(trials, stage)
        failed = self.effort.failures.total() - failed
        self.effort.rounds.append({"runs": len(own), "failures": failed, "fixed": box.fixed})
        return own, earlier

    def histogram(self, trial: Trial) -> Histogram | None:
        run = self.bank.get(trial)
        return run.histogram() if isinstance(run, Binned) else None

    def table(self, box: Box, trials: Sequence[Trial]) -> Table:
        places = box.places(np.array([trial.point for trial in trials]))
        return tabulate(self.entries, self.probe.data, places, map(self.histogram, trials))
