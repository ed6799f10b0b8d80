"""From gala's potentials. gala itself is never imported."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from starstream.errors import InputError
from starstream.potential.base import Potential, Sum
from starstream.potential.kinds import KINDS
from starstream.potential.mn3 import MN3ExponentialDisk

_PARAMETERS = {
    "Kepler": "m",
    "Plummer": "m b",
    "Hernquist": "m c",
    "Jaffe": "m c",
    "Isochrone": "m b",
    "Stone": "m r_c r_h",
    "PowerLawCutoff": "m alpha r_c",
    "Burkert": "rho r0",
    "NFW": "m r_s a b c",
    "Logarithmic": "v_c r_h q1 q2 q3",
    "MiyamotoNagai": "m a b",
    "Kuzmin": "m a",
    "Satoh": "m a b",
    "LongMuraliBar": "m a b c",
}
"""For each kind that gala calls NAMEPotential, its names for our parameters, in our order."""

_ANGLES = {"Logarithmic": "phi", "LongMuraliBar": "alpha"}
_OTHERS = ("MN3ExponentialDisk", "HarmonicOscillator", "Null")


def as_potential(value: Any) -> Potential:
    """A Potential from one, from one of gala's, from a list of those, or from None, which is no field."""
    if isinstance(value, Potential):
        return value
    if value is None:
        return Sum()
    if isinstance(value, list | tuple):
        return Sum(map(as_potential, value))
    if _gala_classes(value):
        return from_gala(value)
    raise InputError(f"a potential must be one of starstream.potential or of gala, not {value!r:.60}")


def from_gala(potential: Any) -> Potential:
    """The same field as an analytic potential of gala's, or a composite of those, in any unit system.

    Masses are converted through GM. A potential without units is taken to be in the package's,
    where G is 1 too. Raises InputError, with its name, for a part of any other class.
    """
    return _convert(potential, "")


def _gala_classes(value: Any) -> list[str]:
    return [base.__name__ for base in type(value).__mro__ if base.__module__.startswith("gala.")]


def _convert(potential: Any, key: str) -> Potential:
    if "CompositePotential" in _gala_classes(potential) and isinstance(potential, Mapping):
        return Sum({name: _convert(part, f" (the part {name!r})") for name, part in potential.items()})
    name = type(potential).__name__
    kind = name.removesuffix("Potential")
    known = (*_PARAMETERS, *_OTHERS)
    if not type(potential).__module__.startswith("gala.") or kind not in known:
        raise InputError(
            f"from_gala cannot convert a {name}{key}. It converts gala's {', '.join(known)} "
            "and their composites; any other density can be given to Multipole or Axisymmetric"
        )
    if potential.ndim != 3:
        raise InputError(f"from_gala cannot convert a {name}{key} in {potential.ndim} dimensions")

    has_units = type(potential.units).__name__ != "DimensionlessUnitSystem"
    values = {symbol: value if has_units else value.value for symbol, value in potential.parameters.items()}
    turned = potential.R is not None and not np.array_equal(potential.R, np.eye(3))
    shifted = bool(np.any(potential.origin))
    part: Potential
    if kind == "Null":
        return Sum()
    if kind == "HarmonicOscillator":
        if turned or shifted:
            raise InputError(
                f"from_gala cannot convert a {name}{key} with an origin or R, which gala ignores"
            )
        part = KINDS["Harmonic"](*values["omega"])
    elif kind == "MN3ExponentialDisk":
        options = (potential.positive_density, potential.sech2_z)
        part = MN3ExponentialDisk(values["m"], values["h_R"], values["h_z"], *options)
    else:
        part = KINDS[kind](*(values[symbol] for symbol in _PARAMETERS[kind].split()))

    if kind in _ANGLES:
        angle = values[_ANGLES[kind]]
        part = part.rotated(angle if has_units else np.degrees(angle))
    if turned:
        part = part.rotated(np.transpose(potential.R))  # gala's R turns the point, and ours the part
    if shifted:
        part = part.shifted(potential.origin * potential.units["length"] if has_units else potential.origin)
    return part
