"""A Model from arrays or profiles: its place, its defaults, its energy and its messages."""

import pickle

import astropy.units as u
import numpy as np
import pytest
import starstream
from astropy.coordinates import Galactocentric, SkyCoord
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import WORKUNITS
from starstream import Bodies, Model, Progenitor, dwarf, potential, units

GALAXY = potential.MilkyWayPotential2022()
TODAY = SkyCoord(
    ra=148.94 * u.deg,
    dec=36.16 * u.deg,
    distance=7.56 * u.kpc,
    pm_ra_cosdec=-5.33 * u.mas / u.yr,
    pm_dec=-12.2 * u.mas / u.yr,
    radial_velocity=6.9 * u.km / u.s,
)
FAR = ([30.0, 5, -12], [-20.0, 120, 90])
CLUSTER = dwarf.Plummer(0.1, 0.03, count=300)
STAR = Bodies([8, 0, 0], [0, 220, 0], 1e-5)


def same_bodies(a, b):
    return all(np.array_equal(getattr(a, n), getattr(b, n)) for n in ("position", "velocity", "mass"))


def radii(bodies, shares=(0.25, 0.5, 0.75)):
    return np.quantile(np.linalg.norm(bodies.position - np.median(bodies.position, axis=0), axis=1), shares)


def test_a_binary_from_arrays_closes_its_orbit():
    pair = Bodies([[-0.5, 0, 0], [0.5, 0, 0]], [[0, -0.5, 0], [0, 0.5, 0]], 0.5)
    half = starstream.run(Model(bodies=pair, duration=np.pi, timestep=1e-3, softening=1e-5)).bodies
    assert half.position == pytest.approx(-pair.position, abs=1e-5)
    assert starstream.run(Model(pair, duration=np.pi)).bodies.position == pytest.approx(
        -pair.position, abs=0.01
    )


def test_quantities_mean_what_the_numbers_do():
    plain = Model(Progenitor(CLUSTER, today=FAR), GALAXY, duration=0.05, timestep=1e-3, softening=0.002)
    cluster = dwarf.Plummer(units.mass.quantity(0.1), 30 * u.pc, count=3e2)
    place = (units.length.quantity(FAR[0], u.pc), units.speed.quantity(FAR[1]))
    other = Model(
        Progenitor(cluster, today=place), GALAXY, duration=50 * u.Myr, timestep=1 * u.Myr, softening=2 * u.pc
    )
    assert other.steps == plain.steps == 50 and other.softening == pytest.approx(0.002)
    for name in ("position", "velocity", "mass"):
        assert getattr(other.bodies, name) == pytest.approx(getattr(plain.bodies, name), rel=1e-8)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.floats(1e-6, 10), st.integers(1, 100_000), st.floats(0.01, 0.99))
def test_the_steps_fill_the_duration_and_none_is_longer_than_asked(timestep, steps, part):
    exact = Model(STAR, duration=timestep * steps, timestep=timestep)
    assert (exact.steps, exact.timestep) == (steps, timestep)
    uneven = Model(STAR, duration=timestep * (steps + part), timestep=timestep)
    assert uneven.steps == steps + 1 and uneven.timestep * uneven.steps == pytest.approx(
        uneven.duration, 1e-14
    )


@pytest.mark.parametrize("galaxy", [GALAXY, GALAXY + potential.LMC()], ids=["static", "with the LMC"])
@pytest.mark.parametrize("timestep", [None, 0.0037])
def test_a_tracer_returns_to_today_s_coordinates(galaxy, timestep):
    model = Model(Progenitor(today=TODAY), galaxy, duration=3 * u.Gyr, timestep=timestep)
    end = starstream.run(model).bodies
    assert np.linalg.norm(model.bodies.position - end.position) > 1
    assert end.to_skycoord().separation_3d(TODAY) < 1e-3 * u.pc
    assert end.position[0] == pytest.approx(
        TODAY.transform_to(Galactocentric()).cartesian.xyz.to_value(u.kpc)
    )


@pytest.mark.parametrize("place", ["today", "start", "bodies"])
def test_the_default_step_resolves_the_galaxy_for_a_diffuse_dwarf(place):
    plunging = ([20.0, 0, 3], [0.0, 40, 10])
    diffuse = dwarf.Plummer(1e-3, 1, count=20)
    if place == "bodies":
        model = Model(Bodies(*plunging, 1e-3), GALAXY, duration=1)
    else:
        model = Model(Progenitor(diffuse, **{place: plunging}), GALAXY, duration=1)
    assert model.timestep < Model(Progenitor(diffuse), duration=1).timestep / 100
    assert abs(starstream.run(model, history=10).history.energy_drift).max() < 1e-3


