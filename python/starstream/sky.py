"""What an observer at the Sun sees."""

import dataclasses
from dataclasses import dataclass

from starstream import _core
from starstream._common import Floats
from starstream.errors import InputError
from starstream.frames import Frame

_OF_STREAM = ("lambda_", "beta", "proper_motion_phi1", "proper_motion_phi2")


@dataclass(frozen=True, eq=False)
class Sky:
    """An entry for each star. Angles are degrees: Galactic (l, b), equatorial (ra, dec), and along and across
    the stream (λ, β), which are also called (φ₁, φ₂)."""

    l: Floats  # noqa: E741
    b: Floats
    distance: Floats
    """From the Sun, in kpc."""
    line_of_sight_velocity_gsr: Floats
    """In kpc/Gyr, in the Galactic standard of rest (GSR): the Sun's own motion is not in it."""
    proper_motion_ra: Floats
    """Heliocentric, in mas/yr, with the factor cos δ."""
    proper_motion_dec: Floats
    ra: Floats
    dec: Floats
    radial_velocity: Floats
    """Heliocentric, as observed, in kpc/Gyr."""
    _stream: dict[str, Floats] | None = dataclasses.field(repr=False)

    @property
    def lambda_(self) -> Floats:
        """Along the stream. Like the next three, it raises InputError if the frame has no `stream_angles`."""
        return self._of_stream("lambda_")

    @property
    def beta(self) -> Floats:
        """Across the stream."""
        return self._of_stream("beta")

    @property
    def proper_motion_phi1(self) -> Floats:
        """Heliocentric, in mas/yr, with the factor cos φ₂."""
        return self._of_stream("proper_motion_phi1")

    @property
    def proper_motion_phi2(self) -> Floats:
        return self._of_stream("proper_motion_phi2")

    phi1 = lambda_
    phi2 = beta

    @property
    def line_of_sight_velocity(self) -> Floats:
        """Another name for `line_of_sight_velocity_gsr`: Galactic standard of rest, in kpc/Gyr."""
        return self.line_of_sight_velocity_gsr

    def _of_stream(self, name: str) -> Floats:
        if self._stream is None:
            raise InputError(
                "λ and β need a stream's frame, and the run had none: give sky() a Frame with stream_angles"
            )
        return self._stream[name]


def observe(position: Floats, velocity: Floats, frame: Frame) -> Sky:
    """From Galactocentric rows in kpc and kpc/Gyr."""
    seen = _core.observe(position, velocity, frame)
    stream = {name: seen.pop(name) for name in _OF_STREAM}
    return Sky(**seen, _stream=None if frame.stream_angles is None else stream)
