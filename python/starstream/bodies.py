"""Bodies as arrays, and as astropy's tables and coordinates."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from starstream import units
from starstream._common import Floats, Sources
from starstream.errors import InputError
from starstream.frames import OBSERVABLES, as_frame
from starstream.frames import Frame as Frame
from starstream.sky import Sky as Sky
from starstream.sky import observe

_ARRAYS: dict[str, tuple[Any, tuple[int, ...]]] = {
    "position": (np.float64, (3,)),
    "velocity": (np.float64, (3,)),
    "mass": (np.float64, ()),
    "id": (np.int32, ()),
    "dark": (np.bool_, ()),
    "type": (np.int32, ()),
    "potential": (np.float64, ()),
}


@dataclass(frozen=True, eq=False, init=False)
class Bodies:
    """N bodies in Galactocentric coordinates. `bodies[mask]` selects some.

    They need only `position`, `velocity` and `mass`, as plain numbers or astropy quantities. One value of
    `mass`, `dark` or `type` serves for all. Unless told otherwise they are stars, numbered from 1.
    """

    position: Floats
    """N × 3, in kpc."""
    velocity: Floats
    """N × 3, in kpc/Gyr."""
    mass: Floats
    """In the unit that makes G = 1; `units.mass.quantity` gives solar masses."""
    id: NDArray[np.int32]
    """The script's labels, which may repeat."""
    dark: NDArray[np.bool_]
    time: float | None
    """Gyr since the start of the run, where that is known."""
    frame: Frame | None
    """That of the run, where that is known."""
    type: NDArray[np.int32]
    """It chooses the softening, and is negative for a dark body. Where it is not given, or its sign is not
    that which `dark` implies, it is 1 for a star and -1 for a dark body."""
    potential: Floats | None
    """Each body's gravitational potential in (kpc/Gyr)², where that is known."""
    _sources: Sources = dataclasses.field(repr=False)

    def __init__(
        self,
        position: Any,
        velocity: Any,
        mass: Any,
        id: Any = None,
        dark: Any = None,
        time: Any = None,
        frame: Any = None,
        type: Any = None,
        potential: Any = None,
        _sources: Sources = (),
    ) -> None:
        position = np.atleast_2d(units.length.array(position, "position"))
        mass = units.mass.array(mass, "mass")
        count = len(mass) if mass.ndim else len(position)
        type = 0 if type is None or np.size(type) == 0 else type
        given = {
            "position": position,
            "velocity": np.atleast_2d(units.speed.array(velocity, "velocity")),
            "mass": mass,
            "id": np.arange(1, count + 1) if id is None else id,
            "dark": np.less(type, 0) if dark is None else dark,
            "type": type,
            "potential": None if potential is None else units.specific_energy.array(potential, "potential"),
        }
        fields: dict[str, Any] = {
            name: None if value is None else _column(name, value, count) for name, value in given.items()
        }
        plain = np.where(fields["dark"], -1, 1).astype(np.int32)
        fields["type"] = np.where(np.sign(fields["type"]) == plain, fields["type"], plain)
        fields["time"] = None if time is None else units.time(time, "time")
        fields["frame"] = None if frame is None else as_frame(frame)
        fields["_sources"] = _sources
        for name, value in fields.items():
            object.__setattr__(self, name, value)

    def __len__(self) -> int:
        return len(self.mass)

    def __getitem__(self, which: Any) -> "Bodies":
        rows = np.atleast_1d(np.arange(len(self))[which])
        arrays = {name: getattr(self, name)[rows] for name in _ARRAYS if getattr(self, name) is not None}
        return dataclasses.replace(self, **arrays)

    @property
    def stars(self) -> "Bodies":
        """The bodies that are not dark."""
        return self[~self.dark]

    def sky(self, frame: Any = None) -> Sky:
        """The coordinates that histograms use, in `frame` or else the bodies' own. One of them is needed.

        `frame` is a Frame, or an astropy or gala frame, which gets astropy's Sun.
        """
        frame = self.frame if frame is None else as_frame(frame)
        if frame is None:
            origin = self._sources[0][0] if self._sources else "these bodies"
            raise InputError(
                f"the Sun and the stream's frame of {origin} are unknown: give sky() the run's, as "
                "Frame(sun_distance, sun_velocity, stream_angles), or Frame() for a workunit's defaults, "
                "or Frame.from_astropy() for astropy's Sun"
            )
        return observe(self.position, self.velocity, frame)

    def to_skycoord(self, frame: Any = None) -> Any:
        """The bodies in the ICRS, as seen from the Sun of `frame` or else of their own."""
        from astropy.coordinates import SkyCoord

        seen = _observables(self.sky(frame))
        return SkyCoord(pm_ra_cosdec=seen.pop("pmra"), pm_dec=seen.pop("pmdec"), **seen)

    def to_table(self, physical: bool = False, frame: Any = None) -> Any:
        """An astropy QTable: in the package's units, or if `physical` in solar masses and km/s.

        With a frame, given or their own, it also has the columns of a `Catalogue`, whose radial_velocity is
        heliocentric. With a stream's frame it has phi1, phi2, pm_phi1_cosphi2 and pm_phi2 too.
        """
        from astropy.table import QTable

        def quantity(dimension: units.Dimension, values: Floats) -> Any:
            return dimension.quantity(values, None if physical else dimension.unit)

        table = QTable({"id": self.id, "type": self.type, "dark": self.dark})
        for name, values in zip("xyz", self.position.T, strict=True):
            table[name] = quantity(units.length, values)
        for name, values in zip("xyz", self.velocity.T, strict=True):
            table[f"v_{name}"] = quantity(units.speed, values)
        table["mass"] = quantity(units.mass, self.mass)
        if self.potential is not None:
            table["potential"] = quantity(units.specific_energy, self.potential)
        if self.time is not None:
            table.meta["time"] = units.time.quantity(self.time)
        if frame := self.frame if frame is None else as_frame(frame):
            sky = self.sky(frame)
            table.update(_observables(sky) | {"radial_velocity": quantity(units.speed, sky.radial_velocity)})
            if frame.stream_angles is not None:
                table["phi1"], table["phi2"] = units.angle.quantity([sky.phi1, sky.phi2])
                table["pm_phi1_cosphi2"] = units.proper_motion.quantity(sky.proper_motion_phi1)
                table["pm_phi2"] = units.proper_motion.quantity(sky.proper_motion_phi2)
        return table


def _column(name: str, value: Any, count: int) -> NDArray[Any]:
    dtype, row = _ARRAYS[name]
    array, shape = np.asarray(value), (count, *row)
    if array.ndim == 0:
        array = np.full(count, array)
    if array.shape != shape:
        raise InputError(f"{name} has the shape {array.shape}, where {count} bodies need {shape}")
    column = np.ascontiguousarray(array, dtype)
    if dtype is np.int32 and not np.array_equal(column, array):
        raise InputError(f"each {name} must be a whole number that fits in 32 bits")
    return column


def _observables(sky: Sky) -> dict[str, Any]:
    columns = (
        sky.ra,
        sky.dec,
        sky.distance,
        sky.proper_motion_ra,
        sky.proper_motion_dec,
        sky.radial_velocity,
    )
    return {
        name: dimension.quantity(values)
        for (name, dimension), values in zip(OBSERVABLES.items(), columns, strict=True)
    }
