"""What every potential can do."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from starstream import _core, units
from starstream._common import Floats
from starstream.errors import InputError
from starstream.frames import Frame
from starstream.potential import points
from starstream.potential.terms import Term, Triple, external_field, paths_of

_IDENTITY = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


class Orbit(NamedTuple):
    """The last two axes of `position` and `velocity` are the time's and that of x, y and z."""

    time: Any
    position: Any
    velocity: Any


class Potential:
    """An external field. Potentials are immutable, and `+` adds them.

    Times are from today, so negative in the past. A position has x, y and z along its last axis. A method
    that is given its positions as astropy quantities answers in quantities, and otherwise in the package's
    units.
    """

    _terms: tuple[Term, ...]
    _text: str

    def __init__(self, terms: Iterable[Term], text: str, **attributes: Any) -> None:
        vars(self).update(attributes, _terms=tuple(terms), _text=text)
        self.external_field()  # which checks the terms

    @property
    def parts(self) -> tuple["Potential", ...]:
        """What this is the sum of."""
        return (self,)

    def external_field(self) -> _core.ExternalField:
        """The form in which a Model hands it to the compiled library."""
        return external_field(self._terms)

    def acceleration(self, position: Any, time: Any = 0.0) -> Any:
        """What a body feels, with the Galaxy's reflex if a part asks for that."""
        x = points.vectors(units.length, position, "position")
        found = self.external_field().acceleration(points.rows(x), _finite_time(time, "time"))
        return _like(position, units.acceleration, found.reshape(x.shape))

    def potential(self, position: Any, time: Any = 0.0) -> Any:
        """Φ, the energy per mass. It vanishes far away, unless it grows without bound."""
        x = points.vectors(units.length, position, "position")
        found = self.external_field().potential(points.rows(x), _finite_time(time, "time"))
        return _like(position, units.specific_energy, found.reshape(x.shape[:-1]))

    def density(self, position: Any, time: Any = 0.0) -> Any:
        x = points.vectors(units.length, position, "position")
        found = self.external_field().density(points.rows(x), _finite_time(time, "time"))
        return _like(position, units.density, found.reshape(x.shape[:-1]))

    def circular_velocity(self, radius: Any, time: Any = 0.0) -> Any:
        """√(R ∂Φ/∂R) on the Sun's side of the x axis. It is NaN where the pull is outward."""
        r = units.length.array(radius, "radius")
        if not (np.isfinite(r) & (r >= 0)).all():
            raise InputError("radius must be finite and not negative")
        squared = r * self.acceleration(np.multiply.outer(r, [-1.0, 0.0, 0.0]), time)[..., 0]
        return _like(radius, units.speed, np.sqrt(np.where(squared >= 0, squared, np.nan)))

    def orbit(self, start: Any, times: Any, *, timestep: Any = 2.0**-16, frame: Frame | None = None) -> Orbit:
        """The orbits of massless points, which are at `start` at the first of `times`.

        `start` is a SkyCoord, or a position and a velocity. `times` may fall, to go back from today; one
        number stands for 1,001 times from today to then. `timestep` is the leapfrog's longest step.
        """
        x, v = points.phase_space(start, frame, "start")
        t = _times(times)
        step = units.time(timestep, "timestep")
        position, velocity = self.external_field().orbits(points.rows(x), points.rows(v), t.tolist(), step)
        shape = (*x.shape[:-1], len(t), 3)
        in_units = hasattr(start, "transform_to") or units.has_unit(start)
        return _orbit(t, position.reshape(shape), velocity.reshape(shape), in_units)

    def trajectory(self, part: "Potential", times: Any) -> Orbit:
        """Where one of this sum's moving parts is at `times`, which are as for `orbit`."""
        paths, own = paths_of(self._terms), paths_of(part._terms)
        if len(own) != 1 or own[0] not in paths:
            raise InputError(f"{part!r:.80} is not one of this potential's moving parts")
        t = _times(times)
        found = self.external_field().trajectory(paths.index(own[0]), t.tolist())
        return _orbit(t, *found, in_units=units.has_unit(times))

    def rewind(
        self, position: Any, velocity: Any, timestep: Any, steps: int, present_time: Any = None
    ) -> tuple[Floats, Floats]:
        """The start from which a run's own leapfrog brings a massless point here in `steps` steps.

        `present_time` is how long after the start today is; by default it is the last step. The answer is in
        the package's units.
        """
        x, v = points.position_and_velocity(position, velocity)
        step = units.time(timestep, "timestep")
        today = steps * step if present_time is None else units.time(present_time, "present_time")
        start = self.external_field().rewind(points.rows(x), points.rows(v), step, steps, today)
        return start[0].reshape(x.shape), start[1].reshape(x.shape)

    def suggested_timestep(
        self, position: Any, velocity: Any, duration: Any, from_start: bool = False
    ) -> float:
        """A step in Gyr that resolves this field along the orbits of these points, over the past `duration`.

        The points are today's, or with `from_start` those of `duration` ago. No field gives infinity.
        """
        x, v = points.position_and_velocity(position, velocity)
        start = -_finite_time(duration, "duration")
        if not self._terms:
            return math.inf
        span = (start, 0.0) if from_start else (0.0, start)
        return self.external_field().suggested_timestep(points.rows(x), points.rows(v), *span)

    def shifted(self, offset: Any) -> "Potential":
        """The same, moved by this vector."""
        dx, dy, dz = units.length.vector(offset, "offset")
        terms = [
            term._replace(origin=(term.origin[0] + dx, term.origin[1] + dy, term.origin[2] + dz))
            for term in self._still_terms("shifted")
        ]
        return Potential(terms, f"{self._operand()}.shifted({(dx, dy, dz)})")

    def rotated(self, rotation: Any) -> "Potential":
        """The same, turned about the Galactic centre: by an angle from x towards y, or by a 3 × 3 matrix."""
        matrix: tuple[Triple, ...]
        if np.ndim(rotation) == 0:
            shown: Any = units.angle(rotation, "the angle")
            cos, sin = _core.cos_sin(shown)
            matrix = ((cos, -sin, 0.0), (sin, cos, 0.0), _IDENTITY[2])
        else:
            numbers = units.plain_array(rotation, "the matrix")
            if numbers.shape != (3, 3):
                raise InputError(
                    f"a rotation is an angle or a 3 × 3 matrix, not of the shape {numbers.shape}"
                )
            shown = matrix = tuple(map(tuple, numbers.tolist()))
        terms = [
            term._replace(
                axes=tuple(_product(matrix, axis) for axis in term.axes or _IDENTITY),
                origin=_product(matrix, term.origin),
            )
            for term in self._still_terms("rotated")
        ]
        return self if matrix == _IDENTITY else Potential(terms, f"{self._operand()}.rotated({shown})")

    def _still_terms(self, action: str) -> tuple[Term, ...]:
        if any(term.spin or term.path for term in self._terms):
            raise InputError(
                f"a potential that moves cannot be {action}: shift and rotate it first, then make it "
                "Rotating, and last Moving"
            )
        return self._terms

    def _operand(self) -> str:
        return f"({self!r})" if type(self) is Sum else repr(self)

    def __add__(self, other: "Potential") -> "Sum":
        return Sum([self, other]) if isinstance(other, Potential) else NotImplemented

    def __radd__(self, other: int) -> "Potential":
        """For the built-in `sum`, which starts from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        return self._terms == other._terms if isinstance(other, Potential) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._terms)

    def __repr__(self) -> str:
        return self._text

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("a potential cannot be changed: make a new one")


class Sum(Potential):
    """Potentials that are added in this order. Those that are given names are found by `sum[name]`."""

    _parts: tuple[Potential, ...]
    _named: dict[str, Potential]

    def __init__(self, parts: Iterable[Potential] | Mapping[str, Potential] = (), *, _text: str = "") -> None:
        named = dict(parts) if isinstance(parts, Mapping) else {}
        given = list(parts.values() if isinstance(parts, Mapping) else parts)
        for part in given:
            if not isinstance(part, Potential):
                raise InputError(f"a sum takes potentials, not {part!r:.60}")
            if isinstance(part, Sum):
                named = part._named | named
        super().__init__(
            (term for part in given for term in part._terms),
            _text or " + ".join(repr(part) for part in given if part._terms) or "Sum()",
            _parts=tuple(each for part in given for each in part.parts),
            _named=named,
        )

    @property
    def parts(self) -> tuple[Potential, ...]:
        return self._parts

    def __getitem__(self, name: str) -> Potential:
        if name not in self._named:
            raise KeyError(f"no part is called {name!r}; the names are {list(self._named)}")
        return self._named[name]


def _product(matrix: tuple[Triple, ...], vector: Triple) -> Triple:
    """Written out, since NumPy's product rounds differently from host to host."""
    x, y, z = (row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2] for row in matrix)
    return x, y, z


def _like(given: Any, dimension: units.Dimension, numbers: Floats) -> Any:
    return dimension.quantity(numbers) if units.has_unit(given) else numbers[()]


def _finite_time(value: Any, name: str) -> float:
    time = units.time(value, name)
    if not math.isfinite(time):
        raise InputError(f"{name} must be finite, not {time}")
    return time


def _times(times: Any) -> Floats:
    t = units.time.array(times, "times")
    if t.ndim > 1 or not t.size or not np.isfinite(t).all():
        raise InputError("times must be one finite time, or a list of them")
    return t if t.ndim else np.linspace(0.0, t, 1001)


def _orbit(time: Floats, position: Floats, velocity: Floats, in_units: bool) -> Orbit:
    if not in_units:
        return Orbit(time, position, velocity)
    return Orbit(units.time.quantity(time), units.length.quantity(position), units.speed.quantity(velocity))
