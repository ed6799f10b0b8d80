"""Who evaluates: threads of this process, or the ranks of `mpirun`."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event, Lock
from typing import Any, Protocol, TypeAlias

from starstream import _core
from starstream._common import FileGuard
from starstream.engine import Engine
from starstream.errors import DivergenceError, Error, FileConflictError, InputError
from starstream.fit.inputs import content
from starstream.fit.problems import Function, Problem
from starstream.fit.verdict import Verdict

_LAUNCHER_VARIABLES = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK")


class Worker(Protocol):
    def __call__(self, points: Sequence[Sequence[float]], draw: int) -> list[Verdict]: ...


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
        self._function: Function = problem.load(engine, files, stop)

    def __call__(self, points: Sequence[Sequence[float]], draw: int) -> list[Verdict]:
        return [self._verdict(point, draw) for point in points]

    def _verdict(self, point: Sequence[float], draw: int) -> Verdict:
        # A fault of a device or an output says nothing of the point, and must not stand in the journal.
        try:
            return self._function(point, draw)
        except FileConflictError:
            raise
        except (InputError, DivergenceError) as error:
            return str(error)


def local_workers(
    problem: Problem, hardware: Hardware, count: int | None, files: FileGuard, stop: Event
) -> list[Worker]:
    """By default one for each GPU, or else as many as the cores hold."""
    count = count or len(hardware.gpus()) or max(1, _core.available_cores() // (hardware.threads or 1))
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
        for rank in others:
            self._world.send((problem, hardware), rank)
        return [own, *(_RemoteWorker(self, rank, _Exchange(files)) for rank in others)]

    def serve(self) -> None:
        """On the other ranks: answers rank 0 until it dismisses them."""
        if (task := self._receive(0)) is None:
            return
        problem, hardware = task
        worker, files = None, FileGuard(pin_all=True)
        exchange = _Exchange(files)
        while (request := self._receive(0)) is not None:
            try:
                incoming, points, draw = request
                exchange.receive(incoming)
                worker = worker or LocalWorker(problem, hardware.engine(*self._place), files, Event())
                self._world.send((worker(points, draw), exchange.outgoing()), 0)
            except Exception as error:
                self._world.send(Error(f"rank {self._world.Get_rank()}: {error}"), 0)

    def dismiss(self) -> None:
        for rank in range(1, self._world.Get_size()):
            self._world.send(None, rank)

    def ask(self, rank: int, request: Any) -> Any:
        with self._lock:
            self._world.send(request, rank)
        return self._receive(rank)

    def _receive(self, rank: int) -> Any:
        """MPI's own wait spins, and would take a core from the work. This one adds a twentieth at most."""
        began = time.monotonic()
        while True:
            with self._lock:
                if self._world.iprobe(rank):
                    return self._world.recv(source=rank)
            time.sleep(min(1e-4 + (time.monotonic() - began) / 20, 0.02))


@dataclass(frozen=True)
class _RemoteWorker:
    ranks: Ranks
    rank: int
    exchange: _Exchange

    def __call__(self, points: Sequence[Sequence[float]], draw: int) -> list[Verdict]:
        answer = self.ranks.ask(self.rank, (self.exchange.outgoing(), points, draw))
        if isinstance(answer, Error):
            raise answer
        verdicts, incoming = answer
        self.exchange.receive(incoming)
        return list(verdicts)
