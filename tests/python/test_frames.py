"""Bodies keep their run's frame and their types through every file, and a frame is never assumed."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest
import starstream
from samples import ARGUMENTS, CLUSTER, WORKUNITS
from starstream import plot
from starstream.plot.command import main

INITIAL = WORKUNITS / "figure_eight.bodies"


def simulation_of(text):
    Path("model.lua").write_text(text)
    return starstream.Simulation("model.lua", ARGUMENTS, seed=1)


@pytest.mark.parametrize("left_handed", [True, False])
def test_the_sky_of_a_body_file_is_that_of_its_run(left_handed):
    keys = f"sunVely = 245.6, leftHanded = {str(left_handed).lower()}, sunGCDist"
    simulation_of(CLUSTER.read_text().replace("sunGCDist", keys)).write(bodies="run.out")
    starstream.write_snapshot("run.hdf5", starstream.read_bodies("run.out"))
    written = np.loadtxt("run.out", delimiter=",", skiprows=4)
    for name in ("run.out", "run.hdf5"):
        bodies = starstream.read_bodies(name)
        assert bodies.frame == starstream.Frame(8.2, (10.3, 245.6, 6.9), (128, 54, 90), left_handed)
        sky = bodies.sky()
        seen = np.c_[
            sky.line_of_sight_velocity_gsr, sky.proper_motion_ra, sky.proper_motion_dec, sky.lambda_, sky.beta
        ]
        assert seen == pytest.approx(written[:, 12:], abs=1e-10)
        assert sky.line_of_sight_velocity is sky.line_of_sight_velocity_gsr


def test_a_run_without_a_histogram_has_a_sun_and_no_stream_frame():
    simulation_of(CLUSTER.read_text() + "makeHistogram = nil").write(bodies="run.out")
    starstream.write_snapshot("run.hdf5", starstream.read_bodies("run.out"))
    sky = starstream.read_bodies("run.hdf5").sky()
    assert sky.l == pytest.approx(np.loadtxt("run.out", delimiter=",", skiprows=4)[:, 5])
    with pytest.raises(starstream.InputError, match="stream_angles"):
        print(sky.lambda_)


def test_a_file_without_a_frame_needs_one(capsys):
    starstream.write_snapshot("copy.hdf5", starstream.read_bodies(INITIAL))
    for path in (INITIAL, Path("copy.hdf5")):
        with pytest.raises(starstream.InputError, match=f"{path.name} are unknown"):
            starstream.read_bodies(path).sky()
        assert starstream.read_bodies(path, frame=starstream.Frame(5)).sky().distance[2] == 5
        assert main(["stream", str(path)]) == 0 and "--sun-distance" in capsys.readouterr().err
        assert len(plot.stream(starstream.read_bodies(path)).axes) == 2
    assert main(["stream", str(INITIAL), "--sun-distance", "8"]) == 0


def test_sky_positions_are_converted_for_the_given_sun():
    Path("old.out").write_text(
        "cartesian = 0\n# ignore id l b r v_x v_y v_z mass\n0, 1, 0, 0, 10, 1, 2, 3, 4\n"
    )
    choices = [{}, {"sun_distance": 8.5}, {"frame": starstream.Frame(7)}]
    assert [starstream.read_bodies("old.out", **choice).position[0, 0] for choice in choices] == [2, 1.5, 3]


def test_types_survive_selection_and_a_snapshot():
    Path("typed").write_text(
        "#type id x y z vx vy vz m\n" + "".join(f"{k} 1 1 2 3 4 5 6 7\n" for k in (2, -3, 1))
    )
    starstream.write_snapshot("typed.hdf5", starstream.read_bodies("typed"))
    bodies = starstream.read_bodies("typed.hdf5")
    assert (bodies.type.tolist(), bodies.dark.tolist()) == ([2, -3, 1], [False, True, False])
    assert bodies.stars.type.tolist() == [2, 1]
    assert dataclasses.replace(bodies, dark=[True, True, False]).type.tolist() == [-1, -3, 1]
