"""Frames and bodies agree with astropy's own transformations."""

import astropy.coordinates as coord
import astropy.units as u
import numpy as np
import pytest
import starstream
from starstream import Bodies, Catalogue, Frame, InputError, units

KM_S = u.km / u.s
ODD_SUN = coord.Galactocentric(
    galcen_coord=coord.ICRS(260 * u.deg, -25 * u.deg),
    galcen_distance=8.5 * u.kpc,
    galcen_v_sun=[5, 230, -9] * KM_S,
    z_sun=-300 * u.pc,
    roll=7 * u.deg,
)
TURNED = coord.SkyOffsetFrame(origin=coord.ICRS(150 * u.deg, 35 * u.deg), rotation=40 * u.deg)


def scattered(frame, count=200):
    random = np.random.default_rng(1)
    position, velocity = random.normal(0, 15, (count, 3)) * u.kpc, random.normal(0, 150, (count, 3)) * KM_S
    return Bodies(position, velocity, 2 * u.Msun, frame=frame)


def by_astropy(bodies, sun):
    motion = coord.CartesianDifferential(units.speed.quantity(bodies.velocity.T))
    return coord.SkyCoord(
        sun.realize_frame(coord.CartesianRepresentation(bodies.position.T * u.kpc, differentials=motion))
    )


def assert_same_stream(sky, seen, tolerance):
    place = seen.represent_as("spherical", s="sphericalcoslat")
    motion = place.differentials["s"]
    assert sky.phi1 == pytest.approx(place.lon.wrap_at(180 * u.deg).deg, abs=tolerance)
    assert sky.phi2 == pytest.approx(place.lat.deg, abs=tolerance)
    assert sky.proper_motion_phi1 == pytest.approx(
        units.proper_motion.array(motion.d_lon_coslat), abs=tolerance
    )
    assert sky.proper_motion_phi2 == pytest.approx(units.proper_motion.array(motion.d_lat), abs=tolerance)


@pytest.mark.parametrize("sun", [None, ODD_SUN], ids=["default", "odd"])
def test_the_sky_is_astropys(sun):
    bodies = scattered(Frame.from_astropy(TURNED, sun))
    sky, expected = bodies.sky(), by_astropy(bodies, coord.Galactocentric() if sun is None else sun)
    icrs, galactic = expected.icrs, expected.galactic
    ours = [sky.ra, sky.dec, sky.l, sky.b, sky.distance, sky.proper_motion_ra, sky.proper_motion_dec]
    theirs = [icrs.ra, icrs.dec, galactic.l, galactic.b, icrs.distance, icrs.pm_ra_cosdec, icrs.pm_dec]
    assert np.array(ours) == pytest.approx(np.array([each.value for each in theirs]), abs=1e-11)
    assert sky.radial_velocity == pytest.approx(units.speed.array(icrs.radial_velocity), abs=1e-11)
    assert_same_stream(sky, expected.transform_to(TURNED), 1e-9)


@pytest.mark.parametrize("name", ["GD1Koposov10", "SagittariusLaw10", "OrphanKoposov19", "Pal5PriceWhelan18"])
def test_galas_frames(name):
    stream = getattr(pytest.importorskip("gala.coordinates", reason="gala is optional"), name)()
    bodies = scattered(Frame.from_gala(stream))
    # gala gives some of the matrices to eight or ten digits.
    assert_same_stream(bodies.sky(), by_astropy(bodies, coord.Galactocentric()).transform_to(stream), 1e-5)


def test_a_pole_and_an_origin_make_a_right_handed_frame():
    pole = coord.SkyCoord(l=30 * u.deg, b=90 * u.deg, frame="galactic")
    origin = coord.SkyCoord(l=40 * u.deg, b=20 * u.deg, frame="galactic")
    sky = scattered(Frame.from_pole(pole, origin)).sky()
    assert sky.phi2 == pytest.approx(sky.b, abs=1e-10)
    assert sky.phi1 == pytest.approx((sky.l - 40 + 180) % 360 - 180, abs=1e-10)
    sky = scattered(Frame.from_pole((0, 90), [0, 0] * u.rad)).sky()
    assert np.c_[sky.phi1 % 360, sky.phi2] == pytest.approx(np.c_[sky.ra, sky.dec], abs=1e-10)


