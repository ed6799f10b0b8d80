"""starstream.potential against gala, galpy and closed forms."""

import pickle
import re
from pathlib import Path

import astropy.units as u
import numpy as np
import pytest
import starstream
from astropy.constants import G
from astropy.coordinates import SkyCoord
from starstream import Frame, InputError, potential, units

PAGE = Path(__file__).parents[2] / "docs" / "galaxies.md"
PC = 1e-3
RANDOM = np.random.default_rng(3)
POINTS = RANDOM.normal(size=(60, 3)) * np.geomspace(0.05, 100, 60)[:, None]
GD1 = (np.array([-13.0, 0.5, 6.8]), np.array([-100.0, -250.0, -60.0]))
STARTS = (
    np.array([GD1[0], [-8.1, 0, 0.02], [3, 1, 2], [20, -30, 25]]),
    np.array([GD1[1], [12, 245, 8], [40, -120, 90], [-60, 50, 90]]),
)
TILT = np.array([[0.6, 0, 0.8], [0, 1, 0], [-0.8, 0, 0.6]]) @ np.array(
    [[0.8, 0.6, 0], [-0.6, 0.8, 0], [0, 0, 1]]
)


def distance(a, b):
    return np.linalg.norm(a - b, axis=-1)


def worst_error(found, expected):
    return float(np.max(distance(found, expected) / np.linalg.norm(expected, axis=-1)))


@pytest.fixture(scope="module")
def gp():
    return pytest.importorskip("gala.potential", reason="gala is optional")


GALA_PARTS = {
    "Kepler": {"m": 1e10},
    "Plummer": {"m": 1e10, "b": 2},
    "Hernquist": {"m": 1e10, "c": 0.07},
    "Jaffe": {"m": 1e10, "c": 3},
    "Isochrone": {"m": 1e10, "b": 3},
    "Stone": {"m": 1e10, "r_c": 0.5, "r_h": 6},
    "PowerLawCutoff": {"m": 5e9, "alpha": 1.8, "r_c": 1.9},
    "Burkert": {"rho": 2e7, "r0": 9},
    "NFW": {"m": 5e11, "r_s": 16, "a": 1.1, "b": 0.9, "c": 0.8},
    "Logarithmic": {"v_c": 200 * u.km / u.s, "r_h": 12, "q1": 1.38, "q2": 1, "q3": 1.36, "phi": 97 * u.deg},
    "MiyamotoNagai": {"m": -6e10, "a": 3, "b": 0.28},
    "Kuzmin": {"m": 6e10, "a": 3},
    "Satoh": {"m": 6e10, "a": 3, "b": 0.3},
    "LongMuraliBar": {"m": 1e10, "a": 3.5, "b": 0.5, "c": 0.6, "alpha": 25 * u.deg},
    "MN3ExponentialDisk": {"m": 5e10, "h_R": 2.6, "h_z": 0.3, "positive_density": False, "sech2_z": False},
}


@pytest.mark.parametrize("placed", [{}, {"origin": [1, -2, 0.5], "R": TILT}], ids=["centred", "placed"])
@pytest.mark.parametrize("name", GALA_PARTS)
def test_a_part_of_galas_keeps_its_field(gp, name, placed):
    from gala.units import galactic

    theirs = getattr(gp, name + "Potential")(**GALA_PARTS[name], **placed, units=galactic)
    ours, x = potential.from_gala(theirs), POINTS * u.kpc
    tolerance = 1e-7 if name in ("Stone", "PowerLawCutoff", "Burkert") else 1e-9
    expected = units.acceleration.array(theirs.acceleration(x.T).T)
    assert worst_error(ours.acceleration(POINTS), expected) < tolerance
    # gala's PowerLawCutoff and Logarithmic have other zeros.
    phi = units.specific_energy.array(theirs.energy(x.T))
    assert np.ptp(ours.potential(POINTS) - phi) < tolerance * np.ptp(phi)


