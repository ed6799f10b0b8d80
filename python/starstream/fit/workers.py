"""Who evaluates: threads of this process, or the ranks of `mpirun`."""

import contextlib
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from threading import Event, Lock
from typing import Any, Protocol, TypeAlias

from starstream import _core
from starstream._common import FileGuard
from starstream.engine import Engine
from starstream.errors import Error, FileConflictError
from starstream.fit.inputs import content
from starstream.fit.problems import Problem, Verdicts
from starstream.fit.verdict import Trial

_LAUNCHER_VARIABLES = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK")


class Worker(Protocol):
    @property
    def list_length(self) -> int:
        """The most trials that it gains from taking at once."""

    def __call__(self, trials: Sequence[Trial]) -> Verdicts: ...


@dataclass(frozen=True)
class Hardware:
    """The flags that say where to compute."""

    backend: str
    device: int | None
    platform: int | None
    threads: int | None

    def gpus(self) -> list[int]:
        chosen = os.environ.get("STARSTREAM_DEVICE")
        found = Engine(self.backend, device=self.device, platform=self.platform, threads=1).gpus()
        return found[:1] if chosen else found

    def engine(self, index: int, workers: int) -> Engine:
        """That of one of a machine's workers. They share its cores, and take its GPUs in turn."""
        gpus = self.gpus()
        return Engine(
            self.backend,
            device=gpus[index % len(gpus)] if len(gpus) > 1 else self.device,
            platform=self.platform,
            threads=self.threads or max(1, _core.available_cores() // workers),
        )


class LocalWorker:
    """Evaluates in the calling thread, which the libraries free of the GIL."""

    def __init__(self, problem: Problem, engine: Engine, files: FileGuard, stop: Event) -> None:
        self._function = problem.load(engine, files, stop)
        self.list_length = problem.list_length(bool(engine.gpus()))

    def __call__(self, trials: Sequence[Trial]) -> Verdicts:
        return self._function(trials)


def local_workers(
    problem: Problem, hardware: Hardware, count: int | None, files: FileGuard, stop: Event
) -> list[Worker]:
    """By default two for each GPU, or else as many as the cores hold.

    One worker's batch keeps a GPU busy while the other's is being set up or is running out.
    """
    count = count or 2 * len(hardware.gpus()) or max(1, _core.available_cores() // (hardware.threads or 1))
    return [LocalWorker(problem, hardware.engine(index, count), files, stop) for index in range(count)]


_Files: TypeAlias = list[tuple[str, str, bytes | None]]
"""The path, role and content of each."""


class _Exchange:
    """One end of the link by which two ranks come to hold the same inputs, whichever of them read one."""

    def __init__(self, files: FileGuard) -> None:
        self._files = files
        self._shared: set[str] = set()

    def outgoing(self) -> _Files:
        """The files that the other end lacks."""
        roles = {os.fsdecode(path): role for path, role, _ in self._files.inputs()}
        new = [path for path in roles if path not in self._shared]
        self._shared.update(new)
        return [(path, roles[path], content(self._files, path, roles[path])) for path in new]

    def receive(self, incoming: _Files) -> None:
        held = {os.fsdecode(path) for path, _, _ in self._files.inputs()} if incoming else set()
        for path, role, theirs in incoming:
            if path not in held:
                self._files.pin(path, role, theirs)
            elif content(self._files, path, role) != theirs:
                raise FileConflictError(f"{path} has changed during the fit, or differs between machines")
            self._shared.add(path)


class Ranks:
    """The processes of `mpirun`. Rank 0 runs the search, and every rank evaluates."""

    @staticmethod
    def launched() -> bool:
        return any(name in os.environ for name in _LAUNCHER_VARIABLES)

    def __init__(self) -> None:
        try:
            from mpi4py import MPI
        except ImportError:
            raise Error("a fit under mpirun needs mpi4py: pip install mpi4py") from None
        self._world = MPI.COMM_WORLD
        if MPI.Query_thread() < MPI.THREAD_SERIALIZED:
            raise Error("this MPI library cannot be called from threads")
        machine = self._world.Split_type(MPI.COMM_TYPE_SHARED)
        self._place = (machine.Get_rank(), machine.Get_size())
        self._lock = Lock()
        self.leads = self._world.Get_rank() == 0

    def workers(self, problem: Problem, hardware: Hardware, files: FileGuard, stop: Event) -> list[Worker]:
        """On rank 0: has each rank load the problem."""
        others = range(1, self._world.Get_size())
        own = LocalWorker(problem, hardware.engine(*self._place), files, stop)
        remote = [_RemoteWorker(self, rank, _Exchange(files)) for rank in others]
        for worker in remote:
            worker.send((problem, hardware))
        # Every answer is taken before one is raised, or the rank that sends it might never end.
        for worker, answer in zip(remote, [self.receive(rank) for rank in others], strict=True):
            if isinstance(answer, Error):
                raise answer
            worker.list_length = answer
        return [own, *remote]

    def serve(self) -> None:
        """On the other ranks: answers rank 0 until it dismisses them. An error takes an answer's place."""
        if (request := self.receive(0)) is None:
            return
        files = FileGuard(pin_all=True)
        exchange = _Exchange(files)
        with self._reporting_errors():
            incoming, (problem, hardware) = request
            exchange.receive(incoming)
            worker = LocalWorker(problem, hardware.engine(*self._place), files, Event())
            self.send(0, worker.list_length)
        while (request := self.receive(0)) is not None:
            with self._reporting_errors():
                incoming, trials = request
                exchange.receive(incoming)
                for found in worker(trials):
                    self.send(0, (exchange.outgoing(), found))

    @contextlib.contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.send(0, Error(f"rank {self._world.Get_rank()}: {error}"))

    def dismiss(self) -> None:
        for rank in range(1, self._world.Get_size()):
            self._world.send(None, rank)

    def send(self, rank: int, message: Any) -> None:
        with self._lock:
            self._world.send(message, rank)

    def receive(self, rank: int) -> Any:
        """MPI's own wait spins, and would take a core from the work. This one adds a twentieth at most."""
        began = time.monotonic()
        while True:
            with self._lock:
                if self._world.iprobe(rank):
                    return self._world.recv(source=rank)
            time.sleep(min(1e-4 + (time.monotonic() - began) / 20, 0.02))


@dataclass
class _RemoteWorker:
    ranks: Ranks
    rank: int
    exchange: _Exchange
    list_length: int = 1

    def send(self, request: Any) -> None:
        self.ranks.send(self.rank, (self.exchange.outgoing(), request))

    def __call__(self, trials: Sequence[Trial]) -> Verdicts:
        self.send(trials)
        answers = self._answers(len(trials))
        try:
            for incoming, found in answers:
                self.exchange.receive(incoming)
                yield found
        except (Exception, GeneratorExit):
            with contextlib.suppress(Error):
                for _ in answers:  # the rank would wait for ever to send them
                    pass
            raise

    def _answers(self, count: int) -> Iterator[Any]:
        for _ in range(count):
            if isinstance(answer := self.ranks.receive(self.rank), Error):
                raise answer
            yield answer
