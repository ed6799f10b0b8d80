"""Histograms of a stream, and the likelihood of one given another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from starstream import _core, units
from starstream._common import AnyPath, Floats, Sources, protecting, source
from starstream.bodies import Bodies
from starstream.catalogue import as_catalogue
from starstream.errors import InputError
from starstream.frames import Frame, as_frame, stream_frame

# In the order of a file's columns.
_STATISTICS = (
    "beta_dispersion", "velocity_dispersion", "velocity_mean", "beta_mean", "distance",
    "proper_motion_dec", "proper_motion_ra",
)  # fmt: skip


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


@dataclass(frozen=True, init=False)
class Grid:
    """Equal bins in a stream's frame. `bins` is their number along φ₁, or a pair for φ₁ and φ₂."""

    phi1: tuple[float, float]
    """The first and the last edge, in degrees."""
    phi2: tuple[float, float]
    bins: tuple[int, int]
    about_track: bool
    """Whether dispersions are about the stream's track, and not about each bin's mean."""

    def __init__(
        self, phi1: Any, phi2: Any, bins: int | Sequence[int] = 20, about_track: bool = True
    ) -> None:
        counts = np.append(bins, 1) if np.ndim(bins) == 0 else np.asarray(bins)
        if counts.shape != (2,) or counts.dtype.kind not in "iu" or counts.min() < 1:
            raise InputError(f"bins must be a positive whole number or a pair of them, not {bins!r:.60}")
        along, across = counts.tolist()
        if along * across > _core.MAX_HISTOGRAM_BINS:
            raise InputError(f"{along * across} bins are over the limit of {_core.MAX_HISTOGRAM_BINS}")
        object.__setattr__(self, "phi1", _limits(phi1, "phi1", widest=360))
        object.__setattr__(self, "phi2", _limits(phi2, "phi2", widest=180))
        object.__setattr__(self, "bins", (along, across))
        object.__setattr__(self, "about_track", bool(about_track))


def _limits(value: Any, name: str, widest: float) -> tuple[float, float]:
    limits = units.angle.array(value, name)
    if limits.shape != (2,) or not 0 < abs(limits[1] - limits[0]) <= widest:
        raise InputError(f"{name} must be two different limits at most {widest}° apart, not {value!r:.60}")
    return float(limits[0]), float(limits[1])


def _for_each_bin(value: Any, name: str, grid: Grid) -> Floats:
    array = units.plain_array(value, name)
    if units.has_unit(value) and value.unit != "":
        raise InputError(f"{name} must be plain numbers, but is in {value.unit}")
    if array.shape not in ((), grid.bins[:1], grid.bins) or not (np.isfinite(array) & (array >= 0)).all():
        raise InputError(
            f"{name} must be one number that is not negative, or one for each of {grid.bins} bins"
        )
    return np.broadcast_to(array.T, grid.bins[::-1]).T.ravel()


