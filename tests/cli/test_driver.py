"""What both applications share: help, refusals, progress, and a standalone run's manners."""

import os
import pty
import re
import subprocess

import pytest
from tasks import TASKS, nbody

EACH_APPLICATION = pytest.mark.parametrize(
    "task", [TASKS["nbody"], TASKS["bundle"]], ids=["nbody", "separation"]
)


@pytest.mark.parametrize("program", ["starstream", "milkyway_nbody", "milkyway_separation"])
def test_the_version_names_the_arithmetic(program, run):
    done = run(program, "--version")
    assert re.fullmatch(rf"{program} \d+\.\d+\.\d+ .* arithmetic version \d+\n", done.stdout + done.stderr)


def test_starstream_lists_its_commands(run):
    for text in (run("starstream", "--help").stdout, run("starstream", status=1).stderr):
        assert all(command in text for command in ("nbody", "separation", "devices"))
    assert "'nobody'" in run("starstream", "nobody", status=1).stderr


@EACH_APPLICATION
def test_the_manual_has_every_flag_of_the_help(task, run, repository):
    manual = "".join(page.read_text() for page in (repository / "docs").glob("*.md"))
    flags = set(re.findall(r"--[a-z][\w-]+", run(task.program, "--help").stdout))
    assert {"--backend", "--result", "--checkpoint"} <= flags
    assert {flag for flag in flags if flag not in manual} == set()


@EACH_APPLICATION
def test_a_standalone_run_leaves_only_its_results(task, run, tmp_path, unbroken):
    task.stage(tmp_path)
    log = run("starstream", task.application, *task.arguments).stderr
    assert task.results(tmp_path) == unbroken(task)
    assert {path.name for path in tmp_path.iterdir()} == {*task.inputs, *task.outputs}
    assert log.count("Running on") == 1
    assert log.endswith(unbroken(task)["result"].decode())
    assert all(re.fullmatch(rb"<(\w+)>[-\d. ]+</\1>", line) for line in unbroken(task)["result"].splitlines())


@EACH_APPLICATION
@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--no-such-flag"], "--no-such-flag"),
        (["--result", "absent/result"], "absent/result"),
        (["-o", "absent/out"], "absent/out"),
        (["--backend", "metal"], "metal"),
        (["--backend", "opencl", "--platform", "99"], "99"),
    ],
)
def test_a_refusal_comes_before_any_work(task, flags, named, run, tmp_path):
    task.stage(tmp_path)
    log = run(task.program, *task.arguments, *flags, status="refused").stderr
    assert named in log and "Running on" not in log
    assert {path.name for path in tmp_path.iterdir()} == set(task.inputs)


def test_a_result_can_go_to_standard_output_that_is_a_file(bin_dir, tmp_path, unbroken):
    task = TASKS["nbody"]
    with (task.stage(tmp_path) / "log").open("w+b") as log:
        log.write(b"before\n")
        log.flush()
        command = [bin_dir / task.program, *task.arguments, "--result", "/dev/stdout"]
        subprocess.run(command, cwd=tmp_path, stdout=log, check=True, timeout=300)
        log.seek(0)
        assert log.read() == b"before\n" + unbroken(task)["result"]


@EACH_APPLICATION
def test_progress_in_a_log_is_plain_lines_and_only_on_request(task, run, tmp_path):
    task.stage(tmp_path)
    assert "left" not in run(task.program, *task.arguments).stderr
    log = run(task.program, *task.arguments, "-P").stderr
    assert re.search(r"\[#+\] 100.0%  \d+:\d\d done, 0:00 left\n", log) and "\x1b" not in log


def test_a_long_run_on_a_terminal_shows_a_bar_unasked(bin_dir, tmp_path):
    task = nbody(steps=10_000_000)
    screen, terminal = pty.openpty()
    command = [bin_dir / task.program, *task.arguments, "--backend", "cpu", "-n", "1"]
    with subprocess.Popen(command, cwd=task.stage(tmp_path), stderr=terminal) as process:
        os.close(terminal)
        try:
            shown = b""
            while shown.count(b"left") < 2:
                shown += os.read(screen, 1000)
        finally:
            process.kill()
            os.close(screen)
    assert re.search(rb"(\r\x1b\[K\[[#.]+\] +[\d.]+%  [\d:]+ done, [\d:]+ left){2}", shown)
