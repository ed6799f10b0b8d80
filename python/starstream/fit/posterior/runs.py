"""The runs of a bank: what one gives, and how a posterior asks for them."""

import contextlib
import dataclasses
import re
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any, ClassVar, NamedTuple, TypeAlias

from starstream import _core
from starstream._common import FileGuard
from starstream._loaded import Loaded
from starstream.batch import Loader, completed
from starstream.engine import Engine
from starstream.errors import Error, InputError
from starstream.fit.evaluator import Evaluator, Record
from starstream.fit.problems import SimulatedProblem, _failure
from starstream.fit.verdict import Trial
from starstream.fit.workers import Worker
from starstream.histogram import Histogram


class Binned(NamedTuple):
    """A run's histogram at its last step, as the text of a histogram file."""

    text: str

    @staticmethod
    def of(histogram: Histogram) -> "Binned":
        """Errors, dispersions and means keep six digits, which halves a bank and is below their noise."""

        def shortened(row: re.Match[str]) -> str:
            words = row[0].split()
            return " ".join([*words[:4], *(f"{float(word):.6g}" for word in words[4:])])

        return Binned(re.sub(r"^[01] .*", shortened, histogram._native.text(), flags=re.MULTILINE))

    def histogram(self) -> Histogram:
        return Histogram(_core.parse_histogram(self.text, "a run's histogram", True))


Run: TypeAlias = Binned | str
"""A histogram, or why there is none."""

Source: TypeAlias = Callable[[Sequence[Trial], Callable[[Trial, Run], None]], None]
"""Runs the trials and reports each, from any thread and in any order. It may leave a few unanswered."""


def binned(text: str) -> Binned:
    """Raises InputError unless the text is a model's histogram."""
    return Binned.of(Binned(text).histogram())


@dataclass(frozen=True)
class BankProblem:
    """A problem whose answers are Runs. None may depend on the data's values, so no best step is sought."""

    kind: ClassVar = "nbody"
    model_file: ClassVar = "best.hist"
    scored: SimulatedProblem

    def identity(self, files: FileGuard) -> dict[str, Any]:
        return {key: value for key, value in self.scored.identity(files).items() if key != "data"}

    def list_length(self, has_gpu: bool) -> int:
        return self.scored.list_length(has_gpu)

    def load(self, engine: Engine, files: FileGuard, stop: Event) -> Callable[[Sequence[Trial]], Any]:
        loader_of = self.scored.loaders(files)

        def evaluate(trials: Sequence[Trial]) -> Generator[tuple[int, Run], None, None]:
            loaders = (_to_last_step(loader_of(trial)) for trial in trials)
            with contextlib.closing(completed(loaders, len(trials), engine, stop)) as runs:
                for index, run in runs:
                    if isinstance(run, Error):
                        yield index, _failure(run)
                    else:
                        assert run.histogram is not None  # every model here has data
                        yield index, Binned.of(run.histogram)

        return evaluate


def _to_last_step(loader: Loader) -> Loader:
    def load(engine: Engine | None) -> Loaded:
        model = loader(engine)
        return dataclasses.replace(model, native=_core.without_best_step(model.native))

    return load


def local_source(workers: Sequence[Worker], stop: Event) -> Source:
    """For workers that have loaded a BankProblem."""
    share_out: Callable[..., None] = Evaluator(workers, Record(None, stop, quiet=True), 0).share_out  # type: ignore[arg-type]
    return share_out


class Probe(NamedTuple):
    """What setting up one model, without running it, reveals of them all."""

    data: Histogram
    """With the workunit's own ranges and angular momentum, if it has any."""
    terms: list[str]
    """Those that the score has."""
    tracks_best: bool


def probe(loader_of: Callable[[Trial], Loader], trials: Iterable[Trial]) -> Probe:
    """From the first trial that gives a model. Raises InputError if none does, or the data do not suit it."""
    causes = []
    for trial in trials:
        try:
            model = loader_of(trial)(None).native
        except Error as error:
            causes.append(_failure(error))
        else:
            data, terms = _core.scored_data(model)
            return Probe(Histogram(data), terms, _core.tracks_best(model))
    raise InputError(f"none of {len(causes)} points within the bounds gives a model; one said: {causes[0]}")
