"""Names, streams and the replacement of files, where Windows differs from Linux."""

import dataclasses
import shutil
import signal
import subprocess

import pytest
from tasks import EVERY_STEP, INPUTS, TASKS, checkpoints, nbody, started

CPU = ("--backend", "cpu")


@pytest.fixture
def run(systems, tmp_path):
    def run_task(task, *flags, status=0):
        command = [systems["Windows"] / task.program, *task.arguments, *CPU, *flags]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False, timeout=300)
        assert done.returncode == status, done.stderr
        return done

    return run_task


@pytest.mark.parametrize("name", ["nbody", "bundle"])
def test_paths_may_hold_spaces_accents_and_other_scripts(name, run, on_linux, tmp_path):
    task = TASKS[name]
    folder = task.stage(tmp_path / "José Müller's 星")
    prefix = "Z:" + str(folder).replace("/", "\\") + "\\"
    arguments = [prefix + word if word in task.inputs + task.outputs else word for word in task.arguments]
    moved = dataclasses.replace(task, arguments=(*arguments, "--checkpoint", prefix + "état"))
    run(moved, *EVERY_STEP, "--no-clean-checkpoint")
    assert f"Resuming from {prefix}état" in run(moved).stderr.decode()
    assert task.results(folder) == on_linux(task)
    assert {path.name for path in folder.iterdir()} == {*task.inputs, *task.outputs}


def test_no_stream_holds_a_carriage_return(run, on_linux, tmp_path):
    task = TASKS["nbody"]
    task.stage(tmp_path)
    done = run(task, "-o", "/dev/stdout", "-z", "NUL", "--progress")
    expected = on_linux(task)
    assert done.stdout == expected["out.txt"]
    assert expected["result"] in done.stderr and b"\r" not in done.stderr
    assert b"--checkpoint-interval" in run(task, "--help").stdout


@pytest.mark.parametrize(
    "flags",
    [("-o", "DWARF.LUA"), ("-o", ".\\sub\\..\\dwarf.lua"), ("-o", "link"), ("-o", "New", "-z", "NEW")],
)
def test_no_other_spelling_of_a_name_lets_an_output_replace_a_file(flags, run, tmp_path):
    TASKS["nbody"].stage(tmp_path)
    (tmp_path / "sub").mkdir()
    (tmp_path / "link").hardlink_to(tmp_path / "dwarf.lua")
    assert b"which would be overwritten" in run(TASKS["nbody"], *flags, status=1).stderr
    assert (tmp_path / "dwarf.lua").read_bytes() == (INPUTS / "dwarf.lua").read_bytes()


def test_a_file_that_holds_the_log_is_an_output(tree, tmp_path):
    task = TASKS["nbody"]
    shutil.copy(tree / "bin" / f"{task.program}.exe", task.stage(tmp_path))
    line = f"{task.program} {' '.join(task.arguments)} 2> out.txt"
    subprocess.run(["wine", "cmd", "/c", line], cwd=tmp_path, check=False, timeout=300)
    assert "standard error and -o" in (tmp_path / "out.txt").read_text()


def test_outputs_replace_old_files_and_what_a_killed_writer_left(run, on_linux, tmp_path):
    task = TASKS["nbody"]
    task.stage(tmp_path)
    for name in (*task.outputs, "out.txt.partial"):
        (tmp_path / name).write_text("old")
    run(task)
    assert task.results(tmp_path) == on_linux(task)
    assert not list(tmp_path.glob("*.partial"))


def test_runs_that_share_a_folder_keep_their_own_checkpoints_at_ctrl_c(systems, tmp_path):
    tasks = [nbody(steps=10_000_000, seed=("--seed", seed)) for seed in "12"]
    for resumed in (False, True):
        with (
            started(systems["Windows"], tasks[0], tasks[0].stage(tmp_path), *CPU, *EVERY_STEP) as one,
            started(systems["Windows"], tasks[1], tmp_path, *CPU, *EVERY_STEP) as other,
        ):
            for process in (one, other):
                log = "".join(iter(lambda p=process: next(p.stderr).partition("Running on")[0], ""))
                assert ("Resuming from" in log) == resumed
                next(checkpoints(process))
            for process in (one, other):
                process.send_signal(signal.SIGINT)
                assert "the same command resumes from" in process.stderr.read()
                assert process.wait(60) == 128 + signal.SIGINT