@pytest.mark.parametrize(
    ("stars", "halo", "softening"),
    [
        (dwarf.Plummer(10, 0.2, count=2000), None, None),
        (dwarf.Plummer(10, 0.2, count=2000), None, 0.15),
        (dwarf.King(10, 1.5, 4, count=1000), dwarf.Einasto(50, 1, 1, count=1000), None),
        (dwarf.Hernquist(10, 0.2, count=1000), dwarf.NFW(100, 1, count=1000), 0.05),
        (dwarf.Plummer(10, 0.3, count=1000), dwarf.CoredNFW(100, 1, 0.5, 0.7, count=1000), None),
    ],
    ids=["plummer", "much softened", "king in einasto", "hernquist in nfw", "cored"],
)
def test_a_lone_progenitor_is_in_equilibrium(stars, halo, softening):
    model = Model(Progenitor(stars, halo), duration=0.15, softening=softening)
    outcome = starstream.run(model, history=3)
    assert model.bodies.stars.mass.sum() == pytest.approx(10)
    assert radii(outcome.bodies.stars) == pytest.approx(radii(model.bodies.stars), rel=0.1)
    assert abs(outcome.history.energy_drift).max() < 2e-3
    assert outcome.history.bound_stellar_mass[-1] > 9.7


def test_the_softening_stays_within_a_halo_that_is_cut_off_early():
    model = Model(Progenitor(halo=dwarf.NFW(1e4, 10, cutoff_radius=0.1, count=500)), duration=1)
    assert model.softening < radii(model.bodies, 0.1)


def test_given_bodies_get_about_the_step_of_their_profile():
    drawn = Model(Progenitor(dwarf.Plummer(10, 0.2, count=4000)), duration=1)
    again = Model(drawn.bodies, duration=1)
    assert 0.6 < again.timestep / drawn.timestep < 1.2 and 0.4 < again.softening / drawn.softening < 1.2


def test_progenitors_share_a_run_and_keep_their_own_softenings():
    small = Progenitor(CLUSTER, today=TODAY)
    large = Progenitor(dwarf.Plummer(20, 0.2, count=200), dwarf.Plummer(200, 0.6, count=200), today=FAR)
    both = Model([small, large, STAR], GALAXY, duration=0.05)
    alone = Model(small, GALAXY, duration=0.05, timestep=both.timestep)
    assert same_bodies(both.bodies[both.rows[0]], alone.bodies)
    assert both.softenings[0, 0] == alone.softening < both.softenings[1, 0] / 3
    outcome = starstream.run(both, history=1)
    assert [set(outcome.bodies[rows].type) for rows in both.rows] == [{1}, {2, -2}, {3}]
    assert np.median(outcome.bodies[both.rows[1]].stars.position, axis=0) == pytest.approx(FAR[0], abs=0.1)
    assert outcome.history.bound_mass_by_system[0] == pytest.approx([0.1, 220, 0], rel=0.02)


def test_twins_and_draws_differ_and_a_model_repeats_itself():
    model = Model([Progenitor(CLUSTER)] * 2, duration=1)
    assert not same_bodies(*(model.bodies[rows] for rows in model.rows))
    assert not same_bodies(model.bodies, model.with_draw(1).bodies)
    assert not same_bodies(model.bodies, model.replace(seed=2).bodies)
    assert same_bodies(model.bodies, model.with_draw(1).with_draw(0).bodies)
    placed = Model(Progenitor(CLUSTER, today=TODAY), GALAXY, duration=0.1)
    assert same_bodies(placed.bodies, pickle.loads(pickle.dumps(placed)).bodies)


def test_a_model_is_untouched_by_later_changes():
    position = np.array([[8.0, 0, 0]])
    model = Model(Bodies(position, [0, 200, 0], 1), duration=1)
    position[:] = model.bodies.position[:] = 5
    assert model.bodies.position.tolist() == model.replace(duration=2).bodies.position.tolist() == [[8, 0, 0]]
    with pytest.raises(AttributeError, match="replace"):
        model.duration = 2


def test_each_body_s_potential_is_that_of_the_others_and_the_galaxy():
    model = Model(Progenitor(CLUSTER, start=FAR), GALAXY, duration=0.01, softening=0.01)
    bodies = starstream.run(model, potential=True).bodies
    distance2 = ((bodies.position[:, None] - bodies.position) ** 2).sum(axis=2) + 0.01**2
    np.fill_diagonal(distance2, np.inf)
    own = bodies.potential - GALAXY.potential(bodies.position)
    assert own == pytest.approx(-(bodies.mass / np.sqrt(distance2)).sum(axis=1), rel=1e-3)


