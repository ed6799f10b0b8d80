"""An exponential disk as three of Miyamoto and Nagai's (Smith et al. 2015)."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from starstream import units
from starstream.errors import InputError
from starstream.potential.base import Sum
from starstream.potential.kinds import KINDS, call_text

# The paper's fits, each from its highest power down. Those of the three masses and the three scale lengths
# are polynomials in the disks' common thickness b / scale_length, which is one in the two scales' ratio.
_SECH2_THICKNESS = (-0.033, 0.262, 0.659, 0.0)
_EXPONENTIAL_THICKNESS = (-0.269, 1.08, 1.092, 0.0)
_POSITIVE = (
    (0.0036, -0.0330, 0.1117, -0.1335, 0.1749),
    (-0.0131, 0.1090, -0.3035, 0.2921, -5.7976),
    (-0.0048, 0.0454, -0.1425, 0.1012, 6.7120),
    (-0.0158, 0.0993, -0.2070, -0.7089, 0.6445),
    (-0.0319, 0.1514, -0.1279, -0.9325, 2.6836),
    (-0.0326, 0.1816, -0.2943, -0.6329, 2.3193),
)
_CLOSEST = (
    (-0.0090, 0.0640, -0.1653, 0.1164, 1.9487),
    (0.0173, -0.0903, 0.0877, 0.2029, -1.3077),
    (-0.0051, 0.0287, -0.0361, -0.0544, 0.2242),
    (-0.0358, 0.2610, -0.6987, -0.1193, 2.0074),
    (-0.0830, 0.4992, -0.7967, -1.2966, 4.4441),
    (-0.0247, 0.1718, -0.4124, -0.5944, 0.7333),
)


class MN3ExponentialDisk(Sum):
    """Three Miyamoto-Nagai disks, one of negative mass, that stand for an exponential disk.

    Its vertical profile is sech²(z / scale_height), or without `sech2` exp(−|z| / scale_height). Without
    `positive_density` the fit is closer, but its density is negative far out.
    """

    def __init__(
        self,
        mass: Any,
        scale_length: Any,
        scale_height: Any,
        positive_density: bool = True,
        sech2: bool = True,
    ) -> None:
        total = units.mass(mass, "MN3ExponentialDisk: mass")
        length = units.length(scale_length, "MN3ExponentialDisk: scale_length")
        height = units.length(scale_height, "MN3ExponentialDisk: scale_height")
        if not (length > 0 and height > 0):
            raise InputError("MN3ExponentialDisk: scale_length and scale_height must be positive")
        thickness = _polynomial(_SECH2_THICKNESS if sech2 else _EXPONENTIAL_THICKNESS, height / length)
        fits = [_polynomial(fit, thickness) for fit in (_POSITIVE if positive_density else _CLOSEST)]
        if not 0 < thickness <= 3:
            raise InputError("MN3ExponentialDisk: the fit does not reach to so thick a disk")
        shown = {"mass": total, "scale_length": length, "scale_height": height}
        shown |= {"positive_density": positive_density, "sech2": sech2}
        disks = [
            KINDS["MiyamotoNagai"](fits[i] * total, fits[3 + i] * length, thickness * length)
            for i in range(3)
        ]
        super().__init__(disks, _text=call_text("MN3ExponentialDisk", shown))


def _polynomial(coefficients: Sequence[float], x: float) -> float:
    return reduce(lambda value, coefficient: value * x + coefficient, coefficients)
