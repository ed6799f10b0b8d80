"""Data from a mock catalogue of a thin stream on a steep, curved track."""

import pickle
import re
import shlex
from pathlib import Path

import astropy.coordinates as coord
import astropy.units as u
import numpy as np
import pytest
import starstream
from astropy.table import MaskedColumn, Table
from samples import ARGUMENTS, CLUSTER, REPOSITORY, call, tag
from starstream import Bodies, Catalogue, Frame, Grid, Histogram, InputError, plot, units
from starstream.plot.command import main

KM_S = u.km / u.s
STREAM = coord.SkyOffsetFrame(origin=coord.ICRS(150 * u.deg, 35 * u.deg), rotation=40 * u.deg)
FRAME = Frame.from_astropy(STREAM)
GRID = {"phi1": (-30, 30), "phi2": (-4, 4), "bins": 12, "star_mass": 2 * u.Msun}
WIDTH, SPREAD = 0.05, units.speed(2 * KM_S)
STATISTICS = ["beta_dispersion", "velocity_dispersion", "beta_mean", "velocity_mean", "distance"]
STATISTICS += ["proper_motion_ra", "proper_motion_dec"]


def latitude(phi1):
    return 1 + 0.04 * phi1 - 0.003 * phi1**2


def mock(count=3000, seed=1, phi1=None):
    random = np.random.default_rng(seed)
    phi1 = random.uniform(-30, 30, count) if phi1 is None else phi1
    noise = random.normal(size=(5, len(phi1)))
    return coord.SkyCoord(
        phi1 * u.deg,
        (latitude(phi1) + WIDTH * noise[0]) * u.deg,
        (9 + 0.03 * phi1 + 0.001 * phi1**2 + 0.03 * noise[1]) * u.kpc,
        pm_lon_coslat=(-11 + 0.003 * phi1**2 + 0.04 * noise[2]) * u.mas / u.yr,
        pm_lat=(-3 + 0.02 * phi1 + 0.04 * noise[3]) * u.mas / u.yr,
        radial_velocity=(-70 - 7 * phi1 + 0.04 * phi1**2 + 2 * noise[4]) * KM_S,
        frame=STREAM,
    )


def bodies_of(stars):
    return Bodies(*FRAME.phase_space(stars), GRID["star_mass"], frame=FRAME)


def pulls(data, name, truth):
    value, error = (each[:, 0] for each in data.statistics[name])
    return (value - truth)[error > 0] / error[error > 0]


def assert_standard(values, count):
    assert len(values) >= count
    assert abs(values.mean()) < 3.5 / np.sqrt(len(values)) and 0.75 < values.std() < 1.3


def true_latitudes(data):
    """The track's mean over each bin of five degrees."""
    return latitude(data.lambda_[:, 0]) - 0.003 * 25 / 12


def test_dispersions_are_about_the_track_and_have_honest_errors():
    many = [Histogram.from_catalogue(mock(seed=seed), FRAME, **GRID) for seed in range(8)]
    for name, truth in (
        ("beta_dispersion", WIDTH),
        ("velocity_dispersion", SPREAD),
        ("beta_mean", true_latitudes(many[0])),
    ):
        assert_standard(np.concatenate([pulls(data, name, truth) for data in many]), 96)
    plain = Histogram.from_catalogue(mock(), FRAME, **GRID, about_track=False)
    assert np.median(plain.statistics["velocity_dispersion"].value) > 3 * SPREAD


def test_a_mean_does_not_depend_on_where_the_stars_lie_in_their_bin():
    place = np.random.default_rng(2).beta(1, 3, 3000)
    data = Histogram.from_catalogue(mock(phi1=-30 + 5 * (np.arange(3000) % 12 + place)), FRAME, **GRID)
    assert abs(pulls(data, "beta_mean", true_latitudes(data))).max() < 3.5
    assert data.statistics["beta_mean"].error.max() < WIDTH


