"""N-body measurements: single steps through measure_steps, and whole processes."""

import hashlib
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

Row = dict[str, Any]

DWARF = ["1.0", "0.2", "0.2", "12.0", "0.2"]
PRODUCTION_GYR = 4.0
PRODUCTION_BODIES = 40_000
# About 40 steps, which leave the dwarf as it starts. The original needs an hour for a whole run.
SHORT_GYR = 0.02
# A quadrupole's operations, in those of a point.
CELL_COST = 2.1
# The kernels of each phase. All others build the tree.
PHASES = {
    "walk": ("walk_groups",),
    "neighbours": ("sum_neighbours",),
    "moving": ("move_bodies", "end_window"),
}
LIVE = {
    "orphan_live.lua": "4.0 1.0 0.2 0.2 12.0 0.2",
    "orphan_live_core.lua": "4.90652 1 0.386382 0.20556 1.74668 0.0420765 46.125 15.623 -215.279 114.242"
    " 181.825 353270 1.21041 2.87629",
}
WORKUNITS = Path(__file__).resolve().parent.parent / "workunits"
DATA = WORKUNITS / "orphan_simulated.hist"


@dataclass(frozen=True)
class Setting:
    """Where a measurement runs. 0 threads is every core."""

    backend: str = "cpu"
    simd: str = "auto"
    threads: int = 0

    def label(self) -> str:
        if self.backend != "cpu":
            return self.backend
        return f"cpu, {self.threads or 'all'} threads" + ("" if self.simd == "auto" else f", {self.simd}")

    def flags(self) -> list[str]:
        threads = ["--nthreads", str(self.threads)] if self.threads else []
        return ["--backend", self.backend, "--simd", self.simd, *threads]


@dataclass(frozen=True)
class Process:
    seconds: float
    evolution_seconds: float
    core_seconds: float
    peak_megabytes: float
    digest: str


def arguments(gyr: float, bodies: int) -> list[str]:
    return [str(gyr), *DWARF, str(bodies)]


def run_process(command: list[str]) -> Process:
    """Runs a program in an empty folder. The digest covers the data lines of what it writes there."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
        if child.returncode:
            raise RuntimeError(f"{' '.join(command)} ended with status {child.returncode}:\n{output[-500:]}")
        digest = hashlib.sha256()
        # Line by line, since Linux counts this process's peak memory into that of every later child.
        for path in sorted(Path(folder).glob("out.*")):
            with path.open("rb") as lines:
                for line in lines:
                    if not line.startswith(b"#"):
                        digest.update(line)
    timing = re.search(r"<run_time>\s*(\S+)", output)
    return Process(
        seconds,
        float(timing[1]) if timing else 0.0,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss / 1024,
        digest.hexdigest()[:12],
    )


def in_turn(commands: dict[str, list[str]], repeats: int) -> list[Row]:
    """Runs one command after another, so that a change in the machine's speed affects all alike."""
    runs: dict[str, list[Process]] = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            runs[name].append(run_process(command))
    return [
        {
            "program": name,
            "process_seconds": statistics.median(run.seconds for run in each),
            "stepping_seconds": statistics.median(run.evolution_seconds for run in each),
            "cores": statistics.median(run.core_seconds / run.seconds for run in each),
            "peak_megabytes": max(run.peak_megabytes for run in each),
            "digests": sorted({run.digest for run in each}),
        }
        for name, each in runs.items()
    ]


def by_phase(kernels: dict[str, float]) -> dict[str, float]:
    kernels = {name: x for name, x in kernels.items() if not name.startswith("host_")}  # beside a GPU's
    phases = {phase: sum(kernels.get(name, 0.0) for name in names) for phase, names in PHASES.items()}
    return {"tree": sum(kernels.values()) - sum(phases.values()), **phases}


