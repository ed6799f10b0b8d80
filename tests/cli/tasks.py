"""Small jobs of both applications, for the tests that interrupt one and compare its final bytes."""

import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

INPUTS = Path(__file__).resolve().parent / "resumable"

# A checkpoint after each smallest piece of work, and a line of the log for each.
EVERY_STEP = ("--checkpoint-interval", "1e-9", "--verbose")


@dataclass(frozen=True)
class Task:
    application: str
    arguments: tuple
    inputs: tuple
    outputs: tuple

    @property
    def program(self):
        return f"milkyway_{self.application}"

    @property
    def checkpoint(self):
        return f"{self.application}_checkpoint"

    def stage(self, folder):
        """Makes `folder` a working folder with the inputs."""
        folder.mkdir(exist_ok=True)
        for name in self.inputs:
            shutil.copyfile(INPUTS / name, folder / name)
        return folder

    def results(self, folder):
        return {name: (folder / name).read_bytes() for name in self.outputs}


def nbody(bodies=100, steps=24, seed=("--seed", "7")):
    flags = "-f dwarf.lua -h data.hist -z out.hist -o out.txt --result result"
    arguments = (*flags.split(), *seed, "-np", "2", "-p", str(bodies), str(steps))
    return Task("nbody", arguments, ("dwarf.lua", "data.hist"), ("result", "out.hist", "out.txt"))


def separation(integral, sets):
    flags = f"-a stripe.lua -s mock_stars.txt -f -o members --seed 7 --result result --integral {integral}"
    values = " ".join(f"0.99 0.6{i} -1.5 19{i} 20 1.2 -0.4 4" for i in range(sets)).split()
    arguments = (*flags.split(), "-np", str(len(values)), "-p", *values)
    return Task("separation", arguments, ("stripe.lua", "mock_stars.txt"), ("result", "members"))


TASKS = {"nbody": nbody(), "bundle": separation("fast", 8), "direct": separation("direct", 2)}


@contextmanager
def started(bin_dir, task, folder, *flags, **options):
    """The task as a running process, with its log on a pipe. It is killed at the end."""
    command = [bin_dir / task.program, *task.arguments, *flags]
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def checkpoints(process):
    """Yields the share done, in per cent, at each checkpoint of a process started with EVERY_STEP."""
    for line in process.stderr:
        if line.startswith("Checkpoint at "):
            yield float(line.split()[-1].rstrip("%"))
