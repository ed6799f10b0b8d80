"""Reading positions and velocities."""

from typing import Any

import numpy as np

from starstream import units
from starstream._common import Floats
from starstream.errors import InputError
from starstream.frames import Frame


def vectors(dimension: units.Dimension, value: Any, name: str) -> Floats:
    """A finite array whose last axis has x, y and z."""
    numbers = dimension.array(value, name)
    if numbers.shape[-1:] != (3,):
        raise InputError(
            f"{name} must have x, y and z along its last axis, but has the shape {numbers.shape}"
        )
    if not np.isfinite(numbers).all():
        raise InputError(f"{name} must be finite")
    return numbers


def rows(numbers: Floats) -> Floats:
    return np.ascontiguousarray(numbers.reshape(-1, 3))


def position_and_velocity(position: Any, velocity: Any) -> tuple[Floats, Floats]:
    x, v = vectors(units.length, position, "position"), vectors(units.speed, velocity, "velocity")
    if x.shape != v.shape:
        raise InputError(f"position has the shape {x.shape}, but velocity {v.shape}")
    return x, v


def phase_space(place: Any, frame: Frame | None, name: str) -> tuple[Floats, Floats]:
    """From a SkyCoord, seen from the Sun of `frame` or else astropy's, or from a position and a velocity."""
    if hasattr(place, "transform_to"):
        if frame is not None and not isinstance(frame, Frame):
            raise InputError(f"frame must be a starstream.Frame, not {type(frame).__name__}")
        return (frame or Frame.from_astropy()).phase_space(place)
    if hasattr(place, "v_xyz"):  # gala's PhaseSpacePosition, which has x, y and z along its first axis
        place = place.xyz.T, place.v_xyz.T
    try:
        position, velocity = place
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a SkyCoord, or a position and a velocity") from None
    return position_and_velocity(position, velocity)
