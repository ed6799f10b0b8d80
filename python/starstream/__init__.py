"""MilkyWay@home's two likelihoods, with the bits of the `starstream` program.

>>> import starstream
>>> outcome = starstream.run("plummer.lua", seed=1, data="plummer.hist")
>>> stripe = starstream.Stripe("mock_stripe.lua", "mock_stripe_stars.txt", modfit=True)
>>> outcome.likelihood.total, stripe.log_likelihood()

Units are kpc, Gyr and SOLAR_MASSES_PER_UNIT solar masses. Messages go to the logger "starstream".
"""

from starstream import potential
from starstream._core import ARITHMETIC_VERSION, NO_LIKELIHOOD, SOLAR_MASSES_PER_UNIT, WORST_LIKELIHOOD
from starstream._core import VERSION as __version__
from starstream.bodies import Bodies
from starstream.body_files import read_bodies
from starstream.catalogue import Catalogue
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
from starstream.nbody import Outcome, Simulation, run
from starstream.separation import Evaluation, ParameterFile, Stripe, read_stars
from starstream.sky import Sky
from starstream.snapshot import write_snapshot

__all__ = [
    "ARITHMETIC_VERSION",
    "NO_LIKELIHOOD",
    "SOLAR_MASSES_PER_UNIT",
    "WORST_LIKELIHOOD",
    "Bodies",
    "Catalogue",
    "DeviceError",
    "DivergenceError",
    "Engine",
    "Error",
    "Evaluation",
    "FileConflictError",
    "Frame",
    "Grid",
    "Histogram",
    "InputError",
    "Likelihood",
    "Measured",
    "Outcome",
    "OutputError",
    "ParameterFile",
    "ScriptError",
    "Simulation",
    "Sky",
    "Stripe",
    "__version__",
    "match",
    "potential",
    "read_bodies",
    "read_histogram",
    "read_stars",
    "run",
    "write_snapshot",
]  # fmt: skip
