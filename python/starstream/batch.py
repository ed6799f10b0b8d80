"""Running many models in one batch, while threads set up the next ones."""

import contextlib
import logging
import operator
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from threading import Event, Lock
from typing import Any, NamedTuple, TypeAlias

from starstream import _core
from starstream._loaded import Loaded
from starstream.engine import Engine, as_engine
from starstream.errors import DeviceError, Error, InputError
from starstream.model import Model
from starstream.outcome import Failure, Outcome, outcome_of
from starstream.workunit import Workunit

Loader: TypeAlias = Callable[[Engine | None], Loaded]
"""Sets a model up. It gets the engine only while that is idle."""

Runnable: TypeAlias = Model | Workunit | Callable[[], Model | Workunit]

_MOST_LOADING_THREADS = 8


class Cancelled(Exception):
    """The caller is ending, and the work in hand is not wanted."""


class _Arrival(NamedTuple):
    place: int
    model: Loaded | Error


class _Supply:
    """The models in the order in which their set-up ends. Only a few are held ahead of their turn."""

    def __init__(self, loaders: Iterable[Loader], count: int | None, engine: Engine) -> None:
        self._loaders = enumerate(loaders)
        self._lock = Lock()
        self._unasked = count
        self._threads = min(max(_core.available_cores() // 2, 1), _MOST_LOADING_THREADS)
        self._pool = ThreadPoolExecutor(self._threads, "starstream-loader")
        self._engine: Engine | None = engine
        self._pending: list[Future[_Arrival | None]] = []

    def take(self, block: bool) -> _Arrival | None:
        """None once there are no more, and without `block` also while none is ready."""
        if engine := self._engine:  # nothing is running yet, so the first has all of the engine's threads
            self._engine = None
            self._ask()
            first = self._next_loader()
            self._load_ahead()
            return self._load(first, engine)
        while done := wait(self._pending, None if block else 0, FIRST_COMPLETED).done:
            future = min(done, key=self._pending.index)
            self._pending.remove(future)
            if arrival := future.result():
                self._load_ahead()
                return arrival
            self._unasked = 0
        return None

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _ask(self) -> None:
        if self._unasked:
            self._unasked -= 1

    def _load_ahead(self) -> None:
        while self._unasked != 0 and len(self._pending) < 2 * self._threads:
            self._ask()
            self._pending.append(self._pool.submit(lambda: self._load(self._next_loader(), None)))

    def _next_loader(self) -> tuple[int, Loader] | None:
        with self._lock:
            return next(self._loaders, None)

    @staticmethod
    def _load(task: tuple[int, Loader] | None, engine: Engine | None) -> _Arrival | None:
        if task is None:
            return None
        place, loader = task
        try:
            return _Arrival(place, loader(engine))
        except Error as error:
            return _Arrival(place, _bare(error))


class _Running:
    """The models that are in the batch."""

    def __init__(self, engine: Engine, count: int | None) -> None:
        self._batch = _core.Batch(engine._native)
        self._members: dict[int, tuple[int, Loaded]] = {}
        self._to_come = count or 0
        self._work = 0
        """The steps of single bodies in all the models so far."""
        self._work_at_choice = -1

    def is_empty(self) -> bool:
        return not self._members

    def has_room(self) -> bool:
        return self.is_empty() or self._batch.has_room()

    def add(self, arrival: _Arrival) -> Error | None:
        """Returns the error of a model that cannot run."""
        place, model = arrival
        self._to_come = max(self._to_come - 1, 0)
        if isinstance(model, Error):
            return model
        try:
            self._members[self._batch.add(model.native, None)] = place, model
        except InputError as error:
            return _bare(error)
        # A few small models are not worth a GPU's start, so the choice is made again as the work grows.
        self._work += model.settings["count"] * model.settings["steps"]
        if len(self._members) == 1 and self._work > 4 * self._work_at_choice:
            self._batch.start(self._to_come or place)
            self._work_at_choice = self._work
        return None

    def advance(self) -> Iterator[tuple[int, Outcome | Error]]:
        """Steps for a moment, and gives up the models that have ended."""
        self._batch.advance(None, synchronise=False)
        for member in self._batch.ended():
            place, model = self._members.pop(member)
            found: Outcome | Error
            try:
                found = outcome_of(self._batch, member, model)
            except DeviceError:
                raise
            except Error as error:
                found = _bare(error)
            self._batch.remove(member)
            yield place, found


def _bare(error: Error) -> Error:
    """Without the traceback, whose frames would keep a model's bodies alive."""
    return error.with_traceback(None)


def completed(
    loaders: Iterable[Loader], count: int | None, engine: Engine, stop: Event | None = None
) -> Generator[tuple[int, Outcome | Error], None, None]:
    """Each model's place in the list and its outcome or error, as it ends. A DeviceError ends them all.

    `count` is the number of loaders, if that is known.
    """
    running = _Running(engine, count)
    with contextlib.closing(_Supply(loaders, count, engine)) as supply:
        while True:
            if stop and stop.is_set():
                raise Cancelled
            arrival = supply.take(block=running.is_empty()) if running.has_room() else None
            if arrival is None and running.is_empty():
                return
            if arrival is None:
                yield from running.advance()
            elif error := running.add(arrival):
                yield arrival.place, error


def _loader(item: Any) -> Loader:
    def load(engine: Engine | None) -> Loaded:
        model = item() if callable(item) else item
        if not isinstance(model, Model | Workunit):
            raise InputError(f"it is no Model or Workunit, but {model!r:.60}")
        return model._load(engine)

    return load


def run_each(
    models: Iterable[Runnable], *, backend: str | Engine = "auto"
) -> Generator[tuple[int, Outcome | Failure], None, None]:
    """As `run_many`, but yields each model's index and outcome as it ends, and keeps none of them."""
    if isinstance(models, str | bytes) or not isinstance(models, Iterable):
        raise InputError(f"the models must be a list or another iterable, not {type(models).__name__}")
    count = len(models) if isinstance(models, list | tuple) else None
    return _reported(completed(map(_loader, models), count, as_engine(backend)))


def _reported(
    runs: Generator[tuple[int, Outcome | Error], None, None],
) -> Generator[tuple[int, Outcome | Failure], None, None]:
    with contextlib.closing(runs):
        for index, found in runs:
            if isinstance(found, Error):
                logging.getLogger("starstream").warning("the model at index %d failed: %s", index, found)
            yield index, Failure(found) if isinstance(found, Error) else found


def run_many(models: Iterable[Runnable], *, backend: str | Engine = "auto") -> list[Outcome | Failure]:
    """The models' outcomes, in order, each with the bits of `run`. A GPU steps several at once.

    An entry is a Model, a Workunit, or a function without arguments that returns one. Threads set up the next
    few while the others run, so only those are in memory. A model that fails has a Failure in its place.
    """
    return [found for _, found in sorted(run_each(models, backend=backend), key=operator.itemgetter(0))]