def test_any_unit_system_gives_the_same_field(gp):
    from gala.units import galactic, solarsystem

    def made(system):
        return potential.from_gala(
            gp.HernquistPotential(1e10 * u.Msun, 2 * u.kpc, origin=[1, 0, 0] * u.kpc, units=system)
        )

    assert worst_error(made(solarsystem).acceleration(POINTS), made(galactic).acceleration(POINTS)) < 1e-12
    assert potential.from_gala(gp.PlummerPotential(m=3, b=2)) == potential.Plummer(3, 2)
    spring = potential.from_gala(gp.HarmonicOscillatorPotential(omega=[0.01, 0.02, 0.03], units=galactic))
    assert spring.acceleration([1, 1, 1]) == pytest.approx([-100, -400, -900])


def test_what_gala_has_besides_is_refused_by_name(gp):
    from gala.units import galactic

    class Altered(gp.PlummerPotential):
        pass

    odd = gp.LeeSutoTriaxialNFWPotential(v_c=0.2, r_s=10, a=1, b=0.9, c=0.8, units=galactic)
    with pytest.raises(InputError, match=r"LeeSutoTriaxialNFWPotential \(the part 'halo'\)"):
        potential.from_gala(gp.CCompositePotential(bulge=gp.KeplerPotential(1e9, units=galactic), halo=odd))
    for other in (gp.HenonHeilesPotential(), object.__new__(Altered), gp.Hamiltonian(odd), "text"):
        with pytest.raises(InputError, match=type(other).__name__):
            potential.from_gala(other)


def test_orbits_in_milky_way_2022_agree_with_galas_to_a_parsec(gp):
    from gala.dynamics import PhaseSpacePosition
    from gala.integrate import DOPRI853Integrator

    theirs = gp.MilkyWayPotential(version="v2")
    start = PhaseSpacePosition(STARTS[0].T * u.kpc, STARTS[1].T * u.kpc / u.Gyr)
    times = np.linspace(0, 1, 101)
    expected = (
        theirs.integrate_orbit(start, t=times * 1e3 * u.Myr, Integrator=DOPRI853Integrator)
        .xyz.to_value(u.kpc)
        .T
    )
    for ours in (potential.MilkyWayPotential2022(), potential.from_gala(theirs)):
        assert distance(ours.orbit(STARTS, times).position, expected).max() < PC


@pytest.mark.filterwarnings("ignore:Using C implementation")
def test_orbits_in_mw_2014_agree_with_galpys_to_a_parsec():
    galpy = pytest.importorskip("galpy.potential", reason="galpy is optional")
    from galpy.orbit import Orbit

    speed = units.speed(220 * u.km / u.s)
    times = np.linspace(0, 1, 101)
    found = potential.MWPotential2014().orbit(STARTS, times).position
    for ours, (x, y, z), (vx, vy, vz) in zip(found, STARTS[0] / 8, STARTS[1] / speed, strict=True):
        r = np.hypot(x, y)
        orbit = Orbit([r, (x * vx + y * vy) / r, (x * vy - y * vx) / r, z, vz, np.arctan2(y, x)])
        t = times * speed / 8
        orbit.integrate(t, galpy.MWPotential2014, method="dop853_c")
        assert distance(ours, 8 * np.column_stack([orbit.x(t), orbit.y(t), orbit.z(t)])).max() < PC


def test_mcmillan_2017_has_its_papers_circular_speed():
    assert potential.McMillan2017().circular_velocity(8.21 * u.kpc).to_value(u.km / u.s) == pytest.approx(
        233.1, abs=0.2
    )


@pytest.mark.filterwarnings("ignore:'where' used without")  # by galpy
def test_mcmillan_2017_has_galpys_rotation_curve():
    galpy = pytest.importorskip("galpy.potential", reason="galpy is optional")
    radii = np.geomspace(1, 100, 15)
    expected = [
        233.1 * galpy.vcirc(galpy.mwpotentials.McMillan17, r / 8.21, use_physical=False) for r in radii
    ]
    assert potential.McMillan2017().circular_velocity(radii * u.kpc).value == pytest.approx(
        expected, rel=2e-3
    )


