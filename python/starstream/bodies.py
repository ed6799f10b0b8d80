"""Bodies as arrays, and what an observer at the Sun sees of them."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from starstream import _core
from starstream._common import Floats, Sources
from starstream.errors import InputError

_ARRAYS: dict[str, tuple[Any, tuple[int, ...]]] = {
    "position": (np.float64, (3,)),
    "velocity": (np.float64, (3,)),
    "mass": (np.float64, ()),
    "id": (np.int32, ()),
    "dark": (np.bool_, ()),
    "type": (np.int32, ()),
}


@dataclass(frozen=True)
class Frame:
    """The Sun and a stream's frame. The defaults are a workunit's, whose stream is the Orphan Stream."""

    sun_distance: float = _core.DEFAULT_FRAME["sun_distance"]
    """In kpc. The Sun is at (-sun_distance, 0, 0)."""
    sun_velocity: tuple[float, float, float] = _core.DEFAULT_FRAME["sun_velocity"]
    """Galactocentric, in kpc/Gyr."""
    stream_angles: tuple[float, float, float] | None = _core.DEFAULT_FRAME["stream_angles"]
    """The Euler angles φ, θ and ψ in degrees. None for a workunit without `makeHistogram`."""
    left_handed: bool = _core.DEFAULT_FRAME["left_handed"]
    """False gives β the opposite sign."""


@dataclass(frozen=True, eq=False)
class Sky:
    """An entry for each body. Angles are degrees: Galactic (l, b), and (λ, β) along and across the stream."""

    l: Floats  # noqa: E741
    b: Floats
    distance: Floats
    """From the Sun, in kpc."""
    line_of_sight_velocity_gsr: Floats
    """In kpc/Gyr, in the Galactic standard of rest (GSR): the Sun's own motion is not in it."""
    proper_motion_ra: Floats
    """Heliocentric, in mas/yr, with the factor cos δ."""
    proper_motion_dec: Floats
    _stream: tuple[Floats, Floats] | None = dataclasses.field(repr=False)

    @property
    def lambda_(self) -> Floats:
        """Along the stream. Raises InputError if the frame has no `stream_angles`."""
        return self._stream_position()[0]

    @property
    def beta(self) -> Floats:
        """Across the stream. Raises InputError if the frame has no `stream_angles`."""
        return self._stream_position()[1]

    @property
    def line_of_sight_velocity(self) -> Floats:
        """Another name for `line_of_sight_velocity_gsr`: Galactic standard of rest, in kpc/Gyr."""
        return self.line_of_sight_velocity_gsr

    def _stream_position(self) -> tuple[Floats, Floats]:
        if self._stream is None:
            raise InputError(
                "λ and β need a stream's frame, and the workunit had no makeHistogram: "
                "give sky() a Frame with stream_angles"
            )
        return self._stream


@dataclass(frozen=True, eq=False)
class Bodies:
    """N bodies in Galactocentric coordinates. `bodies[mask]` selects some."""

    position: Floats
    """N × 3, in kpc."""
    velocity: Floats
    """N × 3, in kpc/Gyr."""
    mass: Floats
    """In units of SOLAR_MASSES_PER_UNIT solar masses."""
    id: NDArray[np.int32]
    """The script's labels, which may repeat."""
    dark: NDArray[np.bool_]
    time: float | None = None
    """Gyr since the start of the run, where that is known."""
    frame: Frame | None = None
    """That of the run, where that is known."""
    type: NDArray[np.int32] = dataclasses.field(default_factory=lambda: np.zeros(0, np.int32))
    """It chooses the softening, and is negative for a dark body. Where it is not given, or its sign is not
    that which `dark` implies, it is 1 for a star and -1 for a dark body."""
    _sources: Sources = dataclasses.field(default=(), repr=False)

    def __post_init__(self) -> None:
        count = len(self.mass)
        if len(self.type) == 0:
            object.__setattr__(self, "type", np.zeros(count))
        for name, (dtype, row) in _ARRAYS.items():
            array, shape = np.ascontiguousarray(getattr(self, name), dtype), (count, *row)
            if array.shape != shape:
                raise InputError(f"{name} has the shape {array.shape}, where {count} bodies need {shape}")
            object.__setattr__(self, name, array)
        plain = np.where(self.dark, -1, 1).astype(np.int32)
        object.__setattr__(self, "type", np.where(np.sign(self.type) == plain, self.type, plain))

    def __len__(self) -> int:
        return len(self.mass)

    def __getitem__(self, which: Any) -> "Bodies":
        rows = np.atleast_1d(np.arange(len(self))[which])
        arrays = {name: getattr(self, name)[rows] for name in _ARRAYS}
        return dataclasses.replace(self, **arrays)

    @property
    def stars(self) -> "Bodies":
        """The bodies that are not dark."""
        return self[~self.dark]

    def sky(self, frame: Frame | None = None) -> Sky:
        """The coordinates that histograms use, in `frame` or else the bodies' own. One of them is needed."""
        frame = frame or self.frame
        if frame is None:
            origin = self._sources[0][0] if self._sources else "these bodies"
            raise InputError(
                f"the Sun and the stream's frame of {origin} are unknown: give sky() the run's, as "
                "Frame(sun_distance, sun_velocity, stream_angles), or Frame() for a workunit's defaults"
            )
        sun, angles = (frame.sun_distance, frame.sun_velocity), frame.stream_angles
        seen = _core.observe(
            self.position, self.velocity, *sun, (0, 0, 0) if angles is None else angles, frame.left_handed
        )
        stream = seen.pop("lambda_"), seen.pop("beta")
        return Sky(**seen, _stream=None if angles is None else stream)
