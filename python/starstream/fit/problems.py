"""What is fitted: small descriptions that can go to another rank, and become likelihood functions there."""

import dataclasses
import hashlib
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any, ClassVar, TypeAlias

from starstream import _core
from starstream._common import FileGuard, read_text, to_word
from starstream.engine import Engine
from starstream.errors import InputError
from starstream.fit.space import Parameter, read_bounds
from starstream.fit.verdict import Counted, Verdict
from starstream.histogram import Histogram
from starstream.nbody import Simulation
from starstream.separation import ParameterFile, Stripe

Function: TypeAlias = Callable[[Sequence[float], int], Verdict]
"""Of a point and a draw."""


class Cancelled(Exception):
    """The fit is ending, and the work in hand is not wanted."""


def _digest(files: FileGuard, path: str, role: str) -> str:
    return hashlib.sha256(files.read(path, role, 1 << 30)).hexdigest()


@dataclass(frozen=True)
class NbodyProblem:
    """A workunit's likelihood as a function of its arguments. Every run has the same seed."""

    kind: ClassVar = "nbody"
    model_file: ClassVar = "best.hist"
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

    def load(self, engine: Engine, files: FileGuard, stop: Event) -> Function:
        data = Histogram(_core.read_data(files, self.data))

        def likelihood(point: Sequence[float], draw: int) -> Verdict:
            simulation = Simulation(
                self.workunit,
                self.arguments(point),
                seed=self.seed,
                draw=draw,
                data=data,
                backend=engine,
                files=files,
            )
            while not simulation.finished:
                if stop.is_set():
                    raise Cancelled
                simulation.advance(seconds=0)
            found = simulation.outcome().likelihood
            if found is None or not found.total > _core.WORST_LIKELIHOOD:
                return "the worst score: the model has no star where the data are, or a term is undefined"
            return Counted(found.total, found.measured_entries, found.empty_entries)

        return likelihood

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

    def load(self, engine: Engine, files: FileGuard, stop: Event) -> Function:
        stripe = Stripe(
            self.file, self.stars, modfit=self.modfit, newbg=self.newbg, backend=engine, files=files
        )

        def likelihood(point: Sequence[float], draw: int) -> Verdict:
            if stop.is_set():
                raise Cancelled
            evaluation = stripe.evaluate(point)
            return evaluation.problem or evaluation.likelihood

        return likelihood

    def command(self, model: Path) -> str:
        """The command line that prints the likelihood of a parameter file."""
        flags = ["--modfit"] * self.modfit + ["--newbg"] * self.newbg
        return shlex.join(["starstream", "separation", *flags, "-a", str(model), "-s", self.stars])


Problem: TypeAlias = NbodyProblem | SeparationProblem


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