def test_a_multipole_expansion_finds_the_field_of_a_lopsided_density():
    exact = potential.Plummer(1e5, 4).shifted([0.4, -0.3, 0.2]) + potential.Hernquist(3e5, 10)
    expanded = potential.Multipole(
        lambda x, y, z: exact.density(np.column_stack([x, y, z])), lmax=6, r_max=1e7
    )
    assert worst_error(expanded.acceleration(POINTS), exact.acceleration(POINTS)) < 2e-5
    assert expanded.potential(POINTS) == pytest.approx(exact.potential(POINTS), rel=1e-6)
    assert expanded.density(POINTS) == pytest.approx(exact.density(POINTS), rel=1e-2)


def test_an_axisymmetric_expansion_finds_the_field_of_a_thin_disk():
    exact = potential.MiyamotoNagai(3e5, 3, 0.28) + potential.Plummer(1e4, 2).shifted([0, 0, 1])
    expanded = potential.Axisymmetric(lambda r, z: exact.density(np.column_stack([r, 0 * r, z])))
    near_plane = np.vstack([POINTS, POINTS[:45] * [1, 1, 0.02]])
    assert worst_error(expanded.acceleration(near_plane), exact.acceleration(near_plane)) < 1e-3


def test_a_density_may_be_a_quantity_and_its_faults_are_named():
    ball = potential.Multipole(lambda x, y, z: 1 * u.Msun / u.pc**3, lmax=0, r_max=10)
    expected = np.sqrt(4 * np.pi / 3 * G * u.Msun / u.pc**3) * 2 * u.kpc
    assert u.isclose(ball.circular_velocity(2 * u.kpc), expected, rtol=1e-4)
    for density, fault in [
        (lambda r, z: np.where(r > 5, np.nan, 1), "not finite at"),
        (lambda r, z: (r * r + z * z) ** -2, "central mass is infinite"),
        (lambda r, z: [1, 2], "shape"),
        (lambda r, z: r * u.kpc, "must be a density"),
        (3, "must be a function"),
    ]:
        with pytest.raises(InputError, match=fault):
            potential.Axisymmetric(density, lmax=4)
    with pytest.raises(ZeroDivisionError):
        potential.Multipole(lambda x, y, z: 1 / 0)


@pytest.mark.parametrize("kind", ["PowerLawCutoff", "Einasto", "Stone"])
def test_a_tabulated_sphere_has_its_mass(kind):
    part = potential.KINDS[kind](7, 1.5, 0.3)
    assert part.acceleration([1e6, 0, 0])[0] * 1e12 == pytest.approx(-7, rel=1e-5)


def test_a_thick_disks_potential_vanishes_far_away():
    disk = potential.DoubleExponentialDisk(5, 2.5, 0.3)
    assert disk.potential([[0, 0, 2000], [0, 0, 4000]]) == pytest.approx([-5 / 2000, -5 / 4000], rel=1e-5)


def test_potentials_are_values():
    halo = potential.NFW(mass=5e11 * u.Msun, scale_radius=16e3 * u.pc)
    galaxy = sum([halo, potential.MiyamotoNagai(-10, 3, 0.3), potential.LMC()])
    assert (halo.scale_radius, halo.qz, len(galaxy.parts)) == (16, 1, 3)
    assert pickle.loads(pickle.dumps(galaxy)) == galaxy != halo
    assert eval(repr(halo.rotated(30) + halo), vars(potential)) == halo.rotated(30) + halo
    assert (potential.MWPotential2014() + galaxy)["halo"].scale_radius == 16
    with pytest.raises(AttributeError):
        halo.mass = 1


def test_a_mass_is_converted_through_gm():
    speed = potential.Kepler(1e11 * u.Msun).circular_velocity(10 * u.kpc)
    assert u.isclose(speed, np.sqrt(G * 1e11 * u.Msun / (10 * u.kpc)), rtol=1e-14)


