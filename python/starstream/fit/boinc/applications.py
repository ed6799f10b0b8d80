"""What a task of each application is given, what it costs, and what its report means."""

import contextlib
import hashlib
import json
import math
import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from threading import Event
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from starstream import _core
from starstream._common import FileGuard, to_word
from starstream.engine import Engine
from starstream.errors import Error, InputError
from starstream.fit.boinc.reports import FaultyReport, cause_of, require_fields
from starstream.fit.inputs import content, script_inputs
from starstream.fit.problems import Function, SeparationProblem, WorkunitProblem, _failure, _verdict
from starstream.fit.verdict import Trial, Verdict
from starstream.histogram import Likelihood
from starstream.separation import Evaluation

Answer = TypeVar("Answer")

BUNDLE = "starstream_bundle"
"""The logical name of a task's list of runs."""

_SCRIPT = "starstream_workunit.lua"
_DATA = "starstream_data.hist"

_MEASURING_REST = 100
"""Models are set up here at least so many times that work's own duration apart."""


class Application(ABC, Generic[Answer]):
    """A run gives an Answer, or as a `str` the cause of its failure."""

    kind: ClassVar[str]
    report_bytes = 8000
    """The most that a report takes for one run."""

    def __init__(self, files: FileGuard) -> None:
        self._files = files
        self._staged: dict[str, tuple[str, bytes]] = {}

    @abstractmethod
    def command(self) -> str: ...

    @abstractmethod
    def line(self, trial: Trial) -> str:
        """Its part of the bundle."""

    @abstractmethod
    def core_seconds(self, trial: Trial) -> float | str:
        """An estimate, or the run's failure if that is known without a run."""

    @abstractmethod
    def answer(self, trial: Trial, record: dict[str, Any]) -> Answer | str:
        """From a line of a report. Raises FaultyReport."""

    @abstractmethod
    def _paths(self) -> dict[str, str]:
        """The file of each logical name but the bundle's."""

    @abstractmethod
    def _load(self, engine: Engine, stop: Event) -> Any:
        """The problem's function, as a local fit has it."""

    def state_bytes(self, trials: Sequence[Trial]) -> float:
        """Roughly the size of a checkpoint of a task of these runs."""
        return 0

    def shared_files(self) -> dict[str, tuple[str, bytes]]:
        """By logical name: a physical name that no other content ever gets, and the content."""
        roles = {os.fsdecode(path): role for path, role, _ in self._files.inputs()}
        for logical, path in self._paths().items():
            if logical not in self._staged:
                data = content(self._files, path, roles[path]) or b""
                self._staged[logical] = f"starstream_{hashlib.sha256(data).hexdigest()[:32]}", data
        return self._staged

    def run_here(self, trials: Sequence[Trial], stop: Event) -> list[Answer | str]:
        with contextlib.closing(self._load(Engine("cpu"), stop)(trials)) as found:
            return [answer for _, answer in sorted(found, key=lambda pair: pair[0])]


