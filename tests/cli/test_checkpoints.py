"""Checkpoints that are damaged, foreign, old or unwritable, and the signals that write one."""

import contextlib
import itertools
import random
import re
import resource
import shutil
import signal
import subprocess

import pytest
from namespaces import in_namespaces
from tasks import EVERY_STEP, INPUTS, TASKS, checkpoints, nbody, started

EACH_APPLICATION = pytest.mark.parametrize(
    "task", [TASKS["nbody"], TASKS["bundle"]], ids=["nbody", "separation"]
)
SAMPLES = sorted(path.name for path in INPUTS.glob("*.checkpoint"))
CPU = ("--backend", "cpu")


def lines_about_checkpoints(log):
    return [line for line in log.splitlines() if "checkpoint" in line]


def damaged_copies(whole):
    """The header's fields, the checksum and some places between. tests/checkpoint tries every place."""
    chance = random.Random(1)
    for place in [0, 9, 13, 17, 25, len(whole) - 1, *chance.sample(range(len(whole)), 3)]:
        yield whole[:place]
        yield whole[:place] + bytes([whole[place] ^ 1 << chance.randrange(8)]) + whole[place + 1 :]


@EACH_APPLICATION
@pytest.mark.parametrize("outcome", ["Resuming from", "Starting afresh"])
def test_a_damaged_checkpoint_costs_one_line(task, outcome, run, tmp_path, unbroken):
    task.stage(tmp_path)
    run(task.program, *task.arguments, *CPU, *EVERY_STEP, "--no-clean-checkpoint")
    newest, previous = tmp_path / task.checkpoint, tmp_path / f"{task.checkpoint}.previous"
    older = previous.read_bytes()
    previous.unlink()
    for damaged in damaged_copies(newest.read_bytes()):
        newest.write_bytes(damaged)
        if outcome == "Resuming from":
            previous.write_bytes(older)
        (line,) = lines_about_checkpoints(run(task.program, *task.arguments, *CPU).stderr)
        assert "Not using" in line and outcome in line
        assert task.results(tmp_path) == unbroken(task)


@pytest.mark.parametrize("change", ["seed", "argument", "script", "data", "application"])
def test_another_runs_checkpoint_is_not_used(change, run, tmp_path, unbroken):
    task = TASKS["nbody"]
    other = {
        "seed": nbody(seed=("-e", "8")),
        "argument": nbody(steps=25),
        "application": TASKS["bundle"],
    }.get(change, task)
    other.stage(tmp_path)
    edits = {"script": ("dwarf.lua", "12, 0.4", "13, 0.4"), "data": ("data.hist", "\nn = ", "\nn = 1")}
    if change in edits:
        name, old, new = edits[change]
        (tmp_path / name).write_text((INPUTS / name).read_text().replace(old, new))
    run(other.program, *other.arguments, *CPU, "--checkpoint", "state", "--no-clean-checkpoint")

    task.stage(tmp_path)
    assert "Starting afresh" in run(task.program, *task.arguments, *CPU, "--checkpoint", "state").stderr
    assert task.results(tmp_path) == unbroken(task)
    assert (tmp_path / "state").exists()


def test_runs_that_share_a_folder_can_each_resume(bin_dir, tmp_path):
    """Each is killed, three while the others run. None has a --seed, so it must find its own."""
    runs = [nbody(steps=10_000_000 + i, seed=()) for i in range(4)]
    runs[0].stage(tmp_path)
    for group, flags in [(runs[:1], ()), (runs[1:], ("-i",))]:
        with contextlib.ExitStack() as stack:
            for process in [
                stack.enter_context(started(bin_dir, task, tmp_path, *CPU, "-n", "1", *EVERY_STEP, *flags))
                for task in group
            ]:
                assert len(list(itertools.islice(checkpoints(process), 5))) == 5
    slots = set()
    for task in runs:
        with started(bin_dir, task, tmp_path, *CPU, "--progress") as process:
            line = next(line for line in process.stderr if "%" in line)
            slots.add(re.search(r"Resuming from (\S+)", line)[1].removesuffix(".previous"))
    assert len(slots) == len(runs)


@pytest.mark.parametrize("change", ["stars", "parameters", "-y", "--integral=direct"])
def test_separation_takes_no_checkpoint_of_other_inputs(change, run, tmp_path):
    task = TASKS["bundle"]
    task.stage(tmp_path)
    run(task.program, *task.arguments, *CPU, "--no-clean-checkpoint")
    edits = {
        "stars": ("mock_stars.txt", "24\n", "25\n261.85 70.95 9\n"),
        "parameters": ("stripe.lua", "convolve = 20", "convolve = 22"),
    }
    if change in edits:
        name, old, new = edits[change]
        (tmp_path / name).write_text((INPUTS / name).read_text().replace(old, new, 1))
    flags = () if change in edits else (change,)
    assert "Starting afresh" in run(task.program, *task.arguments, *CPU, *flags).stderr


