"""No output replaces an input or another output, none is lost, and no checkpoint outlives an input."""

import os
import subprocess
from pathlib import Path

import pytest
from tasks import EVERY_STEP, TASKS

WORKUNIT = """
local mass = 1
%(top)s
function makeContext()
   return NBodyCtx.create{ timeEvolve = 0.008, timestep = 0.001, eps2 = 0.01, theta = 1, %(keys)s }
end
function makePotential() %(potential)s end
function makeBodies()
   %(bodies)s
   local position = DSFMT.create(5):randomVector(9)
   local body = Body.create{ mass = mass, position = position, velocity = Vector.create() }
   return { body }, predefinedModels.manual_bodies{ body_file = "%(file)s" }
end
function makeHistogram()
   %(histogram)s
   return HistogramParams.create{ phi = 0, theta = 0, psi = 0, lambdaStart = -180, lambdaEnd = 180,
                                  lambdaBins = 2, betaStart = -90, betaEnd = 90, betaBins = 1 }
end
"""
BODY = "1 1 12 0 0 0 0 0 1\n"
SNAPSHOTS = "InitialOutput = true, MultiOutput = true, OutputFreq = 3"
ORBIT = """PrintReverseOrbit(Potential.create{ spherical = Spherical.hernquist{ mass = 1e5, scale = 1 },
   disk = Disk.none{ mass = 1 }, disk2 = Disk.none{ mass = 1 }, halo = Halo.none{ mass = 1 } },
   Vector.create(9, 0, 0), Vector.create(0, 99, 0), 0.01, 0.01, 0.001)"""
READERS = [
    'mass = dofile("mass.lua")',
    'mass = loadfile("mass.lua")()',
    'mass = require("mass")',
    'mass = loadstring(io.open("mass.lua"):read("*a"))()',
    'for line in io.lines("mass.lua") do mass = loadstring(line)() end',
    'io.input("mass.lua") mass = loadstring(io.read())()',
]


@pytest.fixture
def nbody(run, tmp_path):
    """Writes model.lua with these parts, and runs it."""
    (tmp_path / "mass.lua").write_text("return 2\n")

    def run_model(flags, status=0, options=None, **parts):
        empty = dict.fromkeys(["top", "keys", "potential", "bodies", "histogram"], "")
        parts = {**empty, "file": "in.bodies", **parts}
        (tmp_path / "model.lua").write_text(WORKUNIT % parts)
        (tmp_path / parts["file"]).write_text(BODY)
        words = f"-f model.lua -e 1 -a --backend cpu {flags}".split()
        return run("milkyway_nbody", *words, status=status, **(options or {})).stderr

    return run_model


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("flags", "parts", "roles"),
    [
        ("-o in.bodies", {}, ("-o", "the script")),
        ("-t --result ./in.bodies", {}, ("--result", "the script")),
        ("-z out", {"file": "out.partial"}, ("-z", "the script")),
        ("-t -c in.bodies", {}, ("the checkpoint", "the script")),
        ("-t -c state", {"file": "state.previous"}, ("the checkpoint", "the script")),
        ("-t -c state", {"file": "state.partial"}, ("the checkpoint", "the script")),
        ("-o nbody_checkpoint.previous", {}, ("the checkpoint", "-o")),
        ("-o out -z out.partial", {}, ("-z", "-o")),
        ("-t", {"keys": SNAPSHOTS, "file": "initial.out"}, ("InitialOutput", "the script")),
        ("-t", {"keys": SNAPSHOTS, "file": "5"}, ("MultiOutput", "the script")),
        ("-o 5", {"keys": SNAPSHOTS}, ("MultiOutput", "-o")),
        ("-o forward_orbit.out", {"bodies": ORBIT}, ("-o", "the script")),
        ("-o mass.lua", {"histogram": 'pcall(dofile, "mass.lua")'}, ("-o", "the script")),
        *(("-o mass.lua", {"top": reader}, ("-o", "the script")) for reader in READERS),
        ("-t", {"top": 'pcall(io.open, "model.lua", "w")'}, ("-f", "the script")),
        ("-t", {"top": 'io.open("model.lua", "a")'}, ("-f", "the script")),
        ("-t", {"top": 'io.output("model.lua")'}, ("-f", "the script")),
        ("-t", {"top": 'os.remove("model.lua")'}, ("-f", "the script")),
        ("-t", {"top": 'os.rename("mass.lua", "model.lua")'}, ("-f", "the script")),
        ("-t", {"top": 'io.open("mass.lua", "r+")'}, ("the script",)),
    ],
)
def test_a_conflict_is_refused_and_costs_no_file(nbody, tmp_path, flags, parts, roles):
    log = nbody(flags, status=1, **parts)
    assert all(role in log.splitlines()[-1] for role in roles) and "Running on" not in log
    left = files_in(tmp_path)
    assert b"makeBodies" in left.pop("model.lua")
    assert left == {"mass.lua": b"return 2\n", parts.get("file", "in.bodies"): BODY.encode()}


def test_a_script_may_read_what_it_has_written_itself(nbody, tmp_path):
    top = 'local f = io.open("made.lua", "w") f:write("return 7") f:close() mass = dofile("made.lua")'
    nbody("-o out --no-clean-checkpoint", top=top)
    assert "Resuming" in nbody("-o out", top=top)
    assert "7.000000" in (tmp_path / "out").read_text()


