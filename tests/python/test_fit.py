"""`starstream-fit`: the same answer from any workers, and after any kill."""

import json
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import starstream
from faulty_opencl import faulty_gpu
from samples import BIN, CLUSTER, ENVIRONMENT, SEARCH, STARS, TRUTH, call, tag
from starstream.fit.command import main

# Masses above 30 make the script fail.
CLUSTER_BOUNDS = "mass = [4, 36]\nradius = { min = 0.5, max = 4, log = true }\nbodies = 400\nsteps = 50\n"
STRIPE_BOUNDS = "q = [0.3, 1]\nepsilon2 = [-20, 20]\nmu2 = [350, 400]\nr2 = [2, 60]\n"
JOURNAL = Path("fit/journal.jsonl")


@pytest.fixture(scope="module")
def commands(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("bounds")
    (folder / "cluster.toml").write_text(CLUSTER_BOUNDS)
    (folder / "stripe.toml").write_text(STRIPE_BOUNDS)
    nbody = ["nbody", "-f", CLUSTER, "-h", data, "--bounds", folder / "cluster.toml", "--generations", 8]
    nbody += ["--finalists", 2, "--draws", 3]
    separation = ["separation", "-f", "-a", TRUTH, "-s", STARS, "--bounds", folder / "stripe.toml"]
    separation += ["--restarts", 3, "--batch", 2, "--generations", 3]
    return {words[0]: [str(word) for word in words] for words in (nbody, separation)}


@pytest.fixture(scope="module", params=["nbody", "separation"])
def unbroken(request, commands, tmp_path_factory):
    """A command, and the folder that it leaves with one worker."""
    command, folder = commands[request.param], tmp_path_factory.mktemp("unbroken")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert main([*command, "-q", "--workers", "1"]) == 0
    return command, folder / "fit"


def result(folder="fit"):
    return json.loads(Path(folder, "result.json").read_text())


def records(path=JOURNAL):
    return [json.loads(line) for line in path.read_text().splitlines()[1:]]


def test_the_command_in_the_result_reproduces_it(unbroken, monkeypatch):
    _, folder = unbroken
    monkeypatch.chdir(folder.parent)
    assert tag(call(result()["command"]).stderr) == f"{result()['likelihood']:.15f}"


def test_the_number_of_workers_changes_nothing(unbroken):
    command, folder = unbroken
    assert main([*command, "-q", "--workers", "3"]) == 0
    assert result() == result(folder)


def test_two_mpi_ranks_change_nothing(unbroken):
    command, folder = unbroken
    done = call("mpirun", "-n", 2, "starstream-fit", *command)
    assert result() == result(folder) and done.stdout.count("Likelihood") == 1


def test_each_rank_takes_its_own_gpu(commands):
    sweep = [*commands["nbody"], "--sweep", "radius", "--points", 2]
    call("mpirun", "-n", 2, "starstream-fit", *sweep, env=faulty_gpu(BIN, count=2, log="gpu.log"))
    assert {line for line in Path("gpu.log").read_text().splitlines() if "device" in line} == {
        "device 0",
        "device 1",
    }


@pytest.mark.parametrize("launcher", [[], ["mpirun", "-n", 2]], ids=["alone", "mpi"])
def test_a_gpu_s_batches_change_nothing(commands, launcher):
    short = [*commands["nbody"], "-q", "--generations", "0", "--population", "12", "--draws", "2"]
    assert main([*short, "--backend", "cpu", "-o", "cpu"]) == 0
    call(*launcher, "starstream-fit", *short, "--backend", "opencl", env=faulty_gpu(BIN))
    assert result()["failures"] > 0 and len(records()) == len(records(Path("cpu", JOURNAL.name)))
    assert {**result(), "command": ""} == {**result("cpu"), "command": ""}


def test_a_fault_under_mpi_ends_every_rank(commands):
    assert (
        "absent.hist"
        in call("mpirun", "-n", 2, "starstream-fit", *commands["nbody"], "-h", "absent.hist", status=1).stderr
    )


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_fit_ends_as_an_unbroken_one(unbroken, how):
    command, folder = unbroken
    whole = (folder / JOURNAL.name).read_bytes()
    with subprocess.Popen(
        ["starstream-fit", *command, "-q", "--workers", "2"],
        env=ENVIRONMENT,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as fit:
        while fit.poll() is None and not (JOURNAL.exists() and JOURNAL.stat().st_size > len(whole) / 8):
            time.sleep(0.002)
        fit.send_signal(how)
    assert fit.returncode == (130 if how == signal.SIGINT else -how) and not Path("fit/result.json").exists()
    kept = JOURNAL.read_bytes().rpartition(b"\n")[0]
    JOURNAL.write_bytes(kept + b'\n{"set":{"q":0.')

    assert main([*command, "-q"]) == 0
    assert result() == result(folder)
    assert JOURNAL.read_bytes().startswith(kept) and len(records()) == whole.count(b"\n") - 1


def test_a_finished_fit_evaluates_nothing_more(unbroken):
    command, folder = unbroken
    shutil.copytree(folder, "fit")
    assert main([*command, "-q"]) == 0
    assert JOURNAL.read_bytes() == (folder / JOURNAL.name).read_bytes()


def test_failures_are_recorded_and_passed_over(commands):
    assert "best -" in call("starstream-fit", *commands["nbody"], "--generations", 20).stderr
    assert any("too heavy" in record.get("failure", "") for record in records())
    assert result()["failures"] > 0
    parameters = result()["parameters"]
    assert parameters["mass"]["value"] == pytest.approx(12, rel=0.2) and parameters["bodies"]["fixed"]


def test_a_stream_hidden_in_a_cut_is_rejected(hidden):
    Path("b.toml").write_text("mu2 = [352, 380]")
    assert main(f"separation -a {hidden} -s {STARS} --bounds b.toml -q --sweep mu2 --points 15".split()) == 0
    assert any("hidden in a cut" in record.get("failure", "") for record in records())
    sweep = json.loads(Path("fit/sweep-mu2.json").read_text())
    assert sweep["likelihoods"][0] < 0 and sweep["likelihoods"][sweep["values"].index(376)] is None


def test_the_uncertainty_is_where_the_likelihood_falls_by_a_half(stripe):
    Path("b.toml").write_text("r2 = [2, 60]\nq = [0.6, 0.9]")
    command = f"separation -f -a {TRUTH} -s {STARS} --bounds b.toml --restarts 0 -q".split()
    assert main(command) == 0
    q, r2 = (result()["parameters"][name] for name in ("q", "r2"))
    assert q["value"] == pytest.approx(0.6) and (q["uncertainty"], q["note"]) == (None, "at a bound")
    left, top, right = (
        stripe.log_likelihood({"q": q["value"], "r2": r2["value"] + k * r2["uncertainty"]})
        for k in (-1, 0, 1)
    )
    assert top - (left + right) / 2 == pytest.approx(0.5, abs=0.01)

    assert main([*command, "--sweep", "r2", "--points", "11"]) == 0
    sweep = json.loads(Path("fit/sweep-r2.json").read_text())
    assert np.argmax(sweep["likelihoods"]) == 5
    assert sweep["values"][6] == pytest.approx(r2["value"] + r2["uncertainty"])


def test_a_search_file_gives_bounds_to_a_lua_start():
    command = f"separation -f -a {TRUTH} -s {STARS} --bounds {SEARCH} -q --sweep q --points 2".split()
    assert main(command) == 0
    sweep = json.loads(Path("fit/sweep-q.json").read_text())
    assert sweep["values"] == [0.25, 1.75]
    assert list(sweep["centre"].values()) == starstream.ParameterFile(TRUTH).values.tolist()


@pytest.mark.parametrize(
    ("bounds", "flags", "words"),
    [
        ("q = [1, 0.3]", "", "'q': the bounds 1.0 to 0.3 are reversed"),
        ("q = [0.3, nan]", "", "not a finite number"),
        ("q = [0.3]", "", "[min, max]"),
        ("q = { min = 0.3, max = 1, begin = 1 }", "", "begin"),
        ("q = { min = 0.3, max = 1, start = 2 }", "", "outside the bounds"),
        ("\nq = [0.3, 1", "", "b.toml"),
        ("sigma3 = [1, 2]", "", "no parameter 'sigma3'"),
        ("q = 0.5", "", "every parameter is fixed"),
        ("q = [0.3, 1]", "--sweep r1", "r1 is fixed"),
        ("q = [0.3, 1]", "--sweep z", "no parameter 'z'"),
        ("q = [0.3, 1]", "-s absent.txt", "absent.txt"),
    ],
)
def test_bad_input_is_refused_before_any_file_is_made(bounds, flags, words, capsys):
    Path("b.toml").write_text(bounds)
    assert main(f"separation -a {TRUTH} -s {STARS} --bounds b.toml {flags}".split()) == 1
    assert words in capsys.readouterr().err and not Path("fit").exists()


def test_a_fit_in_which_all_fails_says_why(commands, capsys):
    Path("heavy.toml").write_bytes(
        b"\xef\xbb\xbf" + CLUSTER_BOUNDS.replace("[4,", "[31,").replace("\n", "\r\n").encode()
    )
    assert main([*commands["nbody"], "--bounds", "heavy.toml"]) == 1
    assert "too heavy" in capsys.readouterr().err
