"""Running one N-body model."""

import dataclasses
import math
import operator
import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from starstream import _core
from starstream._common import AnyPath, FileGuard, whole_number
from starstream.bodies import Bodies
from starstream.energy import Energy, Gravity, History
from starstream.engine import Engine, as_engine
from starstream.errors import InputError
from starstream.frames import Frame
from starstream.histogram import Histogram, Likelihood
from starstream.model import Model
from starstream.outcome import Outcome as Outcome
from starstream.outcome import outcome_of
from starstream.view import View, caption
from starstream.workunit import Workunit

_ALL_STEPS = 2**62
_DEFAULT_INTERVALS = 20


def _as_value(
    given: Model | Workunit | AnyPath,
    arguments: Sequence[float | str],
    seed: int | None,
    draw: int | None,
    data: Histogram | AnyPath | None,
) -> Model | Workunit:
    if isinstance(given, Model | Workunit):
        if len(arguments) or any(value is not None for value in (seed, draw, data)):
            kind = type(given).__name__
            raise InputError(f"a {kind} takes no arguments here: give seed, draw and data to {kind}() itself")
        return given
    workunit = Workunit(given, arguments, seed=seed or 0, draw=draw or 0, data=data)
    if seed is None:
        raise TypeError("a workunit needs the keyword argument 'seed'")
    return workunit


