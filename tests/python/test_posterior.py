"""Posteriors of small simulations: the bank, the program and the Python function."""

import contextlib
import json
import re
import shutil
import sqlite3
import subprocess
import time
from pathlib import Path

import astropy.units as u
import numpy as np
import pytest
import starstream
from PIL import Image
from samples import CLUSTER, ENVIRONMENT, REPOSITORY, WORKUNITS, call
from starstream.fit.command import main
from starstream.fit.posterior.runs import binned
from starstream.fit.space import read_bounds

BOUNDS = "mass = { min = 4, max = 29, log = true }\nradius = [1, 2.5]\nbodies = 400\nsteps = 2\n"


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "OMP_NUM_THREADS", "1")


def words(data, *more, bounds=BOUNDS, workunit=CLUSTER):
    Path("bounds.toml").write_text(bounds)
    return list(map(str, ["posterior", "-q", "-f", workunit, "-h", data, "--bounds", "bounds.toml", *more]))


def result(folder="posterior"):
    return json.loads(Path(folder, "posterior.json").read_text())


def rows(folder="posterior"):
    with contextlib.closing(sqlite3.connect(Path(folder, "bank.sqlite"))) as bank:
        return bank.execute("SELECT draw, point, histogram, failure FROM runs ORDER BY draw").fetchall()


def test_the_intervals_hold_the_truth_of_100_mocks_at_their_rates(data, capsys):
    assert main(words(data, "--runs", 220)) == 0
    found, printed = result(), capsys.readouterr().out
    assert found["sound"], found["problems"]
    assert (found["calibration"]["mocks"], found["calibration"]["passed"]) == (100, True)
    for name, truth in (("mass", 12), ("radius", 1.5)):
        entry, test = found["parameters"][name], found["calibration"]["parameters"][name]
        assert test["coverage68"] == pytest.approx(0.68, abs=0.14)
        assert test["coverage95"] >= 0.88
        assert test["width_over_prior"] < 0.5
        low, high = entry["interval95"]
        assert low < entry["interval68"][0] < entry["median"] < entry["interval68"][1] < high
        assert abs(entry["median"] - truth) < 0.75 * (high - low)
    for test in found["calibration"]["derived"].values():
        assert test["intervals"] == "right" and test["width_over_prior"] < 0.5
    assert list(found["calibration"]["derived"]) == ["total_mass", "mass_within_300pc"]
    assert "Calibration on 100 held-out mocks: passed" in printed
    samples = np.genfromtxt("posterior/samples.csv", delimiter=",", names=True)
    assert samples["total_mass"] == pytest.approx(
        samples["mass"] * starstream.SOLAR_MASSES_PER_UNIT, rel=1e-3
    )
    # The cluster is a cube with twice the radius as its side.
    inside = samples["total_mass"] * 4 / 3 * np.pi * 0.3**3 / (2 * samples["radius"]) ** 3
    assert found["derived"]["mass_within_300pc"]["median"] == pytest.approx(np.median(inside), rel=0.3)
    for name in ("corner", "histograms"):
        with Image.open(f"posterior/{name}.png") as picture:
            assert len(picture.getcolors(1 << 24)) > 100
    assert np.median(np.log([json.loads(row[1])[0] for row in rows()])) == pytest.approx(
        np.log(10.8), abs=0.2
    )


def test_a_bank_grows_and_serves_other_data_without_new_runs(data, capsys):
    assert main(words(data, "--runs", 5)) == 0
    first = rows()
    assert main(words(data, "--runs", 8)) == 0
    assert (rows()[:5], result()["new_runs"]) == (first, 3)
    assert len({row[0] for row in rows()} - {0}) == 8
    assert "The bank is too small" in capsys.readouterr().out
    assert result()["parameters"]["mass"]["interval68"] is None

    starstream.run(CLUSTER, (20, 2, 400, 2), seed=5).histogram.write("other.hist")
    assert main(words("other.hist", "--runs", 8, "-o", "other", "--bank", "posterior/bank.sqlite")) == 0
    assert result("other")["new_runs"] == 0
    # Nor would those data have given other runs, although the workunit seeks its best step.
    assert main(words("other.hist", "--runs", 8, "-o", "anew")) == 0
    assert rows("anew") == rows()
    earlier = result()
    assert main(words("other.hist", "--runs", 8)) == 0
    assert earlier in [json.loads(path.read_text()) for path in Path("posterior").glob("posterior.*.json")]


