#!/usr/bin/env python3
"""Times one force evaluation of pyfalcon (CPU) and jz-fmm (GPU) on the starting dwarf, at a given error."""

import argparse
import importlib.metadata
import importlib.util
import json
import math
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbody import PRODUCTION_BODIES, Row, arguments

Array = NDArray[np.float64]
# From an opening angle to every body's acceleration. It builds the tree, and returns when the work is done.
Solver = Callable[[float], Any]

EPS2 = 2.9e-6  # kpc^2, as in orphan.lua
SAMPLE = 2_000
# Widest first, so that a search ends before it reaches the costly ones.
OPENING_ANGLES = [percent / 100 for percent in range(120, 28, -2)]
# Median errors within this factor of the target count as equally near, and then the faster setting wins.
EQUALLY_NEAR = 1.1


@dataclass(frozen=True)
class Dwarf:
    position: NDArray[np.float32]  # kpc from the centre: both peers work in single precision
    mass: NDArray[np.float32]
    sample: NDArray[np.intp]
    exact: Array  # the sample's accelerations, with G = 1


@dataclass(frozen=True)
class Peer:
    package: str
    hardware: str
    install: str
    orders: tuple[int, ...]  # of the multipole expansion
    solver: Callable[[Dwarf, int], Solver]


def pyfalcon_solver(dwarf: Dwarf, _order: int) -> Solver:
    """falcON's order is fixed at 3. Its kernel 0 is Plummer's."""
    import pyfalcon

    eps = math.sqrt(EPS2)
    return lambda theta: pyfalcon.gravity(dwarf.position, dwarf.mass, eps, theta=theta, kernel=0)[0]


def jzfmm_solver(dwarf: Dwarf, order: int) -> Solver:
    import jax
    import jzfmm

    def accelerations(bodies: Any, theta: Any) -> Any:
        config = jzfmm.FMMConfig(
            kernel=jzfmm.PlummerKernel(softening=math.sqrt(EPS2)),
            p=order,
            opening=jzfmm.OpeningByAngle(theta=theta),
            alloc_fac_ilist=256.0,  # room for narrower angles than the default 0.8
        )
        return jzfmm.fmm.fast_multipole_method(bodies, config, G=1.0).force()

    gpu = jax.devices("gpu")[0]
    bodies = jax.device_put(jzfmm.data.PosMass(pos=dwarf.position, mass=dwarf.mass), gpu)
    # The angle is an argument on the device, so that one compilation serves every angle.
    angles = {theta: jax.device_put(np.float32(theta), gpu) for theta in OPENING_ANGLES}
    compiled = jax.jit(accelerations)
    return lambda theta: compiled(bodies, angles[theta]).block_until_ready()


PEERS = (
    Peer(
        "pyfalcon",
        "cpu, 1 thread",
        # PyPI's package of this name is an unrelated one.
        "pip install numpy setuptools wheel && pip install --no-build-isolation"
        " git+https://github.com/GalacticDynamics-Oxford/pyfalcon",
        (3,),
        pyfalcon_solver,
    ),
    Peer(
        "jzfmm",
        "gpu",
        "pip install 'jax[cuda13]' 'jzfmm[cuda13]==1.0.1' 'jztree[cuda13]==1.1.0'",
        (2, 3, 4, 5),
        jzfmm_solver,
    ),
)


def direct_sum(position: Array, mass: Array, targets: NDArray[np.intp]) -> Array:
    coordinates = np.ascontiguousarray(position.T)

    def acceleration(target: np.intp) -> Array:
        offset = coordinates - position[target, :, np.newaxis]
        r2 = np.einsum("ij,ij->j", offset, offset) + EPS2
        return np.asarray(np.einsum("ij,j->i", offset, mass / (r2 * np.sqrt(r2))))

    with ThreadPoolExecutor(8) as threads:
        return np.array(list(threads.map(acceleration, targets)))


