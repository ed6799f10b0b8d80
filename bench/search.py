#!/usr/bin/env python3
"""Runs an hour in a fit. It times `starstream-fit` of any release, so it reads nothing but the journal."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
TRUTH = ["4.0", "1.0", "0.2", "0.2", "12.0", "0.2"]

# Within 5% of the benchmark's dwarf, so that the runs cost on average what it does.
BOUNDS = """time = [3.8, 4.2]
time_ratio = 1
radius = [0.19, 0.21]
radius_ratio = [0.19, 0.21]
mass = [11.4, 12.6]
mass_ratio = [0.19, 0.21]
"""

FIT = "import sys; from starstream.fit.command import main; sys.exit(main())"


@dataclass(frozen=True)
class Search:
    """`package` is a folder that holds a release's Python package, or None for the installed one."""

    package: Path | None
    workunit: Path
    data: Path
    backend: str
    workers: int | None
    population: int
    generations: int

    def measure(self) -> dict[str, Any]:
        """From the journal's first line, which precedes all work, to the search's last evaluation."""
        runs = self.population * (self.generations + 1)
        environment = {**os.environ, **({"PYTHONPATH": str(self.package)} if self.package else {})}
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "bounds.toml").write_text(BOUNDS)
            flags = f"--bounds bounds.toml -o fit -q --backend {self.backend} --population {self.population}"
            flags += f" --generations {self.generations}" + (
                f" --workers {self.workers}" if self.workers else ""
            )
            inputs = ["-f", str(self.workunit), "-h", str(self.data)]
            command = [sys.executable, "-c", FIT, "nbody", *inputs, *flags.split()]
            with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as fit:
                began = _await_lines(folder / "fit" / "journal.jsonl", 1, fit)
                seconds = _await_lines(folder / "fit" / "journal.jsonl", 1 + runs, fit) - began
                fit.kill()
        return {"runs": runs, "run_seconds": seconds / runs, "runs_an_hour": 3600 * runs / seconds}


def _await_lines(journal: Path, count: int, fit: "subprocess.Popen[bytes]") -> float:
    while True:
        ended = fit.poll() is not None
        if journal.exists() and journal.read_bytes().count(b"\n") >= count:
            return time.perf_counter()
        if ended:
            raise RuntimeError(
                f"the fit ended with status {fit.returncode} before line {count} of its journal"
            )
        time.sleep(0.02)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin_dir", type=Path, help="for the program that makes the data")
    parser.add_argument(
        "--package", type=Path, help="a folder that holds another release's starstream package"
    )
    parser.add_argument("--workunit", type=Path, default=HERE / "orphan.lua")
    parser.add_argument("--backend", default="cuda")
    parser.add_argument("--workers", type=int, nargs="+", default=[None])
    parser.add_argument("--population", type=int, default=40, help="the fit's default for five parameters")
    parser.add_argument("--generations", type=int, default=2)
    options = parser.parse_args()
    workunit = options.workunit.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch) / "data.hist"
        flags = [
            "-f",
            workunit,
            "-z",
            data,
            "--seed",
            "2",
            "--backend",
            options.backend,
            "-np",
            "6",
            "-p",
            *TRUTH,
        ]
        subprocess.run(
            [options.bin_dir.resolve() / "milkyway_nbody", *flags],
            cwd=scratch,
            check=True,
            capture_output=True,
        )
        package = options.package.resolve() if options.package else None
        for workers in options.workers:
            row = Search(
                package, workunit, data, options.backend, workers, options.population, options.generations
            ).measure()
            print(
                f"{options.backend}, {workers or 'default'} workers: {row['runs']} runs,"
                f" {row['run_seconds']:.3f} s each, {row['runs_an_hour']:,.0f} an hour",
                flush=True,
            )


if __name__ == "__main__":
    main()
