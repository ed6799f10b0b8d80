"""Any density as a part. The function is called only while the part is made, and may return quantities.

It gets arrays of plain numbers in kpc. The density ends at `r_max`, and is a power law within `r_min`.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from starstream import _core, units
from starstream._common import Floats
from starstream.errors import InputError
from starstream.potential.base import Potential
from starstream.potential.kinds import call_text
from starstream.potential.terms import Term


class Multipole(Potential):
    """The field of `density(x, y, z)`, in spherical harmonics up to degree `lmax` and order `mmax`.

    It suits a roundish density of any shape. Each harmonic adds to the cost of a step.
    """

    def __init__(
        self,
        density: Callable[..., Any],
        lmax: int = 8,
        mmax: int | None = None,
        r_min: Any = 1e-3,
        r_max: Any = 1e4,
    ) -> None:
        order = operator.index(lmax if mmax is None else mmax)
        super().__init__(*_expansion("Multipole", density, [0, 1, 2], r_min, r_max, lmax=lmax, mmax=order))


class Axisymmetric(Potential):
    """The field of `density(R, z)`, which may be a thin disk. `lmax` adds nothing to the cost of a step."""

    def __init__(
        self, density: Callable[..., Any], lmax: int = 512, r_min: Any = 1e-3, r_max: Any = 1e4
    ) -> None:
        super().__init__(*_expansion("Axisymmetric", density, [0, 2], r_min, r_max, lmax=lmax))


def _expansion(
    kind: str, density: Callable[..., Any], axes: list[int], r_min: Any, r_max: Any, **degrees: int
) -> tuple[list[Term], str]:
    if not callable(density):
        raise InputError(f"{kind}: density must be a function, not {density!r:.60}")

    def sample(points: Floats) -> Floats:
        with np.errstate(over="ignore", under="ignore"):  # as in 1 / cosh(z)², far from a disk
            values = units.density.array(density(*points.T[axes]), f"{kind}: the density")
        if values.shape not in ((), (len(points),)):
            raise InputError(f"{kind}: the density has the shape {values.shape} for {len(points)} points")
        return np.full(len(points), values)

    radii = {"r_min": units.length(r_min, "r_min"), "r_max": units.length(r_max, "r_max")}
    lmax = operator.index(degrees["lmax"])
    table = _core.expand_density(sample, radii["r_min"], radii["r_max"], lmax, degrees.get("mmax"))
    return [Term(kind, (1.0,), table)], call_text(kind, {**degrees, **radii})
