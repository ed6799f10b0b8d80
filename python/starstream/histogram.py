"""Histograms of a stream, and the likelihood of one given another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from starstream import _core
from starstream._common import AnyPath, Floats, Sources, protecting, source


class Measured(NamedTuple):
    """A quantity in each bin. An error of 0 or less means that the bin has no value."""

    value: Floats
    error: Floats


class _Tags(NamedTuple):
    total: float
    terms: dict[str, float]
    """By name: "shape", "mass", then each statistic and "momentum" that is switched on."""


class Likelihood(_Tags):
    """The N-body result tags: minus the score, so that larger is better. It unpacks as `total, terms`."""

    measured_entries: int = 0
    """The values that the data's used bins hold for the dispersions and means that are switched on."""
    empty_entries: int = 0
    """Those for which the model has no value. Each costs a flat 12.5, which can be less than a bad value."""

    def __new__(
        cls, total: float, terms: dict[str, float], measured_entries: int = 0, empty_entries: int = 0
    ) -> "Likelihood":
        made = super().__new__(cls, total, terms)
        made.measured_entries = measured_entries
        made.empty_entries = empty_entries
        return made

    def __repr__(self) -> str:
        counts = f"measured_entries={self.measured_entries}, empty_entries={self.empty_entries}"
        return f"Likelihood(total={self.total!r}, terms={self.terms!r}, {counts})"

    @property
    def values(self) -> Floats:
        """The terms as an array."""
        return np.array(list(self.terms.values()))


class Histogram:
    """Stars binned along and across a stream. Each array is read-only, with the shape (λ bins, β bins).

    `read_histogram` and a Simulation make them.
    """

    count: int
    """The objects in the bins."""
    simulated: int
    """A model's stars, binned or not."""
    particle_mass: float
    smoothing_window: int
    """The data's `betaDispBins`: the rows over which a score averages the model's dispersion of β."""
    used: NDArray[np.bool_]
    lambda_: Floats
    """The bins' centres, in degrees."""
    beta: Floats
    fraction: Measured
    """Of `count`."""
    statistics: dict[str, Measured]
    """Those that it has of "beta_dispersion", "velocity_dispersion", "beta_mean", "velocity_mean",
    "distance", "proper_motion_dec" and "proper_motion_ra".

    Angles are in degrees, heliocentric distances in kpc and proper motions in mas/yr. The velocities are
    along the line of sight in the Galactic standard of rest (GSR), in kpc/Gyr: they are those that an
    observer at the Sun's place, but at rest in the Galaxy, would measure."""

    def __init__(self, native: _core.Histogram, sources: Sources = ()) -> None:
        contents = native.contents()

        def grid(values: Floats) -> Floats:
            values.flags.writeable = False
            return values.reshape(contents["shape"])

        self._native = native
        self._sources = sources
        self.count = contents["count"]
        self.simulated = contents["simulated"]
        self.particle_mass = contents["particle_mass"]
        self.smoothing_window = contents["smoothing_window"]
        self.used = grid(contents["used"]).view(np.bool_)
        self.lambda_ = grid(contents["lambda"])
        self.beta = grid(contents["beta"])
        self.fraction = Measured(*map(grid, contents["fraction"]))
        self.statistics = {name: Measured(*map(grid, pair)) for name, pair in contents["statistics"].items()}

    def write(self, path: AnyPath) -> None:
        """Writes a histogram file. `Simulation.write` adds the comments that describe the run.

        Raises FileConflictError for a file that the histogram came from.
        """
        protecting(self._sources).add_output(path, "Histogram.write")
        self._native.write(path)


def read_histogram(path: AnyPath, *, model: bool = False) -> Histogram:
    """Reads a histogram file in any layout: as data, or as a model, which may be empty and uses every row."""
    return Histogram(_core.read_histogram(path, model), source(path, "read_histogram"))


def as_histogram(histogram: Histogram | AnyPath, *, model: bool = False) -> Histogram:
    """A histogram as it is, or the one in a file."""
    return histogram if isinstance(histogram, Histogram) else read_histogram(histogram, model=model)


def match(data: Histogram | AnyPath, model: Histogram | AnyPath, terms: Sequence[str] = ()) -> Likelihood:
    """The likelihood of a model's histogram, from the shape, the mass and `terms`. NaN if it is undefined."""
    return Likelihood(
        *_core.match(as_histogram(data)._native, as_histogram(model, model=True)._native, terms)
    )
