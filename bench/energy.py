#!/usr/bin/env python3
"""The change in energy of the benchmark's dwarf, alone, over 4 Gyr, from the same bodies in each program."""

import argparse
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from nbody import PRODUCTION_BODIES, PRODUCTION_GYR

Table = NDArray[np.float64]  # a row for each body: position, velocity, mass

STEPS = 7_783  # as in orphan.lua
WORKUNIT = """
function makePotential() return nil end
function makeContext()
  return NBodyCtx.create{{ timeEvolve = {gyr}, timestep = {timestep}, eps2 = {eps2}, theta = 1 }}
end
function makeBodies() return predefinedModels.{bodies} end
"""
DWARF = """mixeddwarf{{
  nbody = {count}, prng = DSFMT.create(argSeed), position = Vector.create(), velocity = Vector.create(),
  comp1 = Dwarf.plummer{{ mass = 12, scaleLength = 0.2 }},
  comp2 = Dwarf.plummer{{ mass = 48, scaleLength = 0.8 }},
}}"""


def evolve(command: list[str], folder: Path, bodies: str, steps: int, eps2: float) -> Table:
    timestep = PRODUCTION_GYR / STEPS
    script = WORKUNIT.format(gyr=steps * timestep, timestep=timestep, eps2=eps2, bodies=bodies)
    (folder / "lone.lua").write_text(script)
    subprocess.run(
        [*command, "-f", "lone.lua", "-o", "out.txt", "-i"], cwd=folder, check=True, capture_output=True
    )
    with (folder / "out.txt").open() as lines:
        names = next(line for line in lines if line.startswith("# ignore")).split()[1:]
        wanted = ("x", "y", "z", "v_x", "v_y", "v_z", "mass")
        return np.loadtxt(lines, delimiter=",", usecols=[*map(names.index, wanted)])


def energy(bodies: Table, eps2: float) -> float:
    """By the direct sum, in double precision."""
    position, velocity, mass = bodies[:, :3], bodies[:, 3:6], bodies[:, 6]
    rows = 100

    def binding(first: int) -> float:
        """That of the pairs whose earlier body is among these rows."""
        own = slice(first, first + rows)
        closeness = 1 / np.sqrt(cdist(position[own], position[first:], "sqeuclidean") + eps2)
        return float(np.einsum("i,ij,j", mass[own], np.triu(closeness, 1), mass[first:]))

    with ThreadPoolExecutor(8) as threads:
        potential = -sum(threads.map(binding, range(0, len(mass), rows)))
    return float(mass @ (velocity**2).sum(axis=1)) / 2 + potential


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, nargs="+", help="a milkyway_nbody each; the first draws")
    parser.add_argument("--seeds", type=int, default=3, help="how many seeds to try, from 1")
    parser.add_argument("--bodies", type=int, default=PRODUCTION_BODIES)
    parser.add_argument("--eps2", type=float, default=2.9e-6, help="in kpc^2; by default orphan.lua's")
    parser.add_argument("--backend", default="auto")
    options = parser.parse_args()
    for seed in range(1, options.seeds + 1):
        flags = ["--seed", str(seed), "--backend", options.backend]
        commands = [[str(program.resolve()), *flags] for program in options.programs]
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            start = evolve(commands[0], folder, DWARF.format(count=options.bodies), 1, options.eps2)
            kinds_and_numbers = np.column_stack([np.ones(len(start)), np.arange(len(start))])
            np.savetxt(folder / "start.txt", np.hstack([kinds_and_numbers, start]), "%.17g")
            initial = energy(start, options.eps2)
            for command in commands:
                end = evolve(command, folder, 'manual_bodies{ body_file = "start.txt" }', STEPS, options.eps2)
                change = (energy(end, options.eps2) - initial) / -initial
                print(f"seed {seed}, {command[0]}: {change:+.2e}", flush=True)


if __name__ == "__main__":
    main()
