#!/usr/bin/env python3
"""Times the match of histograms that are hard for the earth mover's distance.

It prints the program's processor time and peak memory, reading included, for each pair.
"""

import argparse
import os
import random
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

Pattern = Callable[[float, random.Random], float]
"""A bin's weight, given its place along the grid from 0 to 1."""

PAIRS: dict[str, tuple[Pattern, Pattern]] = {
    "flat": (lambda x, _: 1, lambda x, _: 1),
    "noise": (lambda _, draw: draw.random(), lambda _, draw: draw.random()),
    "spikes": (lambda _, draw: draw.random() ** 8 + 1e-6, lambda _, draw: draw.random() ** 8 + 1e-6),
    "ramps": (lambda x, _: 1 + 0.3 * x, lambda x, _: 1.3 - 0.3 * x),
    "far ends": (lambda x, _: 1e-12**x, lambda x, _: 1e-12 ** (1 - x)),
}


def write(path: Path, pattern: Pattern, columns: int, rows: int, shift: float) -> None:
    """Square bins over 40 degrees, whose centres are `shift` bins off. The counts are not whole."""
    draw = random.Random(path.name)
    bins, size = columns * rows, 40 / max(columns, rows)
    weights = [pattern(k / bins, draw) for k in range(bins)]
    total = sum(weights)
    with path.open("w") as file:
        file.write(f"n = {10 * bins}\nmassPerParticle = 1\ntotalSimulated = {20 * bins}\n")
        file.write(f"lambdaBins = {columns}\nbetaBins = {rows}\n")
        for k, weight in enumerate(weights):
            i, j = divmod(k, rows)
            file.write(f"1 {(i + shift) * size} {(j + shift) * size} {weight / total} 0.01\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="milkyway_nbody")
    parser.add_argument("lambda_bins", type=int)
    parser.add_argument("beta_bins", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "data.hist"), Path(folder, "model.hist")
        for name, patterns in PAIRS.items():
            for shift in (0, 0.4):
                write(data, patterns[0], options.lambda_bins, options.beta_bins, 0)
                write(model, patterns[1], options.lambda_bins, options.beta_bins, shift)
                command = [options.program, "-h", data, "-s", model]
                with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
                    _, status, usage = os.wait4(process.pid, 0)
                    if status != 0:
                        raise SystemExit(process.communicate()[1])
                seconds = usage.ru_utime + usage.ru_stime
                print(f"{name:9} shift {shift:<3}  {seconds:5.2f} s  {usage.ru_maxrss * 1024 / 1e6:4.0f} MB")


if __name__ == "__main__":
    main()
