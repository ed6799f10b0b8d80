"""A cluster or a dwarf galaxy, and its place in the Galaxy."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from starstream import _core
from starstream._common import Floats
from starstream.bodies import Bodies
from starstream.dwarf import Profile
from starstream.errors import InputError
from starstream.frames import Frame
from starstream.potential import points


@dataclass(frozen=True, eq=False)
class Progenitor:
    """Stars, a dark halo or both, each a profile of `starstream.dwarf`, in equilibrium together.

    `stars` can also be your own Bodies, about the origin. Without either, it is one massless tracer.

    `today` is where its orbit is when the run ends, and `start` where it is when the run begins. Give one of
    them: a SkyCoord with all six coordinates, or a Galactocentric position and velocity as a pair.
    """

    stars: Profile | Bodies | None = None
    halo: Profile | None = None
    _: KW_ONLY
    today: Any = None
    start: Any = None

    def __post_init__(self) -> None:
        own_bodies = isinstance(self.stars, Bodies)
        for name, part in (("stars", None if own_bodies else self.stars), ("halo", self.halo)):
            if part is not None and not isinstance(part, Profile):
                raise InputError(
                    f"Progenitor: '{name}' must be a profile of starstream.dwarf, not {part!r:.60}"
                )
        if own_bodies and self.halo is not None:
            raise InputError("Progenitor: a halo cannot be put in equilibrium with given Bodies")
        if self.today is not None and self.start is not None:
            raise InputError("Progenitor: give 'today' or 'start', not both")

    def _components(self) -> tuple[_core.Component | None, _core.Component | None] | None:
        """The stars and the halo, if its bodies are drawn."""
        stars, halo = (p._native() if isinstance(p, Profile) else None for p in (self.stars, self.halo))
        return (stars, halo) if stars or halo else None

    def _given_bodies(self) -> Bodies:
        """For one whose bodies are not drawn."""
        return self.stars if isinstance(self.stars, Bodies) else Bodies(np.zeros(3), np.zeros(3), 0)

    def _place(self, frame: Frame) -> tuple[Floats, Floats] | None:
        """The position and velocity of `today` or of `start`, if it has either."""
        name, place = ("'start'", self.start) if self.today is None else ("'today'", self.today)
        if place is None:
            return None
        try:
            position, velocity = points.phase_space(place, frame, name)
        except InputError as error:
            raise InputError(f"the Progenitor's place: {error}") from None
        if position.size != 3:
            raise InputError(f"Progenitor: {name} must be one point, not {position.size // 3}")
        return position.reshape(3), velocity.reshape(3)
