"""Bodies as arrays, and what an observer at the Sun sees of them."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from starstream import _core
from starstream._common import Floats
from starstream.errors import InputError


@dataclass(frozen=True)
class Frame:
    """The Sun, at (-sun_distance, 0, 0), and the Euler angles φ, θ and ψ of a stream's frame in degrees."""

    sun_distance: float = _core.DEFAULT_FRAME["sun_distance"]
    sun_velocity: tuple[float, float, float] = _core.DEFAULT_FRAME["sun_velocity"]
    stream_angles: tuple[float, float, float] = _core.DEFAULT_FRAME["stream_angles"]


@dataclass(frozen=True, eq=False)
class Sky:
    """An entry for each body. Angles are degrees: Galactic (l, b), and (λ, β) along and across the stream."""

    l: Floats  # noqa: E741
    b: Floats
    lambda_: Floats
    beta: Floats
    distance: Floats
    """From the Sun, in kpc."""
    line_of_sight_velocity: Floats
    """In kpc/Gyr, in the Galaxy's rest frame."""
    proper_motion_ra: Floats
    """In mas/yr, with the factor cos δ."""
    proper_motion_dec: Floats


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
    frame: Frame = dataclasses.field(default_factory=Frame)

    def __post_init__(self) -> None:
        count = len(self.mass)
        for name, dtype, shape in (
            ("position", np.float64, (count, 3)),
            ("velocity", np.float64, (count, 3)),
            ("mass", np.float64, (count,)),
            ("id", np.int32, (count,)),
            ("dark", np.bool_, (count,)),
        ):
            array = np.ascontiguousarray(getattr(self, name), dtype)
            if array.shape != shape:
                raise InputError(f"{name} has the shape {array.shape}, where {count} bodies need {shape}")
            object.__setattr__(self, name, array)

    def __len__(self) -> int:
        return len(self.mass)

    def __getitem__(self, which: Any) -> "Bodies":
        rows = np.atleast_1d(np.arange(len(self))[which])
        arrays = {name: getattr(self, name)[rows] for name in ("position", "velocity", "mass", "id", "dark")}
        return dataclasses.replace(self, **arrays)

    @property
    def stars(self) -> "Bodies":
        """The bodies that are not dark."""
        return self[~self.dark]

    def sky(self, frame: Frame | None = None) -> Sky:
        """The coordinates that histograms use, in `frame` or else the bodies' own."""
        return Sky(**_core.observe(self.position, self.velocity, *dataclasses.astuple(frame or self.frame)))
