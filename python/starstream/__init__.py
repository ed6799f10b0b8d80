"""MilkyWay@home's two likelihoods, with the bits of the `starstream` program.

>>> import starstream
>>> cluster = starstream.Progenitor(starstream.dwarf.Plummer(1e5 * u.Msun, 30 * u.pc), today=skycoord)
>>> stream = starstream.run(starstream.Model(cluster, galaxy, duration=2 * u.Gyr)).bodies
>>> outcome = starstream.run("plummer.lua", seed=1, data="plummer.hist")
>>> stripe = starstream.Stripe("mock_stripe.lua", "mock_stripe_stars.txt", modfit=True)
>>> outcome.likelihood.total, stripe.log_likelihood()

Plain numbers are in kpc, Gyr and the mass that makes G = 1 (see `starstream.units`).
Messages go to the logger "starstream".
"""

from typing import TYPE_CHECKING, Any

from starstream import dwarf, potential, units
from starstream._core import ARITHMETIC_VERSION, NO_LIKELIHOOD, SOLAR_MASSES_PER_UNIT, WORST_LIKELIHOOD
from starstream._core import VERSION as __version__
from starstream.batch import run_each, run_many
from starstream.bodies import Bodies
from starstream.body_files import read_bodies
from starstream.catalogue import Catalogue
from starstream.energy import Energy, History
from starstream.engine import Engine
from starstream.errors import (
    DeviceError,
    DivergenceError,
    Error,
    FileConflictError,
    InputError,
    OutputError,
    ScriptError,
)
from starstream.frames import Frame
from starstream.histogram import Grid, Histogram, Likelihood, Measured, match, read_histogram
from starstream.model import Model
from starstream.nbody import Simulation, run
from starstream.outcome import Failure, Outcome
from starstream.progenitor import Progenitor
from starstream.separation import Evaluation, ParameterFile, Stripe, read_stars
from starstream.sky import Sky
from starstream.snapshot import write_snapshot
from starstream.view import View
from starstream.workunit import Workunit

if TYPE_CHECKING:
    from starstream.fit.models import fit
    from starstream.fit.posterior.function import posterior
else:
    from starstream import fit  # a package that can be called as that function

    def __getattr__(name: str) -> Any:
        if name != "posterior":
            raise AttributeError(f"module 'starstream' has no attribute {name!r}")
        from starstream.fit.posterior.function import posterior  # scikit-learn is slow to import

        return posterior


__all__ = [
    "ARITHMETIC_VERSION",
    "NO_LIKELIHOOD",
    "SOLAR_MASSES_PER_UNIT",
    "WORST_LIKELIHOOD",
    "Bodies",
    "Catalogue",
    "DeviceError",
    "DivergenceError",
    "Energy",
    "Engine",
    "Error",
    "Evaluation",
    "Failure",
    "FileConflictError",
    "Frame",
    "Grid",
    "Histogram",
    "History",
    "InputError",
    "Likelihood",
    "Measured",
    "Model",
    "Outcome",
    "OutputError",
    "ParameterFile",
    "Progenitor",
    "ScriptError",
    "Simulation",
    "Sky",
    "Stripe",
    "View",
    "Workunit",
    "__version__",
    "dwarf",
    "fit",
    "match",
    "posterior",
    "potential",
    "read_bodies",
    "read_histogram",
    "read_stars",
    "run",
    "run_each",
    "run_many",
    "units",
    "write_snapshot",
]  # fmt: skip
