"""Simulation.view and replays, short of a browser."""

import base64
import http.client
import json
import re
import signal
import socket
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
import starstream
from samples import ARGUMENTS, CLUSTER, call
from starstream import plot


def ask(view, path):
    with closing(http.client.HTTPConnection("127.0.0.1", view.port, timeout=120)) as connection:
        connection.request("GET", path)
        return connection.getresponse().read()


def positions(frame):
    return np.frombuffer(frame, "<f8", 3) + np.frombuffer(frame, "<f2", offset=48).reshape(-1, 6)[:, :3]


def assert_shows(frame, bodies):
    expected = bodies.position[np.argsort(bodies.dark, kind="stable")]
    offsets = expected - np.frombuffer(frame, "<f8", 3)
    assert (np.abs(positions(frame) - expected) <= np.abs(offsets) / 2000 + 1e-7).all()


def recording(path):
    return json.loads(re.search(r'<script id="recording"[^>]*>(.*?)</script>', path.read_text())[1])


def test_a_view_shows_the_run_and_changes_no_bit(data, capsys):
    simulation = starstream.Simulation(CLUSTER, ARGUMENTS, seed=1, data=data)
    simulation.advance(7)
    with simulation.view() as view:
        assert view.url == f"http://127.0.0.1:{view.port}/" and view.url in capsys.readouterr().err
        assert f'<iframe src="{view.url}"' in view._repr_html_()
        assert simulation.view() is view

        status = json.loads(ask(view, "/status"))
        assert (status["step"], status["frames"], status["finished"]) == (7, [7], False)
        assert_shows(ask(view, f"/{status['film']}/7"), simulation.bodies())
        simulation.advance()
        status = json.loads(ask(view, "/status"))
        assert status["finished"] and status["likelihood"] == simulation.outcome().likelihood.total
        assert_shows(ask(view, f"/{status['film']}/{simulation.steps}"), simulation.bodies())
    unwatched = starstream.run(CLUSTER, ARGUMENTS, seed=1, data=data)
    assert simulation.outcome().bodies.position.tobytes() == unwatched.bodies.position.tobytes()
    assert view._repr_html_() is None and simulation.view() is not view


def test_a_port_in_use_is_an_error_that_costs_no_view():
    simulation = starstream.Simulation(CLUSTER, ARGUMENTS, seed=1)
    view = simulation.view()
    with socket.create_server(("127.0.0.1", 0)) as holder:
        taken = holder.getsockname()[1]
        with pytest.raises(starstream.InputError, match="already in use"):
            simulation.view(taken)
    with pytest.raises(starstream.InputError, match="the port"):
        simulation.view(70000)
    assert json.loads(ask(view, "/status"))["frames"] == [0]


def test_a_script_waits_for_ctrl_c_and_then_ends_cleanly():
    script = f"""
import signal, starstream
signal.signal(signal.SIGINT, signal.default_int_handler)
simulation = starstream.Simulation({str(CLUSTER)!r}, {ARGUMENTS}, seed=1)
view = simulation.view()
simulation.advance()
view.wait()
"""
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) as process:
        assert any("until you press Ctrl-C" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == "" and process.wait(120) == 0


def test_a_moving_part_is_shown_on_its_path(tmp_path):
    times = np.array([-0.1, 0.0])
    part = starstream.potential.Moving(
        starstream.potential.Plummer(1e3, 1),
        times=times,
        positions=[[50, 0, 0], [60, 0, 0]],
        velocities=[[100, 0, 0]] * 2,
    )
    bodies = starstream.Bodies(position=[[10, 0, 0], [11, 0, 0]], velocity=[[0, 100, 0]] * 2, mass=1)
    model = starstream.Model(bodies, part, duration=0.1, timestep=0.01, softening=0.1)
    plot.replay(model, "run.html")
    (perturber,) = recording(tmp_path / "run.html")["scene"]["perturbers"]
    assert not perturber["isLmc"]
    assert np.array(perturber["path"])[:, 0] == pytest.approx(np.linspace(50, 60, 11))


def test_a_replay_holds_the_run_within_its_limits(data, tmp_path):
    call("starstream-plot", "replay", CLUSTER, *ARGUMENTS, "--data", data, "--seed", 3, "--frames", 5)
    found = recording(tmp_path / "replay.html")
    simulation = starstream.Simulation(CLUSTER, ARGUMENTS, seed=3, data=data)
    assert len(found["frames"]) == 5 and str(tmp_path.parent) not in (tmp_path / "replay.html").read_text()
    for step, frame in found["frames"].items():
        simulation.advance(int(step) - simulation.step)
        assert_shows(base64.b64decode(frame), simulation.bodies())
    assert simulation.finished and found["status"]["likelihood"] == simulation.outcome().likelihood.total

    plot.replay(starstream.Workunit(CLUSTER, ARGUMENTS, seed=3), "thin.html", bodies=50)
    assert len(positions(base64.b64decode(recording(tmp_path / "thin.html")["frames"]["0"]))) == 50


def test_a_replay_replaces_no_input(tmp_path):
    (tmp_path / "script.html").write_text(CLUSTER.read_text())
    with pytest.raises(starstream.FileConflictError):
        plot.replay(starstream.Workunit("script.html", ARGUMENTS, seed=1), "script.html")
    assert (tmp_path / "script.html").read_text() == CLUSTER.read_text()
