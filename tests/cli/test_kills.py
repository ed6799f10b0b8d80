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

KILLS = int(os.environ.get("STARSTREAM_KILLS", "10"))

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


def kill_inside_write(bin_dir, call):
    """An environment that kills a program at that sync or rename. A checkpoint makes three such calls."""
    library = bin_dir.parent / "tests" / "libkill_in_write.so"
    assert library.exists(), "build the target kill_in_write"
    return {**os.environ, "LD_PRELOAD": str(library), "KILL_IN_WRITE": str(call)}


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
    calls = itertools.cycle([4, 6, 5, 1, 3, 2])
    wanted = {"write"} | ({"calibration window", "tracking window"} if name == "nbody" else {"integral"})
    kills = Counter()

    for attempt in range(20 + KILLS):
        folder = task.stage(tmp_path / str(attempt))
        moments = [chance.uniform(0, 20), "write", chance.uniform(35, 42), chance.uniform(45, 75)]
        for moment in [*moments, chance.uniform(85, 92)]:
            environment = kill_inside_write(bin_dir, next(calls)) if moment == "write" else None
            # A driver's cache of kernels is no file to cut in half.
            engine = ENGINES[0] if moment == "write" else next(engines)
            with started(bin_dir, task, folder, *engine, *EVERY_STEP, env=environment) as process:
                if moment == "write":
                    process.communicate()
                    kills["write"] += (folder / f"{task.checkpoint}.partial").exists()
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