def starting_dwarf(bin_dir: Path, workunit: Path, bodies: int) -> Dwarf:
    words = arguments(1e-6, bodies)
    command = [str(bin_dir.resolve() / "milkyway_nbody"), "-f", str(workunit.resolve()), "--seed", "1"]
    command += ["--backend", "cpu", "--ignore-checkpoint", "-o", "out.txt", "-np", str(len(words)), "-p"]
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.run([*command, *words], cwd=folder, capture_output=True, text=True, check=False)
        if run.returncode:
            raise RuntimeError(f"{command[0]} ended with status {run.returncode}:\n{run.stderr[-500:]}")
        with (Path(folder) / "out.txt").open() as lines:
            names = next(line for line in lines if line.startswith("# ignore")).split()[1:]
            table = np.loadtxt(lines, delimiter=",", usecols=[*map(names.index, ("x", "y", "z", "mass"))])
    position, mass = table[:, :3] - np.median(table[:, :3], axis=0), table[:, 3]
    # The same bodies as in measure_steps.cpp.
    count = min(SAMPLE, len(mass))
    sample = np.arange(count) * (len(mass) // count)
    exact = direct_sum(position, mass, sample)
    return Dwarf(position.astype(np.float32, order="C"), mass.astype(np.float32), sample, exact)


def force_error(dwarf: Dwarf, accelerations: Any) -> Row:
    miss = np.asarray(accelerations)[dwarf.sample] - dwarf.exact
    errors = np.linalg.norm(miss, axis=1) / np.linalg.norm(dwarf.exact, axis=1)
    if not np.isfinite(errors).all():
        raise ArithmeticError("some accelerations are not finite")
    return {"median_error": float(np.median(errors)), "percentile_99_error": float(np.quantile(errors, 0.99))}


def distance(row: Row, target_error: float) -> float:
    """The factor between a median error and the target, whichever is the greater."""
    return float(max(row["median_error"] / target_error, target_error / row["median_error"]))


def median_seconds(solver: Solver, theta: float) -> float:
    """Over at least five evaluations and a second, after two that warm up."""
    seconds: list[float] = []
    while len(seconds) < 7 or sum(seconds[2:]) < 1:
        start = time.perf_counter()
        solver(theta)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[2:])


def measure_order(peer: Peer, order: int, dwarf: Dwarf, target_error: float) -> Row:
    """Narrows the opening angle until the error meets the target, and times the nearest one."""
    solver = peer.solver(dwarf, order)
    tried: dict[float, Row] = {}
    failure = ""
    for theta in OPENING_ANGLES:
        try:
            tried[theta] = force_error(dwarf, solver(theta))
        except (RuntimeError, ArithmeticError) as error:
            if str(error) != failure:
                print(f"{peer.package} failed at order {order}, theta {theta}: {error}", file=sys.stderr)
            failure = str(error)
            continue
        if tried[theta]["median_error"] <= target_error:
            break
    if not tried:
        raise RuntimeError(failure)
    nearest = min(tried, key=lambda theta: distance(tried[theta], target_error))
    seconds = median_seconds(solver, nearest)
    return {"setting": f"order {order}, theta {nearest}", **tried[nearest], "force_seconds": seconds}


def measure_peer(peer: Peer, dwarf: Dwarf, target_error: float) -> Row:
    label = {"version": importlib.metadata.version(peer.package), "hardware": peer.hardware}
    rows: list[Row] = []
    failure = ""
    for order in peer.orders:
        # A process each, since a fault on the GPU spoils every later call, and JAX keeps the GPU's memory.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            try:
                rows.append(process.submit(measure_order, peer, order, dwarf, target_error).result())
                print(f"{peer.package}, {len(dwarf.mass)} bodies: {rows[-1]}", file=sys.stderr)
            except Exception as error:
                failure = f"{type(error).__name__}: {error}"
                print(f"{peer.package} failed at order {order}: {failure}", file=sys.stderr)
    if not rows:
        return {**label, "note": f"failed: {failure.splitlines()[0]}"}
    best = min(rows, key=lambda row: (max(distance(row, target_error), EQUALLY_NEAR), row["force_seconds"]))
    return {**label, **best}


def measure(bin_dir: Path, workunit: Path, bodies: Sequence[int], target_error: float) -> list[Row]:
    """A row for each peer and number of bodies. A peer that is missing or fails has a note and no figures."""
    present = [peer for peer in PEERS if importlib.util.find_spec(peer.package)]
    rows: list[Row] = []
    for count in bodies if present else ():
        dwarf = starting_dwarf(bin_dir, workunit, count)
        for peer in present:
            rows.append({"peer": peer.package, "bodies": count, **measure_peer(peer, dwarf, target_error)})
    missing = (peer for peer in PEERS if peer not in present)
    return rows + [{"peer": peer.package, "note": f"not installed: {peer.install}"} for peer in missing]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("bin_dir", type=Path, help="the folder that holds milkyway_nbody")
    add("--bodies", nargs="+", type=int, default=[PRODUCTION_BODIES, 1_000_000], help="the sizes to time")
    add("--error", type=float, default=1.5e-3, help="the median relative force error to aim at")
    options = parser.parse_args()
    if not 0 < options.error < 1:
        parser.error("--error must lie between 0 and 1")
    if not (options.bin_dir / "milkyway_nbody").is_file():
        parser.error(f"{options.bin_dir} does not hold milkyway_nbody")
    for row in measure(
        options.bin_dir, Path(__file__).with_name("orphan.lua"), options.bodies, options.error
    ):
        print(json.dumps(row))


if __name__ == "__main__":
    main()