def test_measurement_errors_are_deconvolved_and_outliers_rejected():
    found = []
    for seed in range(8):
        random, exact = np.random.default_rng(100 + seed), Catalogue(mock(seed=seed))
        error = random.uniform(0.2, 3, len(exact)) * SPREAD
        velocity = exact.radial_velocity + random.normal(0, error) + 300 * (random.random(len(exact)) < 0.03)
        stars = Catalogue(ra=exact.ra, dec=exact.dec, radial_velocity=velocity, radial_velocity_error=error)
        found.append(pulls(Histogram.from_catalogue(stars, FRAME, **GRID), "velocity_dispersion", SPREAD))
    assert_standard(np.concatenate(found), 96)


def test_a_few_velocities_in_a_masked_column_give_means():
    truth = Histogram.from_catalogue(mock(30000, 99), FRAME, **GRID).statistics["velocity_mean"].value[:, 0]
    found = []
    for seed in range(8):
        stars = mock(600, seed).icrs
        table = Table({"RA": stars.ra, "DEC": stars.dec})
        table["rv"] = MaskedColumn(stars.radial_velocity.value, mask=np.arange(600) % 10 > 0, unit=KM_S)
        data = Histogram.from_catalogue(Catalogue(table, radial_velocity="rv"), FRAME, **GRID)
        assert data.count == 600 and not (data.statistics["distance"].error > 0).any()
        found.append(pulls(data, "velocity_mean", truth))
    assert_standard(np.concatenate(found), 90)


def test_weights_count_and_a_star_without_any_has_no_part():
    stars = Catalogue(mock())
    half = Histogram.from_catalogue(stars[:1500], FRAME, **GRID)
    weighed = Histogram.from_catalogue(
        Catalogue(mock(), weight=0.5 * (np.arange(3000) < 1500)), FRAME, **GRID
    )
    assert (half.count, weighed.count) == (1500, 1500) and weighed.particle_mass == half.particle_mass / 2
    assert np.array(weighed.fraction) == pytest.approx(np.array(half.fraction))
    for name in STATISTICS:
        assert np.array(weighed.statistics[name]) == pytest.approx(np.array(half.statistics[name]))


def test_a_background_leaves_the_counts_and_the_width():
    found, counts = [], []
    for seed in range(4):
        random = np.random.default_rng(seed)
        along, field = random.uniform(-30, 25, 1100), random.poisson(12 * 200)
        phi1 = np.r_[along, random.uniform(-30, 30, field)]
        phi2 = np.r_[latitude(along) + random.normal(0, WIDTH, 1100), random.uniform(-4, 4, field)]
        data = Histogram.from_catalogue({"phi1": phi1, "phi2": phi2}, FRAME, **GRID, background=200)
        assert data.statistics["beta_mean"].error[-1] < 0  # the last bin has only the field
        found.append(pulls(data, "beta_dispersion", WIDTH))
        counts.append(((data.fraction.value - 100 / data.count) / data.fraction.error)[:-1, 0])
    assert_standard(np.concatenate(found), 40)
    assert_standard(np.concatenate(counts), 44)


@pytest.mark.parametrize("about_track", [True, False])
def test_a_model_scores_nothing_against_its_own_catalogue(about_track):
    bodies = bodies_of(mock())
    data = Histogram.from_catalogue(bodies.to_table(physical=True), FRAME, **GRID, about_track=about_track)
    likelihood = starstream.match(data, Histogram.from_bodies(bodies, data), STATISTICS)
    assert abs(likelihood.total) < 1e-9 and (likelihood.measured_entries, likelihood.empty_entries) == (84, 0)
    other = Histogram.from_bodies(bodies, grid=Grid((-30, 30), (-4, 4), 12, not about_track))
    with pytest.raises(InputError, match="its dispersions are about"):
        starstream.match(data, other)


def test_a_file_and_a_pickle_keep_every_bit():
    data = Histogram.from_catalogue(mock(), FRAME, **GRID, used=np.arange(12) != 3, statistics=STATISTICS[:3])
    assert (data.frame, data.grid) == (FRAME, Grid((-30, 30), (-4, 4), 12))
    data.write("data.hist")
    for copy in (starstream.read_histogram("data.hist"), pickle.loads(pickle.dumps(data))):
        assert (copy.frame, copy.grid, copy.particle_mass) == (data.frame, data.grid, data.particle_mass)
        assert np.array_equal(copy.fraction, data.fraction) and not copy.used[3]
        assert all(np.array_equal(copy.statistics[name], data.statistics[name]) for name in STATISTICS)
    assert not (data.statistics["distance"].error > 0).any()
    Path("cut.hist").write_text(Path("data.hist").read_text().replace("sunHeight", "# sunHeight"))
    with pytest.raises(InputError, match=r"cut\.hist.*lacks 'sunHeight"):
        starstream.read_histogram("cut.hist")


