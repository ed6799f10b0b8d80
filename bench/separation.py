#!/usr/bin/env python3
"""Times separation on the production stripe, and prints a JSON row for each figure.

The data folder holds production-stripe.lua and sdss/stars-23.txt; docs/separation.md says where the
stars are published. A run that gives a wrong result stops the benchmark.
"""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

Row = dict[str, str | float]

ORIGINAL_LIKELIHOOD = -2.923129662638717
REPEATS = 5
FURTHER_SETS = 100
LONGEST_DIRECT_SECONDS = 30.0

# The stripe's best fit and the server's search bounds, in the order of a set.
BEST_FIT = (
    *(0.997855, 0.546718),
    *(-1.08023, 195.689, 40.6781, 1.67137, 0.220968, 25.0),
    *(-1.17317, 190.009, 14.5925, 1.77092, 0.862573, 3.70723),
    *(-3.00332, 133.0, 14.1584, 2.25226, 1.10857, 1.65353),
)
BOUNDS = ((0.8, 1.0), (0.25, 1.75), *((-20, 20), (133, 230), (2, 100), (0, 3.14), (0, 3.14), (0.1, 25)) * 3)


@dataclass(frozen=True)
class Run:
    seconds: float  # of the whole process
    cpu_seconds: float
    megabytes: float
    log: str

    def find(self, pattern: str) -> str:
        """The group of the pattern's last match in the log."""
        matches: list[str] = re.findall(pattern, self.log)
        if not matches:
            raise RuntimeError(f"no {pattern!r} in:\n{self.log[-2000:]}")
        return matches[-1]

    @property
    def evaluation_seconds(self) -> float:
        """Without reading the files and opening the device."""
        return float(self.find(r"Evaluated the sets in (\S+) s"))

    @property
    def last_tags(self) -> list[str]:
        """The five values of the last set."""
        return re.findall(r"<(?:background|stream|search)_[a-z_]+\d*>(.*)</", self.log)[-5:]


@dataclass(frozen=True)
class Bench:
    program: Path
    stripe: Path
    stars: Path
    backend: str
    scratch: Path

    def run(self, *flags: str | Path, repeats: int = 1) -> Run:
        """The quickest of some runs."""
        return min((self.run_once(flags) for _ in range(repeats)), key=lambda run: run.seconds)

    def run_once(self, flags: Sequence[str | Path]) -> Run:
        inputs: list[str | Path] = ["-f", "-a", self.stripe, "-s", self.stars]
        command = [self.program, "-i", "--verbose", "--backend", self.backend, *inputs, *flags]
        log = self.scratch / "log"
        with log.open("w") as output:
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=self.scratch, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise RuntimeError(f"separation failed on {self.backend}:\n{log.read_text()[-2000:]}")
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, log.read_text())

    def write(self, name: str, text: str) -> Path:
        (self.scratch / name).write_text(text)
        return self.scratch / name


Figure = tuple[str, float, str]


def checked(run: Run) -> Run:
    if not abs(float(run.last_tags[-1]) - ORIGINAL_LIKELIHOOD) <= 1e-10:
        raise RuntimeError(f"the likelihood is {run.last_tags[-1]}, not {ORIGINAL_LIKELIHOOD}")
    return run


def further_sets(bench: Bench, label: str, reach: float) -> Iterator[Figure]:
    """Every parameter of each set is drawn anew, within `reach` of its range from the best fit."""
    draws = random.Random(1)

    def draw(best: float, low: float, high: float) -> float:
        spread = reach * (high - low)
        return draws.uniform(max(low, best - spread), min(high, best + spread))

    sets = [
        " ".join(f"{draw(best, *bounds):.9g}" for best, bounds in zip(BEST_FIT, BOUNDS, strict=True))
        for _ in range(FURTHER_SETS + 1)
    ]
    bundle = bench.run("--bundle", bench.write("sets", "\n".join(sets)), repeats=3)
    alone = bench.run(*sets[-1].split(), repeats=3)
    if bundle.last_tags != alone.last_tags:
        raise RuntimeError("a set's result in a bundle differs from its result alone")
    name = f"each further set, {label}"
    yield name, 1000 * (bundle.evaluation_seconds - alone.evaluation_seconds) / FURTHER_SETS, "ms"
    yield f"{name}, CPU time", 1000 * (bundle.cpu_seconds - alone.cpu_seconds) / FURTHER_SETS, "ms"


def more_stars(bench: Bench, once: Run) -> Iterator[Figure]:
    rows = bench.stars.read_text().split("\n", 1)[1]
    path = bench.scratch / "more-stars"
    with path.open("w") as stars:
        stars.writelines([rows] * 10)
    tenfold = checked(bench.run("-s", path, repeats=3))
    yield "ten times the stars", tenfold.seconds / once.seconds, "times the time"
    yield "ten times the stars, peak memory", tenfold.megabytes, "MB"


def direct_integral(bench: Bench) -> Iterator[Figure]:
    """The whole grid, unless a thousandth of it shows that this would take too long."""
    coarser = """
        for _, a in ipairs(area) do
           a.mu_steps, a.nu_steps = ceil(a.mu_steps / 50), ceil(a.nu_steps / 20)
        end"""
    stripe = bench.write("coarse.lua", f"{bench.stripe.read_text()}\n{coarser}\n")
    one_star = bench.write("one-star", "140 84 10\n")
    part = bench.run("--integral", "direct", "-a", stripe, "-s", one_star, repeats=2).evaluation_seconds
    yield "direct integral, a thousandth of the grid", part, "s"
    # So small a grid leaves most of a large GPU idle.
    if part * (1000 if bench.backend == "cpu" else 100) <= LONGEST_DIRECT_SECONDS:
        whole = checked(bench.run("--integral", "direct", repeats=2))
        yield "direct integral", whole.evaluation_seconds, "s"
        yield "direct integral, whole process", whole.seconds, "s"


def figures(bench: Bench, once: Run) -> Iterator[Figure]:
    yield "production stripe, whole process", once.seconds, "s"
    yield "production stripe, CPU time", once.cpu_seconds, "s"
    yield "production stripe, peak memory", once.megabytes, "MB"
    yield from further_sets(bench, "near the best fit", 0.02)
    yield from further_sets(bench, "across the search bounds", 1)
    yield from more_stars(bench, once)
    yield from direct_integral(bench)


def measure(bin_dir: Path | str, data_dir: Path | str, backends: Sequence[str]) -> list[Row]:
    """A row of job, figure, backend, device, value and unit for each figure on each back end."""
    program = Path(bin_dir).resolve() / "milkyway_separation"
    data = Path(data_dir).resolve()
    rows: list[Row] = []
    tags: list[str] = []
    for backend in backends:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(
                program, data / "production-stripe.lua", data / "sdss/stars-23.txt", backend, Path(scratch)
            )
            once = checked(bench.run(repeats=REPEATS))
            tags = tags or once.last_tags
            if once.last_tags != tags:
                raise RuntimeError(f"the tags of {backend} differ from those of {backends[0]}")
            where = {"backend": backend, "device": once.find(r"Running on (.*)")}
            for figure, value, unit in figures(bench, once):
                rows.append(
                    {
                        "job": "separation",
                        "figure": figure,
                        **where,
                        "value": float(f"{value:.3g}"),
                        "unit": unit,
                    }
                )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin_dir", type=Path)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--backends", nargs="+", choices=["cpu", "cuda", "opencl"], default=["cpu"])
    options = parser.parse_args()
    for row in measure(options.bin_dir, options.data_dir, options.backends):
        print(json.dumps(row))


if __name__ == "__main__":
    main()
