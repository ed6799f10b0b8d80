"""Between plain numbers in the package's units and astropy's quantities.

    units.speed(220 * u.km / u.s)        # 224.996..., in kpc/Gyr. A plain number passes unchanged.
    units.mass.array(table["mass"])      # the same for an array
    units.mass.quantity(bodies.mass)     # back again, in solar masses

The package has G = 1, so a mass stands for its GM, and is converted with astropy's G. That makes the unit
222,296.2 solar masses. MilkyWay@home's 222,288.47 (SOLAR_MASSES_PER_UNIT) comes from older constants, and
would move an orbit by 14 pc in 3 Gyr. astropy is imported only when a quantity is met or asked for.
"""

import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from starstream.errors import InputError

KM_PER_S_PER_KPC_PER_GYR = 3.0856775814913673e21 / 3.15576e16 / 1e5


def has_unit(value: Any) -> bool:
    """Whether `value` is a quantity, a table's column with a unit, or a list that holds one."""
    if "astropy.units" not in sys.modules:
        return False
    if isinstance(value, list | tuple):
        return any(has_unit(each) for each in value)
    return getattr(value, "unit", None) is not None


def plain_array(value: Any, name: str = "the value") -> NDArray[np.float64]:
    """The numbers of `value`, whatever its unit, with NaN for each that is masked."""
    try:
        if value is None or isinstance(value, str | bytes):
            raise TypeError
        numbers = np.asarray(value, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a number or an array of numbers, not {value!r:.60}") from None
    masked = hasattr(value, "mask") and not callable(value.mask)
    return np.where(value.mask, np.nan, numbers) if masked else numbers


@dataclass(frozen=True)
class Dimension:
    """One kind of quantity. Each method's `name` says in a message which argument is at fault."""

    description: str
    own: str
    """The package's unit, times G if `through_gm`."""
    customary: str
    """The unit that astronomers expect."""
    through_gm: bool = False
    radians_implied: bool = False

    def __call__(self, value: Any, name: str = "the value") -> float:
        """One number in the package's unit."""
        numbers = self.array(value, name)
        if numbers.size != 1:
            raise InputError(f"{name} must be one number, but has the shape {numbers.shape}")
        return float(numbers.item())

    def array(self, value: Any, name: str = "the value") -> NDArray[np.float64]:
        """An array of any shape in the package's unit, with NaN for each masked value."""
        if not has_unit(value):
            return plain_array(value, name)
        if isinstance(value, list | tuple):
            parts = [self.array(each, name) for each in value]
            # Only 0 is the same in every unit.
            if any(not has_unit(each) and part.any() for each, part in zip(value, parts, strict=True)):
                raise InputError(f"{name} mixes quantities with plain numbers")
            return plain_array(parts, name)
        return plain_array(value, name) * self._factor(value.unit, name)

    def vector(self, value: Any, name: str = "the value") -> tuple[float, float, float]:
        """Three numbers in the package's unit."""
        numbers = self.array(value, name)
        if numbers.shape != (3,):
            raise InputError(f"{name} must be three numbers, but has the shape {numbers.shape}")
        x, y, z = numbers.tolist()
        return x, y, z

    def quantity(self, value: Any, unit: Any = None) -> Any:
        """Numbers in the package's unit as an astropy quantity, in `unit` or else the customary one."""
        import astropy.units as u

        unit = u.Unit(self.customary if unit is None else unit)
        return self.array(value) / self._factor(unit, "the unit") * unit

    @cached_property
    def unit(self) -> Any:
        """The package's unit, as astropy's."""
        import astropy.units as u
        from astropy.constants import G

        return u.Unit((u.Unit(self.own) / G).to(self.customary)) if self.through_gm else u.Unit(self.own)

    def _factor(self, unit: Any, name: str) -> float:
        import astropy.units as u

        try:
            return float(unit.to(self.unit, equivalencies=u.dimensionless_angles() * self.radians_implied))
        except ValueError:
            given = f"is in {unit}" if str(unit) else "is dimensionless"
            raise InputError(f"{name} must be {self.description}, but {given}") from None


length = Dimension("a length", "kpc", "kpc")
time = Dimension("a time", "Gyr", "Gyr")
speed = Dimension("a speed", "kpc/Gyr", "km/s")
mass = Dimension("a mass", "kpc3/Gyr2", "Msun", through_gm=True)
angle = Dimension("an angle", "deg", "deg")
density = Dimension("a density", "1/Gyr2", "Msun/kpc3", through_gm=True)
surface_density = Dimension("a surface density", "kpc/Gyr2", "Msun/kpc2", through_gm=True)
frequency = Dimension("an angular frequency", "rad/Gyr", "km/(s kpc)", radians_implied=True)
acceleration = Dimension("an acceleration", "kpc/Gyr2", "km/(s Myr)")
specific_energy = Dimension("an energy per mass", "kpc2/Gyr2", "km2/s2")
energy = Dimension("an energy", "kpc5/Gyr4", "Msun km2/s2", through_gm=True)
proper_motion = Dimension("a proper motion", "mas/yr", "mas/yr")
number = Dimension("a plain number", "", "")