class WorkunitApplication(Application[Answer]):
    kind = "nbody"

    def __init__(self, problem: WorkunitProblem, files: FileGuard) -> None:
        super().__init__(files)
        self._problem = problem
        self._loader_of = problem.loaders(files)
        self._script = files.read(problem.workunit, "-f", 1 << 30)
        self._opened: set[str] = set()
        self._bodies = self._most_bodies = 0
        self._next_measurement = 0.0
        self._step_seconds = 0.0

    def command(self) -> str:
        return f"-f {_SCRIPT} -h {_DATA} --seed {self._problem.seed} --bundle {BUNDLE} --report result"

    def line(self, trial: Trial) -> str:
        return json.dumps({"arguments": self._problem.arguments(trial.point), "draw": trial.draw})

    def core_seconds(self, trial: Trial) -> float | str:
        """The steps are this run's own. The cost of one is that of a recent model, which is set up here."""
        problem = self._problem
        try:
            if time.monotonic() >= self._next_measurement:
                self._measure(trial)
            arguments = problem.arguments(trial.point)
            steps = _core.workunit_steps(
                self._files, problem.workunit, self._script, arguments, problem.seed, trial.draw
            )
        except Error as error:
            return _failure(error)
        set_up_seconds = 4e-6 * self._bodies
        return set_up_seconds + steps * self._step_seconds

    def _measure(self, trial: Trial) -> None:
        began = time.monotonic()
        model = self._loader_of(trial)(None)
        batch = _core.Batch(Engine("cpu", threads=1)._native)
        batch.add(model.native, None)
        self._bodies = model.settings["count"]
        self._step_seconds = batch.core_seconds() / max(model.settings["steps"], 1)
        self._most_bodies = max(self._most_bodies, self._bodies)
        self._next_measurement = began + _MEASURING_REST * (time.monotonic() - began)

    def state_bytes(self, trials: Sequence[Trial]) -> float:
        """In few distinct values."""
        for trial in trials:
            if self._bodies:
                break
            self.core_seconds(trial)  # a restarted search may send runs before it has packed any
        runs = 1 << (len(trials) - 1).bit_length()
        bodies_in_a_batch, bytes_per_body = 1 << 20, 200
        return bytes_per_body * min(runs * self._most_bodies, self._most_bodies + bodies_in_a_batch)

    def _paths(self) -> dict[str, str]:
        found = sorted(
            self._opened | {name for name, digest in script_inputs(self._files).items() if digest != "0"}
        )
        for name in found:
            if not re.fullmatch(
                r"(?!(?i:starstream_|boinc_|init_data\.|stderr\.txt$|result$))\w[\w.+-]*", name, re.ASCII
            ):
                raise InputError(
                    f"a volunteer's task cannot open {name!r}: give the workunit a plain name of letters, "
                    "digits and _.+- that is not BOINC's own, for a file in the working folder"
                )
        own = {_SCRIPT: self._problem.workunit, _DATA: self._problem.data}
        return own | {name: name for name in found}

    def answer(self, trial: Trial, record: dict[str, Any]) -> Answer | str:
        self._require_same_files(trial, record.pop("opened", {}))
        if "failure" in record:
            return cause_of(record).replace(_SCRIPT, self._problem.workunit)
        if record.get("likelihood", 0) is None:  # JSON has no NaN
            record["likelihood"] = _core.WORST_LIKELIHOOD
        return self._success(record)

    @abstractmethod
    def _success(self, record: dict[str, Any]) -> Answer | str: ...

    def _require_same_files(self, trial: Trial, opened: Any) -> None:
        """A script may open a file for some arguments only, and the task then lacked it.

        No file is read because a report names it: the script is run here, and opens what it needs.
        """

        def digests() -> dict[str, str]:
            return {os.fsdecode(path): f"{digest:x}" for path, _, digest in self._files.inputs()}

        if not isinstance(opened, dict):
            raise FaultyReport("the files that a run opened are not given by name")
        if not opened:
            return
        if not opened.keys() <= digests().keys():
            try:
                self._loader_of(trial)(None)
            except Error as error:
                _failure(error)
        here = digests()
        self._opened |= opened.keys() & {self._problem.workunit, self._problem.data}
        if not opened.items() <= here.items():
            raise FaultyReport("its script did not find the files that it finds here")


class ScoredWorkunit(WorkunitApplication[Verdict]):
    def _success(self, record: dict[str, Any]) -> Verdict:
        require_fields(record, likelihood=float, measured_entries=int, empty_entries=int)
        total, measured, empty = record["likelihood"], record["measured_entries"], record["empty_entries"]
        if not 0 <= empty <= measured < 2**31:
            raise FaultyReport("its counts of entries are impossible")
        return _verdict(Likelihood(total, {}, measured, empty))

    def _load(self, engine: Engine, stop: Event) -> Function:
        return self._problem.load(engine, self._files, stop)


class ScoredStripe(Application[Verdict]):
    kind = "separation"

    def __init__(self, problem: SeparationProblem, files: FileGuard) -> None:
        super().__init__(files)
        self._problem = problem
        self._function = self._load(Engine("cpu", threads=1), Event())
        self._seconds: list[float] = []

    def command(self) -> str:
        model = " --modfit" * self._problem.modfit + " --newbg" * self._problem.newbg
        return f"-a astronomy_parameters.txt -s stars.txt{model} --bundle {BUNDLE} --report result"

    def line(self, trial: Trial) -> str:
        return " ".join(map(to_word, trial.point))

    def core_seconds(self, trial: Trial) -> float | str:
        """The mean of the first few sets, which are timed here."""
        if len(self._seconds) < 3:
            began = time.process_time()
            [(_, verdict)] = self._function([trial])
            if isinstance(verdict, str):
                return verdict
            self._seconds.append(time.process_time() - began)
        return math.fsum(self._seconds) / len(self._seconds)

    def answer(self, trial: Trial, record: dict[str, Any]) -> Verdict:
        if "failure" in record:
            return cause_of(record)
        hidden = record.setdefault("hidden_streams", [])
        require_fields(record, likelihood=float, hidden_streams=list)
        if not all(type(stream) is int and 1 <= stream <= len(trial.point) for stream in hidden):
            raise FaultyReport("it hides a stream that the model does not have")
        evaluation = Evaluation(record["likelihood"], np.zeros(0), np.zeros(0), tuple(hidden))
        return evaluation.problem or evaluation.likelihood

    def _paths(self) -> dict[str, str]:
        return {"astronomy_parameters.txt": self._problem.file.path, "stars.txt": self._problem.stars}

    def _load(self, engine: Engine, stop: Event) -> Function:
        return self._problem.load(engine, self._files, stop)
