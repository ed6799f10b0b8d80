"""A posterior's progress, and the work that all cores share."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from starstream import _core
from starstream.fit.posterior.entries import Table

Answer = TypeVar("Answer")

_MOCKS_IN_A_TASK = 5


def allowed_cores(workers: int | None, threads: int | None) -> int:
    """Those that the runs would keep busy on a CPU."""
    return min(workers * threads, _core.available_cores()) if workers and threads else _core.available_cores()


@contextlib.contextmanager
def on_cores(count: int) -> Iterator[None]:
    """A process for each core. Threads gain nothing on such small matrices, and would change their bits."""
    with (
        threadpool_limits(1),
        parallel_config("loky", n_jobs=count, inner_max_num_threads=1, max_nbytes=None),
    ):
        yield


@dataclass(frozen=True)
class Progress:
    quiet: bool = True

    def say(self, stage: str) -> None:
        if not self.quiet:
            tqdm.write(stage, file=sys.stderr)

    def bar(self, items: Iterable[Any] | None, stage: str, total: int, unit: str, done: int = 0) -> Any:
        return tqdm(items, stage, total, initial=done, unit=unit, disable=self.quiet, mininterval=0.5)

    def each_mock(self, task: Callable[[int, Table], Answer], mocks: Table, stage: str) -> list[Answer]:
        """The task's answer for each row's number and row."""
        calls = (delayed(task)(row, mocks[row]) for row in range(len(mocks)))
        answers = Parallel(return_as="generator", batch_size=_MOCKS_IN_A_TASK)(calls)
        return list(self.bar(answers, stage, len(mocks), "mock"))
