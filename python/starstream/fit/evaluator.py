"""Likelihoods for the searches: from the journal where it has them, and else from the workers."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from queue import SimpleQueue
from threading import Event, Lock
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from starstream._common import Floats
from starstream.fit.journal import Journal
from starstream.fit.problems import Cancelled
from starstream.fit.workers import Worker

Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Record:
    """The journal, the counts and the progress bar, which all of a fit's threads share."""

    def __init__(self, journal: Journal, stop: Event, quiet: bool) -> None:
        self.journal = journal
        self.stop = stop
        self.lock = Lock()
        self.evaluations = 0
        self.failures = 0
        self.best = -math.inf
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

    def count(self, likelihoods: Sequence[float]) -> None:
        with self.lock:
            self.evaluations += len(likelihoods)
            self.failures += likelihoods.count(-math.inf)
            self.best = max([self.best, *likelihoods])
            summary = f"best {self.best:.10g}, {self.evaluations} evaluations, {self.failures} failed"
            self.bar.set_postfix_str(summary, refresh=False)
            self.bar.update(0)


class Evaluator:
    """Maps rows of parameters to likelihoods, with -inf for a failure. No answer depends on the workers.

    A worker gets up to `run_length` neighbouring rows at once. A stripe is faster for that, since it keeps
    the sums of the streams that stay as they were.
    """

    def __init__(self, workers: Sequence[Worker], record: Record, run_length: int) -> None:
        self._workers = workers
        self._run_length = run_length
        self.record = record

    def __call__(self, points: Floats | Sequence[Floats]) -> Floats:
        rows = np.asarray(points).tolist()
        if len(self._workers) == 1 or len(rows) == 1:
            size = self._run_length
            return np.array(
                [x for i in range(0, len(rows), size) for x in self._evaluate(rows[i : i + size])]
            )
        size = min(self._run_length, math.ceil(len(rows) / len(self._workers)))
        runs = [rows[i : i + size] for i in range(0, len(rows), size)]
        return np.concatenate(self.each(Evaluator.__call__, runs))

    def each(self, task: Callable[["Evaluator", Item], Answer], items: Sequence[Item]) -> list[Answer]:
        """Runs `task` for each item, side by side, each with its share of the workers."""
        teams = min(len(items), len(self._workers))
        if teams <= 1:
            return [task(self, item) for item in items]
        idle: SimpleQueue[Evaluator] = SimpleQueue()
        for team in range(teams):
            idle.put(Evaluator(self._workers[team::teams], self.record, self._run_length))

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

    def _evaluate(self, rows: list[list[float]]) -> list[float]:
        record = self.record
        if record.stop.is_set():
            raise Cancelled
        if new := [row for row in rows if record.journal.get(row) is None]:
            verdicts = self._workers[0](new)
            with record.lock:
                record.journal.add(new, verdicts)
        likelihoods = [x for row in rows if (x := record.journal.get(row)) is not None]
        record.count(likelihoods)
        return likelihoods
