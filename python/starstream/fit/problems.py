"""What is fitted: small descriptions that can go to another rank, and become likelihood functions there."""

import contextlib
import dataclasses
import functools
import hashlib
import re
import shlex
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any, ClassVar, Protocol, TypeAlias

from starstream import _core
from starstream._common import FileGuard, read_text, to_word
from starstream.batch import Cancelled, Loader, completed
from starstream.engine import Engine
from starstream.errors import DivergenceError, Error, FileConflictError, InputError
from starstream.fit.space import Parameter, read_bounds
from starstream.fit.verdict import Counted, Trial, Verdict
from starstream.histogram import Histogram, Likelihood
from starstream.separation import ParameterFile, Stripe
from starstream.workunit import Workunit

Verdicts: TypeAlias = Generator[tuple[int, Verdict], None, None]
"""Each with the index of its trial, in the order in which they end."""

Function: TypeAlias = Callable[[Sequence[Trial]], Verdicts]


class Problem(Protocol):
    kind: ClassVar[str]
    model_file: ClassVar[str]

    def identity(self, files: FileGuard) -> dict[str, Any]:
        """What a journal and a result must share with this problem to be of use to it."""

    def list_length(self, has_gpu: bool) -> int:
        """The most trials that one worker gains from taking at once."""

    def load(self, engine: Engine, files: FileGuard, stop: Event) -> Function: ...


class SimulatedProblem(ABC):
    """An N-body likelihood. A list of trials is run as a batch."""

    kind: ClassVar = "nbody"
    model_file: ClassVar = "best.hist"

    @abstractmethod
    def identity(self, files: FileGuard) -> dict[str, Any]: ...

    @abstractmethod
    def loaders(self, files: FileGuard) -> Callable[[Trial], Loader]:
        """What sets up each trial's model."""

    @abstractmethod
    def command(self, point: Sequence[float], draw: int, model: Path) -> str:
        """What repeats one evaluation."""

    def list_length(self, has_gpu: bool) -> int:
        """A batch fills a GPU. A CPU gains nothing, and its workers end together if they take runs singly."""
        return sys.maxsize if has_gpu else 1

    def load(self, engine: Engine, files: FileGuard, stop: Event) -> Function:
        loader_of = self.loaders(files)

        def evaluate(trials: Sequence[Trial]) -> Verdicts:
            with contextlib.closing(completed(map(loader_of, trials), len(trials), engine, stop)) as runs:
                for index, run in runs:
                    yield index, _failure(run) if isinstance(run, Error) else _verdict(run.likelihood)

        return evaluate


def _failure(error: Error) -> str:
    """A fault of a device or a file says nothing of the point, and must not stand in the journal."""
    if isinstance(error, FileConflictError) or not isinstance(error, InputError | DivergenceError):
        raise error
    return str(error)


def _verdict(found: Likelihood | None) -> Verdict:
    if found is None or not found.total > _core.WORST_LIKELIHOOD:
        return "the worst score: the model has no star where the data are, or a term is undefined"
    return Counted(found.total, found.measured_entries, found.empty_entries)


def _digest(files: FileGuard, path: str, role: str) -> str:
    return hashlib.sha256(files.read(path, role, 1 << 30)).hexdigest()


@dataclass(frozen=True)
class WorkunitProblem(SimulatedProblem):
    """A workunit's likelihood as a function of its arguments. Every run has the same seed."""

    workunit: str
    data: str
    seed: int
    words: tuple[str | None, ...]
    """The script's arguments, with None for each that is a parameter."""

    def identity(self, files: FileGuard) -> dict[str, Any]:
        digests = {"workunit": _digest(files, self.workunit, "-f"), "data": _digest(files, self.data, "-h")}
        return {"kind": self.kind, **digests, "seed": self.seed, "arguments": list(self.words)}

    def arguments(self, point: Sequence[float]) -> list[str]:
        values = iter(point)
        return [to_word(next(values)) if word is None else word for word in self.words]

    def loaders(self, files: FileGuard) -> Callable[[Trial], Loader]:
        data = Histogram(_core.read_data(files, self.data))

        def loader_of(trial: Trial) -> Loader:
            arguments = self.arguments(trial.point)
            workunit = Workunit(self.workunit, arguments, seed=self.seed, draw=trial.draw, data=data)
            return functools.partial(workunit._load, files=files)

        return loader_of

    def command(self, point: Sequence[float], draw: int, model: Path) -> str:
        """The command line that prints this point's likelihood, and writes its histogram."""
        words = self.arguments(point)
        files = ["-f", self.workunit, "-h", self.data, "-z", str(model)]
        random = ["--seed", str(self.seed), "--draw", str(draw)]
        return shlex.join(["starstream", "nbody", *files, *random, "-np", str(len(words)), "-p", *words])


