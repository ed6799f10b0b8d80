"""Parts that move: a bar, a satellite, a subhalo."""

import math
from typing import Any

import numpy as np

from starstream import units
from starstream._common import Floats
from starstream.errors import InputError
from starstream.frames import Frame
from starstream.potential import points
from starstream.potential.base import Potential
from starstream.potential.convert import as_potential
from starstream.potential.kinds import KINDS, call_text, number
from starstream.potential.terms import Friction, Path


class Rotating(Potential):
    """`potential`, turning about the z axis. Today it is turned by `angle` from x towards y.

    A positive `pattern_speed` goes the way of the Galaxy's rotation, which is from y towards x.
    """

    def __init__(self, potential: Any, pattern_speed: Any, angle: Any = 0.0) -> None:
        still = as_potential(potential)
        speed, degrees = units.frequency(pattern_speed, "pattern_speed"), units.angle(angle, "angle")
        spin = (math.radians(degrees), speed)
        super().__init__(
            (term._replace(spin=spin) for term in still._still_terms("made Rotating")),
            call_text("Rotating", {"potential": still, "pattern_speed": speed, "angle": degrees}),
        )


class Moving(Potential):
    """`potential`, carried along an orbit or a given trajectory. The bodies do not pull on it.

    With `today`, a SkyCoord or a position and a velocity, it orbits in the other parts of the sum that it is
    added to. A SkyCoord is seen from the Sun of `frame`, or else from astropy's. With `times` and `positions`
    it follows those, and `velocities` make the interpolation better.

    `reflex` lets the Galaxy fall towards it. `friction` slows an orbit by Chandrasekhar's formula, with the
    potential's whole mass unless `mass` is given, and with ln Λ = ln(r / b) unless `coulomb_log` is. Here r
    is the distance from the Galactic centre, and b is twice the radius that holds a quarter of the mass.
    """

    def __init__(
        self,
        potential: Any,
        today: Any = None,
        *,
        times: Any = None,
        positions: Any = None,
        velocities: Any = None,
        frame: Frame | None = None,
        reflex: bool = False,
        friction: bool = False,
        mass: Any = None,
        coulomb_log: Any = None,
    ) -> None:
        still = as_potential(potential)
        if any(term.path for term in still._terms):
            raise InputError("a potential that is already Moving cannot be given another path")
        if not friction and (mass is not None or coulomb_log is not None):
            raise InputError("mass and coulomb_log serve only with friction=True")
        shown: dict[str, Any] = {"potential": still}
        if today is not None and times is None and positions is None and velocities is None:
            t = np.empty(0)
            x, v = (points.rows(each) for each in points.phase_space(today, frame, "today"))
            if len(x) != 1:
                raise InputError(f"today must be one point, not {len(x)}")
            shown["today"] = (x[0].tolist(), v[0].tolist())
        elif today is None and times is not None and positions is not None:
            t, x, v = _trajectory(times, positions, velocities)
            shown["times"] = f"{len(t)} from {t[0]:g} to {t[-1]:g}"
        else:
            raise InputError("Moving takes either today, or times and positions")
        path = Path(
            tuple(t.tolist()),
            tuple(zip(map(tuple, x.tolist()), map(tuple, v.tolist()), strict=True)),
            bool(reflex),
            _friction(still, mass, coulomb_log) if friction else None,
        )
        text = call_text("Moving", {**shown, "reflex": path.reflex, "friction": path.friction or False})
        super().__init__((term._replace(path=path) for term in still._terms), text)


class LMC(Moving):
    """The Large Magellanic Cloud as a Hernquist sphere, with friction and the Galaxy's reflex.

    The mass is by default 1.38e11 solar masses (Erkal et al. 2019), and the scale radius that which puts
    1.7e10 within 8.7 kpc. Today's place is by default that of Kallivayalil et al. (2013), at 49.59 kpc.
    """

    def __init__(
        self,
        mass: Any = None,
        scale_radius: Any = None,
        today: Any = None,
        *,
        frame: Frame | None = None,
        reflex: bool = True,
        friction: bool = True,
        coulomb_log: Any = None,
    ) -> None:
        import astropy.units as u
        from astropy.coordinates import SkyCoord

        total = units.mass(1.38e11 * u.Msun if mass is None else mass, "mass")
        if scale_radius is None:
            inner = units.mass(1.7e10 * u.Msun)
            if not total > inner:
                raise InputError("an LMC of no more than 1.7e10 solar masses needs a scale_radius")
            scale_radius = 8.7 * (math.sqrt(total / inner) - 1)
        if today is None:
            today = SkyCoord(
                ra=78.76 * u.deg,
                dec=-69.19 * u.deg,
                distance=49.59 * u.kpc,
                pm_ra_cosdec=1.910 * u.mas / u.yr,
                pm_dec=0.229 * u.mas / u.yr,
                radial_velocity=262.2 * u.km / u.s,
            )
        sphere = KINDS["Hernquist"](total, scale_radius)
        options = {"mass": total if friction else None, "coulomb_log": coulomb_log}
        super().__init__(sphere, today, frame=frame, reflex=reflex, friction=friction, **options)


def _trajectory(times: Any, positions: Any, velocities: Any) -> tuple[Floats, Floats, Floats]:
    """In the order of rising time."""
    t = units.time.array(times, "times")
    x = points.vectors(units.length, positions, "positions")
    if t.ndim != 1 or len(t) < 2 or x.shape != (len(t), 3):
        raise InputError(f"a trajectory needs n > 1 times and n × 3 positions, not {t.shape} and {x.shape}")
    if not (np.isfinite(t).all() and ((np.diff(t) > 0).all() or (np.diff(t) < 0).all())):
        raise InputError("times must be finite, and either rise or fall")
    if velocities is None:
        v = np.gradient(x, t, axis=0, edge_order=2 if len(t) > 2 else 1)
    else:
        x, v = points.position_and_velocity(x, velocities)
    order = np.argsort(t)
    return t[order], x[order], v[order]


def _friction(potential: Potential, mass: Any, coulomb_log: Any) -> Friction:
    field = potential.external_field()

    def within(radius: float) -> float:
        return float(-radius * radius * field.acceleration(np.array([[radius, 0.0, 0.0]]), 0.0)[0, 0])

    total = within(1e12) if mass is None else units.mass(mass, "mass")
    if mass is None and not abs(within(1e6) - total) <= 1e-2 * total:
        raise InputError("friction needs a mass, since this potential's own is not finite and positive")
    if coulomb_log is not None:
        return Friction(total, number(coulomb_log, "coulomb_log"), 0.0)
    low, high = 1e-3, 1e4
    if not within(high) > total / 4 > 0:
        raise InputError("friction needs a positive mass, of which the potential holds a quarter or more")
    for _ in range(48):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if within(middle) < total / 4 else (low, middle)
    return Friction(total, None, 2 * high)