def test_a_bank_that_is_only_filled_gives_its_posterior_later_without_new_runs(data, capsys):
    command = words(data, "--runs", 24, "--check", "2,bodies=800", "--workers", 1, "--nthreads", 1)
    assert main([*command, "--runs-only"]) == 0
    assert "holds all 28 runs, of which 28 are new" in capsys.readouterr().out
    assert [path.name for path in Path("posterior").iterdir()] == ["bank.sqlite"]
    assert main(command) == 0
    found = result()
    assert (found["runs"], found["new_runs"], found["rounds"][0]["runs"]) == (28, 0, 24)
    (check,) = found["checks"]
    point = found["best"]["parameters"] | {"bodies": 800}
    assert [json.loads(row[1]) for row in rows()].count(list(point.values())) == check["runs"] == 2
    assert sum(check["mean_terms"].values()) == pytest.approx(check["mean_likelihood"])


def test_a_killed_bank_resumes_under_mpi_with_the_same_runs(data):
    command = words(data, "--runs", 16, bounds=BOUNDS.replace("steps = 2", "steps = 40"))
    assert main([*command, "-o", "unbroken"]) == 0
    bank = Path("posterior/bank.sqlite")
    with subprocess.Popen(["starstream-fit", *command, "--workers", "1"], env=ENVIRONMENT) as process:
        while process.poll() is None and not (bank.exists() and bank.stat().st_size > 24_000):
            time.sleep(0.002)
        process.kill()
    kept = len(rows())
    call("mpirun", "-n", 2, "starstream-fit", *command)
    assert result()["new_runs"] == 16 - kept < 16
    assert rows() == rows("unbroken")


def test_a_bank_is_refused_unless_it_is_of_the_same_runs(data, capsys):
    def refusal(*more, **keywords):
        assert main(words(data, "--runs", 2, *more, **keywords)) == 1
        return capsys.readouterr().err

    assert main(words(data, "--runs", 2)) == 0
    Path("edited.lua").write_text(CLUSTER.read_text().replace("-150", "-151"))
    assert "differ in their workunit" in refusal(workunit="edited.lua")
    assert "differ in their seed" in refusal("--seed", 2)
    with contextlib.closing(sqlite3.connect("posterior/bank.sqlite", isolation_level=None)) as bank:
        bank.execute("BEGIN EXCLUSIVE")
        assert "another posterior is using" in refusal()
        bank.execute("PRAGMA user_version = 2")
        bank.execute("COMMIT")
    assert "a later release" in refusal()
    assert len(rows()) == 2
    assert "is not a bank" in refusal("--bank", "edited.lua")
    assert "--bounds" in refusal("--bank", "bounds.toml")
    assert Path("bounds.toml").read_text() == BOUNDS


@pytest.mark.parametrize(
    ("more", "bounds", "message"),
    [
        ([], "mass = 3\nradius = 1\nbodies = 9\nsteps = 2", "every parameter is fixed"),
        ([], BOUNDS.replace("4, max = 29", "40, max = 50"), "too heavy"),
        (["--narrow", "100,mass=3"], BOUNDS, "only a fixed number"),
        (["--both-beta-signs"], BOUNDS, "no such mean is scored"),
        (["-h", WORKUNITS / "plummer.hist"], BOUNDS, "lambdaBins = 20"),
    ],
)
def test_bad_input_is_named_before_any_file_is_made(data, capsys, more, bounds, message):
    assert main(words(data, *more, bounds=bounds)) == 1
    assert message in capsys.readouterr().err
    assert not Path("posterior").exists()


def test_only_a_histogram_passes_for_a_run(data):
    assert binned(data.read_text()).histogram().count == starstream.read_histogram(data).count
    with pytest.raises(starstream.InputError):
        binned(data.read_text()[:-300])


def cloud(mass, latitude, count, draw, data=None):
    """Stars at rest, 10 kpc from the Sun along the equator of a frame."""
    random = np.random.default_rng(draw)
    frame = starstream.Frame(stream_angles=(0, 0, 0), left_handed=False, sun_velocity=(0, 0, 0))
    position = np.array([2, 0, 10 * np.radians(latitude)]) + random.normal(0, 0.5, (count, 3))
    bodies = starstream.Bodies(position, random.normal(0, 5, (count, 3)), mass / count)
    grid = starstream.Grid((-6, 6), (-20, 20), 3, about_track=False)
    return starstream.Model(
        bodies, duration=1e-3, timestep=1e-3, softening=0.1, frame=frame, grid=grid, data=data
    )