@dataclass(frozen=True)
class SeparationProblem:
    """A stripe's likelihood as a function of a set."""

    kind: ClassVar = "separation"
    model_file: ClassVar = "best.lua"
    file: ParameterFile
    stars: str
    modfit: bool
    newbg: bool

    def identity(self, files: FileGuard) -> dict[str, Any]:
        digests = {
            "parameter file": _digest(files, self.file.path, "-a"),
            "stars": _digest(files, self.stars, "-s"),
        }
        return {"kind": self.kind, **digests, "modfit": self.modfit, "newbg": self.newbg}

    def list_length(self, has_gpu: bool) -> int:
        """A stripe keeps the sums of the streams that stay as they were, which speeds up neighbours."""
        return 64

    def load(self, engine: Engine, files: FileGuard, stop: Event) -> Function:
        stripe = Stripe(
            self.file, self.stars, modfit=self.modfit, newbg=self.newbg, backend=engine, files=files
        )

        def likelihood(point: Sequence[float]) -> Verdict:
            if stop.is_set():
                raise Cancelled
            try:
                evaluation = stripe.evaluate(point)
            except Error as error:
                return _failure(error)
            return evaluation.problem or evaluation.likelihood

        return lambda trials: ((index, likelihood(trial.point)) for index, trial in enumerate(trials))

    def command(self, model: Path) -> str:
        """The command line that prints the likelihood of a parameter file."""
        flags = ["--modfit"] * self.modfit + ["--newbg"] * self.newbg
        return shlex.join(["starstream", "separation", *flags, "-a", str(model), "-s", self.stars])


def split_name(name: str) -> tuple[str, int]:
    """A separation parameter's field, and its stream from 1 or else 0."""
    found = re.fullmatch(r"(epsilon|mu|r|theta|phi|sigma)([1-9]\d*)", name)
    return (found[1], int(found[2])) if found else (name, 0)


def separation_parameters(file: ParameterFile, bounds_path: str | None) -> list[Parameter]:
    """The file's set, with the bounds of a search file or TOML file in place of its own."""
    source, entries = file, {}
    if bounds_path and re.search(r"^\s*number_parameters\s*:", read_text(bounds_path, 1 << 20), re.MULTILINE):
        source = ParameterFile(bounds_path)
        if source.names != file.names:
            raise InputError(
                f"{bounds_path} has {', '.join(source.names)}; {file.path} has {', '.join(file.names)}"
            )
    elif bounds_path:
        entries = read_bounds(bounds_path)
    elif file.bounds is None:
        raise InputError(f"{file.path} holds no bounds: give --bounds")
    if unknown := entries.keys() - set(file.names) - {split_name(name)[0] for name in file.names}:
        raise InputError(
            f"{bounds_path}: there is no parameter {min(unknown)!r}; there are {', '.join(file.names)}"
        )

    parameters = []
    for i, (name, value) in enumerate(zip(file.names, file.values.tolist(), strict=True)):
        low, high = source.bounds[i] if source.bounds else (value, value)
        if low > high:
            raise InputError(f"{source.path}: the bounds of {name} are reversed")
        entry = entries.get(name) or entries.get(split_name(name)[0], Parameter(name, low, high))
        if isinstance(entry, str):
            raise InputError(f"{bounds_path}: {name} is a number or bounds, not a string")
        entry = entry.starting_at(value if entry.start is None else entry.start)
        parameters.append(dataclasses.replace(entry, name=name, pole=_pole(name, entry)))
    return parameters


def _pole(name: str, entry: Parameter) -> float | None:
    """Widths and distances act by ratio, and so does the disk's coefficient 1 - f, which is about 1e-3."""
    if split_name(name)[0] in ("r", "sigma") and entry.low > 0:
        return 0.0
    return 1.0001 if name == "f" and entry.high <= 1 else entry.pole
