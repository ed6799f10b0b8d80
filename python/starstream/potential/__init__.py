"""The external field: a sum of any number of parts, some of which may move.

    galaxy = potential.MilkyWayPotential2022() + potential.LMC()
    galaxy = potential.NFW(5e11 * u.Msun, 16 * u.kpc) + potential.MiyamotoNagai(6e10 * u.Msun, 3, 0.28)
    galaxy = potential.from_gala(gala.potential.MilkyWayPotential(version="v2"))

Plain numbers are in the package's units. `KINDS` lists the built-in kinds, each of which is a class here.
"""

from starstream.potential.base import Orbit, Potential, Sum
from starstream.potential.convert import as_potential, from_gala
from starstream.potential.expansions import Axisymmetric, Multipole
from starstream.potential.galaxies import McMillan2017, MilkyWayPotential2022, MWPotential2014
from starstream.potential.kinds import KINDS, Part
from starstream.potential.mn3 import MN3ExponentialDisk
from starstream.potential.moving import LMC, Moving, Rotating

__all__ = [
    "KINDS", "LMC", "Axisymmetric", "MN3ExponentialDisk", "MWPotential2014", "McMillan2017",
    "MilkyWayPotential2022", "Moving", "Multipole", "Orbit", "Part", "Potential", "Rotating", "Sum",
    "as_potential", "from_gala",
]  # fmt: skip
__all__ += list(KINDS)
globals().update(KINDS)


def __getattr__(name: str) -> type[Part]:
    """Tells a type checker what the kinds are, and a user which there are."""
    raise AttributeError(f"starstream.potential has no {name!r}; it has {', '.join(sorted(__all__))}")
