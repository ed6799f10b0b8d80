#!/usr/bin/env python3
"""Times separation on a stripe of production size, and prints a JSON row for each figure.

By default the stripe is bench/stripe.lua, and its stars are a mock. docs/separation.md says where the
real stars are published. A run that gives a wrong result stops the benchmark.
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
from dataclasses import dataclass, replace
from pathlib import Path

Row = dict[str, str | float]

ORIGINAL_LIKELIHOOD = -2.923129662638717  # MilkyWay@home's, for the real stars
MOCK_LIKELIHOOD = -2.921463170246664  # from every point of every star's kernel
MOCK_STARS = 65_335
TOLERANCE = 1e-10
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
    def likelihood(self) -> float:
        return float(self.last_tags[-1])

    @property
    def last_tags(self) -> list[str]:
        """The five values of the last set."""
        return re.findall(r"<(?:background|stream|search)_[a-z_]+\d*>(.*)</", self.log)[-5:]


@dataclass(frozen=True)
class Stripe:
    parameters: Path
    stars: Path
    likelihood: float


@dataclass(frozen=True)
class Bench:
    program: Path
    stripe: Stripe
    settings: Sequence[str]  # the flags that choose the device
    scratch: Path

    def run(self, *flags: str | Path, repeats: int = 1) -> Run:
        """The quickest of some runs."""
        return min((self.run_once(flags) for _ in range(repeats)), key=lambda run: run.seconds)

    def run_once(self, flags: Sequence[str | Path]) -> Run:
        inputs: list[str | Path] = ["-f", "-a", self.stripe.parameters, "-s", self.stripe.stars]
        command = [self.program, "-i", "--verbose", *self.settings, *inputs, *flags]
        log = self.scratch / "log"
        with log.open("w") as output:
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=self.scratch, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise RuntimeError(f"{self.program} failed with {self.settings}:\n{log.read_text()[-2000:]}")
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, log.read_text())

    def write(self, name: str, text: str) -> Path:
        (self.scratch / name).write_text(text)
        return self.scratch / name


@dataclass(frozen=True)
class Figure:
    name: str
    values: Sequence[float]  # ours, and then the baseline's if it was timed
    unit: str


def checked(run: Run, likelihood: float) -> Run:
    if not abs(run.likelihood - likelihood) <= TOLERANCE:
        raise RuntimeError(f"the likelihood is {run.likelihood}, not {likelihood}")
    return run


def in_turn(benches: Sequence[Bench], *flags: str | Path) -> list[Run]:
    """Each program's quickest run. They take turns, so that a busy machine slows them alike."""
    turns = [[bench.run(*flags) for bench in benches] for _ in range(REPEATS)]
    runs = [min(column, key=lambda run: run.seconds) for column in zip(*turns, strict=True)]
    return [checked(run, runs[0].likelihood) for run in runs]


def further_sets(benches: Sequence[Bench], label: str, reach: float) -> Iterator[Figure]:
    """Every parameter of each set is drawn anew, within `reach` of its range from the best fit."""
    draws = random.Random(1)

    def draw(best: float, low: float, high: float) -> float:
        spread = reach * (high - low)
        return draws.uniform(max(low, best - spread), min(high, best + spread))

    sets = [
        " ".join(f"{draw(best, *bounds):.9g}" for best, bounds in zip(BEST_FIT, BOUNDS, strict=True))
        for _ in range(FURTHER_SETS + 1)
    ]
    bundles = in_turn(benches, "--bundle", benches[0].write("sets", "\n".join(sets)))
    pairs = list(zip(bundles, in_turn(benches, *sets[-1].split()), strict=True))
    if any(bundle.last_tags != alone.last_tags for bundle, alone in pairs):
        raise RuntimeError("a set's result in a bundle differs from its result alone")
    name = f"each further set, {label}"
    scale = 1000 / FURTHER_SETS
    yield Figure(name, [scale * (a.evaluation_seconds - b.evaluation_seconds) for a, b in pairs], "ms")
    yield Figure(f"{name}, CPU time", [scale * (a.cpu_seconds - b.cpu_seconds) for a, b in pairs], "ms")


def more_stars(bench: Bench, once: Run) -> Iterator[Figure]:
    path = bench.scratch / "more-stars"
    with path.open("w") as stars:
        stars.writelines([bench.stripe.stars.read_text().rstrip() + "\n"] * 10)
    tenfold = checked(bench.run("-s", path, repeats=3), bench.stripe.likelihood)
    yield Figure("ten times the stars", [tenfold.seconds / once.seconds], "times the time")
    yield Figure("ten times the stars, peak memory", [tenfold.megabytes], "MB")