def test_a_workunit_is_measured_as_its_data_were():
    stars = starstream.run(CLUSTER, ARGUMENTS, seed=1).bodies.stars
    middle = coord.ICRS(*(np.median(each) * u.deg for each in (stars.sky().ra, stars.sky().dec)))
    frame = Frame.from_astropy(coord.SkyOffsetFrame(origin=middle))
    limits = {"phi1": (-20, 20), "phi2": (-20, 20), "bins": 4, "star_mass": stars.mass[0]}
    Histogram.from_catalogue(stars.to_skycoord(frame), frame, **limits).write("data.hist")
    outcome = starstream.run(CLUSTER, ARGUMENTS, seed=1, data="data.hist")
    assert outcome.histogram.frame == outcome.bodies.frame == frame
    assert outcome.likelihood.measured_entries > 0 and abs(outcome.likelihood.total) < 1e-8

    flags = ("-f", CLUSTER, "-e", 1, "-h", "data.hist", "-z", "model.hist", "-o", "model.out", *ARGUMENTS)
    assert float(tag(call("milkyway_nbody", *flags).stderr)) == pytest.approx(
        outcome.likelihood.total, abs=1e-14
    )
    model = starstream.read_histogram("model.hist", model=True)
    assert model.frame == starstream.read_bodies("model.out").frame == frame
    assert np.array_equal(
        model.statistics["beta_dispersion"], outcome.histogram.statistics["beta_dispersion"]
    )


@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ({"dec": [0, 91]}, {}, "dec must be from -90 to 90, but is 91 at index 1"),
        ({"weight": [1, np.nan]}, {}, "weight"),
        ({"pmra": 1, "pmra_error": -1}, {}, "pmra_error"),
        ({"pmra": [1, 2, 3]}, {}, "one length"),
        ({"radial_velocity": [1, 2]}, {}, "'radial_velocity' needs a unit"),
        ({"distance": [1, 2] * u.mas}, {}, "distance must be a length"),
        ({"dec": ["35", "35,5"]}, {}, "'dec' holds '35,5' at index 1"),
        ({"ra": None}, {}, "ra must be a number"),
        ({}, {"phi1": (60, 70)}, "no star is on the grid"),
        ({}, {"phi2": (1, 1)}, "phi2"),
        ({}, {"bins": 2.5}, "bins"),
        ({}, {"star_mass": 0}, "star_mass"),
        ({}, {"background": [1, 2]}, "background"),
        ({}, {"background": 50}, "less any background"),
        ({}, {"statistics": ["width"]}, "no statistic 'width'"),
    ],
)
def test_faulty_input_is_refused(columns, options, words):
    with pytest.raises(InputError, match=words):
        Histogram.from_catalogue({"ra": [150, 151], "dec": [35, 35]} | columns, FRAME, **GRID | options)


def test_the_plot_shows_the_model_the_catalogue_and_the_means():
    stars, bodies = mock(400), bodies_of(mock(500, 2))
    data = Histogram.from_catalogue(stars, FRAME, **GRID)
    panels = plot.track(bodies, data, stars).axes
    seen, modelled = (np.asarray(dots.get_offsets()) for dots in panels[0].collections[:2])
    assert seen == pytest.approx(np.c_[stars.lon.deg, stars.lat.deg], abs=1e-9)
    assert modelled == pytest.approx(np.c_[bodies.sky().phi1, bodies.sky().phi2])
    means = units.speed.quantity(data.statistics["velocity_mean"].value[:, 0]).to_value(KM_S)
    assert panels[4].lines[0].get_ydata().astype(float) == pytest.approx(means)
    own = units.speed.quantity(bodies_of(stars).sky().line_of_sight_velocity_gsr).to_value(KM_S)
    assert np.asarray(panels[4].collections[0].get_offsets())[:, 1] == pytest.approx(own)


