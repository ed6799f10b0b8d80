"""Simulations from Python have the program's bits, and behave as Python code should."""

import logging
import os
import signal
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import starstream
from faulty_opencl import faulty_gpu
from samples import ARGUMENTS, BIN, CLUSTER, WORKUNITS, call, tag


def same(first, second):
    return all(
        np.array_equal(getattr(first, name), getattr(second, name))
        for name in ("position", "velocity", "mass", "id", "dark")
    )


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_a_run_has_the_bits_of_the_program(backend, data):
    outputs = ("-o", "program.out", "-z", "program.hist")
    log = call("starstream", "nbody", "-f", CLUSTER, "-h", data, *outputs, "--seed", 7, *ARGUMENTS).stderr
    simulation = starstream.Simulation(CLUSTER, ARGUMENTS, seed=7, data=data, backend=backend)
    assert backend in simulation.device.lower()
    simulation.advance()
    simulation.write(bodies="python.out", histogram="python.hist")
    for suffix in ("out", "hist"):
        assert Path(f"python.{suffix}").read_bytes() == Path(f"program.{suffix}").read_bytes()

    outcome = simulation.outcome()
    assert f"{outcome.likelihood.total:.15f}" == tag(log)
    tags = {
        "shape": "EMD",
        "mass": "Mass",
        "beta_dispersion": "Beta",
        "velocity_mean": "VelAvg",
        "distance": "Dist",
    }
    assert {name: f"{value:.15f}" for name, value in outcome.likelihood.terms.items()} == {
        name: tag(log, f"search_likelihood_{suffix}") for name, suffix in tags.items()
    }
    assert outcome.likelihood.values.sum() == pytest.approx(outcome.likelihood.total)

    bodies, sky = outcome.bodies, outcome.bodies.sky()
    columns = [bodies.dark, bodies.id, *bodies.position.T, sky.l, sky.b, sky.distance, *bodies.velocity.T]
    columns += [bodies.mass, sky.line_of_sight_velocity, sky.proper_motion_ra, sky.proper_motion_dec]
    printed = np.char.mod("%.15f", np.column_stack([*columns, sky.lambda_, sky.beta])).astype(float)
    assert np.array_equal(printed, np.loadtxt("program.out", delimiter=",", skiprows=4))

    written = starstream.read_histogram("program.hist", model=True)
    assert outcome.histogram.count == written.count and written.fraction.value.shape == (10, 1)
    assert outcome.histogram.statistics["distance"].value == pytest.approx(
        written.statistics["distance"].value
    )


def test_looking_on_the_way_changes_nothing(data):
    simulation = starstream.Simulation(CLUSTER, ARGUMENTS, seed=7, data=data)
    first = simulation.bodies()
    simulation.advance(7)
    assert (simulation.step, simulation.steps, simulation.finished) == (7, 20, False)
    assert simulation.bodies().time == pytest.approx(0.007) and 0 < simulation.progress < 1
    assert not same(first, simulation.bodies())
    assert simulation.histogram().simulated == 300 and simulation.likelihood().total < 0
    simulation.advance(1000)
    assert simulation.finished and simulation.step == 20
    assert same(simulation.outcome().bodies, starstream.run(CLUSTER, ARGUMENTS, seed=7, data=data).bodies)


def test_a_match_is_the_program_s(data):
    starstream.run(CLUSTER, ARGUMENTS, seed=3).histogram.write("model.hist")
    log = call("starstream", "nbody", "-h", data, "-s", "model.hist").stderr
    assert f"{starstream.match(data, 'model.hist').total:.15f}" == tag(log)
    assert list(starstream.match(data, "model.hist", ["distance"]).terms) == ["shape", "mass", "distance"]


def test_a_lua_potential_runs_on_the_cpu():
    simulation = starstream.Simulation(WORKUNITS / "lua_potential.lua", seed=1, backend="opencl")
    simulation.advance(3)
    assert "CPU" in simulation.device and simulation.outcome().histogram is None