def test_the_function_narrows_its_box_for_both_signs_and_checks_its_best_model():
    starstream.run(cloud(1e5 * u.Msun, 2, 300, 0)).histogram.write("data.hist")
    data = starstream.read_histogram("data.hist")

    def make(mass, latitude, count, draw):
        return cloud(mass, latitude, count, draw, data)

    bounds = {
        "mass": {"min": 1e4 * u.Msun, "max": 1e6 * u.Msun, "log": True},
        "latitude": (-9, 9),
        "count": 300,
    }
    found = starstream.posterior(
        make, bounds, runs=50, narrow=[{"runs": 100, "count": 200}], check=[{"runs": 3, "count": 900}],
        both_beta_signs=True, bank="bank.sqlite", quiet=True,
    )  # fmt: skip
    assert found.parameters["mass"].median.to_value(u.Msun) == pytest.approx(1e5, rel=0.2)
    assert found.derived["total_mass"].median.to_value(u.Msun) == pytest.approx(1e5, rel=0.2)
    assert found.parameters["latitude"].median == pytest.approx(2, abs=0.6)
    assert found.beta_reversed.parameters["latitude"].median == pytest.approx(-2, abs=0.6)
    low, high = found.details["parameters"]["latitude"]["box"]
    assert -5 < low < -2.3 and 2.3 < high < 5
    (check,) = found.details["checks"]
    assert check["runs"] == 3 and abs(check["shifts"]["mass"]) < 2
    assert not found.sound and not found.parameters["mass"].sound
    assert "The bank is too small" in str(found) and " to " not in str(found).split("The bank")[0]

    with pytest.raises(starstream.InputError, match="no longer gives the histograms"):
        starstream.posterior(lambda **given: make(**given, draw=0), bounds, bank="bank.sqlite", quiet=True)


def test_the_tutorial_s_commands_run_with_fewer_runs():
    shutil.copy(WORKUNITS / "quick_stream.lua", ".")
    (block,) = re.findall(r"^```bash\n(.*?)^```", (REPOSITORY / "docs/tutorial.md").read_text(), re.M | re.S)
    smaller, changes = re.subn(r"--runs \d+", "--runs 6", block)
    assert changes == 1
    assert "The bank is too small" in call("bash", "-e", "-c", smaller).stdout
    assert list(result("dwarf")["parameters"]) == ["mass", "radius", "time"]


def test_both_of_the_orphan_workunit_s_bounds_name_the_same_arguments():
    standard, wide = (read_bounds(str(WORKUNITS / f"orphan_posterior{end}.toml")) for end in ("", "_wide"))
    assert [(p.name, p.free) for p in wide.values()] == [(p.name, p.free) for p in standard.values()]


def test_the_orphan_workunit_takes_its_bounds_and_refuses_a_dwarf_of_too_many_steps():
    bounds = read_bounds(str(WORKUNITS / "orphan_posterior.toml"))
    assert sum(parameter.free for parameter in bounds.values()) == 11
    values = {name: parameter.low for name, parameter in bounds.items()} | {"bodies": 40}
    diffuse = values | {"baryon_radius": 1, "mass_ratio": 0.5}
    workunit, data = WORKUNITS / "orphan_posterior.lua", WORKUNITS / "orphan_simulated.hist"
    assert starstream.run(workunit, list(diffuse.values()), seed=1, data=data).time == pytest.approx(2)
    dense = values | {"radius_ratio": 0.3, "most_steps": 150_000}

    def steps(point, coarseness):
        return starstream.Simulation(
            workunit, list((point | {"coarseness": coarseness}).values()), seed=1
        ).steps

    assert steps(dense, 4) == pytest.approx(steps(dense, 1) / 4, abs=1)
    assert steps(diffuse, 4) == steps(diffuse, 1) == 1000
    with pytest.raises(starstream.ScriptError, match="too dense"):
        starstream.run(workunit, list((values | {"radius_ratio": 0.95}).values()), seed=1)