def test_the_plots_proper_motions_are_along_the_stream():
    stars = mock()
    data = Histogram.from_catalogue(stars, FRAME, **GRID)
    along, across = plot.track(None, data, stars).axes[2:4]
    assert np.asarray(along.collections[0].get_offsets())[:, 1] == pytest.approx(stars.pm_lon_coslat.value)
    assert across.lines[0].get_ydata().astype(float) == pytest.approx(
        -3 + 0.02 * data.lambda_[:, 0], abs=0.02
    )
    eastward = plot.track(None, data, proper_motions="icrs").axes[2].lines[0].get_ydata()
    assert eastward.tolist() == data.statistics["proper_motion_ra"].value[:, 0].tolist()


def test_a_model_that_misses_the_grid_is_still_shown():
    data = Histogram.from_catalogue(mock(), FRAME, **GRID)
    beside = Catalogue(phi1=np.linspace(-20, 20, 9), phi2=10, frame=FRAME)
    stars = coord.SkyCoord(beside.ra * u.deg, beside.dec * u.deg, 9 * u.kpc)
    bodies = Bodies(stars.transform_to(FRAME.galactocentric).cartesian.xyz.T, np.zeros((9, 3)), 1)
    low, high = plot.track(bodies, data).axes[0].get_ylim()
    assert low < -2 and high > 10


def test_a_table_in_the_streams_own_coordinates_gives_the_same_stars():
    stars = mock(50)
    own = {
        "phi1": stars.lon,
        "phi2": stars.lat,
        "pm_phi1_cosphi2": stars.pm_lon_coslat,
        "pm_phi2": stars.pm_lat,
    }
    turned = Catalogue(own, frame=STREAM, pm_phi1_cosphi2_error=0.1, pm_phi2_error=0.1)
    expected = Catalogue(stars, pmra_error=0.1, pmdec_error=0.1)
    for name in ("ra", "dec", "pmra", "pmdec", "pmra_error", "pmdec_error"):
        assert getattr(turned, name) == pytest.approx(getattr(expected, name), abs=1e-9)


def test_the_command_draws_from_files(capsys):
    bodies = bodies_of(mock(300))
    starstream.write_snapshot("run.hdf5", bodies)
    bodies.to_table(physical=True).write("stars.csv")
    Histogram.from_catalogue(mock(300), FRAME, **GRID).write("data.hist")
    words = ["track", "run.hdf5", "--data", "data.hist", "--catalogue", "stars.csv"]
    assert main(words) == 1 and "needs a unit" in capsys.readouterr().err
    assert main([*words[:-1], "data.hist"]) == 1 and "data.hist cannot be read" in capsys.readouterr().err
    assert main([*words, "--velocity-unit", "km/s"]) == main(words[:2]) == 0
    Path("saved.txt").write_text("\ufeffRA;Dec\r\n150;35\r\n\r\n151;36\r\n", encoding="utf-8")
    assert main([*words[:-1], "saved.txt"]) == 0
    assert Path("track.png").read_bytes().startswith(b"\x89PNG")


def test_the_manuals_examples_run_and_give_its_figures(capsys):
    pytest.importorskip("gala", reason="gala is optional")
    page, names = (REPOSITORY / "docs" / "catalogues.md").read_text(), {}
    for language, block in re.findall(r"^```(sh|python)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if language == "sh":
            assert main(shlex.split(block)[1:]) == 0
        else:
            exec(block, names)
    dispersion, likelihood = (float(line.split()[0]) for line in capsys.readouterr().out.splitlines())
    grid = {"phi1": (-80, 0), "phi2": (-4, 2), "bins": 10, "star_mass": 1, "about_track": False}
    plain = Histogram.from_catalogue(names["stars"], names["data"].frame, **grid)
    wide = np.median(units.speed.quantity(plain.statistics["velocity_dispersion"].value)).value
    assert f"is {dispersion:.1f} km/s about the track, and {wide:.1f} km/s" in page
    assert abs(likelihood) < 1e-9