class Histogram:
    """Stars binned along and across a stream. Each array is read-only, with the shape (λ bins, β bins).

    `from_catalogue`, `read_histogram` and a Simulation make them.
    """

    frame: Frame | None
    """The Sun and the stream's frame, for a catalogue's data and for the models measured like them."""
    grid: Grid | None
    """Known where `frame` is."""
    count: int
    """The objects in the bins. For a weighted catalogue, each is a star of the typical weight."""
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
        self.frame = Frame(**contents["frame"]) if "frame" in contents else None
        self.grid = Grid(*contents["grid"]) if "grid" in contents else None
        self.count = contents["count"]
        self.simulated = contents["simulated"]
        self.particle_mass = contents["particle_mass"]
        self.smoothing_window = contents["smoothing_window"]
        self.used = grid(contents["used"]).view(np.bool_)
        self.lambda_ = grid(contents["lambda"])
        self.beta = grid(contents["beta"])
        self.fraction = Measured(*map(grid, contents["fraction"]))
        self.statistics = {name: Measured(*map(grid, pair)) for name, pair in contents["statistics"].items()}

    @classmethod
    def from_catalogue(
        cls,
        stars: Any,
        frame: Any,
        *,
        phi1: Any,
        phi2: Any,
        bins: int | Sequence[int] = 20,
        star_mass: Any,
        background: Any = None,
        background_error: Any = 0,
        about_track: bool = True,
        statistics: Sequence[str] = _STATISTICS,
        used: Any = True,
    ) -> "Histogram":
        """Data from a Catalogue, or from a table or SkyCoord that makes one. See docs/catalogues.md.

        `frame` is a Frame, or an astropy or gala frame, which gets astropy's Sun. `phi1`, `phi2`, `bins` and
        `about_track` make the Grid. `star_mass` is the mass of the stream's stars, seen or not, that a
        catalogue's star of weight 1 stands for. `background` is the number, or the weight, of the field's
        stars among them: one value for every bin, or one for each. `statistics` names those to keep, and a
        bin for which `used` is False is left out of scores.
        """
        frame, grid = stream_frame(frame), Grid(phi1, phi2, bins, about_track)
        mass = units.mass(star_mass, "star_mass")
        if not 0 < mass < np.inf:
            raise InputError(f"star_mass must be positive, but is {star_mass}")
        if unknown := [name for name in statistics if name not in _STATISTICS]:
            raise InputError(f"there is no statistic {unknown[0]!r}; they are {', '.join(_STATISTICS)}")
        field = np.column_stack([
            _for_each_bin(0 if background is None else background, "background", grid),
            _for_each_bin(background_error, "background_error", grid),
        ])  # fmt: skip
        native = _core.bin_catalogue(
            as_catalogue(stars, frame)._rows(),
            observing_setup(frame=frame, grid=grid),
            mass,
            field.tolist(),
            _for_each_bin(used, "used", grid).astype(bool).tolist(),
            [name in statistics for name in _STATISTICS],
        )
        return cls(native)

    @classmethod
    def from_bodies(
        cls, bodies: Bodies, data: "Histogram | None" = None, *, frame: Any = None, grid: Grid | None = None
    ) -> "Histogram":
        """A model's histogram of its stars: measured as `data` were, or else on `grid` in `frame`.

        Without a frame from either, it is the bodies' own.
        """
        if frame is None and (data is None or data.frame is None):
            frame = bodies.frame
        stars = bodies.stars
        return cls(
            _core.bin_bodies(stars.position, stars.velocity, stars.mass, observing_setup(data, frame, grid))
        )

    def __reduce__(self) -> tuple[Any, ...]:
        if self.frame is None:
            raise TypeError("only a histogram with a frame can be pickled; pass the name of its file")
        return _from_text, (self._native.text(), self.count == 0, self._sources)

    def write(self, path: AnyPath) -> None:
        """Writes a histogram file. `Simulation.write` adds the comments that describe the run.

        Raises FileConflictError for a file that the histogram came from.
        """
        protecting(self._sources).add_output(path, "Histogram.write")
        self._native.write(path)


def _from_text(text: str, model: bool, sources: Sources) -> Histogram:
    return Histogram(_core.parse_histogram(text, "a copied histogram", model), sources)


def observing_setup(
    data: Histogram | None = None, frame: Any = None, grid: Grid | None = None
) -> _core.ObservingSetup:
    """How a model is observed: as `data` were, with a term for each statistic that they measure.

    Data that do not record their frame and grid need both. Without data, a grid gives a histogram. Without a
    frame, the Sun is astropy's.
    """
    frame = None if frame is None else as_frame(frame)
    if data is not None and data.frame is not None:
        if frame not in (None, data.frame) or grid not in (None, data.grid):
            raise InputError("the data have their own frame and grid, and those given are not the same")
        frame, grid = data.frame, data.grid
    elif data is not None and (frame is None or grid is None):
        raise InputError("these data do not record their frame and grid, so both must be given")
    frame = stream_frame(frame) if grid else frame or Frame.from_astropy()
    return _core.observing_setup(frame, grid, None if data is None else data._native)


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