class Simulation:
    """A run that can be stepped and looked at.

    It takes a Model, a Workunit, or the path of a workunit with the other fields of a Workunit. `backend` is
    "auto", "cpu", "cuda", "opencl" or an Engine. The files of a workunit's `InitialOutput` and `MultiOutput`
    are written only if `snapshot_folder` names a place for them.

    No file that the simulation writes may replace one that it reads, or another that it writes.
    Simulations that are given one guard as `files`, as those of a fit are, count as one in this.

    It releases the GIL while it works. After a KeyboardInterrupt it can go on, to the same bits.
    """

    steps: int
    """The length of the run. A bar's calibration passes through them more than once."""
    timestep: float
    """In Gyr."""
    frame: Frame

    def __init__(
        self,
        workunit: Model | Workunit | AnyPath,
        arguments: Sequence[float | str] = (),
        *,
        seed: int | None = None,
        draw: int | None = None,
        data: Histogram | AnyPath | None = None,
        backend: str | Engine = "auto",
        snapshot_folder: AnyPath | None = None,
        files: FileGuard | None = None,
    ) -> None:
        value = _as_value(workunit, arguments, seed, draw, data)
        engine = as_engine(backend)
        self._model = value._load(engine, files)
        self._batch = _core.Batch(engine._native)
        self._member = self._batch.add(self._model.native, snapshot_folder)
        self._batch.start(0)
        self._gravity = Gravity(self._batch, self._member, self._model.rows)
        self.steps = self._model.settings["steps"]
        self.timestep = self._model.settings["timestep"]
        self.frame = self._model.frame
        self._caption = caption(value)
        self._view: View | None = None

    @property
    def step(self) -> int:
        """The steps taken in this pass."""
        return self._batch.status(self._member)[0]

    @property
    def time(self) -> float:
        """Gyr since the start."""
        return self.step * self.timestep

    @property
    def finished(self) -> bool:
        """Whether the last step is taken."""
        return self._batch.status(self._member)[2]

    @property
    def progress(self) -> float:
        """The share of the work that is done, from 0 to 1."""
        return self._batch.status(self._member)[3]

    @property
    def device(self) -> str:
        """Where it is running."""
        return self._batch.device()

    def advance(self, steps: int | None = None, *, seconds: float = math.inf) -> None:
        """Takes `steps` steps, or all that are left. It stops early after about `seconds` of work."""
        if steps is not None and operator.index(steps) < 0:
            raise InputError(f"a run cannot go back {-steps} steps")
        deadline = time.monotonic() + seconds
        _, taken, finished, _ = self._batch.status(self._member)
        target = _ALL_STEPS if steps is None else min(taken + int(steps), _ALL_STEPS)
        while taken < target and not finished:
            self._batch.advance(target, synchronise=True)
            _, taken, finished, _ = self._batch.status(self._member)
            if time.monotonic() >= deadline:
                break
        if self._view is not None:
            self._view._native.rest(fill_in=False)

    def view(self, port: int = 0) -> View:
        """Shows the run from now on in a browser, or inline in a notebook. It changes no bit.

        The page is served on that port of 127.0.0.1, or on a free one, and its address is printed. A later
        call gives the same view until that is closed, and moves it if it names another port.
        """
        if self._view is None or self._view.closed:
            self._view = View(self._batch, self._member, self._caption, port)
        elif port not in (0, self._view.port):
            self._view._serve(port)
        return self._view

    def record(self, intervals: int = _DEFAULT_INTERVALS) -> History:
        """Runs to the end, and samples the energy and the bound mass now and after each of `intervals`.

        The intervals are as equal as whole steps allow. Of a bar's calibration, the last pass is kept.
        """
        count = whole_number(intervals, "the history's intervals", 1, 2**31)
        while True:
            first = self.step
            left = self.steps - first
            parts = max(min(count, left), 1)
            samples = []
            for stop in dict.fromkeys(first + left * k // parts for k in range(parts + 1)):
                self.advance(stop - self.step)
                samples.append(self._gravity.sample(self.bodies(), self.step, self.time))
            if left == 0:
                self.advance()
            if self.finished:
                return History._of(samples)

    def bodies(self, *, potential: bool = False) -> Bodies:
        """A copy of the present bodies, with each one's `potential` on request."""
        bodies = self._model.bodies(self._batch.bodies(self._member), self.time)
        return self._with_potential(bodies, self.step) if potential else bodies

    def energy(self) -> Energy:
        """That of the present bodies."""
        return self._gravity.energy(self.bodies(), self.step)

    def bound(self) -> NDArray[np.bool_]:
        """Whether each of the present bodies is still bound to its progenitor."""
        return self._gravity.bound(self.bodies())

    def histogram(self) -> Histogram:
        """That of the present bodies. Raises InputError if the model has no grid."""
        return Histogram(self._batch.histogram(self._member), self._model.sources)

    def likelihood(self) -> Likelihood:
        """That of the present bodies. Raises InputError without data."""
        return Likelihood(*self._batch.likelihood(self._member))

    def outcome(self, *, potential: bool = False) -> Outcome:
        """What the program would report if the run ended here."""
        found = outcome_of(self._batch, self._member, self._model)
        if potential:
            return dataclasses.replace(found, bodies=self._with_potential(found.bodies, found.step))
        return found

    def write(self, *, bodies: AnyPath | None = None, histogram: AnyPath | None = None) -> None:
        """Writes the outcome's files, byte for byte as `-o` and `-z` do."""
        self._batch.write(self._member, self._model.files, bodies, histogram)

    def _with_potential(self, bodies: Bodies, step: int) -> Bodies:
        return dataclasses.replace(bodies, potential=self._gravity.potential(bodies, step))


def run(
    workunit: Model | Workunit | AnyPath,
    arguments: Sequence[float | str] = (),
    *,
    seed: int | None = None,
    draw: int | None = None,
    data: Histogram | AnyPath | None = None,
    backend: str | Engine = "auto",
    potential: bool = False,
    history: int | bool = False,
) -> Outcome:
    """Runs a Model or a workunit to its end. The first arguments are those of Simulation.

    With `potential`, each of the outcome's bodies has its potential. With `history` they do too, and the
    outcome has the energy and the bound mass at the start and after each of so many intervals (True is 20).
    """
    simulation = Simulation(workunit, arguments, seed=seed, draw=draw, data=data, backend=backend)
    if not history:
        simulation.advance()
        return simulation.outcome(potential=potential)
    recorded = simulation.record(_DEFAULT_INTERVALS if history is True else history)
    return dataclasses.replace(simulation.outcome(potential=True), history=recorded)
