"""Running an N-body workunit."""

import math
import operator
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass

from starstream import _core
from starstream._common import AnyPath, FileGuard, Sources, checked_seed, protecting, to_word
from starstream.bodies import Bodies, Frame
from starstream.engine import Engine, as_engine
from starstream.errors import InputError
from starstream.histogram import Histogram, Likelihood

_ALL_STEPS = 2**62


def read_workunit(files: FileGuard, path: AnyPath) -> bytes:
    """The script's text."""
    return files.read(path, "the workunit", 1 << 28)


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a run reports: its best step if the workunit has `useBestLike`, or else its latest."""

    step: int
    time: float
    bodies: Bodies
    histogram: Histogram | None
    """None if the workunit has no `makeHistogram`."""
    likelihood: Likelihood | None
    """None without data."""


class Simulation:
    """A workunit that is set up, and can be stepped and looked at.

    `arguments` are the script's, and `data` is the histogram to score against. `backend` is "auto",
    "cpu", "cuda", "opencl" or an Engine. The files of `InitialOutput` and `MultiOutput` are written
    only if `snapshot_folder` names a place for them.

    A `draw` other than 0 gives other random bodies for the same model, even where the workunit ignores
    `seed`. No file that the simulation writes may replace one that it reads, or another that it writes.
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
        workunit: AnyPath,
        arguments: Sequence[float | str] = (),
        *,
        seed: int,
        draw: int = 0,
        data: Histogram | AnyPath | None = None,
        backend: str | Engine = "auto",
        snapshot_folder: AnyPath | None = None,
        files: FileGuard | None = None,
    ) -> None:
        if isinstance(arguments, str):
            raise InputError("the arguments are a list, not one string")
        if not 0 <= operator.index(draw) < 2**32:
            raise InputError(f"the draw {draw} is not from 0 to {2**32 - 1}")
        self._given = data._sources if isinstance(data, Histogram) else ()
        self._files = protecting(self._given, files)
        self._folder = os.getcwd()
        if data is not None and not isinstance(data, Histogram):
            data = Histogram(_core.read_data(self._files, data))
        engine = as_engine(backend)._native
        model = _core.load_workunit(
            engine,
            self._files,
            workunit,
            read_workunit(self._files, workunit),
            [to_word(argument) for argument in arguments],
            checked_seed(seed),
            int(draw),
            None if data is None else data._native,
        )
        self._batch = _core.Batch(engine)
        self._batch.add(model, snapshot_folder)
        self._batch.start(0)
        settings = model.settings()
        self.steps = settings["steps"]
        self.timestep = settings["timestep"]
        self.frame = Frame(**settings["frame"])

    @property
    def step(self) -> int:
        """The steps taken in this pass."""
        return self._batch.status(0)[0]

    @property
    def time(self) -> float:
        """Gyr since the start."""
        return self.step * self.timestep

    @property
    def finished(self) -> bool:
        """Whether the last step is taken."""
        return self._batch.status(0)[2]

    @property
    def progress(self) -> float:
        """The share of the work that is done, from 0 to 1."""
        return self._batch.status(0)[3]

    @property
    def device(self) -> str:
        """Where it is running."""
        return self._batch.device()

    def advance(self, steps: int | None = None, *, seconds: float = math.inf) -> None:
        """Takes `steps` steps, or all that are left. It stops early after about `seconds` of work."""
        if steps is not None and operator.index(steps) < 0:
            raise InputError(f"a run cannot go back {-steps} steps")
        deadline = time.monotonic() + seconds
        _, taken, finished, _ = self._batch.status(0)
        target = _ALL_STEPS if steps is None else min(taken + int(steps), _ALL_STEPS)
        while taken < target and not finished:
            self._batch.advance(target, synchronise=True)
            _, taken, finished, _ = self._batch.status(0)
            if time.monotonic() >= deadline:
                break

    def bodies(self) -> Bodies:
        """A copy of the present bodies."""
        return Bodies(**self._batch.bodies(0), time=self.time, frame=self.frame, _sources=self._sources())

    def histogram(self) -> Histogram:
        """That of the present bodies. Raises InputError if the workunit has no `makeHistogram`."""
        return Histogram(self._batch.histogram(0), self._sources())

    def likelihood(self) -> Likelihood:
        """That of the present bodies. Raises InputError without data."""
        return Likelihood(*self._batch.likelihood(0))

    def outcome(self) -> Outcome:
        """What the program would report if the run ended here."""
        fields = self._batch.outcome(0)
        return Outcome(
            fields["step"],
            fields["time"],
            Bodies(**fields["bodies"], time=fields["time"], frame=self.frame, _sources=self._sources()),
            None if fields["histogram"] is None else Histogram(fields["histogram"], self._sources()),
            None if fields["likelihood"] is None else Likelihood(*fields["likelihood"]),
        )

    def write(self, *, bodies: AnyPath | None = None, histogram: AnyPath | None = None) -> None:
        """Writes the outcome's files, byte for byte as `-o` and `-z` do."""
        self._batch.write(0, self._files, bodies, histogram)

    def _sources(self) -> Sources:
        read = self._files.inputs()
        return (*self._given, *((os.path.join(self._folder, os.fsdecode(p)), role) for p, role, _ in read))


def run(
    workunit: AnyPath,
    arguments: Sequence[float | str] = (),
    *,
    seed: int,
    draw: int = 0,
    data: Histogram | AnyPath | None = None,
    backend: str | Engine = "auto",
) -> Outcome:
    """Runs a workunit to its end. The arguments are those of Simulation."""
    simulation = Simulation(workunit, arguments, seed=seed, draw=draw, data=data, backend=backend)
    simulation.advance()
    return simulation.outcome()
