#!/usr/bin/env python3
"""Measures how well the production dwarf, alone, keeps the half-mass radius of its stars."""

import argparse
import math
import statistics
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SAMPLINGS = {"default": [], "eps2 = 0": ["original"], "mirrored and taper": ["mirrored", "taper"]}


def half_mass_radius(body_file: Path) -> float:
    """The stars' median distance from their median position."""
    rows = (line.split(",") for line in body_file.read_text().splitlines())
    stars = [[float(word) for word in row[2:5]] for row in rows if row[0].strip() == "0"]
    centre = [statistics.median(axis) for axis in zip(*stars, strict=True)]
    return statistics.median(math.dist(star, centre) for star in stars)


def measure(program: Path, seed: int, keys: list[str]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        command = [str(program), "-f", str(HERE / "lone_dwarf.lua"), "-o", "final.out", "--seed", str(seed)]
        log = subprocess.run(command + keys, cwd=folder, check=True, capture_output=True, text=True).stderr
        start = half_mass_radius(folder / "initial.out")
        end = half_mass_radius(folder / "final.out") / start - 1
        between = [half_mass_radius(path) / start - 1 for path in folder.glob("[0-9]*")]
    virial = next(line for line in log.splitlines() if "virial" in line)
    return f"{end:+.1%} at the end, {max([end, *between], key=abs):+.1%} at most. {virial}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=HERE.parent / "build/bin/milkyway_nbody")
    parser.add_argument("--seeds", type=int, default=3, help="how many seeds to try, from 1")
    options = parser.parse_args()
    for name, keys in SAMPLINGS.items():
        for seed in range(1, options.seeds + 1):
            print(f"{name}, seed {seed}: {measure(options.program.resolve(), seed, keys)}", flush=True)


if __name__ == "__main__":
    main()