@dataclass(frozen=True)
class Bench:
    """`baseline` and `original` are the milkyway_nbody of an earlier release and of MilkyWay@home."""

    build: Path
    workunit: Path
    repeats: int
    baseline: Path | None = None
    original: Path | None = None

    def command(self, flags: list[str], words: list[str], program: Path | None = None) -> list[str]:
        program = program or self.build / "bin" / "milkyway_nbody"
        common = ["-f", str(self.workunit), "--seed", "1", "--timing", "--ignore-checkpoint"]
        return [str(program), *common, *flags, "-np", str(len(words)), "-p", *words]

    def probe(self, setting: Setting, bodies: int, share_of_run: float, steps: int, members: int = 1) -> Row:
        """With no steps to time, it gives the errors."""
        job = {
            "workunit": str(self.workunit),
            "arguments": arguments(PRODUCTION_GYR, bodies),
            "share_of_run": share_of_run,
            "steps": steps,
            "members": members,
            "errors": steps == 0,
            **vars(setting),
        }
        program = self.build / "bench" / "measure_steps"
        row = json.loads(subprocess.check_output([program, json.dumps(job)], text=True))
        return {"setting": setting.label(), "state": "stream" if share_of_run else "dwarf", **row}

    def step(self, setting: Setting, bodies: int, share_of_run: float = 0.0, members: int = 1) -> Row:
        """One member's step by phase, after a share of the 4 Gyr run."""
        # Whole windows of nearly any length, yet few enough that a late start stays within the run.
        row = self.probe(setting, bodies, share_of_run, 24 if setting.backend == "cpu" else 120, members)
        work, window = row["interactions"], row["window"]
        # A window walks once, and sums the neighbours at its start and after each step.
        pairs = (work["points"] + CELL_COST * work["cells"] + (window + 1) * work["neighbours"]) / window
        return {
            **row,
            "members": members,
            "phases": by_phase(row["phases"]),
            "pairs_per_body": pairs / bodies,
            "share_of_ceiling": pairs / row["step_seconds"] / row["pair_ceiling"],
        }

    def errors(self, setting: Setting, bodies: int, share_of_run: float) -> Row:
        row = self.probe(setting, bodies, share_of_run, 0)
        figures = {
            f"{kind}_{key}": x for kind in ("force", "drift") for key, x in row[f"{kind}_error"].items()
        }
        return {"state": row["state"], "bodies": bodies, **figures}

    def memory(self, bodies: int) -> Row:
        """The peak of a CPU run of a few windows that writes its bodies."""
        flags = [*Setting().flags(), "-o", "out.txt"]
        process = run_process(self.command(flags, arguments(0.005, bodies)))
        return {"bodies": bodies, "peak_megabytes": process.peak_megabytes}

    def set_up(self, setting: Setting) -> Row:
        """A whole process that builds the 4 Gyr workunit and takes no step."""
        words = arguments(PRODUCTION_GYR, PRODUCTION_BODIES)
        command = self.command([*setting.flags(), "--verify-file"], words)
        seconds = statistics.median(run_process(command).seconds for _ in range(self.repeats))
        return {"setting": setting.label(), "seconds": seconds}

    def runs(self, settings: list[Setting], gyr: float, bodies: int = PRODUCTION_BODIES) -> list[Row]:
        """Whole processes, each in turn with the baseline's. Only a short run is timed for the original."""
        words = arguments(gyr, bodies)
        output = ["-z", "out.hist"] if bodies > PRODUCTION_BODIES else ["-z", "out.hist", "-o", "out.txt"]
        commands = {}
        for setting in settings:
            flags = [*setting.flags(), *output]
            commands[setting.label()] = self.command(flags, words)
            if self.baseline:
                commands[f"baseline, {setting.label()}"] = self.command(flags, words, self.baseline)
            if self.original and gyr == SHORT_GYR:
                flags = ["--nthreads", str(setting.threads), *output]
                commands["original"] = self.command(flags, words, self.original)
        return in_turn(commands, self.repeats)

    def host_share(self, setting: Setting, gyr: float, bodies: int) -> Row:
        """The cores that a GPU's host uses while stepping: what a run takes beyond one a tenth as long."""
        # The first run lets the driver cache its kernels.
        _, short, long = (
            run_process(self.command([*setting.flags(), "-z", "out.hist"], arguments(time, bodies)))
            for time in (SHORT_GYR, gyr / 10, gyr)
        )
        cores = (long.core_seconds - short.core_seconds) / (long.seconds - short.seconds)
        return {"setting": setting.label(), "bodies": bodies, "seconds": long.seconds, "host_cores": cores}

    def tracking(self, settings: list[Setting]) -> list[Row]:
        """Whole scored runs, without and with the search for the best step."""
        words = arguments(PRODUCTION_GYR, PRODUCTION_BODIES)
        with tempfile.TemporaryDirectory() as folder:
            tracked = replace(self, workunit=Path(folder) / "tracked.lua")
            tracked.workunit.write_text(
                self.workunit.read_text().replace("useBestLike = false", "useBestLike = true")
            )
            data = str(Path(folder) / "data.hist")
            run_process(self.command([*settings[-1].flags(), "-z", data, "--draw", "1"], words))
            commands = {
                f"{setting.label()}, {name}": bench.command([*setting.flags(), "-h", data], words)
                for setting in settings
                for name, bench in (("last step", self), ("best step", tracked))
            }
            return in_turn(commands, self.repeats)

    def live(self, settings: list[Setting], name: str) -> list[Row]:
        """A live workunit with its scoring and tracking, against the simulated histogram."""
        bench = replace(self, workunit=WORKUNITS / name)
        output = ["-h", str(DATA), "-z", "out.hist", "-o", "out.txt"]
        commands = {
            setting.label(): bench.command([*setting.flags(), *output], LIVE[name].split())
            for setting in settings
        }
        return in_turn(commands, self.repeats)
