"""The density profiles of a Progenitor's stars and dark halo. docs/models.md has their formulas.

    dwarf.Plummer(2e4 * u.Msun, 20 * u.pc, count=2000)

Each takes plain numbers in the package's units or astropy quantities, and the `count` of its bodies.
"""

import dataclasses
from dataclasses import dataclass
from typing import Any, ClassVar

from starstream import _core, units
from starstream._common import whole_number


@dataclass(frozen=True)
class Profile:
    """The base of the others."""

    mass: Any
    count: int = dataclasses.field(default=10_000, kw_only=True)

    _kind: ClassVar[str]
    _members: ClassVar[dict[str, str]] = {"scale_length": "scale_radius"}
    """For each member of the library's Dwarf, its field here."""

    def __post_init__(self) -> None:
        name = type(self).__name__
        values: dict[str, Any] = {
            "mass": units.mass(self.mass, f"{name}: 'mass'"),
            "count": whole_number(self.count, f"{name}: 'count'", 1, _core.MAX_BODIES),
        }
        for field in self._members.values():
            if getattr(self, field) is not None or field != "cutoff_radius":
                dimension = units.length if field.endswith("_radius") else units.number
                values[field] = dimension(getattr(self, field), f"{name}: '{field}'")
        for field, value in values.items():
            object.__setattr__(self, field, value)
        self._native()

    def _native(self) -> _core.Component:
        members = {member: (field, getattr(self, field) or 0.0) for member, field in self._members.items()}
        return _core.Component(type(self).__name__, self._kind, self.mass, self.count, members)


@dataclass(frozen=True)
class Plummer(Profile):
    scale_radius: Any
    _kind = "plummer"


@dataclass(frozen=True)
class Hernquist(Profile):
    scale_radius: Any
    _kind = "general_hernquist"


@dataclass(frozen=True)
class NFW(Profile):
    """`mass` is that within r200. The density falls exponentially beyond `cutoff_radius`, or else r200."""

    scale_radius: Any
    cutoff_radius: Any = None
    _kind = "nfw"
    _members: ClassVar = {"scale_length": "scale_radius", "rcut": "cutoff_radius"}


@dataclass(frozen=True)
class CoredNFW(Profile):
    """The NFW halo of these arguments, with 1 / (1 + r² / core_radius²) inside `transition_radius`."""

    scale_radius: Any
    core_radius: Any
    transition_radius: Any
    cutoff_radius: Any = None
    _kind = "cored"
    _members: ClassVar = {**NFW._members, "rc": "core_radius", "r1": "transition_radius"}


@dataclass(frozen=True)
class Einasto(Profile):
    half_mass_radius: Any
    n: float
    _kind = "einasto"
    _members: ClassVar = {"scale_length": "half_mass_radius", "n": "n"}


@dataclass(frozen=True)
class King(Profile):
    """`w0` is the depth of the well at the centre, in units of σ²."""

    tidal_radius: Any
    w0: float
    _kind = "king"
    _members: ClassVar = {"scale_length": "tidal_radius", "w0": "w0"}