@pytest.mark.parametrize("frame", [Frame(), Frame(8.3, sun_height=0.1), Frame.from_astropy(None, ODD_SUN)])
def test_coordinates_go_out_and_come_back(frame):
    bodies = scattered(frame)
    coordinates = bodies.to_skycoord()
    seen = coordinates.transform_to(frame.galactocentric)
    assert seen.cartesian.xyz.T.value == pytest.approx(bodies.position, abs=1e-10)
    for given in (coordinates, coordinates.galactic, seen):
        position, velocity = frame.phase_space(given)
        assert np.c_[position, velocity] == pytest.approx(np.c_[bodies.position, bodies.velocity], abs=1e-9)
    assert frame.phase_space(coordinates[3])[0] == pytest.approx(bodies.position[3])


def test_what_is_no_frame_is_refused():
    for stream in (coord.Galactocentric(), coord.LSR(), "nowhere", 3):
        with pytest.raises(InputError, match="stream's frame"):
            Frame.from_astropy(stream)
    with pytest.raises(InputError, match="origin"):
        Frame.from_pole((10, 20), (190, -20))
    with pytest.raises(InputError, match="height"):
        Frame(sun_height=9)
    with pytest.raises(InputError, match="lack pmra, pmdec, radial_velocity"):
        Frame().phase_space(coord.SkyCoord(1 * u.deg, 2 * u.deg, 3 * u.kpc))


def test_a_table_has_units_and_the_potential():
    bodies = Bodies([[1, 2, 3]] * u.pc, [[4, 5, 6]] * KM_S, [7] * u.Msun, potential=[-8] * KM_S**2)
    assert (bodies.id.tolist(), bodies.dark.tolist(), bodies.type.tolist()) == ([1], [False], [1])
    physical, own = bodies.to_table(physical=True), bodies.to_table()
    row = [physical[name][0] for name in ("z", "v_y", "mass", "potential")]
    assert [each.unit for each in row] == [u.kpc, KM_S, u.Msun, KM_S**2]
    assert [each.value for each in row] == pytest.approx([0.003, 5, 7, -8], rel=1e-14)
    assert own["mass"].value == bodies.mass and u.allclose(own["mass"], 7 * u.Msun, rtol=1e-14)
    with pytest.raises(InputError, match="velocity must be a speed"):
        Bodies([[1, 2, 3]], [[4, 5, 6]] * u.kpc, 1)


def test_a_snapshot_keeps_the_frame_and_the_potential():
    frame = Frame.from_astropy(TURNED, ODD_SUN)
    starstream.write_snapshot(
        "a.hdf5", Bodies(np.eye(3), np.eye(3), 1, dark=[0, 1, 0], frame=frame, potential=[1, 2, 3])
    )
    read = starstream.read_bodies("a.hdf5")
    assert read.frame == frame and read.stars.potential == pytest.approx([1, 3])


def test_a_missing_value_in_a_skycoord_stays_in_its_column():
    whole = scattered(Frame.from_astropy(), 4).to_skycoord()
    seen, gaps = whole.galactic, np.array([1, np.nan, 1, 1])
    parts = {name: getattr(seen, name) for name in ("l", "b", "pm_l_cosb", "pm_b")}
    for more in ({}, {"distance": seen.distance}, {"radial_velocity": seen.radial_velocity * gaps}):
        stars = Catalogue(coord.SkyCoord(frame="galactic", **parts, **more))
        assert np.c_[stars.ra, stars.pmdec] == pytest.approx(np.c_[whole.ra.deg, whole.pm_dec.value])
        assert np.isfinite(stars.distance).sum() == 4 * ("distance" in more)
        assert np.isfinite(stars.radial_velocity).sum() == 3 * ("radial_velocity" in more)
