"""A simulation as a value: its bodies, the Galaxy, its steps and what is observed of it."""

import copy
import dataclasses
import functools
import itertools
import logging
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from starstream import _core, units
from starstream._common import AnyPath, FileGuard, Floats, checked_draw, checked_seed, protecting
from starstream._loaded import Loaded
from starstream.bodies import Bodies
from starstream.engine import Engine
from starstream.errors import InputError
from starstream.frames import Frame, as_frame
from starstream.histogram import Grid, Histogram, as_histogram, observing_setup
from starstream.potential import Potential, as_potential
from starstream.progenitor import Progenitor

_ORBITS_SAMPLED = 4
_STEPS_TO_WARN_OF = 1_000_000


class Model:
    """All that decides a run's results. It is checked when it is made, and never changes.

    bodies     Bodies as they are at the start, a Progenitor, or a list of these, each of which is a system
    potential  the Galaxy: one of `starstream.potential`, one of gala's, or None
    duration   the run ends today, so this is also the look-back time of its start
    timestep   the longest step. By default it resolves each system, and its orbit in the Galaxy
    softening  a Plummer length, or three: among stars, across, and among dark bodies. By default each
               system has its own
    theta      the tree's accuracy, from 1 (fastest) to 0 (a direct sum)
    data       a Histogram to score against. The model is observed in its frame and on its grid
    frame      without data: the Sun and a stream's frame. By default the Bodies' own, or else astropy's Sun
    grid       without data: a Grid, which asks for a histogram
    seed, draw choose the progenitors' random bodies

    Numbers are in kpc, Gyr and the mass that makes G = 1, or are astropy quantities.
    """

    potential: Potential
    duration: float
    """In Gyr."""
    timestep: float
    """In Gyr. It divides the duration."""
    steps: int
    softenings: Floats
    """For each system, its three lengths in kpc."""
    theta: float
    data: Histogram | None
    frame: Frame
    seed: int
    draw: int
    rows: tuple[slice, ...]
    """Of each system: `outcome.bodies[model.rows[0]]` are the bodies of the first."""

    _arguments: dict[str, Any]
    _native: _core.Model

    def __init__(
        self,
        bodies: Bodies | Progenitor | Sequence[Bodies | Progenitor],
        potential: Any = None,
        *,
        duration: Any,
        timestep: Any = None,
        softening: Any = None,
        theta: float = 0.7,
        data: Histogram | AnyPath | None = None,
        frame: Any = None,
        grid: Grid | None = None,
        seed: int = 1,
        draw: int = 0,
    ) -> None:
        entries = _entries(bodies)
        potential, seed, draw = as_potential(potential), checked_seed(seed), checked_draw(draw)
        duration, theta = units.time(duration, "'duration'"), units.number(theta, "'theta'")
        timestep = None if timestep is None else units.time(timestep, "'timestep'")
        softening = None if softening is None else _lengths(softening)
        data = None if data is None else as_histogram(data)
        if frame is None and (data is None or data.frame is None):
            frame = next((each.frame for each in entries if isinstance(each, Bodies) and each.frame), None)
        setup = observing_setup(data, frame, grid)
        frame = (data and data.frame) or (Frame.from_astropy() if frame is None else as_frame(frame))
        systems = [_System(entry, frame, potential) for entry in entries]
        lengths = np.array([each.softening() if softening is None else softening for each in systems])

        def dynamics_of(longest_step: float) -> _core.Dynamics:
            return _core.Dynamics(duration, longest_step, lengths.tolist(), theta)

        dynamics = dynamics_of(duration if timestep is None else timestep)  # which checks the numbers
        for index, each in enumerate(systems):
            each.draw(lengths[index], (seed, draw, index))
        if timestep is None:
            dynamics = dynamics_of(min(each.timestep(duration) for each in systems))
            _warn_if_endless(dynamics.steps)
        made = [each.at_start(dynamics.timestep, dynamics.steps) for each in systems]
        ends = list(itertools.accumulate(map(len, made), initial=0))
        native = _core.make_model(
            _joined(made, [each.is_numbered for each in systems]),
            dynamics,
            potential.external_field(),
            setup,
            None if data is None else data._native,
        )
        lengths.flags.writeable = False
        kept = {"potential": potential, "duration": duration, "theta": theta, "data": data, "seed": seed}
        kept |= {"frame": frame, "draw": draw}
        vars(self).update(
            kept,
            timestep=dynamics.timestep,
            steps=dynamics.steps,
            softenings=lengths,
            rows=tuple(itertools.starmap(slice, itertools.pairwise(ends))),
            _arguments=kept | {"bodies": entries, "timestep": timestep, "softening": softening, "grid": grid},
            _native=native,
        )

    @property
    def bodies(self) -> Bodies:
        """A copy of the bodies at the start."""
        return self._load(None).bodies(_core.initial_bodies(self._native), 0.0)

    @property
    def softening(self) -> float:
        """The least of the softening lengths, in kpc."""
        return float(self.softenings.min())

    def replace(self, **changes: Any) -> "Model":
        """A model with some other arguments. A default step or softening is found anew."""
        arguments = self._arguments | changes
        if changes.get("data") is not None and as_histogram(changes["data"]).frame is not None:
            arguments |= {name: changes.get(name) for name in ("frame", "grid")}
        return Model(**arguments)

    def with_draw(self, draw: int) -> "Model":
        """The same model with other random bodies."""
        return self if draw == self.draw else self.replace(draw=draw)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a Model never changes: model.replace({name}=...) makes another")

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Model, **self._arguments), ()

    def __repr__(self) -> str:
        return (
            f"<Model: {self.rows[-1].stop} bodies, {len(self.potential.parts)} parts in the potential, "
            f"{self.steps} steps of {self.timestep:.3g} Gyr, softening {self.softening:.3g} kpc>"
        )

    def _load(self, engine: Engine | None, files: FileGuard | None = None) -> Loaded:
        given = [each.stars if isinstance(each, Progenitor) else each for each in self._arguments["bodies"]]
        sources = tuple(
            source
            for each in (self.data, *given)
            if isinstance(each, Histogram | Bodies)
            for source in each._sources
        )
        return Loaded(self._native, self.frame, protecting(sources, files), sources, self.rows)


