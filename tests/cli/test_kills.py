"""A run that is killed at any moment, and resumed on any back end, ends in an unbroken run's bytes.

STARSTREAM_KILLS sets the least number of kills for each task.
"""

import itertools
import os
import random
import signal
import time
from collections import Counter

import pytest
from tasks import EVERY_STEP, TASKS, checkpoints, started

KILLS = int(os.environ.get("STARSTREAM_KILLS", "6"))

ENGINES = [
    ("--backend", "cpu", "--nthreads", "2"),
    ("--backend", "opencl"),
    ("--backend", "cpu", "--nthreads", "1", "--simd", "scalar"),
]


def kill_after(process, per_cent, delay):
    """Returns the share done at the last checkpoint before the kill, or None if the run ended first."""
    log = checkpoints(process)
    for done in log:
        if done >= per_cent:
            time.sleep(delay)
            process.kill()
            return max([done, *log]) if process.wait() == -signal.SIGKILL else None
    return None


def kill_inside_write(process, partial):
    """Freezes the process until it is caught with a checkpoint that has not got its name yet."""
    next(checkpoints(process), None)
    while process.poll() is None:
        if partial.exists():
            process.send_signal(signal.SIGSTOP)
            if process.returncode is not None:
                break
            os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            if partial.exists():
                process.kill()
                return True
            process.send_signal(signal.SIGCONT)
    return False


def phase(name, per_cent):
    """dwarf.lua makes two passes, and tracks the best likelihood in the second half of each."""
    if name != "nbody":
        return "integral"
    if 35 < per_cent < 48:
        return "calibration window"
    return "tracking window" if 85 < per_cent < 100 else "elsewhere"


@pytest.mark.parametrize("name", TASKS)
def test_killed_runs_end_in_the_same_bytes(name, bin_dir, tmp_path, unbroken, run):
    task = TASKS[name]
    chance = random.Random(name)
    engines = itertools.cycle(ENGINES)
    wanted = {"write"} | ({"calibration window", "tracking window"} if name == "nbody" else {"integral"})
    kills = Counter()

    for attempt in range(20 + KILLS):
        folder = task.stage(tmp_path / str(attempt))
        moments = [chance.uniform(0, 20), "write", chance.uniform(35, 42), chance.uniform(45, 75)]
        for moment in [*moments, chance.uniform(85, 92)]:
            with started(bin_dir, task, folder, *next(engines), *EVERY_STEP) as process:
                if moment == "write":
                    kills["write"] += kill_inside_write(process, folder / f"{task.checkpoint}.partial")
                elif (done := kill_after(process, moment, chance.uniform(0, 0.002))) is not None:
                    kills[phase(name, done)] += 1
                assert process.wait() in (0, -signal.SIGKILL)
            for output, expected in unbroken(task).items():
                assert not (folder / output).exists() or (folder / output).read_bytes() == expected

        resumable = any(path.suffix != ".partial" for path in folder.glob(f"{task.checkpoint}*"))
        log = run(task.program, *task.arguments, *next(engines), cwd=folder).stderr
        assert ("Resuming from" in log) == resumable
        assert "Not using" not in log
        assert task.results(folder) == unbroken(task)
        assert {path.name for path in folder.iterdir()} == {*task.inputs, *task.outputs}
        if kills.total() >= KILLS and wanted <= set(+kills):
            print(f"{name}: {kills.total()} kills in {attempt + 1} runs: {dict(kills)}")
            return
    pytest.fail(f"too few kills hit: {kills}")