@pytest.mark.parametrize(
    ("action", "error", "words"),
    [
        (lambda: starstream.run("absent.lua", seed=1), starstream.InputError, "absent.lua"),
        (lambda: starstream.run(CLUSTER, (40, 1, 9, 9), seed=1), starstream.ScriptError, "too heavy"),
        (lambda: starstream.run(CLUSTER, "12 1 9 9", seed=1), starstream.InputError, "a list"),
        (lambda: starstream.run(CLUSTER, ARGUMENTS, seed=2**32), starstream.InputError, "32 bits"),
        (
            lambda: starstream.run(CLUSTER, ARGUMENTS, seed=1, data=CLUSTER),
            starstream.InputError,
            "cluster.lua",
        ),
        (lambda: starstream.Engine("metal"), starstream.InputError, "metal"),
        (lambda: starstream.Engine("opencl", platform=99).gpus(), starstream.DeviceError, "platform 99"),
        (
            lambda: starstream.Simulation(CLUSTER, ARGUMENTS, seed=1).likelihood(),
            starstream.InputError,
            "data",
        ),
        (
            lambda: starstream.Simulation(CLUSTER, ARGUMENTS, seed=1).advance(-1),
            starstream.InputError,
            "back",
        ),
        (lambda: starstream.Simulation(CLUSTER, ARGUMENTS, seed=1).write(bodies="no/b"), OSError, "no/b"),
    ],
)
def test_errors_are_exceptions(action, error, words):
    with pytest.raises(error, match=words):
        action()


def test_bytes_that_are_not_utf8_survive_in_a_message():
    Path("latin.lua").write_bytes(b'error("caf\xe9")')
    with pytest.raises(starstream.ScriptError, match="caf"):
        starstream.run("latin.lua", seed=1)


def test_messages_go_to_the_logger(caplog):
    with caplog.at_level(logging.INFO, "starstream"):
        starstream.run(CLUSTER, ARGUMENTS, seed=1, backend=starstream.Engine(platform=99))
    assert any("Using the CPU" in message for message in caplog.messages)


def interrupted(work):
    """The timer's thread needs the GIL, so this also shows that `work` releases it."""
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            work()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)


def test_ctrl_c_ends_a_script_s_set_up():
    interrupted(lambda: starstream.Simulation(CLUSTER, (*ARGUMENTS, "slow"), seed=1))


def test_a_run_goes_on_after_ctrl_c():
    endless = (12, 1.5, 400, 10**9)
    simulation, unbroken = (starstream.Simulation(CLUSTER, endless, seed=1) for _ in range(2))
    interrupted(simulation.advance)
    simulation.advance(5)
    unbroken.advance(simulation.step)
    assert same(simulation.bodies(), unbroken.bodies())


def test_threads_may_share_an_engine():
    engine, results = starstream.Engine("cpu", threads=2), {}

    def work(index):
        time.sleep(0.001)
        results[index] = starstream.run(CLUSTER, ARGUMENTS, seed=1, backend=engine).bodies

    threads = [threading.Thread(target=work, args=(index,)) for index in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(results) == 4 and all(same(results[0], other) for other in results.values())


def test_the_cpu_takes_over_from_a_lost_gpu():
    script = f"""import starstream
simulation = starstream.Simulation({str(CLUSTER)!r}, {ARGUMENTS}, seed=1, backend=starstream.Engine(device=0))
simulation.advance(3)
print(simulation.device)
simulation.advance(15)
print(simulation.device, simulation.step, simulation.bodies().position.sum().hex(), sep="\\n")"""
    sound = call(sys.executable, "-c", script, env=faulty_gpu(BIN, log="launches")).stdout.splitlines()
    near_the_end = Path("launches").read_text().count("launch ") - 20
    lost = call(
        sys.executable, "-c", script, env=faulty_gpu(BIN, lost_after=near_the_end)
    ).stdout.splitlines()
    assert "OpenCL" in sound[1] and "OpenCL" in lost[0] and "CPU" in lost[1]
    assert lost[2:] == sound[2:] and lost[2] == "18"