def _entries(given: Any) -> tuple[Bodies | Progenitor, ...]:
    """With copies of the caller's arrays, which may be changed later."""
    entries = tuple(given) if isinstance(given, list | tuple) else (given,)
    for entry in entries or (given,):
        if not isinstance(entry, Bodies | Progenitor):
            raise InputError(f"'bodies' must be Bodies, a Progenitor or a list of them, not {entry!r:.60}")
    return copy.deepcopy(entries)


def _lengths(softening: Any) -> Floats:
    lengths = units.length.array(softening, "'softening'")
    if lengths.shape not in ((), (3,)):
        raise InputError(
            "'softening' must be one length, or three: among stars, across, and among dark bodies"
        )
    return np.broadcast_to(lengths, 3).copy()


class _System:
    """One entry of a Model's `bodies`, on its way to the run's start."""

    def __init__(self, entry: Bodies | Progenitor, frame: Frame, potential: Potential) -> None:
        progenitor = entry if isinstance(entry, Progenitor) else Progenitor(entry)
        self.is_numbered = isinstance(progenitor.stars, Bodies)
        self._potential = potential
        self._components = progenitor._components()
        self._bodies = progenitor._given_bodies()
        self._place = progenitor._place(frame)
        self._is_today = progenitor.today is not None
        if entry is progenitor and self._place is None and potential.parts:
            raise InputError("a Progenitor in a potential needs a place: give it 'today' or 'start'")
        _core.check_bodies(self._bodies)

    @functools.cached_property
    def _resolution(self) -> tuple[float, list[float]]:
        if self._components:
            return _core.progenitor_resolution(*self._components)
        return _core.bodies_resolution(self._bodies)

    def softening(self) -> list[float]:
        return self._resolution[1]

    def draw(self, softening: Floats, key: tuple[int, int, int]) -> None:
        if self._components:
            self._bodies = Bodies(**_core.draw_progenitor(*self._components, softening.tolist(), *key))

    def timestep(self, duration: float) -> float:
        """It resolves the system, the orbit of its centre, and the orbits that its debris can take."""
        step = min(self._resolution[0], duration)
        if not self._potential.parts:
            return step
        suggested = functools.partial(self._potential.suggested_timestep, duration=duration)
        steps = 1
        if self._place:
            on_orbit = suggested(*self._place, from_start=not self._is_today)
            step, steps = min(step, on_orbit), math.ceil(duration / on_orbit)
        return min(step, suggested(*_telling_orbits(self.at_start(duration / steps, steps)), from_start=True))

    def at_start(self, timestep: float, steps: int) -> Bodies:
        bodies = self._bodies
        if self._place is None:
            return bodies
        position, velocity = self._place
        if self._is_today:
            position, velocity = self._potential.rewind(position, velocity, timestep, steps)
        return dataclasses.replace(
            bodies, position=bodies.position + position, velocity=bodies.velocity + velocity
        )


def _telling_orbits(bodies: Bodies) -> tuple[Floats, Floats]:
    """Of the bodies that are nearest to the centre, and of those that will pass nearest to it.

    The most extreme hundredth is passed over: among many bodies, some always fall through the very centre.
    """
    first, rows = len(bodies) // 100, []
    for vectors in (bodies.position, np.cross(bodies.position, bodies.velocity)):
        x, y, z = vectors.T
        rows.append(np.argsort(x * x + y * y + z * z, kind="stable")[first : first + _ORBITS_SAMPLED])
    chosen = np.unique(np.concatenate(rows))
    return bodies.position[chosen], bodies.velocity[chosen]


def _warn_if_endless(steps: int) -> None:
    if steps > _STEPS_TO_WARN_OF:
        logging.getLogger("starstream").warning(
            "the model needs %d steps; check that plain numbers are in kpc, Gyr and %.0f solar masses",
            steps,
            units.mass.quantity(1).value,
        )


def _joined(systems: Sequence[Bodies], is_numbered: Sequence[bool]) -> Bodies:
    """Of several, the kth gives its bodies the types k and -k, which choose their softening."""
    if len(systems) == 1:
        return systems[0]
    counts = [len(each) for each in systems]
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(each, name) for each in systems])
        for name in ("position", "velocity", "mass", "id", "dark")
    }
    columns["id"] = np.where(np.repeat(is_numbered, counts), columns["id"], np.arange(1, sum(counts) + 1))
    columns["type"] = np.repeat(np.arange(1, len(systems) + 1), counts) * np.where(columns["dark"], -1, 1)
    return Bodies(**columns)
