"""`starstream.fit(function, bounds)` finds the parameters for which `function`'s Model fits its data best.

    def make(mass, radius):
        stars = starstream.dwarf.Plummer(mass, radius, count=2000)
        return starstream.Model(starstream.Progenitor(stars, today=cluster), ..., data=data)

    result = starstream.fit(make, {"mass": (1e4 * u.Msun, 1e5 * u.Msun), "radius": 20 * u.pc}, folder="fit")
    print(result, result.parameters["mass"])

Each bound is a pair, a dict of min, max and perhaps start and log, or a fixed value. The keywords are
`folder`, in which the fit is journalled and from which it resumes; `population`, `generations`, `tolerance`,
`finalists`, `draws`, `draw` and `seed` for the search; `backend`, `device`, `platform`, `workers` and
`threads` for the hardware; and `quiet`. docs/fitting.md describes them.

This package is also the program `starstream-fit`. Its modules are not a public interface.
"""

import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from starstream.fit.models import FitResult


class _CallablePackage(ModuleType):
    def __call__(
        self, function: Callable[..., Any], bounds: Mapping[str, Any], **options: Any
    ) -> "FitResult":
        from starstream.fit.models import fit  # SciPy's optimisers are slow to import

        return fit(function, bounds, **options)


sys.modules[__name__].__class__ = _CallablePackage
