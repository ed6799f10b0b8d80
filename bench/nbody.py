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
# About 40 steps, which leave the dwarf as it starts.
SHORT_GYR = 0.02
# A quadrupole's operations, in those of a point.
CELL_COST = 2.1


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
        seconds, float(timing[1]) if timing else 0.0, usage.ru_maxrss / 1024, digest.hexdigest()[:12]
    )


@dataclass(frozen=True)
class Bench:
    build: Path
    workunit: Path
    repeats: int

    def command(self, flags: list[str], gyr: float, bodies: int, program: Path | None = None) -> list[str]:
        words = arguments(gyr, bodies)
        program = program or self.build / "bin" / "milkyway_nbody"
        common = ["-f", str(self.workunit), "--seed", "1", "--timing", "--ignore-checkpoint"]
        return [str(program), *common, *flags, "-np", str(len(words)), "-p", *words]

    def probe(self, setting: Setting, gyr: float, bodies: int, share_of_run: float, steps: int) -> Row:
        job = {
            "workunit": str(self.workunit),
            "arguments": arguments(gyr, bodies),
            "share_of_run": share_of_run,
            "steps": steps,
            **vars(setting),
        }
        program = self.build / "bench" / "measure_steps"
        row: Row = json.loads(subprocess.check_output([program, json.dumps(job)], text=True))
        return row

    def step(self, setting: Setting, bodies: int, share_of_run: float = 0.0) -> Row:
        """One step by phase, after a share of the 4 Gyr run."""
        # Few enough that the dwarf stays as it is, and that a late start stays within the run.
        steps = max(2, min(10, 400_000 // bodies)) if setting.backend == "cpu" else 40
        row = self.probe(setting, PRODUCTION_GYR, bodies, share_of_run, steps)
        pairs = row["interactions"]["points"] + CELL_COST * row["interactions"]["cells"]
        row["pairs_per_body"] = pairs / bodies
        row["share_of_ceiling"] = pairs / row["step_seconds"] / row["pair_ceiling"]
        return {"setting": setting.label(), "state": "stream" if share_of_run else "dwarf", **row}

    def memory(self, bodies: int) -> Row:
        """The peak of a CPU run of a few steps that writes its bodies."""
        process = run_process(self.command([*Setting().flags(), "-o", "out.txt"], 0.001, bodies))
        return {"bodies": bodies, "peak_megabytes": process.peak_megabytes}

    def run_steps(self, gyr: float) -> int:
        """The time step does not depend on the number of bodies."""
        return int(self.probe(Setting(), gyr, 100, 0.0, 1)["run_steps"])

    def whole_run(self, setting: Setting) -> Row:
        command = self.command(
            [*setting.flags(), "-o", "out.txt", "-z", "out.hist"], PRODUCTION_GYR, PRODUCTION_BODIES
        )
        runs = [run_process(command) for _ in range(1 if setting.backend == "cpu" else self.repeats)]
        return {
            "setting": setting.label(),
            "process_seconds": statistics.median(run.seconds for run in runs),
            "step_seconds": statistics.median(run.evolution_seconds for run in runs)
            / self.run_steps(PRODUCTION_GYR),
            "peak_megabytes": max(run.peak_megabytes for run in runs),
            "digests": sorted({run.digest for run in runs}),
        }

    def set_up(self, setting: Setting) -> Row:
        """A whole process that builds the 4 Gyr workunit and takes no step."""
        command = self.command([*setting.flags(), "--verify-file"], PRODUCTION_GYR, PRODUCTION_BODIES)
        seconds = statistics.median(run_process(command).seconds for _ in range(self.repeats))
        return {"setting": setting.label(), "seconds": seconds}

    def against(
        self, original: Path | None, baseline: Path | None, settings: list[Setting], levels: list[str]
    ) -> list[Row]:
        """The programs in turn, each by its own clock. A CPU runs the starting dwarf, and a GPU the whole run."""
        output = ["-o", "out.txt"]
        jobs: dict[str, tuple[list[str], float, Path | None]] = {}
        for setting in settings:
            on_cpu = setting.backend == "cpu"
            gyr = SHORT_GYR if on_cpu else PRODUCTION_GYR
            if original and on_cpu:
                jobs["original"] = (["--nthreads", str(setting.threads), *output], gyr, original.resolve())
            for ours in (replace(setting, simd=level) for level in (levels if on_cpu else ["auto"])):
                if baseline:
                    jobs[f"baseline, {ours.label()}"] = ([*ours.flags(), *output], gyr, baseline.resolve())
                jobs[ours.label()] = ([*ours.flags(), *output], gyr, None)
        steps = {gyr: self.run_steps(gyr) for _, gyr, _ in jobs.values()}
        seconds: dict[str, list[float]] = {name: [] for name in jobs}
        for _ in range(self.repeats):
            for name, (flags, gyr, program) in jobs.items():
                process = run_process(self.command(flags, gyr, PRODUCTION_BODIES, program))
                seconds[name].append(process.evolution_seconds / steps[gyr])
        return [{"program": name, "step_seconds": statistics.median(each)} for name, each in seconds.items()]