@pytest.mark.parametrize(
    ("make", "fault"),
    [
        (lambda: potential.NFW(1, -2), "NFW: 'scale_radius' must be finite and positive"),
        (lambda: potential.NFW(1 * u.kpc, 2), "NFW: mass must be a mass"),
        (lambda: potential.Kepler(np.nan), "'mass' must be finite"),
        (lambda: potential.PowerLawCutoff(1, 3, 1), "less than 3"),
        (lambda: potential.Kepler(1).acceleration(POINTS.T), "last axis"),
        (lambda: potential.Kepler(1).rotated(2 * np.eye(3)), "unit vectors"),
        (lambda: potential.Kepler(1).orbit(GD1, 1, timestep=0), "timestep"),
        (lambda: potential.LMC().shifted([1, 0, 0]), "moves"),
        (lambda: potential.Moving(potential.Kepler(1)), "either today"),
        (lambda: potential.Moving(potential.NFW(1, 1), GD1, friction=True), "needs a mass"),
        (lambda: potential.Moving(potential.Kepler(1), times=[0, 0], positions=GD1), "rise or fall"),
        (
            lambda: potential.Moving(potential.Kepler(1), times=[0, 1], positions=GD1, friction=True),
            "is given",
        ),
        (
            lambda: potential.Moving(potential.Kepler(1), times=[-1, 0], positions=GD1).density(GD1[0], -2),
            "at -2 Gyr",
        ),
    ],
)
def test_faults_are_named(make, fault):
    with pytest.raises(InputError, match=fault):
        make()


def test_a_bar_turns_with_the_galaxy():
    bar = potential.LongMuraliBar(4e4, 3.5, 0.5, 0.6).shifted([1, 0, 0])
    turning = potential.Rotating(bar, pattern_speed=40, angle=-25)
    then = bar.rotated(-25 + np.degrees(40 * 0.01))
    assert worst_error(turning.acceleration(POINTS, -0.01), then.acceleration(POINTS)) < 1e-12


def test_a_perturber_without_friction_follows_a_tracers_orbit_and_a_given_one_its_points():
    host = potential.MilkyWayPotential2022()
    subhalo = potential.Moving(potential.Plummer(50, 0.3), today=GD1)
    times = np.linspace(-1, 0.5, 1501)
    path = (host + subhalo).trajectory(subhalo, times)
    assert distance(path.position[1000::-1], host.orbit(GD1, times[1000::-1]).position).max() < PC
    given = potential.Moving(potential.Plummer(50, 0.3), times=times[::-1], positions=path.position[::-1])
    between = times[:-1] + 3e-4
    assert (
        distance(
            given.trajectory(given, between).position, (host + subhalo).trajectory(subhalo, between).position
        ).max()
        < PC
    )
    assert given.acceleration(path.position[200] + [0, 0, 0.4], times[200]) == pytest.approx([0, 0, -160])


def test_the_reflex_makes_a_two_body_orbit():
    speed = np.sqrt((9e5 + 3e5) / 50)
    satellite = potential.Moving(potential.Kepler(3e5), today=([50, 0, 0], [0, speed, 0]), reflex=True)
    pair = potential.Kepler(9e5) + satellite
    assert np.linalg.norm(pair.trajectory(satellite, -3).position, axis=1) == pytest.approx(50, abs=1e-6)
    assert satellite.acceleration([0, 0, 0], -1) == pytest.approx([0, 0, 0], abs=1e-12)


def test_friction_in_an_isothermal_halo_gives_the_textbook_decay():
    # Binney & Tremaine (2008), section 8.1.1: r dr/dt = -0.428 ln(Lambda) M / v.
    satellite = potential.Moving(
        potential.Plummer(2e3, 1), ([50, 0, 0], [0, 200, 0]), friction=True, coulomb_log=3
    )
    path = (potential.Logarithmic(200, 0) + satellite).trajectory(satellite, 10)
    slope = np.polyfit(path.time, (path.position**2).sum(axis=1) / 2, 1)[0]
    assert slope == pytest.approx(-0.428 * 3 * 2e3 / 200, rel=0.02)


