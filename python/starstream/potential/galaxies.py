"""Published models of the Milky Way. Each part has a name, as in `MWPotential2014()["halo"]`."""

import math

from starstream import units
from starstream.potential.base import Potential, Sum
from starstream.potential.kinds import KINDS
from starstream.potential.mn3 import MN3ExponentialDisk


class MilkyWayPotential2022(Sum):
    """gala's model of that name, which is also its `MilkyWayPotential(version="v2")`."""

    def __init__(self) -> None:
        from astropy.units import Msun

        parts = {
            "disk": MN3ExponentialDisk(4.7717e10 * Msun, 2.6, 0.3),
            "bulge": KINDS["Hernquist"](5e9 * Msun, 1.0),
            "nucleus": KINDS["Hernquist"](1.8142e9 * Msun, 0.0688867),
            "halo": KINDS["NFW"](5.5427e11 * Msun, 15.626),
        }
        super().__init__(parts, _text="MilkyWayPotential2022()")


class MWPotential2014(Sum):
    """galpy's model (Bovy 2015), with a circular speed of 220 km/s at 8 kpc."""

    def __init__(self) -> None:
        def with_share(share: float, kind: str, *shape: float) -> Potential:
            """The part that gives this share of the radial pull at 8 kpc."""
            ratio = (
                220 / units.KM_PER_S_PER_KPC_PER_GYR / float(KINDS[kind](1.0, *shape).circular_velocity(8.0))
            )
            return KINDS[kind](share * ratio * ratio, *shape)

        parts = {
            "bulge": with_share(0.05, "PowerLawCutoff", 1.8, 1.9),
            "disk": with_share(0.6, "MiyamotoNagai", 3.0, 0.28),
            "halo": with_share(0.35, "NFW", 16.0),
        }
        super().__init__(parts, _text="MWPotential2014()")


class McMillan2017(Sum):
    """The best fit of McMillan (2017), whose circular speed is 233.1 km/s at the Sun's 8.21 kpc."""

    def __init__(self) -> None:
        from astropy.units import Msun, pc

        def stars(surface_density: float, length: float, height: float) -> Potential:
            mass = 2 * math.pi * length * length * 1e6 * surface_density * Msun
            return KINDS["DoubleExponentialDisk"](mass, length, height)

        parts = {
            "thin_disk": stars(896, 2.5, 0.3),
            "thick_disk": stars(183, 3.02, 0.9),
            "atomic_gas": KINDS["GasDisk"](53.1 * Msun / pc**2, 7.0, 0.085, hole_radius=4.0),
            "molecular_gas": KINDS["GasDisk"](2180 * Msun / pc**2, 1.5, 0.045, hole_radius=12.0),
            "bulge": KINDS["Spheroid"](98.4 * Msun / pc**3, 0.075, gamma=0, beta=1.8, cutoff=2.1, q=0.5),
            "halo": KINDS["NFW"](4 * math.pi * 19.6 * 19.6 * 19.6 * 0.00854e9 * Msun, 19.6),
        }
        super().__init__(parts, _text="McMillan2017()")
