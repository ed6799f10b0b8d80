"""Likelihoods for the searches: from the journal where it has them, and else from the workers."""

import contextlib
import itertools
import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from queue import SimpleQueue
from threading import Event, Lock
from typing import Any, TypeVar

import numpy as np
from tqdm import tqdm

from starstream._common import Floats
from starstream.batch import Cancelled
from starstream.errors import Error
from starstream.fit.journal import Journal
from starstream.fit.verdict import Trial, Verdict, likelihood_of, may_win, merit
from starstream.fit.workers import Worker

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def _without_numbers(message: str) -> str:
    return re.sub(r"[-+]?\d[\d.e+-]*", "0", message)


def commonest_causes(failures: Counter[str]) -> dict[str, int]:
    """The messages with their counts, the commonest first. One stands for all that differ from it only in
    numbers."""
    alike: dict[str, list[str]] = {}
    for message in sorted(failures):
        alike.setdefault(_without_numbers(message), []).append(message)
    counts = {messages[0]: sum(failures[m] for m in messages) for messages in alike.values()}
    return dict(Counter(counts).most_common())


class Record:
    """The journal, the counts and the progress bar, which all of a fit's threads share."""

    def __init__(self, journal: Journal, stop: Event, quiet: bool) -> None:
        self.journal = journal
        self.stop = stop
        self.lock = Lock()
        self.evaluations = 0
        self.failures: Counter[str] = Counter()
        """By the message, with 0 for each number in it."""
        self._examples: dict[str, str] = {}
        self._best = -math.inf
        layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
        self.bar = tqdm(total=1, disable=quiet, bar_format=layout, miniters=0, mininterval=0.5, delay=0.5)

    def begin(self, stage: str, parts: int) -> None:
        """Starts the bar anew, for a stage that will call `advance` so many times."""
        with self.lock:
            self.bar.set_description_str(stage, refresh=False)
            self.bar.n = self.bar.last_print_n = 0
            self.bar.total = max(parts, 1)

    def advance(self, parts: int = 1) -> None:
        with self.lock:
            self.bar.update(parts)

    def finish(self) -> None:
        self.bar.n = self.bar.total or 0

    def causes(self) -> dict[str, int]:
        return commonest_causes(Counter({self._examples[kind]: n for kind, n in self.failures.items()}))

    def effort(self) -> dict[str, Any]:
        """Its part of a result."""
        return {
            "evaluations": self.evaluations,
            "failures": self.failures.total(),
            "failure_causes": self.causes(),
        }

    def require_success(self) -> None:
        if self.failures.total() == self.evaluations:
            raise Error(f"all {self.evaluations} evaluations failed; one said: {next(iter(self.causes()))}")

    def count(self, verdicts: Sequence[Verdict]) -> None:
        with self.lock:
            self.evaluations += len(verdicts)
            for message in (verdict for verdict in verdicts if isinstance(verdict, str)):
                kind = _without_numbers(message)
                self.failures[kind] += 1
                self._examples[kind] = min(message, self._examples.get(kind, message))
            self._best = max([self._best, *map(likelihood_of, filter(may_win, verdicts))])
            summary = (
                f"best {self._best:.10g}, {self.evaluations} evaluations, {self.failures.total()} failed"
            )
            self.bar.set_postfix_str(summary, refresh=False)
            self.bar.update(0)


class Evaluator:
    """Maps rows of parameters to their merits, with -inf for a failure. No answer depends on the workers.

    `draw` is that of an N-body search.
    """

    def __init__(self, workers: Sequence[Worker], record: Record, draw: int) -> None:
        self._draw = draw
        self._workers = workers
        self.record = record

    def __call__(self, points: Floats | Sequence[Floats]) -> Floats:
        trials = [Trial(tuple(row), self._draw) for row in np.asarray(points).tolist()]
        return np.array([merit(verdict) for verdict in self.verdicts(trials)])

    def verdicts(self, trials: Sequence[Trial], stage: str | None = None) -> list[Verdict]:
        """Each is journalled as it ends. With a `stage`, the progress bar follows these trials alone."""
        record = self.record
        if record.stop.is_set():
            raise Cancelled
        repeats = Counter(trials)
        if stage:
            record.begin(stage, len(trials))

        def count(trial: Trial) -> None:
            record.count([record.journal[trial]] * repeats[trial])
            if stage:
                record.advance(repeats[trial])

        def keep(trial: Trial, verdict: Verdict) -> None:
            with record.lock:
                record.journal.add([trial.point], [verdict], trial.draw)
            count(trial)

        new = []
        for trial in repeats:
            if trial in record.journal:
                count(trial)
            else:
                new.append(trial)
        self.share_out(new, keep)
        return [record.journal[trial] for trial in trials]

    def share_out(self, trials: Sequence[Trial], report: Callable[[Trial, Verdict], None]) -> None:
        """Evaluates without the journal. A worker that is free takes the next trials, up to an even share."""
        waiting, lock = iter(trials), Lock()
        share = math.ceil(len(trials) / len(self._workers))

        def work(team: Evaluator, _: int) -> None:
            worker = team._workers[0]
            while not self.record.stop.is_set():
                with lock:
                    taken = list(itertools.islice(waiting, min(worker.list_length, share)))
                if not taken:
                    return
                with contextlib.closing(worker(taken)) as found:
                    for index, verdict in found:
                        report(taken[index], verdict)
            raise Cancelled

        self.each(work, range(min(len(trials), len(self._workers))))

    def each(self, task: Callable[["Evaluator", Item], Answer], items: Sequence[Item]) -> list[Answer]:
        """Runs `task` for each item, side by side, each with its share of the workers."""
        teams = min(len(items), len(self._workers))
        if teams <= 1:
            return [task(self, item) for item in items]
        idle: SimpleQueue[Evaluator] = SimpleQueue()
        for team in range(teams):
            idle.put(Evaluator(self._workers[team::teams], self.record, self._draw))

        def run(item: Item) -> Answer:
            evaluator = idle.get()
            try:
                return task(evaluator, item)
            finally:
                idle.put(evaluator)

        with ThreadPoolExecutor(teams) as pool:
            try:
                futures = [pool.submit(run, item) for item in items]
                done, _ = wait(futures, return_when=FIRST_EXCEPTION)
                errors = [error for future in done if (error := future.exception())]
                if errors:
                    raise min(errors, key=lambda error: isinstance(error, Cancelled))
            except BaseException:
                self.record.stop.set()
                raise
        return [future.result() for future in futures]


@contextlib.contextmanager
def evaluating(
    journal: Journal, workers: Sequence[Worker], stop: Event, *, draw: int, quiet: bool
) -> Iterator[Evaluator]:
    """An evaluator for one fit, at whose end the journal and the progress bar are closed."""
    with contextlib.closing(journal):
        if len(journal) and not quiet:
            print(f"The journal holds {len(journal)} evaluations, which are not repeated", file=sys.stderr)
        record = Record(journal, stop, quiet)
        with contextlib.closing(record.bar):
            yield Evaluator(workers, record, draw)
            record.finish()
