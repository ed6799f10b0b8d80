"""Writes this release's sample checkpoints into resumable/. Those of earlier releases stay.

python3 tests/cli/make_sample_checkpoints.py build/bin
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tasks import EVERY_STEP, INPUTS, TASKS, checkpoints, started

# Per cent. The N-body run is then in the window of its second pass, and separation in a later set.
WANTED = {"nbody": 88, "bundle": 45, "direct": 70}


def interrupt(bin_dir, name, folder):
    """Whether the task was killed late enough, and before its end."""
    with started(bin_dir, TASKS[name], folder, "--backend", "cpu", *EVERY_STEP) as process:
        log = checkpoints(process)
        reached = next(done for done in log if done >= WANTED[name])
        process.kill()
        return max([reached, *log]) < 97 and (folder / TASKS[name].checkpoint).exists()


def finish(bin_dir, task, folder, target):
    """Stores what this release makes of its checkpoint. N-body's score may change with later releases."""
    subprocess.run([bin_dir / task.program, *task.arguments, "--backend", "cpu"], cwd=folder, check=True)
    target.mkdir(exist_ok=True)
    for name in ("out.txt",) if task.application == "nbody" else task.outputs:
        shutil.copyfile(folder / name, target / name)


def main(bin_dir):
    release = subprocess.check_output([bin_dir / "starstream", "--version"], text=True).split()[1]
    for name, task in TASKS.items():
        for _ in range(100):
            with tempfile.TemporaryDirectory() as scratch:
                folder = task.stage(Path(scratch))
                if interrupt(bin_dir, name, folder):
                    shutil.copyfile(folder / task.checkpoint, INPUTS / f"{name}-{release}.checkpoint")
                    finish(bin_dir, task, folder, INPUTS / "finished" / f"{name}-{release}")
                    break
        else:
            sys.exit(f"{name} always ended before it could be interrupted")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