def direct_integral(bench: Bench) -> Iterator[Figure]:
    """The whole grid, unless a thousandth of it shows that this would take too long."""
    coarser = """
        for _, a in ipairs(area) do
           a.mu_steps, a.nu_steps = ceil(a.mu_steps / 50), ceil(a.nu_steps / 20)
        end"""
    stripe = bench.write("coarse.lua", f"{bench.stripe.parameters.read_text()}\n{coarser}\n")
    one_star = bench.write("one-star", "140 84 10\n")
    part = bench.run("--integral", "direct", "-a", stripe, "-s", one_star, repeats=2).evaluation_seconds
    yield Figure("direct integral, a thousandth of the grid", [part], "s")
    # So small a grid leaves most of a large GPU idle.
    if part * (1000 if "cpu" in bench.settings else 100) <= LONGEST_DIRECT_SECONDS:
        whole = checked(bench.run("--integral", "direct", repeats=2), bench.stripe.likelihood)
        yield Figure("direct integral", [whole.evaluation_seconds], "s")
        yield Figure("direct integral, whole process", [whole.seconds], "s")


def figures(benches: Sequence[Bench], firsts: Sequence[Run]) -> Iterator[Figure]:
    yield Figure("production stripe, whole process", [run.seconds for run in firsts], "s")
    yield Figure("production stripe, CPU time", [run.cpu_seconds for run in firsts], "s")
    yield Figure("production stripe, peak memory", [run.megabytes for run in firsts], "MB")
    yield from further_sets(benches, "near the best fit", 0.02)
    yield from further_sets(benches, "across the search bounds", 1)
    yield from more_stars(benches[0], firsts[0])
    yield from direct_integral(benches[0])


def columns(figure: Figure) -> Row:
    ours, *others = figure.values
    numbers = {"value": ours}
    for baseline in others:
        numbers |= {"baseline": baseline, "baseline_ratio": baseline / ours}
    return {**{key: float(f"{value:.3g}") for key, value in numbers.items()}, "unit": figure.unit}


def mock_stripe(program: Path, scratch: Path) -> Stripe:
    stripe = Stripe(Path(__file__).resolve().with_name("stripe.lua"), scratch / "stars", MOCK_LIKELIHOOD)
    mock = ["--mock", str(MOCK_STARS), "--seed", "1"]
    subprocess.run(
        [program, "-f", "-a", stripe.parameters, *mock, "-o", stripe.stars], cwd=scratch, check=True
    )
    return stripe


def real_stripe(data_dir: Path) -> Stripe:
    return Stripe(data_dir / "production-stripe.lua", data_dir / "sdss/stars-23.txt", ORIGINAL_LIKELIHOOD)


def measure(
    bin_dir: Path,
    data_dir: Path | None = None,
    backends: Sequence[str] = ("cpu",),
    *,
    baseline: Path | None = None,
    simd: Sequence[str] = ("auto",),
    threads: int = 2,
) -> list[Row]:
    """A row for each figure on each back end, and on the CPU for each SIMD level.

    `baseline` is another milkyway_separation, which is timed in turn with the one in `bin_dir`.
    """
    program = bin_dir.resolve() / "milkyway_separation"
    settings = [
        (backend, level) for backend in backends for level in (simd if backend == "cpu" else ["auto"])
    ]
    rows: list[Row] = []
    tags: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        stripe = real_stripe(data_dir.resolve()) if data_dir else mock_stripe(program, scratch)
        for backend, level in settings:
            flags = ["--backend", backend, "--simd", level, "--nthreads", str(threads)]
            ours = Bench(program, stripe, flags, scratch)
            benches = [ours, replace(ours, program=baseline.resolve())] if baseline else [ours]
            firsts = in_turn(benches)
            once = checked(firsts[0], stripe.likelihood)
            tags = tags or once.last_tags
            if once.last_tags != tags:
                raise RuntimeError(f"the tags of {(backend, level)} differ from those of {settings[0]}")
            where = {"backend": backend, "device": once.find(r"Running on (.*)")}
            rows.extend(
                {"job": "separation", "figure": figure.name, **where, **columns(figure)}
                for figure in figures(benches, firsts)
            )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("bin_dir", type=Path, help="the folder of milkyway_separation")
    add("--data", type=Path, help="a folder with production-stripe.lua and the real sdss/stars-23.txt")
    add("--baseline", type=Path, help="an earlier release's milkyway_separation, to time in the same turns")
    add("--backends", nargs="+", choices=["cpu", "cuda", "opencl"], default=["cpu"], help="where to run")
    add("--simd", nargs="+", default=["auto"], help="the CPU's instruction sets to time")
    add("--threads", type=int, default=2, help="on the CPU")
    options = parser.parse_args()
    for row in measure(
        options.bin_dir,
        options.data,
        options.backends,
        baseline=options.baseline,
        simd=options.simd,
        threads=options.threads,
    ):
        print(json.dumps(row))


if __name__ == "__main__":
    main()