def test_a_perturber_is_placed_by_a_skycoord():
    today = SkyCoord(
        283.76 * u.deg,
        -30.48 * u.deg,
        26 * u.kpc,
        pm_ra_cosdec=-2.7 * u.mas / u.yr,
        pm_dec=-1.35 * u.mas / u.yr,
        radial_velocity=142 * u.km / u.s,
    )
    for frame in (None, Frame(sun_distance=8.3)):
        sagittarius = potential.Moving(potential.Plummer(1e9 * u.Msun, 1), today, frame=frame)
        expected = today.transform_to((frame or Frame.from_astropy()).galactocentric).cartesian.xyz
        assert u.allclose(
            sagittarius.trajectory(sagittarius, [0] * u.Gyr).position[0], expected, atol=1e-6 * u.kpc
        )


def test_a_rewound_tracer_returns_past_the_lmc_and_a_bar():
    bar = potential.Rotating(potential.LongMuraliBar(4e4, 3.5, 0.5, 0.6), 40)
    galaxy = potential.MilkyWayPotential2022() + potential.LMC() + bar
    start = galaxy.rewind(*GD1, 1e-3, 3000)
    assert distance(galaxy.orbit(start, [-3, 0], timestep=1e-3).position[-1], GD1[0]) < 1e-8
    assert distance(start[0], potential.MilkyWayPotential2022().rewind(*GD1, 1e-3, 3000)[0]) > 1


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_a_run_brings_rewound_tracers_home_with_the_same_bits_on_each_back_end(backend):
    subhalo = potential.Moving(potential.Burkert(30, 1), times=[-0.3, 0], positions=[[9, 9, 9], [-9, 0, 9]])
    lopsided = potential.Multipole(lambda x, y, z: 1e4 / (9 + (x - 1) ** 2 + y * y + z * z) ** 3, lmax=2)
    bar = potential.Rotating(potential.LongMuraliBar(4e4, 3.5, 0.5, 0.6).rotated(TILT), 40)
    galaxy = potential.McMillan2017() + potential.LMC() + subhalo + lopsided + bar
    x, v = galaxy.rewind(*STARTS, 5e-4, 600)
    bodies = starstream.Bodies(position=x, velocity=v, mass=np.full(len(x), 1e-20))
    model = starstream.Model(bodies=bodies, potential=galaxy, duration=0.3, timestep=5e-4, softening=0.002)
    found = starstream.run(model, backend=backend).bodies.position
    assert distance(found, STARTS[0]).max() < 1e-8
    assert np.array_equal(found, starstream.run(model, backend="cpu").bodies.position)
    with pytest.raises(InputError, match=r"trajectory runs from -0\.3 to 0 Gyr"):
        starstream.run(model.replace(duration=0.4))


def test_the_suggested_step_resolves_the_orbit():
    galaxy = potential.MilkyWayPotential2022()
    steps = [galaxy.suggested_timestep(x, v, 1) for x, v in zip(*STARTS, strict=True)]
    for x, v, step in zip(*STARTS, steps, strict=True):
        exact = galaxy.orbit((x, v), -1).position
        assert (
            distance(galaxy.rewind(x, v, step, round(1 / step))[0], exact[-1])
            < 2.5e-4 * distance(exact, 0).max()
        )
    assert steps[2] < steps[0] < steps[3]
    assert galaxy.suggested_timestep(*STARTS, 1) == min(steps)
    assert galaxy.suggested_timestep([0, 0, 0], [0, 0, 0], 3, from_start=True) == 2**-9


def test_the_manual_lists_every_kind_with_its_parameters():
    text = re.sub(r"=\w+", "", PAGE.read_text(encoding="utf-8"))
    for name, kind in potential.KINDS.items():
        assert f"`{name}({', '.join(kind.__signature__.parameters)})`" in text


@pytest.mark.usefixtures("gp")
def test_the_manuals_examples_run():
    names = {}
    for code in re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
        exec(code, names)
        assert 150 < names["galaxy"].circular_velocity(8 * u.kpc).to_value(u.km / u.s) < 280