def test_tides_unbind_a_cluster_and_recording_changes_no_bit():
    model = Model(Progenitor(CLUSTER, today=TODAY), GALAXY, duration=0.3)
    simulation = starstream.Simulation(model)
    history = simulation.record(4)
    assert history.time == pytest.approx(np.linspace(0, 0.3, 5), abs=model.timestep)
    assert history.bound_mass[0] > 0.098 and 0.02 < history.bound_mass[-1] < 0.085
    assert abs(history.energy_drift).max() < 1e-4 and history.energy[-1] == simulation.energy().total
    bodies, bound = simulation.bodies(), simulation.bound()
    assert radii(bodies[bound], 0.9) < radii(bodies[~bound], 0.5)
    assert same_bodies(bodies, starstream.run(model).bodies)
    assert history.to_table(physical=True)["bound_mass"][0].to_value(u.Msun) == pytest.approx(
        22_230, rel=0.02
    )


def test_a_workunit_has_a_history_too():
    history = starstream.run(WORKUNITS / "plummer.lua", seed=1, history=2).history
    assert abs(history.energy_drift).max() < 1e-3 and history.bound_mass[-1] < 0.9 * history.bound_mass[0]


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_every_back_end_gives_the_same_bits(backend):
    systems = [Progenitor(CLUSTER, today=TODAY), Progenitor(dwarf.Plummer(20, 0.2, count=100), today=FAR)]
    model = Model(systems, GALAXY, duration=0.005)
    plain = starstream.run(model, backend=starstream.Engine("cpu", threads=1, simd="scalar"), potential=True)
    other = starstream.run(model, backend=backend, potential=True)
    assert same_bodies(other.bodies, plain.bodies)
    assert np.array_equal(other.bodies.potential, plain.bodies.potential)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Model(STAR, duration=-1), "'duration' must be"),
        (lambda: Model(STAR, GALAXY, duration=np.nan), "'duration' must be finite"),
        (lambda: Model(STAR, duration=1 * u.kpc), "'duration' must be a time"),
        (lambda: Model(STAR, duration=1, timestep=0), "'timestep' must be"),
        (lambda: Model(STAR, duration=1e6, timestep=1e-15), "steps"),
        (lambda: Model(STAR, duration=1, softening=-0.1), "'softening' must be above"),
        (lambda: Model([STAR, STAR], duration=1, softening=np.nan), "'softening' must be finite"),
        (lambda: Model(STAR, duration=1, softening=[1, 2]), "'softening' must be one length"),
        (lambda: Model(STAR, duration=1, theta=2), "'theta'"),
        (lambda: Model(STAR, "MW", duration=1), "potential"),
        (lambda: Model([], duration=1), "'bodies' must be"),
        (lambda: Model(CLUSTER, duration=1), "'bodies' must be"),
        (lambda: Model(STAR[:0], duration=1), "no body"),
        (lambda: Model(Bodies(np.eye(3), np.eye(3), [1, -1, 1]), duration=1), "index 1 has a mass"),
        (lambda: Model(Bodies([np.nan, 0, 0], [0, 0, 0], 1), duration=1), "index 0 has a position"),
        (lambda: Model(Progenitor(CLUSTER), GALAXY, duration=1), "needs a place"),
        (lambda: Model(Progenitor(today=SkyCoord(1 * u.deg, 2 * u.deg)), duration=1), "lack distance"),
        (lambda: Model(Progenitor(today=[1, 2, 3]), duration=1), "'today' must be"),
        (lambda: Progenitor(today=FAR, start=FAR), "not both"),
        (lambda: Progenitor(GALAXY), "starstream.dwarf"),
        (lambda: dwarf.Plummer(0, 1), "Plummer: 'mass'"),
        (lambda: dwarf.Plummer(1, -1), "Plummer: 'scale_radius'"),
        (lambda: dwarf.Plummer(1, 1, count=2.5), "'count'"),
        (lambda: dwarf.King(1, 1, 99), "King: 'w0'"),
        (lambda: dwarf.CoredNFW(1, 1, 1, 2, 1), "'cutoff_radius' must be 0 or at least 'transition_radius'"),
        (lambda: starstream.run(Model(STAR, duration=1), seed=3), "give seed"),
    ],
)
def test_a_fault_is_named_in_the_user_s_words(make, words):
    with pytest.raises(starstream.InputError, match=words):
        make()