@pytest.mark.parametrize(
    "parts",
    [
        *({"top": reader} for reader in READERS),
        {"bodies": READERS[0]},
        {"histogram": READERS[0]},
        {"potential": 'return function() return dofile("mass.lua"), 0, 0 end'},
    ],
)
def test_a_checkpoint_serves_only_while_the_scripts_files_are_the_same(nbody, tmp_path, parts):
    nbody("-o first --no-clean-checkpoint", **parts)
    (tmp_path / "mass.lua").write_text("return 3\n")
    assert "mass.lua' has changed" in nbody("-o second --no-clean-checkpoint", **parts)
    (tmp_path / "mass.lua").unlink()
    assert "Resuming" not in nbody("-z third", status="refused", **parts)
    (tmp_path / "mass.lua").write_text("return 2\n")
    assert "Resuming" in nbody("-o again", **parts)
    assert (tmp_path / "again").read_bytes() == (tmp_path / "first").read_bytes()


def test_a_file_that_has_arrived_is_a_change(nbody, tmp_path):
    top = 'if io.open("optional") then mass = 5 end'
    nbody("-t --no-clean-checkpoint", top=top)
    (tmp_path / "optional").touch()
    assert "'optional' has changed" in nbody("-t", top=top)


def test_variables_and_pipes_are_inputs_too(nbody):
    def run_with(top, **options):
        return nbody("-t --no-clean-checkpoint", options=options, top=top)

    for top, first, second in [
        ('mass = os.getenv("MASS")', {"env": {"MASS": "2"}}, {"env": {"MASS": "3"}}),
        ('mass = dofile("/dev/stdin")', {"input": "return 2"}, {"input": "return 3"}),
    ]:
        run_with(top, **first)
        assert "has changed" in run_with(top, **second)
        assert "Resuming" in run_with(top, **first)
    run_with('mass = io.read("*n")', input="2")
    assert "Resuming" not in run_with('mass = io.read("*n")', input="3")


def test_a_draw_varies_a_fixed_seed_and_belongs_to_the_checkpoint(nbody, run, tmp_path):
    for name, flags in {"plain": "", "0": "--draw 0", "2": "--draw 2", "1": "--draw 1"}.items():
        log = nbody(f"-o {name} {flags} --no-clean-checkpoint")
        assert ("Resuming" in log) == (name == "0")
    assert "Resuming" in run("milkyway_nbody", "-o", "stored", "--draw", 2).stderr
    made = files_in(tmp_path)
    assert made["plain"] == made["0"] and made["stored"] == made["2"]
    assert len({made["0"], made["1"], made["2"]}) == 3


def test_a_checkpoint_flag_spares_any_other_file(nbody, tmp_path):
    notes = {"notes": b"one", "notes.run2.previous": b"two", "notes.run3.partial": b"three"}
    for name, text in notes.items():
        (tmp_path / name).write_bytes(text)
    nbody("-t -c notes -w 1e-9 --no-clean-checkpoint")
    assert "checkpoint" in nbody("-o notes.run4", status=1)
    assert "Resuming from notes.run4" in nbody("-t -c notes -w 1e-9")
    assert {name: text for name, text in files_in(tmp_path).items() if "notes" in name} == notes


@pytest.mark.parametrize(
    "flags",
    ["--result members", "-o results.txt -t", "--checkpoint mock_stars.txt", "--mock 5 -o stripe.lua"],
)
def test_separation_has_the_same_guard(run, tmp_path, flags):
    task = TASKS["bundle"]
    before = files_in(task.stage(tmp_path))
    words = f"-a stripe.lua -s mock_stars.txt -o members {flags}".split()
    assert "both name" in run(task.program, *words, *EVERY_STEP, status=1).stderr
    assert files_in(tmp_path) == before


def test_a_file_that_holds_the_log_is_an_output(bin_dir, tmp_path):
    task = TASKS["nbody"]
    with (task.stage(tmp_path) / "out.txt").open("w") as log:
        subprocess.run([bin_dir / task.program, *task.arguments], cwd=tmp_path, stderr=log, check=False)
    assert "standard error and -o" in (tmp_path / "out.txt").read_text()


@pytest.mark.parametrize("fault", ["full", "no reader", "closed"])
@pytest.mark.parametrize("stream", [1, 2], ids=["standard output", "standard error"])
@pytest.mark.parametrize("name", ["nbody", "bundle"])
def test_a_failed_stream_is_a_failure_that_costs_no_file(name, stream, fault, bin_dir, tmp_path, unbroken):
    def break_the_stream():
        reader, writer = os.pipe()
        os.close(reader)
        os.dup2(os.open("/dev/full", os.O_WRONLY) if fault == "full" else writer, stream)
        if fault == "closed":
            os.close(stream)

    task = TASKS[name]
    command = [bin_dir / task.program, *task.arguments, "-t", "--backend", "cpu"]
    done = subprocess.run(command, cwd=task.stage(tmp_path), preexec_fn=break_the_stream, check=False)
    assert done.returncode == (5 if name == "nbody" else 1)
    assert task.results(tmp_path) == unbroken(task)
    assert name == "nbody" or float((tmp_path / "results.txt").read_text()) < 0


def test_help_that_cannot_be_written_is_a_failure(bin_dir):
    with Path("/dev/full").open("w") as full:
        assert (
            subprocess.run([bin_dir / "milkyway_nbody", "--help"], stdout=full, check=False).returncode == 5
        )
