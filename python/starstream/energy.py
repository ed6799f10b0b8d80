"""The bodies' potentials, and the energy and the bound mass that follow from them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from starstream import _core, units
from starstream._common import Floats
from starstream.bodies import Bodies

_LEAST_CORE_BODIES = 8


class Energy(NamedTuple):
    """Of all the bodies, in the package's units. `units.energy.quantity` converts them."""

    kinetic: float
    internal: float
    """The potential energy of their softened gravity on each other."""
    external: float
    """Their potential energy in the Galaxy. NaN if that is a Lua function."""

    @property
    def total(self) -> float:
        return self.kinetic + self.internal + self.external


class Sample(NamedTuple):
    time: float
    energy: Energy
    bound_mass: list[float]
    bound_stellar_mass: float


@dataclass(frozen=True, eq=False)
class History:
    """A run's energy and bound mass. Each array has an entry for each sample, in the package's units."""

    time: Floats
    """Gyr since the start."""
    kinetic: Floats
    internal: Floats
    external: Floats
    bound_mass_by_system: Floats
    """With a column for each entry of the Model's `bodies`. A workunit's bodies are one system."""
    bound_stellar_mass: Floats

    @classmethod
    def _of(cls, samples: Sequence[Sample]) -> "History":
        time, energy, by_system, stellar = map(np.array, zip(*samples, strict=True))
        return cls(time, energy[:, 0], energy[:, 1], energy[:, 2], by_system, stellar)

    @property
    def energy(self) -> Floats:
        """The total. It is conserved unless a part of the potential moves."""
        return self.kinetic + self.internal + self.external

    @property
    def energy_drift(self) -> Floats:
        """(E - E₀) / |E₀|, where E₀ is the first sample's. NaN if the bodies have no mass."""
        with np.errstate(invalid="ignore", divide="ignore"):
            drift: Floats = (self.energy - self.energy[0]) / abs(self.energy[0])
        return drift

    @property
    def bound_mass(self) -> Floats:
        """Of all the systems together."""
        return np.array([math.fsum(row) for row in self.bound_mass_by_system])

    def to_table(self, physical: bool = False) -> Any:
        """An astropy QTable: in the package's units, or if `physical` in solar masses and km/s."""
        from astropy.table import QTable

        columns = {
            units.time: ["time"],
            units.energy: ["kinetic", "internal", "external", "energy"],
            units.mass: ["bound_mass", "bound_stellar_mass", "bound_mass_by_system"],
        }
        table = QTable()
        for dimension, names in columns.items():
            for name in names:
                table[name] = dimension.quantity(getattr(self, name), None if physical else dimension.unit)
        table["energy_drift"] = self.energy_drift
        return table


class Gravity:
    """Measures the bodies of a batch's member. Its sums are exact, so that every host finds the same bits."""

    def __init__(self, batch: _core.Batch, member: int, rows: Sequence[slice]) -> None:
        self._batch = batch
        self._member = member
        self._rows = rows

    def potential(self, bodies: Bodies, step: int) -> Floats:
        """Of the other bodies and the Galaxy together."""
        return self._internal(bodies) + self._external(bodies, step)

    def energy(self, bodies: Bodies, step: int) -> Energy:
        return self._energy(bodies, step, self._internal(bodies))

    def bound(self, bodies: Bodies) -> NDArray[np.bool_]:
        """Whether each body is bound to the remnant of its own system."""
        systems = [bodies[rows] for rows in self._rows]
        return np.concatenate([self._remnant(system, self._internal(system)) for system in systems])

    def sample(self, bodies: Bodies, step: int, time: float) -> Sample:
        internal = self._internal(bodies)
        bound = self._remnant(bodies, internal) if len(self._rows) == 1 else self.bound(bodies)
        held = np.where(bound, bodies.mass, 0)
        by_system = [math.fsum(held[rows]) for rows in self._rows]
        return Sample(time, self._energy(bodies, step, internal), by_system, math.fsum(held[~bodies.dark]))

    def _energy(self, bodies: Bodies, step: int, internal: Floats) -> Energy:
        return Energy(
            math.fsum(bodies.mass * _kinetic(bodies.velocity)),
            math.fsum(bodies.mass * internal) / 2,
            math.fsum(bodies.mass * self._external(bodies, step)),
        )

    def _internal(self, bodies: Bodies) -> Floats:
        return self._batch.self_potential(self._member, bodies)

    def _external(self, bodies: Bodies, step: int) -> Floats:
        return self._batch.external_potential(self._member, step, bodies.position)

    def _remnant(self, system: Bodies, potential: Floats) -> NDArray[np.bool_]:
        """Drops the bodies that could escape from the rest, until none can."""
        bound = np.zeros(len(system), np.bool_)
        # A stream's mean velocity is not its remnant's. The deepest bodies give a first value of that.
        deepest = np.argsort(np.where(system.mass > 0, potential, np.inf), kind="stable")
        members = deepest[: max(len(system) // 100, _LEAST_CORE_BODIES)]
        for _ in range(2):
            members = np.flatnonzero(_is_bound(system, potential, system[members]))
        while 0 < len(members) < len(system):
            remnant = system[members]
            stays = _is_bound(remnant, self._internal(remnant), remnant)
            if stays.all():
                break
            members = members[stays]
        bound[members] = True
        return bound


def _kinetic(velocity: Floats) -> Floats:
    """For each unit of mass."""
    x, y, z = velocity.T
    energy: Floats = (x * x + y * y + z * z) / 2
    return energy


def _is_bound(bodies: Bodies, potential: Floats, core: Bodies) -> NDArray[np.bool_]:
    """Whether each body's energy is negative in the frame that moves with `core`."""
    mass = math.fsum(core.mass)
    if mass == 0:
        return np.zeros(len(bodies), np.bool_)
    motion = [math.fsum(core.mass * column) / mass for column in core.velocity.T]
    return _kinetic(bodies.velocity - motion) + potential < 0