def test_a_run_without_a_seed_takes_the_checkpoints(run, tmp_path, unbroken):
    task = TASKS["nbody"]
    task.stage(tmp_path)
    run(task.program, *task.arguments, *CPU, *EVERY_STEP, "--no-clean-checkpoint")
    (tmp_path / task.checkpoint).unlink()
    assert "Resuming from" in run(task.program, *nbody(seed=()).arguments, *CPU).stderr
    assert task.results(tmp_path) == unbroken(task)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
def test_a_signal_checkpoints_and_exits(number, bin_dir, tmp_path):
    endless = nbody(steps=10_000_000)
    endless.stage(tmp_path)
    with started(bin_dir, endless, tmp_path, *CPU, "--progress") as process:
        next(line for line in process.stderr if "left" in line)
        process.send_signal(number)
        assert process.wait(60) == 128 + number
        assert f"resumes from {endless.checkpoint}" in process.stderr.read()
    assert {path.name for path in tmp_path.iterdir()} == {*endless.inputs, endless.checkpoint}

    with started(bin_dir, endless, tmp_path, *CPU, "--progress") as process:
        assert "Resuming from" in next(line for line in process.stderr if "%" in line)


@EACH_APPLICATION
@pytest.mark.parametrize(
    ("mount", "cause"),
    [
        ("mount -t tmpfs -o size=4k none disk && head -c 4096 /dev/zero > disk/ballast", "No space left"),
        ("mount -t tmpfs -o ro none disk", "Read-only"),
    ],
    ids=["full disk", "read-only folder"],
)
def test_an_unwritable_checkpoint_warns_once(task, mount, cause, bin_dir, tmp_path, unbroken):
    (task.stage(tmp_path) / "disk").mkdir()
    command = [bin_dir / task.program, *task.arguments, *CPU, *EVERY_STEP, "--checkpoint", "disk/state"]
    done = subprocess.run(
        in_namespaces(mount, command), cwd=tmp_path, capture_output=True, text=True, check=True, timeout=300
    )
    (line,) = lines_about_checkpoints(done.stderr)
    assert line.startswith("Warning") and "disk/state" in line and cause in line
    assert task.results(tmp_path) == unbroken(task)


def test_a_result_file_is_whole_or_as_it_was(run, tmp_path, unbroken):
    task = TASKS["nbody"]
    (task.stage(tmp_path) / "out.txt").write_text("an earlier result")
    room = len(unbroken(task)["out.txt"]) - 1

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    log = run(task.program, *task.arguments, *CPU, status=5, preexec_fn=fill_the_disk).stderr
    assert "out.txt" in log and unbroken(task)["result"].decode() in log
    assert (tmp_path / "out.txt").read_text() == "an earlier result"
    assert not list(tmp_path.glob("*.partial"))


def numbers(text):
    rows = [line for line in text.decode().splitlines() if not re.match("#|<arithmetic|.*=", line)]
    return [float(word) for word in re.findall(r"-?\d+\.\d+", "\n".join(rows))]


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_released_checkpoint_still_opens(sample, run, tmp_path):
    """It ends as in its own release. A later arithmetic may move the last digits, and these runs are too
    short to amplify that."""
    task = TASKS[sample.split("-")[0]]
    shutil.copyfile(INPUTS / sample, task.stage(tmp_path) / task.checkpoint)
    if task.application == "separation" and "-1.0.0" in sample:
        shutil.copyfile(INPUTS / "stars.txt", tmp_path / "mock_stars.txt")
    log = run(task.program, *task.arguments, *CPU).stderr
    assert 0 < float(re.search(r"Resuming from \S+ at ([\d.]+)%", log)[1]) < 100
    finished = list((INPUTS / "finished" / sample.removesuffix(".checkpoint")).iterdir())
    assert finished and not list(tmp_path.glob(f"{task.checkpoint}*"))
    for path in finished:
        found = numbers((tmp_path / path.name).read_bytes())
        assert found == pytest.approx(numbers(path.read_bytes()), rel=1e-5, abs=1e-5)


def test_every_task_has_a_sample():
    assert {sample.split("-")[0] for sample in SAMPLES} == set(TASKS)
