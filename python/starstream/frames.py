"""Where the Sun is, and the frame in which a stream lies along the equator."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from starstream import _core, units
from starstream._common import Floats
from starstream.errors import InputError

_DIMENSIONS = {
    "sun_distance": units.length,
    "sun_height": units.length,
    "sun_velocity": units.speed.vector,
    "stream_angles": units.angle.vector,
    "galactic_centre": units.angle.vector,
}

OBSERVABLES = {
    "ra": units.angle,
    "dec": units.angle,
    "distance": units.length,
    "pmra": units.proper_motion,
    "pmdec": units.proper_motion,
    "radial_velocity": units.speed,
}
"""A star's place and motion in the ICRS, by Gaia's names."""


@dataclass(frozen=True)
class Frame:
    """The Sun and a stream's frame. The defaults are a workunit's, whose stream is the Orphan Stream.

    `from_astropy` and `from_pole` make one with astropy's Sun, and with the usual sign of φ₂.
    """

    sun_distance: float = _core.DEFAULT_FRAME["sun_distance"]
    """From the Galactic centre, in kpc. The Sun is on the side of negative x, at y = 0."""
    sun_velocity: tuple[float, float, float] = _core.DEFAULT_FRAME["sun_velocity"]
    """Galactocentric, in kpc/Gyr."""
    stream_angles: tuple[float, float, float] | None = _core.DEFAULT_FRAME["stream_angles"]
    """The Euler angles φ, θ and ψ from Galactic (l, b), in degrees. None without a stream."""
    left_handed: bool = _core.DEFAULT_FRAME["left_handed"]
    """True makes β, or φ₂, minus the latitude."""
    sun_height: float = 0.0
    """The Sun's z, in kpc."""
    galactic_centre: tuple[float, float, float] | None = None
    """Its right ascension and declination, and the roll about it, in degrees, as in astropy's Galactocentric
    frame. None puts the centre at l = b = 0."""

    def __post_init__(self) -> None:
        for name, convert in _DIMENSIONS.items():
            value = getattr(self, name)
            if value is None and name in ("stream_angles", "galactic_centre"):
                continue
            object.__setattr__(self, name, convert(value, name))  # type: ignore[operator]
            if not np.isfinite(getattr(self, name)).all():
                raise InputError(f"{name} must be finite, but is {value}")
        object.__setattr__(self, "left_handed", bool(self.left_handed))
        _core.sun_position(self)

    @classmethod
    def from_astropy(cls, stream: Any = None, galactocentric: Any = None) -> "Frame":
        """`stream` is any frame that is a rotation of the ICRS, such as gala's `GD1Koposov10()`.

        The Sun is that of `galactocentric`, or else of astropy's `Galactocentric()` as it is now set.
        """
        from starstream import _astropy

        frame = cls._with_sun(galactocentric)
        if stream is None:
            return frame
        stream = _astropy.as_frame(stream, "the stream's frame")
        axes = _astropy.axes_of(stream)
        if axes is None:
            raise InputError(
                f"{type(stream).__name__} is no stream's frame: it is not a rotation of the ICRS"
            )
        mirrored = bool(np.linalg.det(axes) < 0)
        pole, origin = _astropy.direction(-axes[2] if mirrored else axes[2]), _astropy.direction(axes[0])
        angles = _core.stream_angles(pole, origin, frame)
        return dataclasses.replace(frame, stream_angles=angles, left_handed=mirrored)

    from_gala = from_astropy

    @classmethod
    def from_pole(cls, pole: Any, origin: Any, galactocentric: Any = None) -> "Frame":
        """The right-handed frame with φ₂ = 90° at `pole`, and φ₁ = 0 at `origin`.

        Each is a SkyCoord, or a right ascension and a declination. The Sun is as in `from_astropy`.
        """
        frame = cls._with_sun(galactocentric)
        angles = _core.stream_angles(_place(pole, "pole"), _place(origin, "origin"), frame)
        return dataclasses.replace(frame, stream_angles=angles)

    @classmethod
    def _with_sun(cls, galactocentric: Any) -> "Frame":
        from astropy.coordinates import Galactocentric

        from starstream import _astropy

        sun = _astropy.as_frame(
            Galactocentric if galactocentric is None else galactocentric, "galactocentric"
        )
        if not isinstance(sun, Galactocentric):
            raise InputError(f"galactocentric must be a Galactocentric frame, not {type(sun).__name__}")
        velocity = sun.galcen_v_sun  # a differential before astropy 7, and a representation since
        velocity = velocity.d_xyz if hasattr(velocity, "d_xyz") else velocity.xyz
        centre = (sun.galcen_coord.ra, sun.galcen_coord.dec, sun.roll)
        return cls(sun.galcen_distance, velocity, None, False, sun.z_sun, centre)

    @property
    def sun_position(self) -> Floats:
        """Galactocentric, in kpc."""
        return np.array(_core.sun_position(self))

    @property
    def galactocentric(self) -> Any:
        """The astropy frame in which bodies have their positions and velocities."""
        import astropy.coordinates as coord

        if self.galactic_centre is None:
            # A body at the centre that moves along y shows the axes' roll.
            seen = _core.observe(np.zeros((1, 3)), np.add([self.sun_velocity], [0.0, 1e3, 0.0]), self)
            ra, dec, east, north = (
                seen[name].item() for name in ("ra", "dec", "proper_motion_ra", "proper_motion_dec")
            )
            roll = units.angle(coord.Galactocentric.get_roll0()) - math.degrees(math.atan2(north, east))
        else:
            ra, dec, roll = self.galactic_centre
        return coord.Galactocentric(
            galcen_coord=coord.ICRS(units.angle.quantity(ra), units.angle.quantity(dec)),
            galcen_distance=units.length.quantity(self.sun_distance),
            galcen_v_sun=units.speed.quantity(self.sun_velocity),
            z_sun=units.length.quantity(self.sun_height),
            roll=units.angle.quantity(roll),
        )

    def phase_space(self, coordinates: Any) -> tuple[Floats, Floats]:
        """The Galactocentric positions and velocities of a SkyCoord that has all six coordinates.

        Each has the SkyCoord's shape, and then an axis of three.
        """
        from starstream import _astropy

        found = _astropy.observables(coordinates, "the coordinates")
        columns = {name: OBSERVABLES[name].array(value, name) for name, value in found.items()}
        lacking = [name for name in OBSERVABLES if not np.isfinite(columns.get(name, np.nan)).all()]
        if lacking:
            raise InputError(
                f"a position and velocity need six coordinates, but these lack {', '.join(lacking)}"
            )
        rows = np.column_stack([columns[name].ravel() for name in OBSERVABLES])
        position, velocity = _core.phase_space(rows[:, :3].copy(), rows[:, 3:].copy(), self)
        shape = (*columns["ra"].shape, 3)
        return position.reshape(shape), velocity.reshape(shape)


def as_frame(frame: Any) -> Frame:
    """A Frame as it is, or that of an astropy or gala frame. A Galactocentric one gives only the Sun."""
    if isinstance(frame, Frame):
        return frame
    if getattr(frame, "name", None) == "galactocentric":
        return Frame.from_astropy(galactocentric=frame)
    return Frame.from_astropy(frame)


def stream_frame(frame: Any) -> Frame:
    """The same, for a frame that must have a stream."""
    own = as_frame(frame)
    if own.stream_angles is None:
        raise InputError("this needs a stream's frame: make one with Frame.from_astropy or Frame.from_pole")
    return own


def _place(value: Any, name: str) -> tuple[float, float]:
    if hasattr(value, "transform_to"):
        from starstream import _astropy

        found = _astropy.observables(value, name)
        value = found["ra"], found["dec"]
    angles = units.angle.array(value, name).ravel()
    if len(angles) != 2 or not (np.isfinite(angles[0]) and abs(angles[1]) <= 90):
        raise InputError(f"{name} must be one SkyCoord, or a right ascension and a declination")
    return float(angles[0]), float(angles[1])
